"""Which fairness method is worth its cost."""

from collections.abc import Iterator

import pandas as pd

from recaudit.analysis.answers.trade_offs import trade_off_answer
from recaudit.analysis.fronts import front_tables
from recaudit.analysis.recommendations import recommendation_row, recommendations
from recaudit.analysis.results import DatasetResults, StudyResults
from recaudit.analysis.verdicts.trade_offs import trade_off_verdict
from recaudit.answers import Verdict
from recaudit.report.cells import change, labels, layout, metric_name, number
from recaudit.report.table import Table, slug
from recaudit.report.view import Picture, View, split
from recaudit.sections.base import Section


class TradeOffs(Section):
    """Finds the runs that no other beats on two metrics, and recommends one of them."""

    title = "Trade-offs"
    files = ("recommendations", "fronts", "front_volumes")

    def compute(self, results: StudyResults) -> dict[str, pd.DataFrame]:
        """Return the recommended runs, the fronts and their hypervolumes."""
        points, volumes = front_tables(results.arms, results.plan.questions)
        recommended = pd.DataFrame(map(recommendation_row, recommendations(results.arms, results.plan.questions)))
        return {"recommendations": recommended, "fronts": points, "front_volumes": volumes}

    def answers(self, results: StudyResults, dataset: DatasetResults) -> Iterator[str]:
        """Word the recommendations for the best model."""
        return (trade_off_answer(found, results.plan.questions) for found in dataset.advice)

    def verdicts(self, results: StudyResults, dataset: DatasetResults) -> Iterator[Verdict]:
        """Give a verdict on each front of the best model."""
        for found in dataset.advice:
            # The default front on providers is there for the study's datasets that name them.
            if found.fairness != "provider_gini" or dataset.plan.has_providers or len(results.datasets) == 1:
                yield trade_off_verdict(found, results.plan.questions)

    def render(self, view: View) -> Iterator[Table | Picture]:
        """Draw the fronts, and list their runs."""
        from recaudit.report import figures, trade_figures

        palette, max_loss = figures.palette_of(view.tables["summary"]), view.plan.questions.max_loss
        caption = (
            "Positions are from test. Each method's settings are joined in order, and labelled where there is room. "
            "Runs to the right of the dotted line are within the limit. A crowded panel ends at a loss of 15%."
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
    columns = labels("dataset", "model") | axes | labels("run", "outcome")
    columns |= {"accuracy of full": number("accuracy_full"), "accuracy lost": change("loss", ".1%")}
    columns |= {"fairness of full": number("fairness_full"), "fairness change": change("fairness_change")}
    columns |= labels("worsens", "reason")
    caption = (
        f"The fairest run on validation whose gain is beyond noise, that loses at most "
        f"{100 * questions.max_loss:g}% of accuracy and that meets any other limits. It holds if both the limits "
        "and the gain hold on test, which the figures are from."
    )
    yield Table(
        "recommendations", "Recommended runs", caption, *layout(tables["recommendations"], columns), open=True, keys=4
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
