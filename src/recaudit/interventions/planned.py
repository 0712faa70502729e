"""Apply an intervention to a cached split, for the rule that stores its rows and for the one that attacks them."""

from typing import Any

import numpy as np
import pandas as pd

from recaudit.context import Known
from recaudit.interventions.effect import intervene, with_events
from recaudit.method import build
from recaudit.pairs import occurs_in
from recaudit.protocol.prepare import merge_repeats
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
    events = read_table(files["events"])
    if not method.on_events:
        kept = with_events(apply(rows), rows)
        # A pair that the intervention made up stands for one event, at the cutoff unless it has a time.
        added = kept[kept["events"] == 0].reindex(columns=events.columns).fillna({"timestamp": period.start})
        return kept, pd.concat([events[occurs_in(events, kept)], added])
    events = apply(events).assign(events=np.int32(1))
    return merge_repeats(events, settings["feedback"]) if settings["duplicates"] == "merge" else events, events
