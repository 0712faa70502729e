"""Item-based nearest neighbours."""

import numpy as np
from scipy.sparse import csr_array

from recaudit.models.neighbours import Neighbours, scaled


class ItemKNN(Neighbours):
    """Recommends the items that are most like the user's own, by the cosine of their sets of users.

    This is the model of Deshpande and Karypis (TOIS 2004), as RecBole defines it.
    """

    default_range = {"neighbours": [5, 10, 20, 35, 50, 75, 100, 150, 200, 400, 800]}

    def links(self, x: csr_array) -> csr_array:
        """Link each item from those that are most like it."""
        unit = scaled(x.T.tocsr(), np.sqrt((x * x).sum(axis=0)))
        return csr_array(self.nearest(unit, unit.T.tocsr()).T)
