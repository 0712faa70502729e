"""Lay out a cached split for a model, for the rule that trains it and for the one that searches for its strength."""

from pkgutil import resolve_name
from typing import Any

import pandas as pd

from recaudit.context import Known
from recaudit.models.base import Training
from recaudit.models.ranking import Ranker
from recaudit.models.training import prepare
from recaudit.protocol.seen import Rows, read_audience
from recaudit.records import SplitRecord
from recaudit.store import Files, read_table


def laid_out(rows: Rows, files: Files, settings: dict[str, Any]) -> tuple[Training, Ranker, pd.DataFrame | None]:
    """Return what the model learns from, the ranker for the audience, and the kept events if it needs them."""
    kind, period, events = resolve_name(settings["model"]), SplitRecord.read(files["split"]).period, None
    if settings["timed"] or hasattr(kind, "rank"):
        # Without a cutoff, repeats were merged before the split.
        events = read_table(files.get("kept_events", files["events"]), compact=True) if period else rows.kept
    when: dict[str, Any] = {"events": events if events is not None and "timestamp" in events else None}
    when |= {"as_of": period and period.start, "by_user": settings["by_user"]}
    audience = read_audience(files["users"])
    data, ranker = prepare(
        rows, audience, settings["seed"], kind.__name__, Known.read(files), **when, **settings["protocol"]
    )
    data.device = settings["device"]
    return data, ranker, events
