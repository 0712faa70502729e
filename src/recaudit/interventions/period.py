"""What the policies in days share: they delete events by their age, as of a date."""

from abc import abstractmethod
from collections.abc import Sequence

import numpy as np
import pandas as pd
from pydantic import Field

from recaudit.context import Context
from recaudit.data.conditions import Conditions
from recaudit.data.times import check_times, span_of
from recaudit.interventions.base import Intervention
from recaudit.pairs import among
from recaudit.times import DAY

KEPT = -1


class Period(Intervention):
    """One or more rules, each of which deletes from what those before it have left."""

    needs = frozenset({"timestamp"})
    deletes = True
    on_events = True
    budget_setting = "days"
    budget_unit = "days"

    @abstractmethod
    def in_order(self) -> Sequence["Rule"]:
        """Return its rules in the order in which they apply."""

    def due(self, rows: pd.DataFrame, as_of: float) -> np.ndarray:
        """Return, for each row, the place of the rule that deletes it, or `KEPT`."""
        check_times(rows["timestamp"], as_dates=True)
        found = np.full(len(rows), KEPT, np.int16)
        for place, rule in enumerate(self.in_order()):
            left = np.flatnonzero(found == KEPT)
            found[left[rule.overdue(rows.iloc[left] if place else rows, rule.start(as_of))]] = place
        return found

    def is_deleted(self, rows: pd.DataFrame, context: Context) -> np.ndarray:
        """Mark the minimizing users' events that are due."""
        as_of = span_of(rows["timestamp"])[1] if context.as_of is None else context.as_of
        deleted: np.ndarray = (self.due(rows, as_of) != KEPT) & among(rows["user"], context.audience)
        return deleted

    def apply(self, rows: pd.DataFrame, context: Context) -> pd.DataFrame:
        """Delete the events that are due."""
        return rows[~self.is_deleted(rows, context)]


class Rule(Period):
    """A policy with one period."""

    days: int = Field(ge=1, description="The retention period.")

    def in_order(self) -> Sequence["Rule"]:
        """It is its own only rule."""
        return [self]

    def limited_to(self) -> Conditions:
        """Return the conditions that a row must meet for the rule to reach it."""
        return {}

    def start(self, as_of: float) -> float:
        """Return the first moment within the period."""
        return as_of - self.days * DAY

    def overdue(self, rows: pd.DataFrame, start: float) -> np.ndarray:
        """Mark the rows that it deletes if the period starts at this moment."""
        older: np.ndarray = rows["timestamp"].to_numpy() < start
        return older

    def as_a_rule(self) -> str:
        """Say what it deletes, and when."""
        return f"events are deleted after {self.span()}"

    def span(self) -> str:
        """Write the period."""
        return "1 day" if self.days == 1 else f"{self.days} days"

    def last(self) -> str:
        """Write the period as it is counted back from today."""
        return f"the last {self.span().removeprefix('1 ')}"


def conditions_of(method: Intervention) -> list[Conditions]:
    """Return the conditions on a log's other columns that a policy goes by. Each comes as a column of its rows."""
    rules = method.in_order() if isinstance(method, Period) else []
    return [conditions for rule in rules if (conditions := rule.limited_to())]
