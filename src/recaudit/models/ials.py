"""iALS. Hu, Koren and Volinsky, ICDM 2008."""

import numpy as np
from pydantic import Field
from scipy.sparse import csr_matrix

from recaudit.models.ages import Decaying, weighted
from recaudit.models.base import Diverged, Scorer, Training


class IALS(Decaying):
    """Learns a short list of numbers for each user and item, by least squares over all pairs, had or not.

    This is the model of Hu, Koren and Volinsky (ICDM 2008), trained by the library `implicit`.
    """

    default_range = {"l2": {"low": 1, "high": 300, "log": True}, "alpha": {"low": 0.5, "high": 30, "log": True}}
    default_range |= {"factors": {"low": 32, "high": 256, "log": True}, "trials": 25}

    factors: int = Field(128, ge=1, description="Embedding size.")
    alpha: float = Field(1.0, gt=0, description="The weight of a pair that the user had, where any other has 1.")
    l2: float = Field(20.0, gt=0, description="Ridge penalty.")
    iterations: int = Field(15, ge=1, description="Rounds over the users and the items.")

    def memory(self, users: int, items: int, rows: int) -> int:
        """Count the embeddings, and the pairs by user and by item."""
        return 8 * (users + items) * self.factors + 30 * rows

    def fit(self, data: Training) -> Scorer:
        """Solve for the users' and the items' factors in turn. With a half-life, an old pair weighs less."""
        from implicit.cpu.als import AlternatingLeastSquares
        from implicit.recommender_base import ModelFitError

        confidence = csr_matrix(weighted(data, self.half_life), dtype=np.float32)
        model = AlternatingLeastSquares(
            self.factors, self.l2, self.alpha, iterations=self.iterations, random_state=data.seed % 2**32
        )
        try:
            model.fit(confidence, show_progress=False)
        except ModelFitError as error:
            raise Diverged(str(error)) from None
        return lambda rows: model.user_factors[rows] @ model.item_factors.T
