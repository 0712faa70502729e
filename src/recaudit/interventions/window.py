"""A retention period."""

from typing import Annotated, Self

import numpy as np
import pandas as pd
from pydantic import Field, PlainSerializer, model_validator

from recaudit.context import Context
from recaudit.data.conditions import Condition, Conditions, as_written, asked_of, mark_of
from recaudit.interventions.most_recent import MostRecent
from recaudit.interventions.period import Rule
from recaudit.pairs import occurs_in
from recaudit.protocol.prepare import merge_repeats

TESTS = {"in": "is", "not": "is not", "above": "is above", "below": "is below"}
TESTS |= {"at_least": "is at least", "at_most": "is at most"}


class Window(Rule):
    """Keeps the events of the last so many days before the cutoff, or without one before the training rows end."""

    n: int | None = Field(None, ge=1, description="Of the items in that period, keep at most this many of the latest.")
    only: Annotated[dict[str, Condition], PlainSerializer(as_written)] = Field(
        {}, description="Delete only the rows that match, as under `where`: `{event: [view]}`. It needs a `cutoff`."
    )

    @model_validator(mode="after")
    def one_limit(self) -> Self:
        """Refuse a pair of settings that could mean two things."""
        if self.n and self.only:
            raise ValueError("give `n` or `only`, but not both")
        return self

    @property
    def needs_cutoff(self) -> bool:  # type: ignore[override]
        """Without a cutoff, a pair's events are merged, and so have no kind of their own."""
        return bool(self.only)

    def limited_to(self) -> Conditions:
        """Return what `only` asks for."""
        return asked_of(self.only)

    def overdue(self, rows: pd.DataFrame, start: float) -> np.ndarray:
        """Mark the older rows that match."""
        older = super().overdue(rows, start)
        return older & rows[mark_of(self.limited_to())].to_numpy() if self.only else older

    def apply(self, rows: pd.DataFrame, context: Context) -> pd.DataFrame:
        """Delete the minimizing users' older events, and then those of the items beyond `n`."""
        kept = super().apply(rows, context)
        if self.n is None or kept.empty:
            return kept
        latest = MostRecent(n=self.n).apply(merge_repeats(kept, "implicit"), context)
        return kept[occurs_in(kept, latest)]

    def kinds(self) -> str:
        """Name the events that it reaches."""
        tests = [(column, key, value) for column, own in self.limited_to().items() for key, value in own.items()]
        if [key for _, key, _ in tests] == ["in"] and all(value.replace(" ", "").isalpha() for value in tests[0][2]):
            return f"{quoted(tests[0][2])} events"
        clauses = (f"whose “{column}” {TESTS[key]} {quoted(value)}" for column, key, value in tests)
        return f"events {' and '.join(clauses)}".strip()

    def as_a_rule(self) -> str:
        """Say what it deletes, and when."""
        return f"{self.kinds()} are deleted after {self.span()}"

    def what_is_kept(self) -> str:
        """Name the period."""
        if self.only:
            return f"{self.kinds()} for {self.span()}, and all other events"
        return f"the events of {self.last()}" + (f", for at most {self.n} items a user" if self.n else "")


def quoted(value: list[str] | float | str) -> str:
    """Write a condition's values or its bound."""
    if isinstance(value, list):
        return " or ".join(f"“{own}”" if own else "empty" for own in value)
    return value if isinstance(value, str) else f"{value:.15g}"
