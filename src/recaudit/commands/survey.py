"""Look through a file of interactions, and propose the settings that it settles."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pandas as pd

from recaudit.commands.guess_columns import OTHERS, TimeColumn, event_times, id_columns, other_column, time_columns
from recaudit.commands.guess_times import Reading
from recaudit.data import header
from recaudit.data.ids import ids
from recaudit.data.layout import NOBODY
from recaudit.data.tables import InputTable
from recaudit.data.values import as_text, parse_numbers
from recaudit.pairs import pair_codes
from recaudit.protocol.crawlers import crawlers_in
from recaudit.splitters.calendar import Calendar
from recaudit.times import DAY, written

HORIZONS = (1, 2, 3, 5, 7, 14, 21, 30, 60, 90)
WINDOWS = (1, 2, 3, 7, 14, 30, 45, 60, 90, 120, 180, 270, 365, 545, 730, 1095, 1825)
SIZES = (1, 3, 5, 10, 20, 50, 100, 200, 500, 1000)
# With fewer, the interval over the cutoffs is mostly too wide for a verdict.
CUTOFFS, MOST_WINDOWS = 8, 9
REPEATS = 0.1
"""From this share of repeats on, users evidently come back for the same items."""
WEAK = r"(?<!re)view|click|impression|browse|visit|search"
LARGEST_EASE = 15_000
ENOUGH_RETURNING = 4000
"""With this many returning users at each cutoff, the interval is mostly that between the cutoffs."""


@dataclass
class Times:
    """What the time of the events is like, once it is known how to read it."""

    reading: Reading
    first: str
    last: str
    missing: pd.Series
    """The cells that hold no real time, by line."""
    stray: pd.Series
    """The cells whose time is far from all others, by line."""
    horizon: int | None = None
    cutoffs: list[str] = field(default_factory=list)
    days: list[int] = field(default_factory=list)
    evaluate_users: int | None = None
    """How many users to draw for the evaluation, if far more come back than a verdict needs."""
    repeats: float | None = None
    """The share of the known users' pairs after the cutoffs that they had before."""

    @property
    def repeats_count(self) -> bool:
        """Whether having an item again should be a success."""
        return (self.repeats or 0) >= REPEATS


@dataclass
class Survey:
    """What a file is like."""

    header: list[str]
    has_header: bool
    renamed: bool
    """Whether the config must name the columns, since the file names none or not all."""
    rows: int
    unit: str
    """What the file's rows are counted in: a line or a row."""
    rivals: dict[str, list[str]] = field(default_factory=dict)
    """For `user`, `item` and `timestamp`, the columns that could be it."""
    columns: dict[str, str | None] = field(default_factory=dict)
    """The columns by purpose, with None where the file does not settle one. A purpose that it lacks is absent."""
    other_times: list[TimeColumn] = field(default_factory=list)
    """The columns of times that are not those of the events."""
    ambiguous: list[str] | None = None
    """The formats that fit the times, unless exactly one does."""
    example: str = ""
    times: Times | None = None
    without_ids: int = 0
    nobody: dict[str, dict[str, int]] = field(default_factory=dict)
    """For users and for items, the rows of each id that stands for none."""
    crawlers: dict[str, float] = field(default_factory=dict)
    returns: int = 0
    events: list[str] = field(default_factory=list)
    """The kinds of events, the most frequent first."""
    sizes: list[int] = field(default_factory=lambda: [5, 20, 50])
    small_enough_for_ease: bool = True

    @property
    def weak_events(self) -> list[str]:
        """The kinds of events that show least interest: those whose name says so, or else the most frequent."""
        named = [event for event in self.events if re.search(WEAK, event.casefold())]
        return [] if len(self.events) < 2 else named if 0 < len(named) < len(self.events) else self.events[:1]


def opened(path: Path) -> tuple[InputTable, bool, bool]:
    """Open the file with a name for each column. Also say whether it has a header, and whether names were made up."""
    table = InputTable(path, [])
    names = [cell.strip(header.BLANKS) for cell in table.header.cells]
    if not table.header.line:
        return table, True, False
    has_header = not any(header.kind(name) == header.NUMBER or re.match(r"\d+[-/.]\d+[-/.]\d", name) for name in names)
    width = len(names)
    if table.header.written > width:
        # The header ends in empty cells. A row that is wider still is a mistake, which reading names.
        width = min(max((header.width(cells) for _, cells in table.source.rows([])), default=0), table.header.written)
    if has_header and width <= len(names):
        return table, True, False
    names = names if has_header else []
    names += [f"column{place + 1}" for place in range(len(names), width)]
    return InputTable(path, [], names=names, header=has_header), has_header, True


def survey(path: Path) -> Survey:
    """Read the file, and decide what its names and its values settle."""
    table, has_header, renamed = opened(path)
    names = [cell.strip(header.BLANKS) for cell in table.header.cells]
    cells = table.read({name: name for name in names if name and table.header.names.count(header.plain(name)) == 1})
    found = Survey(names, has_header, renamed, len(cells), table.origin.unit)
    for side in ("user", "item"):
        rivals = found.rivals[side] = id_columns(cells, side)
        found.columns[side] = rivals[0] if len(rivals) == 1 else None
    sides = {side: name for side, name in found.columns.items() if name}
    found.columns |= {purpose: name for purpose in OTHERS if (name := other_column(cells, purpose))}
    rows = used_rows(
        found, cells, pd.DataFrame({side: ids(table.origin, cells[name]) for side, name in sides.items()}, cells.index)
    )
    timed = time_columns(cells, sides)
    rivals_in_time = event_times(cells, timed)
    found.other_times = [own for own in timed if own not in rivals_in_time]
    found.rivals["timestamp"] = [own.name for own in rivals_in_time]
    if rivals_in_time:
        only = rivals_in_time[0] if len(rivals_in_time) == 1 and not rivals_in_time[0].doubtful else None
        found.columns["timestamp"] = only.name if only else None
        if only:
            fit_time(found, only, cells[only.name], rows)
    if len(sides) == 2 and len(rows):
        per_user = rows.drop_duplicates().groupby("user").size()
        # A size should make most users lose something, or it says little.
        found.sizes = [size for size in SIZES if size < per_user.quantile(0.8)][-4:] or [1]
        found.small_enough_for_ease = min(len(per_user), rows["item"].nunique()) <= LARGEST_EASE
    return found


def used_rows(found: Survey, cells: pd.DataFrame, pairs: pd.DataFrame) -> pd.DataFrame:
    """Note the rows that the config should leave out, and return the ids of the others."""
    found.without_ids = int(pairs.isna().any(axis=1).sum())
    rows = pairs.dropna()
    crawlers = crawlers_in(rows) if rows.shape[1] == 2 and len(rows) else pd.Series()
    for side in pairs:
        counts = pairs[side].value_counts()
        # 0 and -1 can be anybody's id, and stand for nobody only if they hold far too many rows.
        numbers = {"0", "-1"} & set(crawlers.index if side == "user" else ())
        if len(nobody := counts[counts.index.str.casefold().isin(NOBODY | numbers)]):
            found.nobody[side], rows = nobody.to_dict(), rows[~rows[side].isin(nobody.index)]
    found.crawlers = crawlers.drop(list(found.nobody.get("user", ())), errors="ignore").to_dict()
    if name := found.columns.get("quantity"):
        returned = parse_numbers(as_text(cells[name]), None) <= 0
        found.returns, rows = int(returned.sum()), rows[~returned[rows.index]]
    if (name := found.columns.get("event")) and (events := as_text(cells[name]).value_counts()).size <= 12:
        found.events = events.index.tolist()
    return rows


def fit_time(found: Survey, column: TimeColumn, cells: pd.Series, rows: pd.DataFrame) -> None:
    """Propose how to read the times, and a horizon, cutoffs and windows for them."""
    if len(column.ways) != 1:
        found.ambiguous = [way.date_format or "ISO8601" for way in column.ways]
        found.example = as_text(cells.dropna()).iloc[0]
        return
    seconds = column.ways[0].seconds(cells)
    if (dated := rows.assign(timestamp=seconds).dropna()).empty:
        return
    calendar = Calendar(dated, repeats_count=True)
    first, last = calendar.first, calendar.last
    stray = seconds[dated.index].loc[lambda own: ~own.between(first, last)].index
    missing = as_text(cells[seconds.isna()]).fillna("")
    times = found.times = Times(column.ways[0], written(first), written(last), missing, as_text(cells[stray]))
    # The cutoffs are two horizons apart, and get at most two thirds of the time.
    horizon = max((days for days in HORIZONS if days <= (last - first) / DAY / (3 * CUTOFFS)), default=1)
    if cutoffs := calendar.cutoffs(CUTOFFS, horizon * DAY, last // DAY * DAY)[::-1]:
        people = dated[~dated["user"].isin(list(found.crawlers))] if found.crawlers else dated
        times.repeats = repeated(people, cutoffs, horizon * DAY) if dated.shape[1] == 3 else None
    if cutoffs and not times.repeats_count:
        cutoffs = Calendar(dated, repeats_count=False).cutoffs(CUTOFFS, horizon * DAY, last // DAY * DAY)[::-1]
    # A period must delete something at half of the cutoffs.
    history = (np.median(cutoffs) - first) / DAY - horizon if cutoffs else 0
    if days := [days for days in WINDOWS if days < history][-MOST_WINDOWS:]:
        times.horizon, times.cutoffs, times.days = horizon, list(map(written, cutoffs)), days
        returning = np.median([calendar.returning(cutoff, cutoff + horizon * DAY) for cutoff in cutoffs])
        if "user" in dated and returning > 2 * ENOUGH_RETURNING:
            times.evaluate_users = int(round(dated["user"].nunique() * ENOUGH_RETURNING / returning, -3))


def repeated(rows: pd.DataFrame, cutoffs: list[float], horizon: float) -> float:
    """Return the share of the known users' pairs in the horizons after these cutoffs that they had before."""
    time, pair = rows["timestamp"].to_numpy(), pair_codes(rows)[0]
    joined, first_had = (rows["timestamp"].groupby(key).transform("min").to_numpy() for key in (rows["user"], pair))
    again = tested = 0
    for cutoff in cutoffs:
        later = (time >= cutoff) & (time < cutoff + horizon) & (joined < cutoff)
        again, tested = again + len(pd.unique(pair[later & (first_had < cutoff)])), tested + len(pd.unique(pair[later]))
    return again / max(tested, 1)
