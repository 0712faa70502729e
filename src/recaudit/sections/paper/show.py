"""Set the runs and metrics that the user chose as tables and figures for an article."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from recaudit.config.paper import PaperTable
from recaudit.metrics.catalogue import MetricInfo
from recaudit.report.cells import Row, number
from recaudit.report.table import Cell, Table
from recaudit.report.view import Picture, View
from recaudit.runs.naming import Name
from recaudit.runs.published import difference
from recaudit.runs.results import rows_where
from recaudit.sections.paper.figures import picture_of
from recaudit.sections.paper.selection import reference, selected
from recaudit.stats.intervals import holm


def show(view: View) -> Iterator[Table | Picture]:
    """Make each once, since it can span several k."""

    if view.last:
        yield from (table_of(name, wanted, view) for name, wanted in view.paper.tables.items())
        yield from (picture_of(name, wanted, view) for name, wanted in view.paper.figures.items())


def column_of(view: View, wanted: PaperTable, summary: pd.DataFrame, metric: str, k: int) -> pd.DataFrame:
    """Return a row for each chosen run, with its value and its test. Holm's correction applies within the column."""
    info, dataset = view.plan.metrics[metric], summary["dataset"].iloc[0]
    values = rows_where(summary, metric=metric, k=k).set_index(["model", "run"])
    rows = selected(wanted, values.index)
    best_first = list(values.loc[rows, "value"].dropna().sort_values(ascending=not info.higher_is_better).index)

    def rival(row: Name) -> Name:
        if wanted.against == "best":
            return next((other for other in best_first if other != row), row)
        return reference(wanted.against, row, values.index)

    runs = {own: view.stored.run(own[1], model=own[0], dataset=dataset, k=k) for own in {*rows, *map(rival, rows)}}
    tests = {row: difference(runs[row], runs[rival(row)], metric) for row in rows if rival(row) != row}
    # The best and the second best are each other's rivals, and that one test counts once.
    p = {frozenset([row, rival(row)]): test.p for row, test in tests.items()}
    adjusted = dict(zip(p, holm(np.array(list(p.values()))), strict=True))
    found = values.loc[rows, ["dataset", "k", "metric", "value", "value_low", "value_high"]].reset_index()
    tested = [
        {"against": ": ".join(rival(row)), "p_holm": adjusted[frozenset([row, rival(row)])]}
        | tests[row].columns("difference")
        if row in tests
        else {}
        for row in rows
    ]
    best = values.loc[best_first[0], "value"] if best_first else np.nan
    return found.join(pd.DataFrame(tested)).assign(best=found["value"] == best)


def cell_of(row: Row, info: MetricInfo, wanted: PaperTable) -> Cell:
    """Show a value with its marks."""
    cell = number("value", f".{wanted.digits}f")(row)
    if row.get("p_holm", 1) < 0.05:
        cell.sign = "*" if (row["difference"] > 0) == info.higher_is_better else "†"
    cell.note, cell.mark = cell.note if wanted.intervals else "", "winner" if row["best"] else ""
    return cell


def table_of(name: str, wanted: PaperTable, view: View) -> Table:
    """Lay out a row for each run, and a column for each metric and k."""
    dataset, metrics = wanted.dataset or next(iter(view.plan.datasets)), view.plan.metrics
    summary = rows_where(view.every_k["summary"], dataset=dataset)
    keys = [(metric, k) for metric in wanted.metrics for k in wanted.k or view.plan.k]
    columns = [column_of(view, wanted, summary, metric, k) for metric, k in keys]
    naming = ["model", "run"] if columns[0]["model"].nunique() > 1 else ["run"]
    header = [*naming, *(f"{metrics[own].label}@{k} {metrics[own].heading[-1]}" for own, k in keys)]
    rows = [
        [*(Cell(across[0][key]) for key in naming), *(cell_of(row, metrics[row["metric"]], wanted) for row in across)]
        for across in zip(*(column.to_dict("records") for column in columns), strict=True)
    ]
    against = "the best other row" if wanted.against == "best" else wanted.against
    caption = (
        f"Bold is the best value. * is significantly better than {against}, and † significantly worse (paired tests "
        "at 5%, with Holm's correction in each column)."
    )
    model = "" if "model" in naming else f" of {columns[0]['model'].iloc[0]}"
    title, data = (wanted.caption or f"Test results{model} on {dataset}").removesuffix("."), pd.concat(columns)
    return Table(f"paper+{name}", title, caption, header, rows, data, open=True, any_k=True, label=name)
