"""Apply an intervention to a cached split, for the rule that stores its rows and for the one that attacks them."""

from typing import Any

import numpy as np
import pandas as pd

from recaudit.context import Known
from recaudit.interventions.effect import intervene, with_events
from recaudit.interventions.period import Period
from recaudit.method import build
from recaudit.pairs import occurs_in, pair_codes
from recaudit.protocol.prepare import in_file_order, merge_repeats
from recaudit.protocol.seen import read_audience
from recaudit.records import SplitRecord
from recaudit.store import Files, read_arrays, read_table


def kept_rows(
    rows: pd.DataFrame, files: Files, settings: dict[str, Any], known: Known
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return the training rows after the intervention, and under a cutoff the events behind them.

    A policy on events deletes first, and then repeats merge.
    """
    method, period = build(**settings["method"]), SplitRecord.read(files["split"]).period
    facts = {"threshold": settings["positive_threshold"], "as_of": period.start if period else None}
    facts |= {"exclude_seen": settings.get("exclude_seen", "kept")}
    if "prepared" in files:
        facts["prepared"] = read_arrays(files["prepared"])

    def apply(given: pd.DataFrame) -> pd.DataFrame:
        return intervene(method, given, read_audience(files["users"]), settings["seed"], known, **facts)

    if period is None:
        return (kept := apply(rows)), kept.iloc[:0]
    events = read_table(files["events"], compact=isinstance(method, Period))
    if not method.on_events:
        kept = with_events(apply(rows), rows)
        # A pair that the intervention made up stands for one event, at the cutoff unless it has a time.
        added = kept[kept["events"] == 0].reindex(columns=events.columns).fillna({"timestamp": period.start})
        return kept, pd.concat([events[occurs_in(events, kept)], added])
    marked = events
    if "marked" in files:
        second = read_table(files["marked"], compact=True)
        marked = with_marks(events, in_file_order(second) if settings["equal_times"] == "file" else second)
    events = apply(marked).assign(events=np.int32(1))
    events = events.drop(columns=marked.columns.difference(rows.columns))
    return merge_repeats(events, settings["feedback"]) if settings["duplicates"] == "merge" else events, events


def with_marks(events: pd.DataFrame, marked: pd.DataFrame) -> pd.DataFrame:
    """Give a split's events the columns that a second reading of their file has added.

    Events that are alike in all else are interchangeable, so they are matched in turn.
    """
    values = [name for name in ("timestamp", "rating") if name in events]
    pairs = pair_codes(events, marked)
    ours, theirs = (rows[values].assign(pair=pair) for rows, pair in zip((events, marked), pairs, strict=True))
    ours, theirs = (keys.assign(turn=keys.groupby(list(keys), sort=False).cumcount()) for keys in (ours, theirs))
    added = marked.columns.difference(events.columns)
    found = ours.merge(theirs.join(marked[added]), how="left")
    return events.assign(**{name: found[name].to_numpy(bool) for name in added})
