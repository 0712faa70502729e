"""The pictures that set all policies on one axis, the share of the data that they delete."""

from collections.abc import Iterator
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from recaudit.questions.budget.policies import OVERALL, WAYS
from recaudit.report.figures import Styles, as_percent, label_points, palette_of, panels, used
from recaudit.report.table import slug
from recaudit.report.view import Picture, View
from recaudit.runs.results import rows_where

MOST_PANELS = 12


def shared_axis(view: View) -> Iterator[Picture]:
    """Draw all policies by the share that they delete, overall and for the groups of the best model."""
    summary = view.tables["summary"]
    palette, floors = palette_of(summary), set(summary.loc[summary["floor"], "model"])
    for (dataset,), own in view.by("policies", "dataset"):
        protocol, keep = view.plan.datasets[dataset].protocol, view.outcomes[dataset].answers.keep
        way = WAYS[protocol.exclude_seen][0]
        own = own[(own["scope"] == OVERALL) & (own["history"] == way.name)]
        own = own if set(own["model"]) <= floors else own[~own["model"].isin(floors)]
        unit = "events" if "worst_cutoff" in own and own["worst_cutoff"].notna().any() else "training pairs"
        caption = f"On test, without new users, {way.condition}. Bars are 95% intervals, and each point has its size."
        figure = against_deleted(own.assign(panel=own["model"], deleted=own["rows_deleted"]), palette, keep, unit)
        yield Picture(slug("deleted", dataset), f"What each policy deletes and keeps: {dataset}", caption, figure)

        model = view.outcomes[dataset].answers.budget_model
        if len(points := rows_where(own, model=model)):
            loss = view.plan.questions.user_loss
            caption = f"A harmed user loses more than {loss:g} nDCG. Any change to a list does that to some by chance."
            title = f"How many users each policy harms: {dataset}, {model}"
            yield Picture(slug("harmed", dataset), title, caption, harmed(points, palette, unit))
        sizes = rows_where(summary, dataset=dataset, model=model, metric="ndcg", minimized=True)
        groups = rows_where(view.tables["group_results"], dataset=dataset, model=model)
        if len(sizes) and len(groups):
            points = groups.merge(sizes[["run", "strategy", "n"]].rename(columns={"n": "at_n"}))
            points = points.assign(panel=points["grouping"] + ": " + points["group"]).dropna(subset="kept")
            # New users have no events of their own, so every group is drawn against the share that goes overall.
            points = points.drop(columns="deleted").merge(
                rows_where(own, model=model)[["strategy", "at_n", "rows_deleted"]].rename(
                    columns={"rows_deleted": "deleted"}
                )
            )
            largest = points.groupby("panel", sort=False)["users"].first().nlargest(MOST_PANELS).index
            if len(points := points[points["panel"].isin(largest)]):
                title = f"The same for each group of users: {dataset}, {model}"
                caption = "The share deleted is that of all users. The table of user groups has each group's own."
                yield Picture(
                    slug("deleted_groups", dataset),
                    title,
                    caption,
                    against_deleted(points, palette, keep, unit),
                )


def against_deleted(points: pd.DataFrame, palette: Styles, keep: float, unit: str) -> Figure:
    """Draw the share of nDCG `kept` against the share `deleted`, with a curve for each strategy in each `panel`."""
    style = used(palette, points["strategy"])
    goal: dict[str, Any] = {"color": "black", "linestyle": ":"}
    groups = list(points.groupby("panel", sort=False))
    figure, axes = panels(len(groups), style | {f"the goal of {keep:.0%}": goal}, sharey=True)
    for ax, (panel, own) in zip(axes, groups, strict=True):
        for strategy, line in own.sort_values("deleted").groupby("strategy", sort=False):
            look = style[str(strategy)]
            ax.vlines(line["deleted"], line["kept_low"], line["kept_high"], color=look["color"], alpha=0.4)
            ax.plot(line["deleted"], line["kept"], markersize=5, **look)
        ax.axhline(keep, linewidth=1, **goal)
        ax.set(title=str(panel), xlabel=f"share of {unit} deleted", ylabel="share of nDCG kept", xlim=(-0.02, 1.04))
        ax.set_ylim(0, max(1.1, 1.15 * points["kept"].max()))
        as_percent(ax.xaxis, ax.yaxis)
        label_points(ax, own.assign(x=own["deleted"], y=own["kept"], text=own["at_n"].map("{:g}".format)))
    return figure


def harmed(points: pd.DataFrame, palette: Styles, unit: str) -> Figure:
    """Draw the share of users harmed against the share deleted, with a curve for each strategy."""
    style = used(palette, points["strategy"])
    figure, (ax,) = panels(1, style)
    for strategy, line in points.sort_values("rows_deleted").groupby("strategy", sort=False):
        ax.plot(line["rows_deleted"], line["users_harmed"], markersize=5, **style[str(strategy)])
    ax.set(xlabel=f"share of {unit} deleted", ylabel="share of users harmed", xlim=(-0.02, 1.04), ylim=(0, None))
    as_percent(ax.xaxis, ax.yaxis)
    sizes = points["at_n"].map("{:g}".format)
    label_points(ax, points.assign(x=points["rows_deleted"], y=points["users_harmed"], text=sizes))
    return figure
