"""Hold an export against a policy that was applied earlier. This needs no study, and trains nothing."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from recaudit.config.datasets import Dataset
from recaudit.config.mistakes import validate
from recaudit.config.protocol import Protocol
from recaudit.errors import InputError
from recaudit.interventions.base import Intervention
from recaudit.interventions.most_recent import MostRecent
from recaudit.interventions.period import Period, conditions_of
from recaudit.interventions.random import Random
from recaudit.retention.logs import LogFile
from recaudit.retention.policy_file import NAME, PolicyFile
from recaudit.retention.select import Log, Selection, select


@dataclass
class Overdue:
    """The rows of an export that one rule should have deleted."""

    rule: str
    rows: int
    oldest: float | None
    """The time of the oldest, if the log has times."""


def overdue(stored: PolicyFile, path: Path, as_of: float | None) -> tuple[list[Overdue], Selection]:
    """Return what is overdue as of this moment, and what became of every row."""
    dataset = validate(Dataset, stored.reading | {"interactions": str(path)}, (NAME, "reading"))
    columns = {ours: theirs for ours, theirs in dataset.columns if theirs and ours != "rating"}
    method = stored.method()
    method, only = (
        method if isinstance(method, Period) else counting(method, "timestamp" in columns),
        conditions_of(method),
    )
    reading = dataset.reading() | {"columns": {"interactions": columns}}
    file = LogFile.read(str(path), reading, only)
    rows, studied = file.every_row(only, must_occur=[])
    file.forget_cells()
    selection = select(Log(rows, studied, "implicit", Protocol(), 1, pd.DataFrame), method, as_of)
    if len(rows) and selection.undated.all():
        raise InputError(f"no row of {path} has a time that can be read, so nothing can be verified.")
    rules = dict(enumerate(rule.as_a_rule() for rule in method.in_order())) if isinstance(method, Period) else {}
    found = []
    for place in np.unique(selection.rule[~selection.keep]).tolist():
        late = ~selection.keep & (selection.rule == place)
        oldest = float(rows.loc[late, "timestamp"].min()) if "timestamp" in rows else None
        rule = rules.get(place) or f"a user keeps at most {getattr(method, 'n', None)} items"
        found.append(Overdue(rule, int(late.sum()), oldest))
    return found, selection


def counting(method: Intervention, timed: bool) -> Intervention:
    """Return a policy that finds as many items too many. Which ones another would keep, only the old log can tell."""
    if method.budget_setting != "n":
        raise InputError("only a policy in days, or one with a number of items `n`, can be verified from an export.")
    return (MostRecent if timed else Random)(n=method.model_dump()["n"])
