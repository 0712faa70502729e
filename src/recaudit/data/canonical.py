"""Check and convert columns into the canonical tables. Files and the notebook API's frames both pass here."""

from collections.abc import Sequence

import pandas as pd

from recaudit.data.ids import ids
from recaudit.data.labels import known, one_spelling
from recaudit.data.layout import MISSING_LABELS
from recaudit.data.origin import Origin, counted
from recaudit.data.spelling import LIST_MARK
from recaudit.data.times import read_times, whole
from recaudit.data.values import as_text, distinct_values, numbers, required, spread
from recaudit.data.where import comparable

# A spreadsheet's numbers for the days from 1982 to 2064.
SERIAL_DAYS = (30_000, 60_000)
DROP_ADVICE = "Fill it in, or set `missing_ids: drop` for the dataset to drop and count such rows."
NO_RATING = "Fill it in, or set `feedback: implicit` to use no ratings, or leave such rows out with `where`."


def interactions(
    origin: Origin,
    rows: pd.DataFrame,
    feedback: str = "rating",
    decimal: str | None = None,
    date_format: str | None = None,
    missing_ids: str | None = None,
    time_unit: str = "s",
    grades: dict[str, float] | None = None,
    missing_times: str = "error",
) -> pd.DataFrame:
    """Check and convert `user`, `item` and, where they are present, `rating` and `timestamp`.

    Columns are replaced in `rows` itself, so that their text is freed at once. `missing_ids` says whether a row without
    an id is an "error" or one to "drop". It is None if the caller has no such setting to suggest.
    """
    for side in ("user", "item"):
        rows[side] = ids(origin, rows[side])
        if missing_ids == "drop":
            missing = rows[side].isna()
            origin.ledger.removed[f"rows without {'a user' if side == 'user' else 'an item'}"] += int(missing.sum())
            rows = rows[~missing] if missing.any() else rows
        required(origin, rows[side], *([DROP_ADVICE] if missing_ids else []))
    if "rating" in rows:
        rows["rating"] = ratings(origin, rows["rating"], feedback, decimal, grades)
    if "timestamp" in rows:
        rows["timestamp"] = read_times(origin, rows["timestamp"], date_format, time_unit, missing_times)
        if (missing := rows["timestamp"].isna()).any():
            origin.ledger.removed["rows without a time"] += int(missing.sum())
            rows = rows[~missing].assign(timestamp=lambda dated: whole(dated["timestamp"]))
        if len(rows) and SERIAL_DAYS[0] < rows["timestamp"].min() <= rows["timestamp"].max() < SERIAL_DAYS[1]:
            origin.ledger.note(
                "the timestamps look like a spreadsheet's day numbers. They order the rows, but are not read as dates."
            )
    return rows


def ratings(
    origin: Origin, column: pd.Series, feedback: str, decimal: str | None, grades: dict[str, float] | None
) -> pd.Series:
    """Return the ratings or counts as numbers, or with `grades` the grade of each event."""
    if grades:
        return graded(origin, column, grades)
    return required(origin, numbers(origin, column, decimal, feedback == "count"), NO_RATING)


def graded(origin: Origin, events: pd.Series, grades: dict[str, float]) -> pd.Series:
    """Return the grade of each event. Names match as they do under `where`."""
    codes, values = distinct_values(required(origin, as_text(events).rename("event")))
    by_name = dict(zip(comparable(list(grades)), grades.values(), strict=True))
    found = spread(pd.Series(comparable(values.tolist())).map(by_name).astype(float), codes, events)
    if (unknown := found.isna()).any():
        event = events[unknown].iloc[0]
        origin.fail(unknown, f"the event '{event}' has no grade. Add it to `grades`, or leave it out with `where`.")
    return found


def lists(origin: Origin, rows: pd.DataFrame, decimal: str | None = None) -> pd.DataFrame:
    """Check and convert ready lists, which have `user`, `item`, and `rank` or `score` or both."""
    rows = rows.assign(**{side: required(origin, ids(origin, rows[side])) for side in ("user", "item")})
    for name in ("rank", "score"):
        if name in rows:
            rows[name] = required(origin, numbers(origin, rows[name], decimal))
    repeated = rows.duplicated(["user", "item"])
    if repeated.any():
        origin.fail(repeated, "this item is already in this user's list. Give one list a user, with no item twice.")
    return rows


def attributes(
    origin: Origin,
    key: pd.Series,
    rows: pd.DataFrame,
    numeric: Sequence[str] = (),
    decimal: str | None = None,
    *,
    missing_labels: Sequence[str] = MISSING_LABELS,
    missing_ids: str | None = None,
    conflicts: str | None = None,
    separator: str = "|",
) -> pd.DataFrame:
    """Convert a user or item table, and index it by the ids in `key`.

    The columns in `numeric` become numbers, and the others labels. `separator` joins the values of a cell that holds a
    list. `missing_ids` is as in `interactions`, and `conflicts` as in `one_row_each`.
    """
    key = ids(origin, key.rename("id"))
    if missing_ids == "drop" and key.isna().any():
        origin.ledger.note(f"the id is empty in {counted(key.isna().sum(), 'row')}, which went unused.")
        key, rows = key.dropna(), rows[key.notna()]
    required(origin, key, *([DROP_ADVICE] if missing_ids else []))

    table = pd.DataFrame(index=rows.index)
    for name, column in rows.items():
        if name in numeric and pd.api.types.is_numeric_dtype(column):
            table[name] = numbers(origin, column, decimal)
        elif name in numeric:
            table[name] = numbers(origin, known(origin, column, missing_labels), decimal)
        else:
            table[name] = one_spelling(known(origin, column, missing_labels).str.replace(LIST_MARK, separator))
    return one_row_each(origin, key, table, conflicts)


def one_row_each(origin: Origin, key: pd.Series, table: pd.DataFrame, conflicts: str | None) -> pd.DataFrame:
    """Merge the rows of an id that is listed more than once, and index the table by id.

    Rows that disagree are refused, unless `conflicts` is "drop", which leaves the disputed value missing.
    """
    repeated = key.duplicated()
    for name in table:
        clash = repeated & ~pd.DataFrame({"id": key, "value": table[name]}).duplicated()
        if clash.any() and conflicts != "drop":
            advice = ", or set `conflicts: drop` to give such ids no group" if conflicts else ""
            problem = f"the id '{key[clash].iloc[0]}' has an earlier row with another {name}. Keep one of them"
            origin.fail(clash, f"{problem}{advice}.")
        if clash.any():
            origin.ledger.note(
                f"the rows of {counted(key[clash].nunique(), 'id')} disagree on the {name}, which means no group."
            )
            table[name] = table[name].mask(key.isin(key[clash]))
    return table[~repeated].set_axis(pd.Index(key[~repeated]))
