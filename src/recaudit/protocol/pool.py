"""Ranked lists as padded arrays: what re-rankers read and metrics measure."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.pairs import decode, encode, lookup, places


@dataclass(frozen=True)
class Pool:
    users: pd.Index
    items: pd.Index
    item: np.ndarray
    """users × depth positions in `items`, best first; -1 pads a short list."""
    score: np.ndarray

    @classmethod
    def of(cls, lists: pd.DataFrame, users: pd.Index, items: pd.Index, depth: int) -> "Pool":
        return Ranking(lists, users, items).pool(depth)

    def take(self, positions: np.ndarray) -> "Pool":
        """The candidates at these places of each row; -1 takes none."""
        item, score = (np.take_along_axis(values, positions, axis=1) for values in (self.item, self.score))
        return replace(self, item=np.where(positions < 0, -1, item), score=score)

    def top(self, k: int) -> "Pool":
        return replace(self, item=self.item[:, :k], score=self.score[:, :k])

    def frame(self) -> pd.DataFrame:
        user, place = np.nonzero(self.item >= 0)
        return pd.DataFrame(
            {
                "user": decode(user, self.users),
                "item": decode(self.item[user, place], self.items),
                "rank": place + 1,
                "score": self.score[user, place],
            }
        )


class Ranking:
    """A model's lists with seen items still in them, so that any exclusion can be applied.

    Each user's rows must be together and in rank order.
    """

    def __init__(self, lists: pd.DataFrame, users: pd.Index, items: pd.Index) -> None:
        self.users, self.items = users, items
        user = encode(lists["user"], users)
        wanted = user >= 0
        self.user, self.item = user[wanted], encode(lists["item"], items)[wanted]
        self.score = lists["score"].to_numpy()[wanted]

    def pool(self, depth: int, excluded: csr_array | None = None) -> Pool:
        allowed = np.arange(len(self.user))
        if excluded is not None and excluded.nnz:
            allowed = np.flatnonzero(lookup(excluded, self.user, self.item) == 0)
        place = places(self.user[allowed])
        taken, place = allowed[place < depth], place[place < depth]
        item = np.full((len(self.users), depth), -1, np.int32)
        score = np.zeros(item.shape, self.score.dtype)
        item[self.user[taken], place] = self.item[taken]
        score[self.user[taken], place] = self.score[taken]
        return Pool(self.users, self.items, item, score)
