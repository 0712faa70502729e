"""Scores to ranked lists, a block of users at a time.

Item columns are in the order of a seeded hash, so "lowest column first" is the tie rule.
"""

from collections.abc import Callable, Iterator
from copy import copy
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.models.ages import TRENDING, Ages
from recaudit.models.base import Diverged, Scorer, Sparse, Training
from recaudit.models.top import best, blocks, in_order, leaders, padded, strongest
from recaudit.pairs import decode, lookup

SELECTION_CUTOFF = 10
MOST_JUDGED = 5000
"""A search within one fit is judged on at most this many users."""

Block = tuple[slice, np.ndarray, np.ndarray | None, tuple[np.ndarray, ...]]
"""Some users, their scores, the column of each score unless all items have one, and the excluded scores' places."""


class Ranker:
    """Ranks for the given users. One whom the model never saw gets the popular, or else the trending, items."""

    def __init__(self, data: Training, users: pd.Index, excluded: csr_array) -> None:
        self.users, self.items, self.excluded = users, data.items, excluded
        self.rows = data.users.get_indexer(users)
        self.popularity = Ages.of(data).trending(TRENDING) if len(data.events) else data.matrix.sum(axis=0)
        self.dense_blocks: list[tuple[slice, tuple[np.ndarray, ...]]] = []

    def of_users(self, some: np.ndarray | slice) -> Self:
        """Return a copy for some of the users."""
        fewer = copy(self)
        fewer.users, fewer.rows, fewer.excluded = self.users[some], self.rows[some], self.excluded[some]
        fewer.dense_blocks = []
        return fewer

    def for_strangers(self, scorer: Scorer | None) -> np.ndarray:
        """Return the scores of a user without rows."""
        return np.asarray(scorer.common if isinstance(scorer, Sparse) else self.popularity, np.float32)

    def scored(self, scorer: Scorer, depth: int) -> Iterator[Block]:
        """Yield the users in blocks, with all the scores that could be among their best `depth` allowed ones."""
        if not isinstance(scorer, Sparse):
            slices = blocks(len(self.users), len(self.items))
            self.dense_blocks = self.dense_blocks or [(block, self.excluded[block].nonzero()) for block in slices]
            yield from ((block, self.scores(scorer, block), None, barred) for block, barred in self.dense_blocks)
            return
        common = self.for_strangers(scorer)
        order = np.argsort(-common, kind="stable")
        # A block is as wide as its most active user needs, so it is kept short even if all users share one list.
        for block in blocks(len(self.users), 2**10):
            rows, excluded = self.rows[block], self.excluded[block]
            # A tiny score marks the common leaders as stored, and leaves every other score as it is.
            scores = self.first_of(order, excluded, depth) * np.float32(1e-44)
            if scorer.own and (known := np.flatnonzero(rows >= 0)).size:
                spread = csr_array(
                    (np.ones(len(known), np.float32), (known, np.arange(len(known)))), shape=(len(rows), len(known))
                )
                scores = scores + spread @ scorer.own(rows[known])
            values, columns = padded(csr_array(scores))
            values += common[columns]
            if not values.max(initial=0) < np.inf:
                raise Diverged("its scores are not finite")
            yield block, values, columns, np.nonzero(lookup(excluded, np.arange(len(rows))[:, None], columns))

    @staticmethod
    def first_of(order: np.ndarray, excluded: csr_array, depth: int) -> csr_array:
        """Mark, for each user, enough of the first items in this order for `depth` of them to be allowed."""
        width = depth + int(np.diff(excluded.indptr).max(initial=0))
        first = np.sort(order[: depth + int(np.diff(excluded[:, order[:width]].indptr).max(initial=0))])
        users = excluded.shape[0]
        marks = np.ones(users * len(first), np.float32), np.tile(first, users), np.arange(users + 1) * len(first)
        return csr_array(marks, shape=excluded.shape)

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
        filled = np.tile(self.for_strangers(scorer), (len(rows), 1))
        filled[known] = scores
        return filled

    def ranking(self, scorer: Scorer, depth: int) -> pd.DataFrame:
        """Return each user's ranking, deep enough to hold `depth` items that are not excluded."""
        parts = []
        for block, scores, columns, (seen_row, seen_column) in self.scored(scorer, depth):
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
            column = column if columns is None else columns[row, column]
            parts.append(((row[order] + block.start).astype(np.int32), column[order].astype(np.int32), score[order]))
        user, item, score = (np.concatenate(values) for values in zip(*parts, strict=True))
        return pd.DataFrame({"user": decode(user, self.users), "item": decode(item, self.items), "score": score})

    def strangers_list(self, scorer: Scorer | None, depth: int) -> pd.DataFrame:
        """Return the best items for a user whom nobody has seen yet."""
        scores = self.for_strangers(scorer)
        order = np.argsort(-scores, kind="stable")[:depth]
        return pd.DataFrame({"item": self.items[order], "score": scores[order]})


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
        for _, scores, columns, excluded in self.scored(scorer, SELECTION_CUTOFF):
            scores[excluded] = -np.inf
            top = leaders(scores, SELECTION_CUTOFF)
            lists.append(top if columns is None else np.where(top < 0, -1, np.take_along_axis(columns, top, axis=1)))
        return self.ndcg(lookup(self.relevant, np.arange(len(self.users))[:, None], np.vstack(lists)))

    def ndcg(self, hits: np.ndarray) -> float:
        """Return the mean nDCG of lists with these hits."""
        return float(np.mean((hits * self.discount).sum(axis=1) / self.ideal))

    def sample(self) -> "Validator":
        """Return a validator for evenly spaced users, if they are many."""
        fewer = self.of_users(some := slice(None, None, -(-len(self.users) // MOST_JUDGED)))
        fewer.ideal, fewer.relevant = self.ideal[some], self.relevant[some]
        return fewer

    def leading(self, scores: csr_array | np.ndarray, depth: int) -> csr_array:
        """Mark each user's best allowed items, by their own scores or by scores that all have in common."""
        if isinstance(scores, np.ndarray):
            scores = self.first_of(np.argsort(-scores, kind="stable"), self.excluded, depth) * (scores + 1e-30)
        return strongest(csr_array(scores - scores * self.excluded), depth).sign()

    def among(self, columns: np.ndarray) -> Callable[[np.ndarray], float]:
        """Return a quick judge of scores for these allowed items of each user, which are padded with -1."""
        hits = lookup(self.relevant, np.arange(len(self.users))[:, None], columns)

        def judge(scores: np.ndarray) -> float:
            top = leaders(np.where(columns < 0, np.float32(-np.inf), scores), SELECTION_CUTOFF)
            return self.ndcg(np.take_along_axis(hits, top, axis=1) * (top >= 0))

        return judge
