"""Choose the rows that a dataset's `where` asks for, and count the others."""

import operator
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from recaudit.data.conditions import Conditions, mark_of
from recaudit.data.ids import without_decimals
from recaudit.data.labels import essence
from recaudit.data.origin import Ledger, Origin
from recaudit.data.spelling import text_of
from recaudit.data.times import dates, is_blank, refuse_unread
from recaudit.data.values import NUMBER, as_text, distinct_values, numbers
from recaudit.errors import InputError, nearest

BOUNDS = {"above": operator.gt, "below": operator.lt, "at_least": operator.ge, "at_most": operator.le}


@dataclass
class Where:
    """Apply a dataset's conditions, which are keyed by column and described by `conditions.Condition`.

    One instance serves all parts of a split. `seen` gathers the values that occur in them, for `note_unmatched`.
    """

    conditions: Conditions
    decimal: str | None = None
    date_format: str | None = None
    may_leave_none: bool = False
    seen: dict[str, set[str]] = field(default_factory=dict)

    def choose(self, origin: Origin, columns: pd.DataFrame) -> pd.Index:
        """Return the index of the rows that meet every condition, and count each other row under the first it fails."""
        everything = columns
        # Lists go first, since a bound's column may hold no number in the rows that they leave out.
        for name in sorted(self.conditions, key=lambda name: (bool(BOUNDS.keys() & self.conditions[name]), name)):
            met = self.listed(everything[name]).loc[columns.index]
            # Only the rows that the lists keep are held against the bounds.
            met[met] = self.within(origin, columns.loc[met, name]).to_numpy()
            if len(columns) and not met.any() and not self.may_leave_none:
                values = as_text(columns[name]).dropna().unique()[:5]
                raise InputError(
                    f"{origin.name}: no row is left by `where` on '{name}', which has values such as "
                    f"{', '.join(map(repr, values)) or 'empty cells'}."
                )
            origin.ledger.removed[f"rows outside `where` on {name}"] += int((~met).sum())
            columns = columns[met]
        return columns.index

    def listed(self, column: pd.Series) -> pd.Series:
        """Return which rows meet the column's `in` and `not` conditions."""
        condition, met = self.conditions[str(column.name)], pd.Series(True, index=column.index)
        if "in" not in condition and "not" not in condition:
            return met
        codes, values = distinct_values(column)
        # The code of an empty cell is -1, which picks the added last value.
        present = pd.Series(comparable([*values.fillna(""), ""]))
        self.seen.setdefault(str(column.name), set()).update(present)
        if "in" in condition:
            met &= present.isin(comparable(condition["in"])).to_numpy()[codes]
        return met & ~present.isin(comparable(condition.get("not", []))).to_numpy()[codes]

    def within(self, origin: Origin, column: pd.Series) -> pd.Series:
        """Return which rows meet all of the column's bounds."""
        met = pd.Series(np.ones(len(column), bool), index=column.index)
        for key, compare in BOUNDS.items():
            bound = self.conditions[str(column.name)].get(key)
            if isinstance(bound, str):
                met &= compare(self.moments(origin, column), pd.to_datetime(bound, utc=True).timestamp())
            elif bound is not None:
                met &= compare(numbers(origin, column, self.decimal), bound)
        return met

    def moments(self, origin: Origin, column: pd.Series) -> pd.Series:
        """Return a column of dates as seconds since 1970, to compare with a date. Refuse a column of numbers."""
        first = as_text(column.dropna().head(1))
        if not self.date_format and first.str.fullmatch(NUMBER).any():
            origin.refuse(
                first.index[0], f"`where` compares the {column.name} with a date, but it is a number. Give a number."
            )
        seconds = dates(column, self.date_format)
        refuse_unread(
            origin, column, ~is_blank(column[seconds.isna()]).reindex(column.index, fill_value=True), self.date_format
        )
        return seconds

    def unmatched(self, keys: Collection[str] = ("in", "not")) -> Iterator[tuple[str, int, str]]:
        """Yield each listed value that no row has, after its column and its number in the list."""
        for name, present in self.seen.items():
            for listed in (self.conditions[name].get(key, []) for key in keys):
                for place, (value, wanted) in enumerate(zip(listed, comparable(listed), strict=True), start=1):
                    if wanted not in present:
                        yield name, place, value

    def note_unmatched(self, ledger: Ledger) -> None:
        """Point out listed values that no row has. The notes are passed on, and any value could name a person."""
        for name, place, _ in self.unmatched():
            ledger.notes.append(f"No row has value number {place} of those that `where` lists for {name}.")


def marks(
    origin: Origin,
    cells: pd.DataFrame,
    only: Sequence[Conditions],
    decimal: str | None,
    date_format: str | None,
    must_occur: Collection[str],
) -> pd.DataFrame:
    """Return a column for each of a policy's sets of conditions, which marks the rows that meet it.

    A value under one of the keys `must_occur` that no row has is refused, since a typo changes what is deleted.
    """
    found = pd.DataFrame(index=cells.index)
    for conditions in only:
        where = Where(conditions, decimal, date_format, may_leave_none=True)
        found[mark_of(conditions)] = cells.index.isin(where.choose(replace(origin, ledger=Ledger()), cells))
        for name, _, value in (own for own in where.unmatched(must_occur) if own[2] and len(cells)):
            hint = nearest(value, sorted(filter(None, where.seen[name])))
            raise InputError(f"{origin.name}: `only` lists '{value}', but no row has that {name}. {hint}")
    return found


def comparable(values: list[Any]) -> list[str]:
    """Return the values in the form in which they are matched: without case, and with `1.0` equal to `1`."""
    text = pd.Series([text_of(value) for value in values], dtype="str")
    return [essence(value) for value in without_decimals(text)]
