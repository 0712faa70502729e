"""A retention period."""

import numpy as np
import pandas as pd
from pydantic import Field

from recaudit.context import Context
from recaudit.data.times import check_times, span_of
from recaudit.interventions.base import Intervention
from recaudit.interventions.most_recent import MostRecent
from recaudit.pairs import encode, occurs_in
from recaudit.protocol.prepare import merge_repeats
from recaudit.times import DAY


class Window(Intervention):
    """Keeps the events of the last so many days before the cutoff, or without one before the training rows end."""

    needs = frozenset({"timestamp"})
    deletes = True
    on_events = True
    budget_setting = "days"
    budget_unit = "days"

    days: int = Field(ge=1, description="The retention period.")
    n: int | None = Field(None, ge=1, description="Of the items in that period, keep at most this many of the latest.")

    def is_recent(self, times: pd.Series, as_of: float) -> np.ndarray:
        """Mark the times that are within the period."""
        check_times(times, as_dates=True)
        recent: np.ndarray = times.to_numpy() >= as_of - self.days * DAY
        return recent

    def apply(self, rows: pd.DataFrame, context: Context) -> pd.DataFrame:
        """Delete the minimizing users' older events, and then those of the items beyond `n`."""
        as_of = span_of(rows["timestamp"])[1] if context.as_of is None else context.as_of
        background = encode(rows["user"], context.audience) < 0
        kept = rows[background | self.is_recent(rows["timestamp"], as_of)]
        if self.n is None or kept.empty:
            return kept
        latest = MostRecent(n=self.n).apply(merge_repeats(kept, "implicit"), context)
        return kept[occurs_in(kept, latest)]

    def what_is_kept(self) -> str:
        """Name the period."""
        period = "the last day" if self.days == 1 else f"the last {self.days} days"
        return f"the events of {period}" + (f", for at most {self.n} items a user" if self.n else "")
