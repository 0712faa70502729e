"""Calibration. Steck, "Calibrated Recommendations", RecSys 2018."""

import numpy as np
from pydantic import Field

from recaudit.context import Context
from recaudit.protocol.categories import SMOOTHING, mix
from recaudit.protocol.pool import Pool
from recaudit.rerankers.base import Weighted

BLOCK = 128


class Calibration(Weighted):
    """Makes the mix of categories in a list resemble the mix in the user's own history.

    It is the greedy method of Steck, RecSys 2018, on the rows that are kept for the user.
    """

    default_sweep = {"weight": [0.15, 0.3, 0.5, 0.7]}
    match_range = {"weight": (0.01, 1)}

    weight: float = Field(0.5, ge=0, le=1, description="Weight of the divergence against the sum of scores.")
    categories: str | None = Field(None, description="`lean`, `groups` or an item attribute. Default: the dataset's.")

    def choose(self, pool: Pool, k: int, context: Context) -> np.ndarray:
        """Fill the lists, a block of users at a time."""
        value = self.share_of_scores(pool, self.weight)
        chosen = np.full((len(value), k), -1)
        for start in range(0, len(value), BLOCK):
            block = slice(start, start + BLOCK)
            chosen[block] = self.greedy(pool.item[block], value[block], block, k, context)
        return chosen

    def greedy(self, item: np.ndarray, value: np.ndarray, block: slice, k: int, context: Context) -> np.ndarray:
        """Fill one block's lists place by place, each time with the candidate that gains most."""
        taste = mix(context.kept[block], context.categories)
        # One entry for each candidate and category of it: adding a candidate changes no other
        # category's term of the divergence.
        entries = context.categories[np.maximum(item, 0).ravel()].tocoo()
        candidate, share = entries.row, entries.data
        cell = candidate // item.shape[1] * taste.shape[1] + entries.col
        p, taste = taste.ravel()[cell], taste.ravel()
        users, listed = np.arange(len(item)), np.zeros(len(taste))
        chosen = np.full((len(item), k), -1)
        for place in range(k):
            scale = (1 - SMOOTHING) / (place + 1)
            inverse = scale / (scale * listed + SMOOTHING * taste + 1e-300)
            gain = np.bincount(candidate, p * np.log1p(share * inverse[cell]), value.size).reshape(value.shape)
            pick = np.argmax(value + self.weight * gain, axis=1)
            chosen[:, place] = np.where(np.isfinite(value[users, pick]), pick, -1)
            value[users, pick] = -np.inf
            listed += context.categories[np.maximum(item[users, pick], 0)].toarray().ravel()
        return chosen
