"""The papers' rankings: which run, method or model is best, and whether its lead is real."""

from typing import Any

import numpy as np
import pandas as pd

from recaudit.config.schema import Questions
from recaudit.questions.trade_offs.decide import broken_limits, can_judge
from recaudit.runs.comparisons import lead_of, sweeps
from recaudit.runs.run import Run, best_first, by_model, lead
from recaudit.stats.intervals import over_users, share_terms

GOALS = {
    "accuracy": ["ndcg"],
    "user_fairness": ["ugf_ndcg", "ugf_coverage", "ndcg_ratio"],
    "item_fairness": ["gini", "tail", "coverage", "rsp"],
}


def best_method_table(runs: list[Run], questions: Questions) -> pd.DataFrame:
    """Answer Huang's RQ3 with each method at its first listed setting, and again at its best within the limits."""
    rows = []
    for baseline, *others in by_model(runs):
        methods = sweeps(others)
        for goal, metrics in GOALS.items() if methods else ():
            for metric in (metric for metric in metrics if can_judge(baseline, metric)):
                views = {"first setting": [sweep[0] for sweep in methods]}
                if baseline.validated:
                    allowed = (
                        [run for run in sweep if not broken_limits(run, "ndcg", questions, "valid")]
                        for sweep in methods
                    )
                    views["within limits"] = [
                        run for sweep in allowed for run in best_first(sweep, metric, "valid")[:1]
                    ]
                for view, field in views.items():
                    if len(ordered := best_first([baseline, *field], metric)) > 1:
                        best, second = ordered[:2]
                        rows.append(
                            {
                                "dataset": best.dataset,
                                "model": best.model,
                                "goal": goal,
                                "metric": metric,
                                "compared_at": view,
                            }
                            | {"best": best.label, "value": best.mean(metric), "full": baseline.mean(metric)}
                            | best.minus(baseline, "ndcg").columns("ndcg_change")
                            | {"second": second.label}
                            | {"second_value": second.mean(metric), "lead": lead_of(ordered, metric)}
                        )
    return pd.DataFrame(rows)


def robustness_table(runs: list[Run]) -> pd.DataFrame:
    """Compute Bufi's Table 2. The floors are left out: a model with nothing to lose is not robust."""
    rows = []
    minimized = [run for run in runs if run.minimized and run.n and not run.floor]
    for dataset in dict.fromkeys(run.dataset for run in minimized):
        own = [run for run in minimized if run.dataset == dataset]
        for n in [*sorted({run.n or 0 for run in own}), None]:
            fields = {family[0].model: family for family in by_model(run for run in own if n in (None, run.n))}
            by_seed = {
                model: np.mean([run.seeds("distance") for run in field], axis=0) for model, field in fields.items()
            }
            order = [
                model
                for model, field in fields.items()
                if all(run.ranked for run in field) and not np.isnan(by_seed[model]).any()
            ]
            order.sort(key=lambda model: by_seed[model].mean())
            places = {model: place for place, model in enumerate(order[:2], start=1) if len(order) > 1}
            terms = {model: np.mean([run.terms("distance") for run in fields[model]], axis=0) for model in order}
            verdict = lead(over_users(terms[order[0]] - terms[rival]) for rival in order[1:])
            for model, field in fields.items():
                distance = pd.Series([run.mean("distance") for run in field])
                rows.append(
                    {
                        "dataset": dataset,
                        "model": model,
                        "n": str(n or "all"),
                        "mean_distance": distance.mean(),
                        "sd_distance": distance.std(),
                    }
                    | {"mean_distance_relative": np.mean([run.mean("distance_relative") for run in field])}
                    | {"tied_runs": sum(not run.ranked for run in field), "place": places.get(model)}
                    | {"lead": verdict if places.get(model) == 1 else None}
                )
    return pd.DataFrame(rows).astype({"place": "Int64"}) if rows else pd.DataFrame()


def standing_table(runs: list[Run]) -> pd.DataFrame:
    """Rank strategies over all models and n, and models over all strategies and n.

    A cell in which ties decided one contender's lists is left out for all of them.
    """
    rows = []
    minimized = [run for run in runs if run.minimized and run.n and not run.floor]
    for dataset in dict.fromkeys(run.dataset for run in minimized):
        own = [run for run in minimized if run.dataset == dataset and run.baseline.mean("ndcg") > 0]
        for question, other in (("strategy", "model"), ("model", "strategy")):
            cells: dict[str, dict[Any, Run]] = {}
            for run in own:
                cells.setdefault(getattr(run, question), {})[getattr(run, other), run.n] = run
            common = [
                cell
                for cell in next(iter(cells.values()), {})
                if all(cell in found and found[cell].ranked for found in cells.values())
            ]
            for measure in ("distance", "kept", "ndcg") if common and len(cells) > 1 else ():
                values = {
                    name: np.mean([measured(found[cell], measure) for cell in common], axis=0)
                    for name, found in cells.items()
                }
                means = {name: over_users(terms).value for name, terms in values.items()}
                if measure == "distance":
                    # A group of one user leaves a distance without terms, but it still has a value.
                    means = {
                        name: float(np.mean([found[cell].mean(measure) for cell in common]))
                        for name, found in cells.items()
                    }
                if np.isnan(list(means.values())).any():
                    continue
                order = sorted(means, key=means.__getitem__, reverse=measure != "distance")
                verdict = lead(over_users(values[order[0]] - values[rival]) for rival in order[1:])
                rows += [
                    {"dataset": dataset, "question": question, "measure": measure, "place": place, "name": name}
                    | {"value": means[name], "cells": len(common), "lead": verdict if place == 1 else None}
                    for place, name in enumerate(order, start=1)
                ]
    return pd.DataFrame(rows)


def measured(run: Run, measure: str) -> np.ndarray:
    """Return a measure's terms by seed and user, or block of users, so that contenders are paired."""
    if measure == "distance":
        return run.terms(measure)
    ndcg = run.per_user("ndcg")
    return ndcg if measure == "ndcg" else share_terms(ndcg, run.baseline.per_user("ndcg"))
