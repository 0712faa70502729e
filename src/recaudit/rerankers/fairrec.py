"""FairRec. Patro, Biswas, Ganguly, Gummadi and Chakraborty, WWW 2020."""

import numpy as np
from pydantic import Field

from recaudit.context import Context
from recaudit.protocol.pool import Pool
from recaudit.rerankers.base import Reranker
from recaudit.rerankers.sharing import arrival, top


class FairRec(Reranker):
    """Reserves a minimum of exposure for every item, and lets the users take turns at choosing from it.

    This is FairRec (Patro et al., WWW 2020). An item that is in too few users' candidates cannot get its minimum.
    """

    default_sweep = {"alpha": [0.07, 0.13, 0.25, 0.5]}
    match_range = {"alpha": (0.01, 1)}

    alpha: float = Field(0.2, ge=0, le=1, description="Each item is guaranteed ⌊alpha × users × k ÷ items⌋ places.")

    def choose(self, pool: Pool, k: int, context: Context) -> np.ndarray:
        """Hand the reserved copies out in rounds, and fill the lists by score."""
        order, trained = arrival(pool, context).tolist(), (context.item_facts["popularity"] > 0).to_numpy()
        guarantee = int(self.alpha * len(order) * k / max(trained.sum(), 1) + 1e-9)
        # The last cell is the padding's.
        copies = [*(guarantee * trained).tolist(), 0]
        taken = np.zeros(pool.item.shape, bool)
        # An item that has run out stays so, and each user's search goes on where it ended.
        remaining = [enumerate(row) for row in pool.item]
        for user in order * (k if guarantee else 0):
            for place, item in remaining[user]:
                if copies[item]:
                    copies[item], taken[user, place] = copies[item] - 1, True
                    break
        chosen = top(taken.astype(int), k)
        listed = np.take_along_axis(pool.item, chosen, axis=1)
        short = np.bincount(listed[listed >= 0], minlength=len(trained))[trained] < guarantee
        context.notes.update(guarantee=guarantee, guarantee_unmet=float(short.sum() / max(trained.sum(), 1)))
        return chosen
