"""Which runs a table or a figure for a paper shows."""

from collections.abc import Iterable

import pandas as pd

from recaudit.config.paper import Selection
from recaudit.errors import InputError, nearest
from recaudit.metrics.catalogue import MetricInfo
from recaudit.runs.naming import Name, matching, method_of
from recaudit.runs.plan import StudyPlan
from recaudit.runs.results import rows_where


def selected(wanted: Selection, names: Iterable[Name]) -> list[Name]:
    """Return the wanted ones of a dataset's runs, model by model and in the order in which they are asked for."""
    names = list(dict.fromkeys(names))
    known = list(dict.fromkeys(model for model, _ in names))
    for model in (model for model in wanted.models if model not in known):
        raise InputError(f"no plain model '{model}'. {nearest(model, known)}")
    models = wanted.models or known
    names = [name for name in names if name[0] in models]
    found = [name for run in wanted.runs for name in matching(names, run)] if wanted.runs else names
    return sorted(dict.fromkeys(found), key=lambda name: models.index(name[0]))


def reference(against: str, row: Name, names: Iterable[Name]) -> Name:
    """Return the run that a row is tested against: the only one of this name, or else that of the row's model."""
    found = matching(names, against)
    own = found if len(found) == 1 else [name for name in found if name[0] == row[0]]
    if len(own) != 1:
        choices = ", ".join(f"'{model}: {label}'" for model, label in found)
        raise InputError(f"`against` must name one run for {row[0]}. Choose from: {choices}.")
    return own[0]


def datasets_of(wanted: Selection, study: StudyPlan) -> list[str]:
    """Return the datasets that a table or a figure is about."""
    return getattr(wanted, "datasets", None) or [wanted.dataset or next(iter(study.datasets))]


def entered(wanted: Selection, names: list[Name], league: pd.DataFrame, dataset: str, k: int) -> list[Name]:
    """Return those of the runs that are in the wanted league, or all of them if none is wanted."""
    if not wanted.league:
        return names
    own = rows_where(league, dataset=dataset, k=k, goal=wanted.league.goal, max_loss=wanted.league.loss)
    entrants = set(zip(own.get("model", ()), own.get("run", ()), strict=True)) if "run" in own else set()
    return [name for name in names if name[1] == "full" or name in entrants]


def printed(wanted: Selection, label: str) -> str:
    """Return the name under which a run's label, or any other name, is printed."""
    method = method_of(label)
    return wanted.names.get(label) or (
        label.replace(method, wanted.names[method], 1) if method in wanted.names else label
    )


def heading(wanted: Selection, metric: str, info: MetricInfo, k: int) -> str:
    """Name a metric with its arrow. One of the kept rows has no list, and so no k."""
    # In a narrow table, the heading may break before the k.
    at = f"{' ' * (getattr(wanted, 'width', None) == 'column')}@{k}" * (info.level != "rows")
    return f"{wanted.names.get(metric, info.label)}{at} {info.heading[-1]}"
