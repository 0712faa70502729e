"""xQuAD against popularity bias. Abdollahpouri, Burke and Mobasher, FLAIRS 2019."""

import numpy as np
from pydantic import Field

from recaudit.context import Context
from recaudit.protocol.pool import Pool
from recaudit.rerankers.base import Weighted


class XQuAD(Weighted):
    """Mixes head and tail items in a list according to how much of each the user has had.

    It greedily adds the item with the highest (1 − weight) × score + weight × P × (1 − its kind's share of the list),
    where P is that kind's share of the user's kept rows. This is smooth xQuAD (Abdollahpouri et al., FLAIRS 2019).
    """

    default_sweep = {"weight": [0.3, 0.5, 0.7, 0.9]}
    match_range = {"weight": (0.02, 1)}

    weight: float = Field(0.5, ge=0, le=1, description="λ, the weight of the mix against the score.")

    def choose(self, pool: Pool, k: int, context: Context) -> np.ndarray:
        """Fill all users' lists place by place."""
        value, tail, users = (
            self.share_of_scores(pool, self.weight),
            context.tail[pool.item],
            np.arange(len(pool.users)),
        )
        kinds = np.column_stack([~context.tail, context.tail]).astype(float)
        had = context.kept @ kinds
        taste, listed = had / np.maximum(had.sum(axis=1, keepdims=True), 1), np.zeros(had.shape)
        chosen = np.full((len(users), k), -1)
        for place in range(k):
            bonus = self.weight * taste * (1 - listed / max(place, 1))
            pick = np.argmax(value + np.where(tail, bonus[:, 1:], bonus[:, :1]), axis=1)
            chosen[:, place] = np.where(np.isfinite(value[users, pick]), pick, -1)
            value[users, pick] = -np.inf
            listed += kinds[pool.item[users, pick]]
        return chosen
