"""P-MMF. Xu, Chen, Xu, Shen, Zhang, Wang and Dong, WWW 2023."""

import numpy as np
from pydantic import Field

from recaudit.context import Context
from recaudit.protocol.pool import Pool
from recaudit.rerankers.sharing import OVER, SHARES, Over, Shares, Sharing, arrival, target_shares, unchanged


class PMMF(Sharing):
    """Gives each item group a budget of exposure, and lowers the price of those that fall behind as users arrive.

    This is P-MMF (Xu et al., WWW 2023), with all users as one period.
    """

    default_sweep = {"weight": [0.001, 0.004, 0.015, 0.06]}
    match_range = {"weight": (0.0001, 3)}

    over: Over = Field("groups", description=OVER)
    shares: Shares = Field("training", description=SHARES)
    weight: float = Field(
        0.01, ge=0, description="λ, the most that all bonuses may add up to. 0 lifts the budgets too."
    )
    rate: float = Field(0.02, gt=0, description="The prices' step, before it is divided by the root of the users.")
    momentum: float = Field(0.5, ge=0, lt=1, description="The share of the earlier gradient that each step keeps.")

    def choose(self, pool: Pool, k: int, context: Context) -> np.ndarray:
        """Serve one user after another, and step the prices after each."""
        chosen, order = unchanged(pool, k), arrival(pool, context)
        if not self.weight or not len(order):
            return chosen
        scores, owner = self.scores(pool), self.owners(context)
        rho = (1 + 1 / (owner.max() + 1)) * target_shares(owner, self.shares, context)
        slots, step = len(order) * k, self.rate / np.sqrt(len(order))
        budget, price, gradient = slots * rho, np.zeros(len(rho)), np.zeros(len(rho))
        for user in order:
            real = pool.item[user] >= 0
            own = owner[pool.item[user, real]]
            # Candidates whose budget is spent come last, and are taken only if the list would be short otherwise.
            taken = np.sort(np.lexsort([price[own] - scores[user, real], budget[own] <= 0])[:k])
            chosen[user, : len(taken)] = taken
            given = np.bincount(own[taken], minlength=len(rho))
            budget -= given
            gradient = self.momentum * gradient + (1 - self.momentum) * (budget / slots - given / k)
            price = projected(rho * price - step * gradient / rho, self.weight) / rho
        return chosen


def projected(values: np.ndarray, limit: float) -> np.ndarray:
    """Return the nearest point whose negative values add up to no less than `-limit`."""
    sizes = np.sort(-values[values < 0])[::-1]
    if sizes.sum() <= limit:
        return values
    # Projecting onto an L1 ball takes the same amount off every size, as far as each goes.
    cut = ((sizes.cumsum() - limit) / np.arange(1, len(sizes) + 1)).max()
    return np.where(values < 0, np.minimum(values + cut, 0), values)
