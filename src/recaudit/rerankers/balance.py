"""The `balance` re-ranker. Its exact optimum is the min-cost flow of Antikacioglu and Ravi, KDD 2017."""

import numpy as np
from pydantic import Field

from recaudit.context import Context
from recaudit.pairs import places
from recaudit.protocol.pool import Pool
from recaudit.rerankers.sharing import Sharing, arrival, top, unchanged


class Balance(Sharing):
    """Swaps items that many users are shown for nearly as good ones that few are, for all users together.

    It maximizes Σ score − weight × Σ ln(exposure!) over the providers. In each pass, every user gives back their items
    and takes the best ones at the prices that the others' lists have set.
    """

    default_sweep = {"weight": [0.04, 0.07, 0.1, 0.17]}
    match_range = {"weight": (0.002, 3)}

    weight: float = Field(0.1, ge=0, description="Weight of the exposure penalty.")
    passes: int = Field(5, ge=1, description="The most passes over the users.")

    def choose(self, pool: Pool, k: int, context: Context) -> np.ndarray:
        """Improve one user's list after another, starting from the model's own."""
        scores, codes, chosen = self.scores(pool), self.owners(context), unchanged(pool, k)
        # The extra last owner takes the padding.
        owner = np.append(codes, codes.max() + 1)[pool.item]
        exposure = np.bincount(owner[:, :k].ravel(), minlength=codes.max() + 2)
        # A user's second item of one provider costs what one more exposure does, which makes each choice exact.
        nth, order = 1 + earlier_in_row(owner), arrival(pool, context)
        for _ in range(self.passes):
            before = chosen.copy()
            for user in order:
                own = owner[user]
                np.subtract.at(exposure, own[chosen[user]], 1)
                chosen[user] = top(scores[user] - self.weight * np.log(exposure[own] + nth[user]), k)
                np.add.at(exposure, own[chosen[user]], 1)
            if (chosen == before).all():
                break
        return chosen


def earlier_in_row(values: np.ndarray) -> np.ndarray:
    """Count, for each cell, the cells to its left that have the same value."""
    order = np.argsort(values, axis=1, kind="stable")
    distinct_by_row = np.take_along_axis(values, order, axis=1) + np.arange(len(values))[:, None] * (values.max() + 1)
    counts = np.empty(values.shape, np.int32)
    np.put_along_axis(counts, order, places(distinct_by_row.ravel()).reshape(values.shape), axis=1)
    return counts
