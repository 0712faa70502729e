"""Maximal marginal relevance. Carbonell and Goldstein, SIGIR 1998."""

import numpy as np
from pydantic import Field

from recaudit.context import Context
from recaudit.protocol.categories import unit_length
from recaudit.protocol.pool import Pool
from recaudit.rerankers.base import Weighted

BLOCK = 128


class MMR(Weighted):
    """Makes each list more varied, by passing over items that resemble one that is already in it.

    It greedily takes (1 − weight) × score − weight × the highest cosine to a chosen item, on the items' categories.
    This is maximal marginal relevance (Carbonell and Goldstein, SIGIR 1998).
    """

    default_sweep = {"weight": [0.1, 0.2, 0.35, 0.5]}
    match_range = {"weight": (0.01, 1)}

    weight: float = Field(0.2, ge=0, le=1, description="λ, the weight of the resemblance against the score.")
    categories: str | None = Field(None, description="`lean`, `groups` or an item attribute. Default: the dataset's.")

    def choose(self, pool: Pool, k: int, context: Context) -> np.ndarray:
        """Fill the lists place by place, a block of users at a time."""
        values, vectors = self.share_of_scores(pool, self.weight), unit_length(context.categories)
        chosen = np.full((len(values), k), -1)
        for start in range(0, len(values), BLOCK):
            block = slice(start, start + BLOCK)
            item, value = np.maximum(pool.item[block], 0), values[block]
            # There is one entry for each candidate and each of its categories.
            entries, users, nearest = vectors[item.ravel()].tocoo(), np.arange(len(item)), np.zeros(item.shape)
            cell = entries.row // item.shape[1] * vectors.shape[1] + entries.col
            for place in range(k):
                pick = np.argmax(value - self.weight * nearest, axis=1)
                chosen[block, place] = np.where(np.isfinite(value[users, pick]), pick, -1)
                value[users, pick] = -np.inf
                products = entries.data * vectors[item[users, pick]].toarray().ravel()[cell]
                nearest = np.maximum(nearest, np.bincount(entries.row, products, item.size).reshape(item.shape))
        return chosen
