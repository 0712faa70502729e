"""ElasticRank. Xu, Zhao, Wang, Pang, Xu, Chua and de Rijke, SIGIR 2025."""

import numpy as np
from pydantic import Field

from recaudit.context import Context
from recaudit.protocol.pool import Pool
from recaudit.rerankers.sharing import OVER, Over, Sharing, arrival, top, unchanged

ANCHOR = 0.1


class Elastic(Sharing):
    """Taxes the item groups that have had much of the score so far, relative to one of the poorest.

    With v a group's share of that score, and a the group at the 10% quantile, each user in turn gets the top k of
    score + weight × (1 − t)(v_a^(1−t) − v^(1−t)) × v^(−t), after ElasticRank (Xu et al., SIGIR 2025).
    """

    default_sweep = {"weight": [0.1, 0.25, 0.5, 1]}
    match_range = {"weight": (0.003, 30)}

    over: Over = Field("groups", description=OVER)
    weight: float = Field(0.5, ge=0, description="Weight of the tax.")
    tax: float = Field(0.5, ge=0, le=10, description="t. At 0.5 the tax is bounded, and at 1 there is none.")

    def choose(self, pool: Pool, k: int, context: Context) -> np.ndarray:
        """Serve one user after another. Every group starts with a score of 1, so that no share is zero."""
        scores, owner, chosen = self.scores(pool), self.owners(context), unchanged(pool, k)
        given, power = np.ones(owner.max() + 1), 1 - self.tax
        quantile = int(ANCHOR * (len(given) - 1))
        for user in arrival(pool, context):
            own, total = owner[pool.item[user]], given.sum()
            share, anchor = given[own] / total, np.partition(given, quantile)[quantile] / total
            bonus = power * (anchor**power - share**power) * share**-self.tax
            chosen[user] = top(scores[user] + self.weight * bonus, k)
            np.add.at(given, own[chosen[user]], np.maximum(scores[user, chosen[user]], 0))
        return chosen
