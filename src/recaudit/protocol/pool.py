"""Ranked lists as padded arrays: what re-rankers read and metrics measure."""

from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.pairs import decode, encode, lookup, places
from recaudit.protocol.seen import Barring


@dataclass(frozen=True)
class Pool:
    """Each user's candidates or list, with their scores."""

    users: pd.Index
    items: pd.Index
    item: np.ndarray
    """A users × depth array of positions in `items`, best first. A short list is padded with -1."""
    score: np.ndarray

    def take(self, positions: np.ndarray) -> "Pool":
        """Return the candidates at these places of each row. The place -1 takes none."""
        item, score = (np.take_along_axis(values, positions, axis=1) for values in (self.item, self.score))
        return replace(self, item=np.where(positions < 0, -1, item), score=score)

    def top(self, k: int) -> "Pool":
        """Return the first `k` places."""
        return replace(self, item=self.item[:, :k], score=self.score[:, :k])

    def giving(self, users: np.ndarray, ranking: pd.Series) -> "Pool":
        """Return the pool with the same list for all the marked users. `ranking` has scores by item, best first."""
        item, score, best = self.item.copy(), self.score.copy(), ranking.iloc[: self.item.shape[1]]
        item[users, : len(best)], score[users, : len(best)] = encode(best.index, self.items), best.to_numpy()
        return replace(self, item=item, score=score)

    def frame(self) -> pd.DataFrame:
        """Return the lists as rows of `user`, `item`, `rank` and `score`."""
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
        """Return each user's first `depth` items that are not excluded."""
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


def stack_views(pools: dict[Barring, Pool]) -> pd.DataFrame:
    """Lay the lists of several views out in one table. Its column `views` names all that share a list."""
    sharing: dict[int, list[Barring]] = {}
    for view, pool in pools.items():
        sharing.setdefault(id(pool), []).append(view)
    frames = {",".join(map(" ".join, views)): pools[views[0]].frame() for views in sharing.values()}
    return pd.concat(frames, names=["views", None]).reset_index("views")


def unstack_views(stacked: pd.DataFrame, users: pd.Index, items: pd.Index, k: int) -> dict[Barring, Pool]:
    """Undo `stack_views`. A view in which nobody has a list gets empty ones."""
    pools: dict[Barring, Pool] = defaultdict(lambda: Ranking(stacked.iloc[:0], users, items).pool(k))
    for views, lists in stacked.groupby("views", sort=False):
        pool = Ranking(lists, users, items).pool(k)
        for mode, part in map(str.split, str(views).split(",")):
            pools[mode, part] = pool
    return pools
