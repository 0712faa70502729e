"""The model of buying again. A study in which repeats count runs it as a yardstick."""

import numpy as np
from pydantic import Field

from recaudit.models.ages import TRENDING, Ages
from recaudit.models.base import Model, Scorer, Sparse, Training


class Again(Model):
    """Recommends what the user has had often and lately, and after that what is trending.

    Each day on which the user had the item counts 2^(−age ÷ `half_life`).
    """

    needs = frozenset({"timestamp"})
    default_range = {"half_life": [7, 15, 30, 60, 120, 365, 1000]}

    half_life: float = Field(120, gt=0, description="In days.")

    def fit(self, data: Training) -> Scorer:
        """Count each user's days with each item."""
        ages, least = Ages.of(data), np.float32(1e-5)
        own = ages.every_day(self.half_life)
        own.data = np.maximum(own.data, 2 * least)
        return Sparse(least * ages.trending(TRENDING), own.__getitem__)
