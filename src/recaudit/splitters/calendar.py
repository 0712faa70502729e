"""Find the moments at which a log can be cut: where its rows are, and where enough known users come back."""

import numpy as np
import pandas as pd

from recaudit.data.times import span_of
from recaudit.pairs import pair_codes
from recaudit.times import DAY

QUIET = 0.25
"""A period is too quiet for a test if it has less than this share of the returning users of a usual one."""


class Calendar:
    """When a log's events happened, and which of them a recommender could have been tested on."""

    def __init__(self, rows: pd.DataFrame, repeats_count: bool) -> None:
        """Take the rows' `timestamp`, and their `user` and `item` if it is known which those are."""
        self.first, self.last = span_of(rows["timestamp"])
        rows = rows[rows["timestamp"].between(self.first, self.last)]
        order = np.argsort(rows["timestamp"].to_numpy(), kind="stable")
        self.time = rows["timestamp"].to_numpy()[order]
        # Without ids, each row stands for a returning user.
        self.user, self.joined, self.counts = np.arange(len(rows)), np.zeros(len(rows)), np.ones(len(rows), bool)
        if "user" in rows and "item" in rows:
            self.user = pd.factorize(rows["user"].iloc[order])[0]
            self.joined = pd.Series(self.time).groupby(self.user).transform("first").to_numpy()
            self.counts = repeats_count | ~pd.Index(pair_codes(rows)[0][order]).duplicated()

    def returning(self, start: float, end: float) -> int:
        """Count the earlier users who have a row to be tested on in this period."""
        within = slice(*np.searchsorted(self.time, [start, end]))
        return len(pd.unique(self.user[within][self.counts[within] & (self.joined[within] < start)]))

    def in_a_gap(self, moment: float, horizon: float) -> bool:
        """Say whether the log is silent around this moment for longer than a weekend or half a horizon."""
        after = np.searchsorted(self.time, moment)
        return not 0 < after < len(self.time) or self.time[after] - self.time[after - 1] > max(horizon / 2, 4 * DAY)

    def cutoffs(self, count: int, horizon: float, end: float, apart: int = 2) -> list[float]:
        """Return up to `count` cutoffs, the latest first, that are at least `apart` horizons apart.

        The last horizon ends by `end`. Two horizons apart, no test row is also a validation row.
        """
        starts = np.arange(end - horizon, self.first, -horizon)[:200]
        busy = [users for start in starts if (users := self.returning(start, start + horizon))]
        enough, step = max(QUIET * np.median(busy or [1]), 1), DAY if horizon >= DAY else horizon / 10

        def suits(start: float) -> bool:
            return not self.in_a_gap(start, horizon) and self.returning(start, start + horizon) >= enough

        found: list[float] = []
        moment = end - horizon
        while len(found) < count and moment - horizon > self.first:
            if suits(moment) and suits(moment - horizon):
                found.append(moment)
                moment -= apart * horizon
            else:
                moment -= step
        return found
