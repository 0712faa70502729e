"""For each question on which a paper makes a claim, the contenders in order."""

import pandas as pd

from recaudit.replication.rankings import GOALS
from recaudit.runs.comparisons import lead_of, sweeps
from recaudit.runs.plan import Order
from recaudit.runs.results import rows_where
from recaudit.runs.run import Run, best_first, best_model

LEADS = {"real": "a real lead", "within noise": "within noise", "untested": "lead untested"}
MEASURES = {"distance": "distance from full", "kept": "share of nDCG kept", "ndcg": "nDCG"}


def orders(runs: list[Run], tables: dict[str, pd.DataFrame]) -> dict[str, list[Order]]:
    """Order one dataset's contenders. Fairness methods are compared on its best model, each at its first setting."""
    best = best_model(runs)
    found: dict[str, list[Order]] = {}

    def add(question: str, measure: str, higher: bool, order: list[tuple[str, float]], lead: str) -> None:
        found.setdefault(question, []).append(Order(measure=measure, higher=higher, order=order, lead=LEADS[lead]))

    # The standings leave out the smallest n, where some models only tie. A claim about robustness may rest on it.
    overall = rows_where(tables["robustness"], dataset=best.dataset, n="all", tied_runs=0)
    if len(overall) and (leads := overall["lead"].dropna().tolist()):
        order = overall.sort_values("mean_distance", kind="stable")[["model", "mean_distance"]].values.tolist()
        add("model", "distance at every n, models without ties", False, order, leads[0])
    for question in ("strategy", "model"):
        for measure, title in MEASURES.items():
            standing = rows_where(tables["standings"], dataset=best.dataset, question=question, measure=measure)
            if len(standing):
                order = standing[["name", "value"]].values.tolist()
                add(question, title, measure != "distance", order, standing["lead"].iloc[0])
    field = [best, *(sweep[0] for sweep in sweeps(run for run in runs if run.baseline is best))]
    for goal, metrics in GOALS.items():
        for metric in metrics:
            if len(ordered := best_first(field, metric)) > 1:
                info, order = best.metrics[metric], [(run.method, run.mean(metric)) for run in ordered]
                add(goal, info.label, info.higher_is_better, order, lead_of(ordered, metric))
    return found
