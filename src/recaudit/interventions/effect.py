"""Apply an intervention, and count what it did to the rows."""

from typing import Any

import numpy as np
import pandas as pd

from recaudit.context import Context, Known
from recaudit.data.times import check_times
from recaudit.errors import InputError
from recaudit.interventions.base import Intervention
from recaudit.pairs import distinct, pair_codes
from recaudit.protocol.labels import is_positive
from recaudit.protocol.timing import tied
from recaudit.records import InterventionRecord


def context_for(
    method: Intervention, rows: pd.DataFrame, audience: pd.Index, seed: int, known: Known | None = None, **facts: Any
) -> Context:
    """Return an intervention's context. `facts` are its other fields, such as `threshold` and `as_of`."""
    users, stream = distinct(audience, rows["user"]), f"intervene {type(method).__name__}"
    return Context(
        users=users,
        items=distinct(rows["item"]),
        seed=seed,
        known=known or Known(),
        stream=stream,
        audience=audience,
        **facts,
    )


def intervene(
    method: Intervention, rows: pd.DataFrame, audience: pd.Index, seed: int, known: Known | None = None, **facts: Any
) -> pd.DataFrame:
    """Return the training rows after the intervention, or say what is wrong with what it returned."""
    name, given = type(method).__name__, rows.drop(columns="events", errors="ignore")
    if "timestamp" in method.needs:
        check_times(rows["timestamp"], as_dates=False)
    if method.prepared_by is not None and "prepared" not in facts:
        facts["prepared"] = method.prepare(given, context_for(method, rows, audience, seed, known, **facts))
    kept = method.apply(given, context_for(method, rows, audience, seed, known, **facts))
    needed = [column for column in ("user", "item", "rating") if column in rows]
    if not isinstance(kept, pd.DataFrame) or not set(needed) <= set(kept) or kept[needed].isna().any(axis=None):
        raise InputError(f"{name}.apply must return a data frame with a {', '.join(needed)} in every row.")
    return kept.astype({side: "str" for side in ("user", "item") if kept[side].dtype != rows[side].dtype})


def with_events(kept: pd.DataFrame, train: pd.DataFrame) -> pd.DataFrame:
    """Give each kept row the number of events that it stands for in `train`. A new pair has none."""
    ours, theirs = (pd.Series(codes) for codes in pair_codes(kept, train))
    per_row = pd.Series(train["events"].to_numpy()).groupby(theirs).first()
    return kept.assign(events=ours.map(per_row).fillna(0).to_numpy(np.int32))


def effect(rows: pd.DataFrame, kept: pd.DataFrame, threshold: float | None) -> InterventionRecord:
    """Count the rows that were added and deleted, and the pairs that changed for a model."""
    before, after = (pd.Series(codes) for codes in pair_codes(rows, kept))
    added, lost = int((~after.isin(before)).sum()), ~before.isin(after).to_numpy()
    changed_all = added + int(lost.sum())

    def changed(old: pd.Series, new: pd.Series) -> int:
        return int((~old.isin(new)).sum() + (~new.isin(old)).sum())

    return InterventionRecord(
        added=added,
        deleted=len(rows) - len(kept) + added,
        changed_all=changed_all,
        changed_positives=changed_all
        if threshold is None
        else changed(before[is_positive(rows, threshold)], after[is_positive(kept, threshold)]),
        tied_users=tied(kept, rows[lost]) if "timestamp" in kept else 0,
    )
