"""Draw the papers' figures, and lay out their tables."""

from collections.abc import Callable, Iterator

from recaudit.questions.budget.show import curves
from recaudit.replication.tables import paper_tables
from recaudit.report import figures, trade_figures
from recaudit.report.cells import Row, labels, layout, number, text
from recaudit.report.table import Cell, Table, slug
from recaudit.report.view import Picture, View, split
from recaudit.runs.run import ROWS


def show(view: View) -> Iterator[Table | Picture]:
    """Draw the papers' figures, and lay out their tables."""

    summary, metrics = view.tables["summary"], view.plan.metrics
    palette = figures.palette_of(summary)
    caption = "After Figure 1 of Bufi et al.: the distance in (nDCG, RSP, MAD). Hollow points were decided by ties."
    for dataset, unit, own in curves(summary):
        if unit == ROWS and own.loc[own["metric"] == "distance", "value"].notna().any():
            figure = figures.against_budget(own, "distance", metrics, palette)
            yield Picture(slug("distance", dataset), f"Distance from full: {dataset}", caption, figure)
    caption = "After Figure 3 of Huang. A line joins each method's settings. The star hides a run that equals it."
    for (dataset, model), own in split(summary[~summary["minimized"]], "dataset", "model"):
        if own["run"].nunique() > 1:
            name, title = slug("trade_offs", dataset, model), f"Fairness against accuracy: {dataset}, {model}"
            yield Picture(name, title, caption, trade_figures.against_ndcg(own, metrics, palette))
    yield printed_table(view)
    yield from paper_tables(view)


def printed_table(view: View) -> Table:
    """Set each cell of a paper's tables beside the study's own value."""

    def value(name: str, sign: str = "") -> Callable[[Row], Cell]:
        return lambda row: number(name, sign + (",.0f" if row["metric"] in ("users", "items", "rows") else ".4f"))(row)

    columns = labels("table", "dataset", "model", "intervention", "n", "reranker", "metric", "group")
    columns |= {"printed": value("printed"), "ours": value("ours"), "difference": value("difference", "+")}
    columns |= {"comparable": text("comparable"), "why not": text("reason")}
    cells = layout(view.tables["printed"], columns)
    return Table("printed", "Printed values and ours", "Every cell of the paper's tables.", *cells, open=True)
