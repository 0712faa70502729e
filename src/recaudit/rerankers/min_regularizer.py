"""The min-regularizer baseline of Xu, Chen, Xu, Shen, Zhang, Wang and Dong, WWW 2023."""

import numpy as np
from pydantic import Field

from recaudit.context import Context
from recaudit.protocol.pool import Pool
from recaudit.rerankers.sharing import SHARES, Shares, Sharing, arrival, target_shares, top, unchanged


class MinRegularizer(Sharing):
    """Marks a provider's items down by how far its exposure is ahead of the least exposed one's.

    Each user in turn gets the top k of score − weight × (exposure − least exposure) ÷ (users × target share), after
    Xu et al., WWW 2023.
    """

    default_sweep = {"weight": [0.001, 0.003, 0.01, 0.03]}
    match_range = {"weight": (0.00001, 1)}

    shares: Shares = Field("training", description=SHARES)
    weight: float = Field(0.01, ge=0, description="Weight of the lead in exposure.")

    def choose(self, pool: Pool, k: int, context: Context) -> np.ndarray:
        """Serve one user after another."""
        scores, owner, chosen = self.scores(pool), self.owners(context), unchanged(pool, k)
        order = arrival(pool, context)
        target = len(order) * target_shares(owner, self.shares, context)
        exposure = np.zeros(len(target))
        for user in order:
            own = owner[pool.item[user]]
            chosen[user] = top(scores[user] - self.weight * (exposure[own] - exposure.min()) / target[own], k)
            np.add.at(exposure, own[chosen[user]], pool.item[user, chosen[user]] >= 0)
        return chosen
