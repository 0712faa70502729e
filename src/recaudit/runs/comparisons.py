"""Each run against its baseline."""

from collections.abc import Iterable
from itertools import product

import numpy as np
import pandas as pd

from recaudit.runs.run import Run, best_first, by_model, lead
from recaudit.stats.intervals import Estimate, holm

DISTANCES = ("distance", "distance_relative")


def summary_row(run: Run, metric: str) -> dict[str, object]:
    """Return a run's value on test and its change from the baseline."""
    info, budget = run.metrics[metric], run.budget
    # These are away from zero by chance alone, so an interval around one would mislead.
    own = Estimate(run.mean(metric)) if info.between_groups or metric in DISTANCES else run.estimate(metric)
    row = run.key() | {"method": run.method, "strategy": run.strategy, "minimized": run.minimized}
    row |= {"setting": run.setting, "step": run.step}
    row |= {"n": budget and budget.value, "unit": budget and budget.unit, "ranked": run.ranked, "floor": run.floor}
    row |= {"metric": metric} | own.columns("value", info.bounds)
    if run.baseline is not run and metric not in DISTANCES:
        change, before = run.minus(run.baseline, metric), run.baseline.mean(metric)
        row |= change.columns("change") | {"percent": 100 * change.value / abs(before) if before else np.nan}
        row |= {"p": change.p}
    return row


def summary_table(runs: list[Run]) -> pd.DataFrame:
    """Return a row for each run and metric."""
    table = pd.DataFrame(summary_row(run, metric) for run in runs for metric in run.metrics)
    table = table.reindex(columns=list(dict.fromkeys([*table, "change", "change_low", "change_high", "percent", "p"])))
    table["n"] = table["n"].astype(float)
    table["p_holm"] = table.groupby(["dataset", "model", "metric"])["p"].transform(lambda p: holm(p.to_numpy()))
    return table


def replicate_table(runs: list[Run]) -> pd.DataFrame:
    """Return what it takes to compare any two runs on the metrics of all lists together: a row for each repeat."""
    rows = []
    overall = [metric for metric in runs[0].metrics if metric not in runs[0].repeats[0].users]
    for run, metric in product(runs, overall):
        found = run.measured(metric)
        key: dict[str, object] = {"dataset": run.dataset, "baseline": run.model, "run": run.label, "metric": metric}
        key |= {"chance": found.chance, "freedom": float(found.freedom)}
        rows += [
            key | {"value": value, "terms": terms} for value, terms in zip(run.seeds(metric), found.terms, strict=True)
        ]
    return pd.DataFrame(rows)


def lead_of(ordered: list[Run], metric: str) -> str:
    """Judge the lead of the first run over the others."""
    return lead(ordered[0].minus(rival, metric) for rival in ordered[1:])


def place_table(runs: list[Run]) -> pd.DataFrame:
    """Find the first and second place on each metric, among the strategies at one budget and among all other runs."""
    rows = []
    for family in by_model(runs):
        fields: dict[tuple[float, str] | None, list[Run]] = {}
        for run in family:
            size = (run.budget.value, run.budget.unit) if run.budget and run.minimized else None
            fields.setdefault(size, []).append(run)
        for field in fields.values():
            for metric in field[0].metrics:
                if len(ordered := best_first(field, metric)) < 2:
                    continue
                values, verdict = list(dict.fromkeys(run.mean(metric) for run in ordered)), lead_of(ordered, metric)
                for run in ordered if len(values) > 1 else []:
                    if (place := values.index(run.mean(metric)) + 1) <= 2:
                        rows.append(
                            run.key() | {"metric": metric, "place": place, "lead": verdict if place == 1 else None}
                        )
    return pd.DataFrame(rows, columns=[*runs[0].key(), "metric", "place", "lead"]).astype({"place": "Int64"})


def sweeps(runs: Iterable[Run]) -> list[list[Run]]:
    """Return, of one model's runs, each fairness method's settings in the config's order."""
    methods: dict[str, list[Run]] = {}
    for run in runs:
        if run.baseline is not run and not run.minimized and not run.floor:
            methods.setdefault(run.method, []).append(run)
    return list(methods.values())
