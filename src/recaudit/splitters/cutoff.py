"""Split an event log at one moment for everybody.

The test and the validation are the same experiment, a horizon apart. Each has its own split: the rows before its moment
are for training, and those of the next horizon are held out.
"""

import math
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recaudit.data.times import check_times, span_of
from recaudit.errors import InputError
from recaudit.pairs import among, distinct, occurs_in
from recaudit.protocol.prepare import filter_rows, merge_repeats
from recaudit.records import Period
from recaudit.seeds import derive, hashes
from recaudit.splitters.calendar import Calendar
from recaudit.splitters.split import Split, shuffled
from recaudit.times import DAY, written

AUTO = 3
"""The number of cutoffs that `auto` stands for."""
HORIZONS_IN_THE_SPAN = 10


@dataclass(frozen=True)
class Cutoff:
    """One cutoff of a study, and which of its two experiments is meant."""

    at: float | None
    """Its moment, or None if the cutoffs are given by their number."""
    from_the_end: int
    """Without a moment, its place among the cutoffs, where the latest is 1."""
    horizon_days: float | None
    part: str
    count: int = AUTO
    """If they are given by their number, that number."""

    def placed(self, calendar: Calendar, horizon: float) -> float:
        """Count its moment back from the end of the data."""
        # The added second puts the very last row inside the last horizon.
        end = math.floor(calendar.last) + 1
        for apart in (2, 1):
            if len(found := calendar.cutoffs(self.count, horizon, end, apart)) == self.count:
                return math.ceil(found[self.from_the_end - 1])
        raise InputError(
            f"`cutoff` needs {self.count} periods of {horizon / DAY:.3g} days in which earlier users come back, and "
            f"one before them. The data, from {written(calendar.first)} to {written(calendar.last)}, has too few. Give "
            "`cutoff` a smaller number or a list of dates, or choose another `horizon_days`."
        )

    def period(self, rows: pd.DataFrame, repeats_count: bool) -> tuple[Period, list[str]]:
        """Return the time whose rows are held out, and what the audit should say."""
        first, last = span_of(rows["timestamp"])
        horizon = (
            self.horizon_days * DAY if self.horizon_days else (last - first) / max(HORIZONS_IN_THE_SPAN, 3 * self.count)
        )
        cutoff = self.placed(Calendar(rows, repeats_count), max(horizon, 1)) if self.at is None else self.at
        if not first < cutoff <= last:
            cut = " If a policy has already cut this log, `recaudit verify` is the command that checks it."
            raise InputError(
                f"The cutoff {written(max(cutoff, 0))} is outside the data, which runs from {written(first)} to "
                f"{written(last)}. Choose another `cutoff`, or a shorter `horizon_days`."
                + (cut if cutoff <= first else "")
            )
        if self.part == "test":
            days = (last - cutoff) / DAY
            short = f"The data ends {days:.0f} days after the cutoff {written(cutoff)}, within its horizon."
            return Period(start=cutoff, end=cutoff + horizon), [short] if cutoff + horizon > last + DAY else []
        if cutoff - horizon > first:
            return Period(start=cutoff - horizon, end=cutoff), []
        note = f"Less than one horizon precedes the cutoff {written(cutoff)}, so its second half is for validation."
        return Period(start=(first + cutoff) / 2, end=cutoff), [note]


def drawn(known: pd.Index, newcomers: pd.Index, count: int, seed: int) -> tuple[pd.Index, pd.Index]:
    """Draw `count` of the known users, and newcomers at the same rate, who thus have no say in the draw."""
    if count >= len(known):
        return known, newcomers
    ours, theirs = hashes(seed, known), hashes(seed, newcomers)
    last = np.sort(ours)[count - 1]
    return known[ours <= last], newcomers[theirs <= last]


def cutoff_split(
    rows: pd.DataFrame,
    seed: int,
    feedback: str,
    cutoff: Cutoff,
    *,
    repeats_count: bool,
    evaluate_users: int | None = None,
    duplicates: str,
    min_user_rows: int,
    min_item_rows: int,
    filter_counts: str,
    sample_users: int | None,
    minimizing_share: float,
    background: str,
    order: str,
) -> Split:
    """Return the split of one experiment. Its filters and its draws of users see only the rows before its moment.

    With `repeats_count`, a held-out pair stays even if its user had it before.
    """
    time = rows["timestamp"]
    check_times(time, as_dates=True)
    period, notes = cutoff.period(rows, repeats_count)
    past, later = rows[time < period.start], rows[(time >= period.start) & (time < period.end)]
    everyone, earlier_users = distinct(past["user"], later["user"]), distinct(past["user"])
    left = {"": len(rows), "rows after the horizon": len(past) + len(later)}

    earlier_items = distinct(past["item"])
    past = filter_rows(past, min_user_rows, min_item_rows, filter_counts)
    users, newcomers = distinct(past["user"]), everyone.difference(earlier_users)
    filtered = earlier_users.difference(users)
    later = later[
        ~among(later["user"], filtered) & ~among(later["item"], earlier_items.difference(distinct(past["item"])))
    ]
    left["filter on rows per user and item"] = len(past) + len(later)

    users, newcomers = drawn(users, newcomers, sample_users or len(users), derive(seed, "sample"))
    past, later = past[among(past["user"], users)], later[among(later["user"], users.union(newcomers))]
    left["user sampling"] = len(past) + len(later)
    count = max(1, round(minimizing_share * len(users)))
    audience, newcomers = drawn(users, newcomers, count, derive(seed, "consent"))
    past = past if background == "full" else past[among(past["user"], audience)]
    later = later[among(later["user"], audience.union(newcomers))]
    left["users outside the minimizing group"] = len(past) + len(later)
    evaluated = audience
    if evaluate_users:
        evaluated, newcomers = drawn(audience, newcomers, evaluate_users, derive(seed, "evaluate"))
        later = later[among(later["user"], evaluated.union(newcomers))]
        left["held-out rows of users who were not drawn"] = len(past) + len(later)

    events = (past if order == "file" else shuffled(past, seed)).assign(events=np.int32(1))
    train, held_out = (merge_repeats(own, feedback) if duplicates == "merge" else own for own in (events, later))
    left["repeated pairs merged"] = len(train) + len(held_out)
    if not repeats_count:
        held_out = held_out[~occurs_in(held_out, train)]
    left["held-out pairs that the user already had"] = len(train) + len(held_out)
    if not among(held_out["user"], audience).any():
        raise InputError(
            f"No earlier user has a new item from {written(period.start)} to {written(period.end)}, the time for the "
            f"{'test' if cutoff.part == 'test' else 'validation'}. Choose another `cutoff` or a longer `horizon_days`."
        )
    valid, test = (held_out if part == cutoff.part else held_out.iloc[:0] for part in ("valid", "test"))
    removed = dict(zip(list(left)[1:], (-np.diff(list(left.values()))).tolist(), strict=True))
    return Split(train, valid, test, audience, removed, notes, True, filtered, everyone, events, period, evaluated)
