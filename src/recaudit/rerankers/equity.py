"""Equity of attention (Biega, Gummadi and Weikum, SIGIR 2018), in Huang's greedy form."""

from typing import Literal

import numpy as np
from pydantic import Field

from recaudit.context import Context
from recaudit.protocol.pool import Pool
from recaudit.rerankers.base import Weighted
from recaudit.seeds import derive, hash_order


class Equity(Weighted):
    """Marks an item down the more often it has been recommended, as one user after another is served.

    It picks by score − weight × ln(exposure + 1). This is equity of attention (Biega et al., SIGIR 2018), in Huang's
    greedy form.
    """

    default_sweep = {"weight": [0.07, 0.1, 0.13, 0.17]}
    match_range = {"weight": (0.002, 3)}

    weight: float = Field(0.1, ge=0, description="Weight of the exposure penalty.")
    start: Literal["pools", "zero"] = Field(
        "pools", description="Exposure begins as the count over all pools, or at zero."
    )
    order: Literal["seeded", "id"] = Field(
        "seeded", description="The order of users. `id`: ascending numeric id, as published."
    )

    def choose(self, pool: Pool, k: int, context: Context) -> np.ndarray:
        """Serve one user after another."""
        scores = self.scores(pool)
        # The extra last cell takes the padding's picks.
        exposure = np.ones(len(pool.items) + 1)
        if self.start == "pools":
            exposure += np.bincount(pool.item[pool.item >= 0], minlength=len(exposure))
        names = pool.users.tolist()
        if self.order == "id":
            order = sorted(range(len(names)), key=lambda user: (len(names[user]), names[user]))
        else:
            order = hash_order(derive(context.seed, "equity"), names).tolist()
        chosen = np.empty((len(names), k), int)
        for user in order:
            item = pool.item[user]
            chosen[user] = np.argsort(self.weight * np.log(exposure[item]) - scores[user], kind="stable")[:k]
            exposure[item[chosen[user]]] += 1
        return chosen
