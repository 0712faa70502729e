"""Match a file's columns to purposes, by their names and their values. Where two compete, neither is taken."""

import re
from dataclasses import dataclass

import pandas as pd
from pandas.api.types import is_datetime64_any_dtype

from recaudit.commands.guess_times import Reading, readings
from recaudit.data.header import plain
from recaudit.data.values import NUMBER, as_text
from recaudit.times import DAY

ID = "(id|no|nr|number|key|code)"
PEOPLE = "(user|customer|client|member|household|visitor|account|person|shopper|buyer|reader|listener|subscriber)"
THINGS = "(item|product|stock|article|movie|film|book|track|song|artist|video|content|recipe|game)"
# For each side, the names that a column may have, the surest first. They are compared in lower case, letters only.
IDS = {
    "user": [f"user{ID}?|uid", f"{PEOPLE}{ID}", f"{PEOPLE}(name|email)?"],
    "item": [f"item{ID}?", f"{THINGS}{ID}|(sku|isbn|asin){ID}?", f"{THINGS}(name|title|description)?|title"],
}
OTHERS = {
    "rating": "rating|stars|score",
    "count": "count|plays|playcount|weight",
    "event": "event|eventtype|action|behaviou?r",
    "quantity": "quantity|qty",
}
TIMES = ".*(timestamp|date|time).*|.*(ts|edat)|at|when|day"
NOT_OF_THE_EVENT = ".*(releas|birth|dob|signup|signedup|regist|join|publish|launch|expir|updat|modif|export|load).*"
FEWEST = 5
"""Fewer users or items than this cannot show whether a column belongs to them."""


def named(names: list[str], pattern: str) -> list[str]:
    """Return the names that match."""
    return [name for name in names if re.fullmatch(pattern, re.sub("[^a-z]", "", plain(name)))]


def settles(key: pd.Series, other: pd.Series) -> bool | None:
    """Say whether rows with the same `key` have the same `other`, or None if too few keys are repeated to tell."""
    both = pd.DataFrame({"key": pd.factorize(key)[0], "other": pd.factorize(other)[0]}).query("key >= 0 and other >= 0")
    groups = both.groupby("key")["other"].agg(["size", "nunique"]).query("size > 1")
    return None if len(groups) < FEWEST else bool((groups["nunique"] == 1).mean() > 0.99)


def id_columns(cells: pd.DataFrame, side: str) -> list[str]:
    """Return the column of the users or of the items, or else all that compete to be it."""
    surest, sure, loose = (named(list(cells), pattern) for pattern in IDS[side])
    # An id that no two rows share, such as that of an order's line, is no user and no item.
    shared = {
        name for name in [*surest, *sure, *loose] if len(cells) < 50 or as_text(cells[name]).dropna().duplicated().any()
    }
    rivals = [name for name in dict.fromkeys([*surest, *sure]) if name in shared] or [
        name for name in loose if name in shared
    ]
    first, *others = rivals or [""]
    if first in surest and all(settles(as_text(cells[first]), as_text(cells[name])) for name in others):
        return [first]
    return rivals


def other_column(cells: pd.DataFrame, purpose: str) -> str | None:
    """Return the only column whose name and values suit a rating, a count, a quantity or a kind of event."""
    found = named(list(cells), OTHERS[purpose])
    if purpose != "event":
        filled = {name: as_text(cells[name]).drop_duplicates() for name in found}
        filled = {name: own.dropna() if purpose == "quantity" else own for name, own in filled.items()}
        found = [name for name, own in filled.items() if own.str.fullmatch(NUMBER).all()]
    return found[0] if len(found) == 1 else None


@dataclass
class TimeColumn:
    """A column that holds times."""

    name: str
    ways: list[Reading]
    belongs_to: str | None
    """The `user` or the `item`, if it is the same in all their rows, as a date of birth or of release is."""
    doubtful: bool
    """Whether its name speaks against it."""


def time_columns(cells: pd.DataFrame, ids: dict[str, str]) -> list[TimeColumn]:
    """Return every column that holds times. Numbers count only if their name says so, or nothing else does."""
    found, unnamed = [], []
    for name in (name for name in cells if name not in ids.values()):
        if (ways := readings(cells[name])) is None:
            continue
        times = cells[name] if is_datetime64_any_dtype(cells[name]) else as_text(cells[name])
        owners = [side for side, key in ids.items() if settles(as_text(cells[key]), times)]
        column = TimeColumn(name, ways, next(iter(owners), None), bool(named([name], NOT_OF_THE_EVENT)))
        if not is_epoch(cells[name]) or named([name], TIMES):
            found.append(column)
        elif not named([name], f".*{ID}|.*(phone|price|amount).*"):
            seconds = ways[0].seconds(cells[name])
            unnamed += [column] if seconds.max() - seconds.min() > 7 * DAY else []
    return found + ([] if any(not (own.belongs_to or own.doubtful) for own in found) else unnamed)


def is_epoch(column: pd.Series) -> bool:
    """Say whether a column of times holds numbers."""
    return not is_datetime64_any_dtype(column) and as_text(column.dropna().head(100)).str.fullmatch(NUMBER).mean() > 0.5


def event_times(cells: pd.DataFrame, columns: list[TimeColumn]) -> list[TimeColumn]:
    """Return the column with the time of the event, or else all that compete to be it."""
    varying = [own for own in columns if not own.belongs_to]
    rivals = [own for own in varying if not own.doubtful] or varying
    if len(rivals) > 1 and all(len(own.ways) == 1 for own in rivals):
        seconds = pd.DataFrame({own.name: own.ways[0].seconds(cells[own.name]) for own in rivals})
        if (seconds.max(axis=1) - seconds.min(axis=1) < DAY).mean() > 0.99:
            # They tell of the same moment, as a date and a time of day do.
            return [max(rivals, key=lambda own: seconds[own.name].nunique())]
    return rivals
