"""Apply an intervention to a cached split, for the rule that stores its rows and for the one that attacks them."""

from typing import Any

import numpy as np
import pandas as pd

from recaudit.context import Known
from recaudit.interventions.effect import intervene, with_events
from recaudit.method import build
from recaudit.protocol.prepare import merge_repeats
from recaudit.protocol.seen import read_audience
from recaudit.records import SplitRecord
from recaudit.store import Files, read_arrays, read_table


def kept_rows(rows: pd.DataFrame, files: Files, settings: dict[str, Any], known: Known) -> pd.DataFrame:
    """Return the training rows after the intervention. A policy on events deletes first, and then repeats merge."""
    method, period = build(**settings["method"]), SplitRecord.read(files["split"]).period
    facts = {"threshold": settings["positive_threshold"], "as_of": period.start if period else None}
    facts |= {"exclude_seen": settings.get("exclude_seen", "kept")}
    if "prepared" in files:
        facts["prepared"] = read_arrays(files["prepared"])

    def apply(given: pd.DataFrame) -> pd.DataFrame:
        return intervene(method, given, read_audience(files["users"]), settings["seed"], known, **facts)

    if period is None:
        return apply(rows)
    if not method.on_events:
        return with_events(apply(rows), rows)
    kept = apply(read_table(files["events"])).assign(events=np.int32(1))
    return merge_repeats(kept, settings["feedback"]) if settings["duplicates"] == "merge" else kept
