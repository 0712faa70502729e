"""Scores to ranked lists, a block of users at a time.

Item columns are in the order of a seeded hash, so "lowest column first" is the tie rule.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.models.base import Diverged, Scorer, Training
from recaudit.pairs import decode, lookup, places

SELECTION_CUTOFF = 10
# Fixed, because the last digits of a matrix product depend on the shape of the block.
BLOCK_CELLS = 2**20


def blocks(rows: int, columns: int) -> Iterator[slice]:
    """Yield slices of the rows, each with about a million cells."""
    size = max(32, BLOCK_CELLS // columns)
    return (slice(start, min(start + size, rows)) for start in range(0, rows, size))


def in_order(row: np.ndarray, column: np.ndarray, score: np.ndarray) -> np.ndarray:
    """Return the positions that sort cells by row, then by falling score, and then by column."""
    if score.dtype != np.float32:
        return np.lexsort([column, -score, row])
    # One integer for each cell sorts several times faster than three keys. A block has far fewer than 2³¹ cells.
    bits = (-score + np.float32(0)).view(np.int32).astype(np.int64)
    level = np.where(bits < 0, -1 - (bits & 0x7FFFFFFF), bits) + 2**31
    return np.argsort((row * 2**32 + level) * (int(column.max(initial=0)) + 1) + column)


def best(scores: np.ndarray, depth: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the row, column and place of each row's `depth` highest scores, in order, but never of a -inf."""
    width = min(scores.shape[1], 16 * depth)
    folds = scores.shape[1] // width
    # The depth-th largest of these maxima is a cheap lower bound on the depth-th largest score.
    maxima = scores[:, : folds * width].reshape(len(scores), folds, width).max(axis=1)
    place = max(width - depth, 0)
    bound = np.maximum(np.partition(maxima, place, axis=1)[:, place], np.finfo(scores.dtype).min)
    flat = np.flatnonzero(scores >= bound[:, None])
    row, value = flat // scores.shape[1], scores.ravel()[flat]
    # Sparse models tie on nearly every item; only the first few of a tie need sorting.
    tied = np.flatnonzero(value == bound[row])
    needed = np.ones(len(flat), bool)
    needed[tied[places(row[tied]) >= depth]] = False
    row, column = np.divmod(flat[needed], scores.shape[1])
    column = column[in_order(row, column, value[needed])]
    rank = places(row)
    return row[rank < depth], column[rank < depth], rank[rank < depth]


def leaders(scores: np.ndarray, depth: int) -> np.ndarray:
    """Return the columns that `best` would, as a row for each user that is padded with -1. It overwrites `scores`.

    For a short list, taking out the maximum again and again is the quicker way.
    """
    rows, columns = np.arange(len(scores)), np.empty((len(scores), depth), int)
    for place in range(depth):
        column = scores.argmax(axis=1)
        columns[:, place] = np.where(scores[rows, column] > -np.inf, column, -1)
        scores[rows, column] = -np.inf
    return columns


class Ranker:
    """Ranks for the given users. One whom the model never saw gets the most popular items."""

    def __init__(self, data: Training, users: pd.Index, excluded: csr_array) -> None:
        self.users, self.items = users, data.items
        self.rows = data.users.get_indexer(users)
        self.popularity = data.matrix.sum(axis=0).astype(np.float32)
        self.blocks = [(block, excluded[block].nonzero()) for block in blocks(len(users), len(data.items))]

    def scores(self, scorer: Scorer, block: slice) -> np.ndarray:
        """Return a block of users' scores for every item."""
        rows = self.rows[block]
        known = rows >= 0
        shape = (int(known.sum()), len(self.items))
        # A copy: excluded cells are overwritten, and the array may be the model's own.
        scores = np.array(scorer(rows[known]) if known.any() else np.empty(shape), np.float32, order="C")
        if scores.shape != shape:
            raise ValueError(f"the model returned scores of shape {scores.shape}, not {shape}")
        if not scores.max(initial=0) < np.inf:
            raise Diverged("its scores are not finite")
        if known.all():
            return scores
        filled = np.tile(self.popularity, (len(rows), 1))
        filled[known] = scores
        return filled

    def ranking(self, scorer: Scorer, depth: int) -> pd.DataFrame:
        """Return each user's ranking, deep enough to hold `depth` items that are not excluded."""
        parts = []
        for block, (seen_row, seen_column) in self.blocks:
            scores = self.scores(scorer, block)
            seen_score = scores[seen_row, seen_column]
            scores[seen_row, seen_column] = -np.inf
            row, column, rank = best(scores, depth)
            score = scores[row, column]
            cutoff = np.full(len(scores), np.finfo(np.float32).min)
            cutoff[row[rank == depth - 1]] = score[rank == depth - 1]
            above = seen_score >= cutoff[seen_row]
            row, column = np.append(row, seen_row[above]), np.append(column, seen_column[above])
            score = np.append(score, seen_score[above])
            order = in_order(row, column, score)
            parts.append(((row[order] + block.start).astype(np.int32), column[order].astype(np.int32), score[order]))
        user, item, score = (np.concatenate(values) for values in zip(*parts, strict=True))
        return pd.DataFrame({"user": decode(user, self.users), "item": decode(item, self.items), "score": score})


class Validator(Ranker):
    """Validation nDCG@10. It is apart from `metrics`, so that editing a metric retrains nothing."""

    def __init__(
        self, data: Training, users: pd.Index, excluded: csr_array, relevant: csr_array, counts: np.ndarray
    ) -> None:
        super().__init__(data, users, excluded)
        self.relevant = relevant
        self.discount = 1 / np.log2(np.arange(SELECTION_CUTOFF) + 2)
        self.ideal = np.cumsum(self.discount)[np.minimum(counts, SELECTION_CUTOFF) - 1]

    def __call__(self, scorer: Scorer) -> float:
        """Return the scorer's mean nDCG@10 on the validation rows."""
        lists = []
        for block, excluded in self.blocks:
            scores = self.scores(scorer, block)
            scores[excluded] = -np.inf
            lists.append(leaders(scores, SELECTION_CUTOFF))
        hits = lookup(self.relevant, np.arange(len(self.users))[:, None], np.vstack(lists))
        return float(np.mean((hits * self.discount).sum(axis=1) / self.ideal))
