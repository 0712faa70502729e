"""The papers' tables, for every dataset and model."""

from collections.abc import Iterator

import pandas as pd

from recaudit import registry
from recaudit.metrics.catalogue import Catalogue
from recaudit.report.cells import Row, change, compared, labels, layout, mark, metric_name, number, shown, text
from recaudit.report.table import Cell, Table, slug
from recaudit.report.view import View, split
from recaudit.runs.results import rows_where

MARKS = (
    "Bold is the best value where its lead over every rival is significant; the other first and second places are "
    "underlined. In brackets, the change from full, with n.s. where a paired test finds it insignificant after Holm's "
    'correction, and "untested" where no test is possible. ‡ marks runs decided by ties, which are not ranked.'
)
STRATEGY_METRICS = ["ndcg", "rsp", "mad", "hypervolume", "ndcg_ratio", "gini", "ndcg_history"]
ACCURACY = ["precision", "recall", "hit", "map", "ndcg"]
FAIRNESS = [
    "ugf_ndcg",
    "ndcg_ratio",
    "ugf_coverage",
    "coverage",
    "popularity",
    "entropy",
    "gini",
    "tail",
    "rsp",
    "miscalibration",
]
RUN = ["intervention", "intervention_params", "reranker", "reranker_params"]


def with_own(shown: list[str], metrics: Catalogue) -> Catalogue:
    """Return the metrics of one of the papers' tables, followed by the user's own."""
    own = [name for name, info in metrics.items() if name not in registry.METRICS and info.level in ("user", "overall")]
    return {name: metrics[name] for name in [*shown, *own]}


def by_run(summary: pd.DataFrame) -> list[dict[str, Row]]:
    """Return, for each run, its row of the summary for each metric."""
    runs: dict[tuple[str, str], dict[str, Row]] = {}
    for row in summary.to_dict("records"):
        runs.setdefault((row["model"], row["run"]), {})[row["metric"]] = row
    return list(runs.values())


def run_cell(row: Row, label: str = "run") -> Cell:
    """Name a run, and mark it if ties decided its lists."""
    return Cell(row[label] + ("" if row["ranked"] else " ‡"))


def model_table(summary: pd.DataFrame, dataset: str, metrics: Catalogue) -> Table:
    """Lay out the models on full data."""
    own = summary[(summary["run"] == "full") & summary["metric"].isin(metrics)]
    rows = [[run_cell(run["ndcg"], "model"), *(compared(run[metric]) for metric in metrics)] for run in by_run(own)]
    header, title = ["model", *(info.heading for info in metrics.values())], f"The models on full data: {dataset}"
    return Table(slug("models", dataset), title, "With 95% intervals.", header, rows, own, open=True)


def strategy_table(summary: pd.DataFrame, dataset: str, model: str, metrics: Catalogue) -> Table:
    """Lay out one model's minimized runs, in the order of their budgets."""
    own = summary[(summary["minimized"] | (summary["run"] == "full")) & summary["metric"].isin(metrics)]
    own = own.sort_values(["unit", "n"], kind="stable", na_position="first")
    rows = [
        [run_cell(run["ndcg"]), number("n", "g")(run["ndcg"]), *(compared(run[metric]) for metric in metrics)]
        for run in by_run(own)
    ]
    caption = f"After Table 1 of Bufi et al. Strategies are ranked within each budget. {MARKS}"
    header = ["strategy", "budget", *(info.heading for info in metrics.values())]
    title = f"Minimization strategies: {dataset}, {model}"
    return Table(slug("strategies", dataset, model), title, caption, header, rows, own)


def method_table(summary: pd.DataFrame, by_group: pd.DataFrame, dataset: str, model: str, metrics: Catalogue) -> Table:
    """Lay out one model's fairness methods. `by_group` has their results for the main user groups."""
    own = summary[~summary["minimized"] & summary["metric"].isin(metrics)]
    means, names = by_group.set_index(["run", "group"]), sorted(set(by_group["group"]))
    # With many groups, their columns would swamp the table; the table by group has them all.
    groups = [(metric, group) for metric in ("ndcg", "coverage") for group in names if len(names) <= 3]
    others = [metric for metric in metrics if metric not in ACCURACY]
    rows, extra = [], []
    for run in by_run(own):
        values = {f"{metric} {group}": means.loc[(run["ndcg"]["run"], group), metric] for metric, group in groups}
        key = {column: run["ndcg"][column] for column in ("dataset", "model", "run", *RUN, "k")}
        extra += [key | {"metric": name, "value": value} for name, value in values.items()]
        cells = [compared(run[metric]) for metric in ACCURACY] + [number(name)(values) for name in values]
        rows.append([run_cell(run["ndcg"]), *cells, *(compared(run[metric]) for metric in others)])
    header = ["run", *(metrics[metric].heading for metric in ACCURACY)]
    header += [f"{metrics[metric].label} {group}" for metric, group in groups]
    header += [metrics[metric].heading for metric in others]
    title, caption = f"Fairness methods: {dataset}, {model}", f"After Table 3 of Huang. {MARKS}"
    return Table(slug("methods", dataset, model), title, caption, header, rows, pd.concat([own, pd.DataFrame(extra)]))


def robustness_table(robustness: pd.DataFrame, dataset: str) -> Table:
    """Lay out each model's mean distance from full, by n."""
    rows = []
    for model, own in robustness.groupby("model", sort=False):
        rows.append([Cell(str(model))])
        for row in own.to_dict("records"):
            note = f"sd {shown(row['sd_distance'], '.4f') or 'none'}{' ‡' if row['tied_runs'] else ''}"
            rows[-1].append(
                Cell(shown(row["mean_distance"], ".4f"), note, mark(row), number("mean_distance")(row).order)
            )
    caption = (
        "After Table 2 of Bufi et al.: mean and standard deviation, over strategies, of the distance from full in "
        "(nDCG, RSP, MAD). RSP dominates this distance, and a weak model has less to lose, so no recommendation rests "
        "on it. Bold is a significant lead, other first and second places are underlined, and ‡ includes runs "
        "decided by ties."
    )
    header = ["model", *(n if n == "all" else f"n = {n}" for n in robustness["n"].unique())]
    return Table(slug("robustness", dataset), f"Robustness of the models: {dataset}", caption, header, rows, robustness)


def paper_tables(view: View) -> Iterator[Table]:
    """Yield each of the papers' tables for which the study has the runs."""
    tables, metrics = view.tables, view.plan.metrics
    if view.last:
        sizes = {name: number(name, ",d") for name in ("users", "items", "rows")}
        cells = layout(tables["datasets"], labels("dataset") | sizes | {"sparsity": number("sparsity", ".3%")})
        yield Table(
            "datasets", "The datasets", "After Table 2 of Huang: as read, before the protocol.", *cells, any_k=True
        )

    for (dataset,), summary in view.by("summary", "dataset"):
        yield model_table(summary, dataset, with_own(STRATEGY_METRICS, metrics))
        for (model,), own in split(summary, "model"):
            if own["minimized"].any():
                yield strategy_table(own, dataset, model, with_own(STRATEGY_METRICS, metrics))
            if own.loc[~own["minimized"], "run"].nunique() > 1:
                by_group = rows_where(tables["main_groups"], dataset=dataset, model=model)
                yield method_table(own, by_group, dataset, model, with_own(ACCURACY + FAIRNESS, metrics))
        if len(robustness := rows_where(tables["robustness"], dataset=dataset)):
            yield robustness_table(robustness, dataset)

    columns = {name: text(name) for name in ("dataset", "question", "measure")} | {"place": number("place", "d")}
    columns |= {"name": text("name"), "value": number("value"), "cells": number("cells", "d"), "lead": text("lead")}
    caption = (
        "Means over the cells (n, and model or strategy) in which ties decided no contender's lists. Kept is the "
        "share of full nDCG."
    )
    yield Table(
        "standings",
        "Which strategies preserve performance, and which models are robust",
        caption,
        *layout(tables["standings"], columns),
    )

    columns = {name: text(name) for name in ("dataset", "model", "goal")} | {
        "metric": metric_name("metric", metrics),
        "compared at": text("compared_at"),
    }
    columns |= {
        "best": text("best"),
        "value": number("value"),
        "full": number("full"),
        "nDCG change": change("ndcg_change"),
    }
    columns |= {"second": text("second"), "its value": number("second_value"), "lead": text("lead")}
    caption = (
        "After Huang's RQ3. Each method enters either at its first listed setting, or at its best setting within "
        "the limits "
        "on validation, which compares methods at the same allowed loss of nDCG."
    )
    yield Table("best_methods", "The best method for each goal", caption, *layout(tables["best_methods"], columns))
