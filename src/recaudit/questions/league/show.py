"""Lay the league out."""

from collections.abc import Iterator

from recaudit.metrics.catalogue import MetricInfo
from recaudit.questions.league.decide import NO_SETTING, WITHIN
from recaudit.report.cells import Row, change, number
from recaudit.report.table import Cell, Table, slug
from recaudit.report.view import View


def show(view: View) -> Iterator[Table]:
    """Lay out a table for each model and goal, with two columns for each limit."""
    for (dataset, model, goal, metric), own in view.by("league", "dataset", "model", "goal", "metric"):
        info, limits = view.plan.metrics[metric], own["max_loss"].unique()
        header = ["method"]
        for limit in limits:
            header += [
                f"within {100 * limit:g}%: {what}" for what in ("place", f"change in {info.heading}", "nDCG lost")
            ]
        cells = {(row["method"], row["max_loss"]): entry(row, info) for row in own.to_dict("records")}
        methods = own.loc[own["max_loss"] == (middle := limits[len(limits) // 2]), "method"]
        rows = [[Cell(name), *(cell for limit in limits for cell in cells[name, limit])] for name in methods]
        caption = (
            f"Without any method, {info.label} is {own['full'].iloc[0]:.3f}. Each method's setting, in brackets, "
            "is its best on validation within that loss of nDCG, and the figures are from test, with 95% "
            f"intervals. The places are those on validation, and the rows are in their order within {100 * middle:g}%. "
            "Underlined is the leader on validation, which is bold if it beats the runner-up on test too. † marks a "
            "method that is measurably behind the leader after Holm's correction, and ? a difference that may come "
            "from the settings that were tried. A sweep is short if it ends before four fifths of the limit, and a "
            "method is saturated if it cannot use so much. ! marks a loss over the limit."
        )
        title, main = f"League for {goal}: {dataset}, {model}", model == view.outcomes[dataset].answers.best_model
        yield Table(slug("league", dataset, model, metric), title, caption, header, rows, own, open=main)


def entry(row: Row, info: MetricInfo) -> list[Cell]:
    """Show what a method gains and what it loses within one limit."""
    if row["outcome"] == NO_SETTING:
        return [Cell(""), Cell("no setting", "meets the limit"), Cell("")]
    gained, lost = change("change", "+.3f")(row), number("loss", ".1%")(row)
    measurable = row.get("p_holm", 1) < 0.05
    untried = measurable and row["settings_may_decide"] is True
    differs = measurable and not untried
    ahead = differs and (row["difference"] > 0) == info.higher_is_better
    if row["place"] == 1:
        gained.mark = "winner" if ahead else "top"
    if row["place"] > 1:
        gained.text += "?" if untried else "†" if differs and not ahead else ""
    lost.text += ("" if row["outcome"] == WITHIN else "!") + (f" ({row['setting']})" if row["setting"] else "")
    place = number("place", "g")(row)
    place.note = "short" if row["sweep_too_short"] is True else "saturated" if row["saturated"] is True else ""
    return [place, gained, lost]
