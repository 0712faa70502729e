"""Draw the fronts, and list the runs that validation chose."""

from collections.abc import Iterator

from recaudit.report import figures, trade_figures
from recaudit.report.cells import change, labels, layout, metric_name, number, text
from recaudit.report.table import Table, slug
from recaudit.report.view import Picture, View, split


def show(view: View) -> Iterator[Table | Picture]:
    """Draw the fronts, and list their runs."""

    palette, max_loss = figures.palette_of(view.tables["summary"]), view.plan.questions.max_loss
    caption = (
        "Positions are from test. Each method's settings are joined in order, and labelled where there is room. "
        "Runs to the right of the dotted line are within the limit on test, but the choice is made on validation, "
        "where they may not be. A crowded panel ends at a loss of 15%."
    )
    key = ["dataset", "model", "accuracy", "fairness", "run"]
    advised = set(view.tables["recommendations"].reindex(columns=key).itertuples(index=False, name=None))
    for (dataset,), own in view.by("fronts", "dataset"):
        own = own.assign(recommended=[row in advised for row in own[key].itertuples(index=False, name=None)])
        best = view.advised(dataset)[0]
        for (model,), points in sorted(split(own, "model"), key=lambda pair: pair[0] != (best,)):
            figure = trade_figures.fronts(points, view.plan.metrics, palette, max_loss)
            name = slug("fronts", dataset, *([] if model == best else [model]))
            yield Picture(name, f"Fairness against accuracy: {dataset}, {model}", caption, figure)
    yield from trade_off_tables(view)


def trade_off_tables(view: View) -> Iterator[Table]:
    """Lay out the recommended runs, the runs on the fronts, and the fronts' hypervolumes."""
    tables, questions = view.tables, view.plan.questions
    axes = {axis: metric_name(axis, view.plan.metrics) for axis in ("accuracy", "fairness")}
    columns = labels("dataset", "model") | axes | labels("run", "status")
    columns |= {"accuracy of full": number("accuracy_full"), "accuracy lost": change("loss", ".1%")}
    columns |= {"fairness of full": number("fairness_full"), "fairness change": change("fairness_change")}
    columns |= labels("worsens") | {"what failed": text("reason")}
    caption = (
        f"The fairest run on validation whose gain is beyond noise, that loses at most "
        f"{100 * questions.max_loss:g}% of accuracy and that meets any other limits. It holds if both the limits "
        "and the gain hold on test, which the figures are from."
    )
    yield Table(
        "recommendations",
        "The runs that validation chose",
        caption,
        *layout(tables["recommendations"], columns),
        open=True,
        keys=4,
    )

    for (dataset,), own in view.by("fronts", "dataset"):
        columns = (
            labels("model") | axes | labels("run") | {"accuracy on test": number("x"), "fairness on test": number("y")}
        )
        caption, own = "The runs that no other beats on both axes on validation.", own[own["on_front"]]
        yield Table(slug("fronts", dataset), f"Non-dominated runs: {dataset}", caption, *layout(own, columns), own)
    columns = (
        labels("dataset", "model")
        | axes
        | labels("method")
        | {"runs": number("runs", "d"), "hypervolume": number("hypervolume")}
    )
    caption = (
        "The share of the axes' range that a front's runs dominate on test. Each method's own front includes full."
    )
    yield Table("front_volumes", "Hypervolume of the fronts", caption, *layout(tables["front_volumes"], columns))
