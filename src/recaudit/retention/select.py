"""Decide which rows of a log a policy keeps. `recaudit apply` and `minimize` in the notebook API both come here."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recaudit.config.protocol import Protocol
from recaudit.context import Known
from recaudit.data.times import check_times, is_date, span_of, whole
from recaudit.errors import InputError
from recaudit.interventions.base import Intervention
from recaudit.interventions.effect import intervene
from recaudit.interventions.most_recent import MostRecent
from recaudit.interventions.period import KEPT, Period
from recaudit.interventions.window import Window
from recaudit.method import OF_THE_DATA
from recaudit.pairs import distinct, occurs_in, pair_codes
from recaudit.protocol.prepare import in_file_order, merge_repeats
from recaudit.splitters.split import shuffled


@dataclass
class Log:
    """Every row of a log, also those that its study leaves out."""

    rows: pd.DataFrame
    """The `user`, the `item`, and perhaps the `rating` and `timestamp`, which is NaN where a row has no real one."""
    studied: pd.Series
    """Whether a study would use the row."""
    feedback: str
    protocol: Protocol
    seed: int
    user_groups: Callable[[pd.DataFrame], pd.DataFrame]
    """Returns the groups of the users of some rows, for a policy that needs them."""

    def kept_by(self, method: Intervention, rows: pd.DataFrame, as_of: float | None) -> pd.DataFrame:
        """Apply a method to these rows, for all their users."""
        known = Known(self.user_groups(rows)) if "groups" in method.needs else Known()
        facts = {"threshold": self.protocol.positive_threshold, "exclude_seen": self.protocol.exclude_seen}
        return intervene(method, rows, distinct(rows["user"]), self.seed, known, as_of=as_of, **facts)

    def part(self, marked: pd.Series, by_line: bool = False) -> pd.DataFrame:
        """Return the marked rows as a study would hand them to a policy. `by_line` orders those of one time."""
        rows = self.rows[marked]
        if "timestamp" in rows:
            rows = in_file_order(rows) if by_line else rows.assign(timestamp=whole(rows["timestamp"]))
        return shuffled(rows, self.seed)


@dataclass
class Selection:
    """What becomes of each row of a log."""

    keep: pd.Series
    later: pd.Series
    """The rows after the date, which are kept."""
    undated: pd.Series
    """The rows without a real time, which are kept since they may be of any age."""
    unjudged: pd.Series
    """The rows that a limit on items keeps because the study leaves their pairs out."""
    rule: pd.Series
    """Under a policy in days, the place of the rule that deletes each row, or else `KEPT`."""

    @property
    def deleted(self) -> float:
        """The share of all rows that is deleted."""
        return float((~self.keep).sum() / max(len(self.keep), 1))


def select(log: Log, method: Intervention, as_of: float | None) -> Selection:
    """Mark the rows to keep, as of a moment or else of the log's end.

    A policy on events applies to every row. One on items chooses among the rows that the study uses, and then
    every row of a pair that it drops goes, whether the study uses that row or not.
    """
    refuse_unmet_needs(log, method)
    later = undated = unjudged = pd.Series(False, log.rows.index)
    if "timestamp" in log.rows:
        time, undated = log.rows["timestamp"], log.rows["timestamp"].isna()
        if as_of is not None or "timestamp" in method.needs:
            check_times(time[~undated], as_dates=as_of is not None)
            as_of = span_of(time)[1] if as_of is None and is_date(time).any() else as_of
        later = later if as_of is None else time > as_of
    within = ~(later | undated)
    stays, on_items = within.copy(), None if method.on_events else method
    rule = pd.Series(KEPT, log.rows.index, dtype="int16")
    if isinstance(method, Period):
        # The rows after the date count too, since they show that their user is still active.
        rule[~undated] = method.due(log.rows[~undated] if undated.any() else log.rows, as_of or 0)
        stays &= rule == KEPT
        on_items = MostRecent(n=method.n) if isinstance(method, Window) and method.n else None
    elif method.on_events and (judged := within & (log.studied | ("rating" not in method.needs))).any():
        events = log.part(judged)
        events = events if "rating" in method.needs else events.drop(columns="rating", errors="ignore")
        stays[judged] = among(log.rows[judged], log.kept_by(method, events, as_of))
    if on_items:
        pairs = merge_repeats(log.part(stays & log.studied, log.protocol.equal_times == "file"), log.feedback)
        unjudged = stays & ~occurs_in(log.rows, pairs)
        stays &= unjudged | occurs_in(log.rows, log.kept_by(on_items, pairs, as_of) if len(pairs) else pairs)
    return Selection(stays | ~within, later, undated, unjudged, rule)


def refuse_unmet_needs(log: Log, method: Intervention) -> None:
    """Raise if the policy needs what the log lacks, or what only a study has."""
    if not method.applies:
        raise InputError("this policy can be studied but not applied, since other columns could still name the person.")
    has = set(log.rows) | ({"threshold"} if log.protocol.positive_threshold is not None else set())
    if lacking := [words for need, words in OF_THE_DATA.items() if need in method.needs - has]:
        raise InputError(f"the policy needs {' and '.join(lacking)}, which the data lacks.")
    if beyond := method.needs - {"groups", "exclude_seen", *OF_THE_DATA}:
        raise InputError(f"a policy that needs {', '.join(sorted(beyond))} can be studied, but not applied.")


def among(events: pd.DataFrame, kept: pd.DataFrame) -> np.ndarray:
    """Mark the events that were kept. They are matched by their values, since a user's class may renumber its rows."""
    if "timestamp" not in events or "timestamp" not in kept:
        return occurs_in(events, kept)
    pair = pd.factorize(np.concatenate(pair_codes(events, kept)))[0]
    time, times = pd.factorize(np.concatenate([events["timestamp"], kept["timestamp"]]))
    codes = pd.Series(pair * len(times) + time)
    return codes.iloc[: len(events)].isin(codes.iloc[len(events) :]).to_numpy()
