"""CPFair. Naghiaei, Rahmani and Deldjoo, SIGIR 2022."""

import numpy as np
import pandas as pd
from pydantic import Field

from recaudit.context import Context, Validation
from recaudit.pairs import encode
from recaudit.protocol.pool import Pool
from recaudit.rerankers.base import Weighted
from recaudit.rerankers.sharing import top

FEWEST_USERS = 10
"""A group with fewer validated users is not judged to be better or worse served."""


class CPFair(Weighted):
    """Favours tail items, and shifts their cost from the worst served group of users to the best served one.

    This is CPFair (Naghiaei et al., SIGIR 2022). Who is worse served, and each candidate's chance of a hit, are
    estimated from the validation rows, and never from the test.
    """

    needs = frozenset({"validation"})
    default_sweep = {"weight": [0.1, 0.2, 0.25, 0.3], "user_weight": [0.5, 0.75, 1]}
    match_range = {"weight": (0.01, 2), "user_weight": (0.02, 10)}

    weight: float = Field(0.1, ge=0, description="The bonus for a tail item.")
    user_weight: float | None = Field(
        None,
        ge=0,
        description="Weight of the chance of a hit, as a bonus for the worst served group and a penalty for the best "
        "served one. Default: `weight`.",
    )

    def choose(self, pool: Pool, k: int, context: Context) -> np.ndarray:
        """Sort each user's candidates by their adjusted score, and keep the model's order among the chosen."""
        validation, tail = context.validation, context.tail[pool.item]
        by_group = validation.users["ndcg"].groupby(context.user_group).agg(["mean", "count"])
        means, side = by_group.loc[by_group["count"] >= FEWEST_USERS, "mean"], np.zeros(len(pool.users))
        if len(means) > 1:
            side += (context.user_group == means.idxmin()).to_numpy()
            side -= (context.user_group == means.idxmax()).to_numpy()
        chance = hit_chance(validation, context)[cell(np.arange(1, pool.item.shape[1] + 1), tail)]
        for_users = (self.weight if self.user_weight is None else self.user_weight) * side[:, None] * chance
        return top(self.scores(pool) + self.weight * tail + for_users, k)


def cell(rank: np.ndarray, tail: np.ndarray) -> np.ndarray:
    """Number the candidates by whether they are tail items, and by their ranks: 1, 2 to 3, 4 to 7 and so on."""
    cells: np.ndarray = 2 * np.log2(rank).astype(int) + tail
    return cells


def hit_chance(validation: Validation, context: Context) -> np.ndarray:
    """Return each cell's share of hits on validation, relative to that of the first rank."""
    lists: pd.DataFrame = validation.lists
    cells = cell(lists["rank"].to_numpy(), context.tail[encode(lists["item"], context.items)])
    # These are enough cells for any depth of pool.
    hits, sizes = (np.bincount(cells, weights, minlength=64).reshape(-1, 2) for weights in (lists["hit"], None))
    by_rank = hits.sum(axis=1, keepdims=True) / np.maximum(sizes.sum(axis=1, keepdims=True), 1)
    # Tail items are rare near the top, so each cell leans on its rank as if it had this many more candidates.
    prior = 50
    chance: np.ndarray = ((hits + prior * by_rank) / (sizes + prior)).ravel() / (by_rank[0, 0] or 1)
    return chance
