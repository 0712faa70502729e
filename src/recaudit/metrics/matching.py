"""Find the strength at which a fairness method uses up a given loss of nDCG on the validation rows."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd

from recaudit.errors import InputError
from recaudit.metrics.hits import accuracy
from recaudit.pairs import among, distinct, encode, lookup, matrix
from recaudit.protocol.labels import is_positive
from recaudit.protocol.pool import Pool, Ranking
from recaudit.protocol.seen import Rows
from recaudit.records import Match

MOST_TRIES = 10
"""The most strengths that are tried for one limit."""
NEAR, AIM, MOST = 0.95, 0.975, 0.999
"""The search aims at this share of a limit, and stops between the other two."""
USED_UP = 0.8


class Judge:
    """Gives the share of the plain ranking's validation nDCG that other lists lose, as the evaluation will find it."""

    def __init__(
        self, plain: pd.DataFrame, rows: Rows, k: int, positive_threshold: float | None, exclude_seen: str
    ) -> None:
        positives = rows.valid[is_positive(rows.valid, positive_threshold)]
        self.positives = positives[among(positives["user"], distinct(plain["user"]))]
        self.users, self.items = (
            distinct(self.positives["user"]),
            distinct(rows.train["item"], plain["item"], positives["item"]),
        )
        self.counts = matrix(self.positives, self.users, self.items).count_nonzero(axis=1)
        self.k, self.excluded = k, rows.seen(self.users, self.items).excluded(exclude_seen, "valid")
        self.plain = self.ndcg(self.top(plain)) if len(self.users) else 0
        if not self.plain:
            raise InputError("`match` needs validation rows on which the plain model has a hit.")

    def top(self, ranking: pd.DataFrame) -> Pool:
        """Return a ranking's lists."""
        return Ranking(ranking, self.users, self.items).pool(self.k, self.excluded)

    def ndcg(self, lists: Pool) -> float:
        """Return the mean nDCG of the users who have a positive validation row."""
        relevant, item = matrix(self.positives, self.users, lists.items), lists.item[encode(self.users, lists.users)]
        hits = lookup(relevant, np.arange(len(item))[:, None], item) > 0
        return float(accuracy(hits, self.counts)["ndcg"].mean())

    def loss(self, lists: Pool) -> float:
        """Return the share that these lists lose."""
        return 1 - self.ndcg(lists) / self.plain


def matches(loss: Callable[[float], float], span: tuple[float, float], limits: list[float]) -> list[Match]:
    """Return a strength within the span for each limit. Every try serves all the limits."""
    mild, strong = span
    tried, found = {strong: loss(strong)}, []
    for limit in sorted(limits, reverse=True):
        tries = 1
        while tries < MOST_TRIES and (value := next_try(tried, mild, limit)) is not None:
            tried[value], tries = loss(value), tries + 1
        # If even the mildest try loses too much, the league says that no setting meets the limit.
        value = max((own for own in tried if tried[own] <= MOST * limit), default=min(tried))
        found.append(Match(limit=limit, value=value, loss=tried[value], saturated=tried[value] < USED_UP * limit))
    return found


def next_try(tried: dict[float, float], mild: float, limit: float) -> float | None:
    """Return a strength between the strongest that is within the limit and the next, or None if none is needed."""
    low = max((value for value, lost in tried.items() if lost <= MOST * limit), default=None)
    high = min((value for value in tried if value > (low or 0)), default=None)
    if high is None or (low is not None and tried[low] >= NEAR * limit):
        return None
    share = 0.5
    if low is not None and tried[low] > 0 and tried[high] < math.inf:
        # A loss mostly grows as a power of the strength. Staying off the ends makes each try narrow the search.
        share = float(np.clip(math.log(AIM * limit / tried[low]) / math.log(tried[high] / tried[low]), 0.15, 0.85))
    start = mild if low is None else low
    # Three digits are enough, and can be copied into a paper.
    value = float(f"{start * (high / start) ** share:.3g}")
    return None if value in tried else value
