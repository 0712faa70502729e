"""Set the accuracy that each policy keeps against what an attacker can still learn."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from recaudit.metrics.catalogue import Catalogue
from recaudit.questions.budget.policies import OVERALL, RISKS, WAYS
from recaudit.report.cells import labels, layout, number
from recaudit.report.figures import FULL, Styles, as_percent, label_points, palette_of, panels, used
from recaudit.report.table import Table, slug
from recaudit.report.view import Picture, View
from recaudit.runs.results import rows_where


def show(view: View) -> Iterator[Picture | Table]:
    """Draw and list each measure of privacy, for the model that the budget is about."""
    summary, metrics = view.tables["summary"], view.plan.metrics
    for (dataset,), own in view.by("policies", "dataset"):
        answers = view.outcomes[dataset].answers
        model, way = (
            answers.budget_model or own["model"].iloc[0],
            WAYS[view.plan.datasets[dataset].protocol.exclude_seen][0],
        )
        points = rows_where(own, model=model, scope=OVERALL, history=way.name)
        full = rows_where(summary, dataset=dataset, model=model, run="full").set_index("metric")["value"]
        risks = full[list(RISKS)].dropna().to_dict()
        caption = f"What one simple attacker achieves on test, {way.condition}, with 95% intervals. "
        if "leak_auc" in risks:
            caption += (
                f"The leak is that of a user's {answers.grouping}, and guessing gives 0.5. It is not measured from the "
                "lists of a policy that goes by the users' own groups. "
            )
        caption += "Where a list of seen items is kept too, the risk is that of the full data."
        name, figure = slug("privacy", dataset), against_risk(points, risks, metrics, palette_of(summary))
        yield Picture(
            name,
            f"Accuracy kept against leakage: {dataset}, {model}",
            f"Up and to the left is better. {caption}",
            figure,
        )
        columns = labels("run") | {"deleted": number("rows_deleted", ".0%"), "nDCG kept": number("kept", ".1%")}
        columns |= {metrics[risk].heading: number(risk, ".1%" if risk == "singled_out" else ".3f") for risk in risks}
        rows = pd.concat([pd.DataFrame([{"run": "full"} | risks]), points])
        yield Table(
            name, f"The risks of each policy: {dataset}, {model}", caption, *layout(rows, columns), points, open=True
        )


def against_risk(points: pd.DataFrame, full: dict[str, float], metrics: Catalogue, palette: Styles) -> Figure:
    """Draw the share of nDCG `kept` against each measure of privacy, whose values on the full data are in `full`."""
    style = used(palette, points["strategy"])
    figure, axes = panels(len(full), {"full": FULL} | style, sharey=True)
    for ax, (metric, before) in zip(axes, full.items(), strict=True):
        for strategy, line in points.sort_values("rows_deleted").groupby("strategy", sort=False):
            look = style[str(strategy)]
            ax.hlines(line["kept"], line[f"{metric}_low"], line[f"{metric}_high"], color=look["color"], alpha=0.25)
            ax.vlines(line[metric], line["kept_low"], line["kept_high"], color=look["color"], alpha=0.25)
            ax.plot(line[metric], line["kept"], markersize=5, **look)
        label_points(ax, points.assign(x=points[metric], y=points["kept"], text=points["at_n"].map("{:g}".format)))
        ax.plot(before, 1, markersize=11, **FULL)
        ax.set(xlabel=metrics[metric].heading, ylabel="share of nDCG kept")
        as_percent(ax.yaxis, *([ax.xaxis] if metric == "singled_out" else []))
    return figure
