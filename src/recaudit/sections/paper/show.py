"""Set the runs and metrics that the user chose as tables and figures for an article."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from recaudit.config.paper import PaperTable
from recaudit.metrics.catalogue import MetricInfo
from recaudit.report.cells import Row, number
from recaudit.report.table import Cell, Table
from recaudit.report.view import Picture, View
from recaudit.runs.naming import Name, method_of
from recaudit.runs.published import difference
from recaudit.runs.results import rows_where
from recaudit.sections.paper.figures import picture_of
from recaudit.sections.paper.selection import datasets_of, entered, heading, printed, reference, selected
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
    # A row stands for one run at every k, so a league is that of the first.
    known = entered(wanted, list(values.index), view.every_k["league"], dataset, (wanted.k or view.plan.k)[0])
    rows = [row for row in selected(wanted, values.index) if row in known]
    best_first = list(values.loc[rows, "value"].dropna().sort_values(ascending=not info.higher_is_better).index)

    def rival(row: Name) -> Name:
        if wanted.against == "best":
            return next((other for other in best_first if other != row), row)
        return reference(wanted.against, row, known)

    runs = {own: view.stored.run(own[1], model=own[0], dataset=dataset, k=k) for own in {*rows, *map(rival, rows)}}
    tests = {row: difference(runs[row], runs[rival(row)], metric, wanted.test) for row in rows if rival(row) != row}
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


def the_test(wanted: PaperTable, repeats: int, kind: str) -> str:
    """Name the test, and what it holds for."""
    if repeats == 1:
        return f"paired t-test over users, with one {kind}"
    if wanted.test == "users":
        return f"paired t-test over users, on their means over {repeats} {kind}s; it holds for these {kind}s only"
    return f"paired test that covers the variation between users and between {repeats} {kind}s"


def table_of(name: str, wanted: PaperTable, view: View) -> Table:
    """Lay out a row for each run, and a column for each dataset, metric and k."""
    datasets, metrics = datasets_of(wanted, view.plan), view.plan.metrics
    lengths = {own: (wanted.k or view.plan.k)[: 1 if metrics[own].level == "rows" else None] for own in wanted.metrics}
    keys = [(dataset, metric, k) for dataset in datasets for metric in wanted.metrics for k in lengths[metric]]
    data = pd.concat(
        column_of(view, wanted, rows_where(view.every_k["summary"], dataset=dataset), metric, k)
        for dataset, metric, k in keys
    )
    # A method enters the league of each dataset with another setting, and still has one row.
    cells: dict[Name, dict[tuple[str, str, int], Cell]] = {}
    for row in data.to_dict("records"):
        own = cells.setdefault((row["model"], method_of(row["run"]) if wanted.league else row["run"]), {})
        own[row["dataset"], row["metric"], row["k"]] = cell_of(row, metrics[row["metric"]], wanted)
    first = 0 if data["model"].nunique() > 1 else 1
    header = ["model", "method"][first:] + [heading(wanted, metric, metrics[metric], k) for _, metric, k in keys]
    rows = [
        [*(Cell(printed(wanted, own)) for own in names[first:]), *(found.get(key, Cell("")) for key in keys)]
        for names, found in cells.items()
    ]
    above = [""] * (2 - first) + [printed(wanted, dataset) for dataset, *_ in keys] if len(datasets) > 1 else []

    against = "the best other row" if wanted.against == "best" else printed(wanted, wanted.against)
    cutoffs = len(view.outcomes[datasets[0]].answers.cutoffs)
    test = the_test(wanted, *((cutoffs, "cutoff") if cutoffs > 1 else (len(view.plan.seeds), "seed")))
    caption = (
        f"Each method has its best setting on validation within a loss of {100 * wanted.league.loss:g}% of nDCG. "
        if wanted.league
        else ""
    )
    caption += (
        f"Bold is the best value. * is significantly better than {against}, and † significantly worse, at 5% with "
        f"Holm's correction in each column ({test})."
    )
    model = f" of {printed(wanted, data['model'].iloc[0])}" if first else ""
    title = wanted.caption or f"Test results{model} on {' and '.join(printed(wanted, own) for own in datasets)}"
    how: dict[str, Any] = {"open": True, "any_k": True, "label": name, "above": above, "width": wanted.width}
    return Table(f"paper+{name}", title.removesuffix("."), caption, header, rows, data, **how)
