"""Re-rank a ranking for every view that is scored."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.context import Context, Known
from recaudit.pairs import distinct
from recaudit.protocol.pool import Pool, Ranking
from recaudit.protocol.seen import Barring, Rows
from recaudit.rerankers.base import Reranker
from recaudit.seeds import hashes

FOLDS = 5


def cross_fitted(method: Reranker, pool: Pool, k: int, context: Context) -> Pool:
    """Re-rank each fifth of the users with the validation results of the others alone.

    A list that was made with its own user's validation rows would flatter the method when it is scored on them.
    """
    fold = hashes(context.seed, "fold " + pool.users) % FOLDS
    item, score = np.full((len(fold), k), -1, pool.item.dtype), np.zeros((len(fold), k), pool.score.dtype)
    for own in (fold == number for number in np.unique(fold)):
        lists = method.apply(pool, k, context.blind_to(pool.users[own]))
        item[own], score[own] = lists.item[own], lists.score[own]
    return replace(pool, item=item, score=score)


class Reranking:
    """One ranking, laid out for a re-ranker. The rule `rerank` and the notebook API both go through this."""

    def __init__(self, listed: pd.DataFrame, rows: Rows, known: Known, seed: int, threshold: float | None) -> None:
        users, items = distinct(listed["user"]), distinct(listed["item"], rows.train["item"], rows.valid["item"])
        self.ranking, self.seen = Ranking(listed, users, items), rows.seen(users, items)
        self.context = Context(
            users=users,
            items=items,
            seed=seed,
            known=known,
            stream="rerank",
            audience=users,
            threshold=threshold,
            kept=self.seen.kept,
        )

    def lists(
        self, method: Reranker, k: int, pool: int, excluded: csr_array, part: str
    ) -> tuple[Pool, dict[str, float]]:
        """Return the lists for one part without the excluded pairs, and what the method noted while it made them."""
        return self.picked(method, k, self.candidates(method, k, pool, excluded), part)

    def candidates(self, method: Reranker, k: int, pool: int, excluded: csr_array) -> Pool:
        """Return as many of each user's allowed items as the method reads."""
        return self.ranking.pool(max(k, method.pool or pool), excluded)

    def picked(self, method: Reranker, k: int, candidates: Pool, part: str) -> tuple[Pool, dict[str, float]]:
        """Return the lists that the method makes of these candidates, and its notes."""
        context = replace(self.context, part=part, notes={})
        if part == "valid" and "validation" in method.needs:
            return cross_fitted(method, candidates, k, context), context.notes
        return method.apply(candidates, k, context), context.notes

    def views(
        self, method: Reranker, k: int, pool: int, exclude_seen: str
    ) -> tuple[dict[Barring, Pool], dict[str, float]]:
        """Return the lists of each view, and the notes on those of the test."""
        made = self.seen.for_each_view(exclude_seen, partial(self.lists, method, k, pool))
        return {view: lists for view, (lists, _) in made.items()}, made[exclude_seen, self.seen.parts[0]][1]
