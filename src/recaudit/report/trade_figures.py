"""The figures that set one metric against another, with a line through each method's settings."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from recaudit.metrics.catalogue import Catalogue
from recaudit.report.figures import FULL, Styles, label_points, panels, styles, used

CROWDED = 30
"""With more points than this, a panel is larger, and leaves out the runs that lose much accuracy."""
NEAR = 0.85
LIMIT: dict[str, Any] = {"color": "black", "linestyle": ":"}
RING: dict[str, Any] = {
    "color": "black",
    "marker": "o",
    "markersize": 13,
    "markerfacecolor": "none",
    "markeredgewidth": 1.5,
}


def points_of(summary: pd.DataFrame, x: str, y: str) -> pd.DataFrame:
    """Return a row for each run of the summary, with two metrics as `x` and `y`, and their changes' errors."""
    across, up = (summary[summary["metric"] == metric] for metric in (x, y))
    points = across[["model", "run", "method", "setting", "step"]]
    for name, own in (("x", across), ("y", up)):
        error = (own["change_high"] - own["change_low"]) / 2
        points = points.assign(**{name: own["value"].to_numpy(), f"{name}_error": error.fillna(0).to_numpy()})
    return points


def sweeps(ax: Axes, points: pd.DataFrame, style: Styles, plain: str | None = None) -> None:
    """Join each method's settings in order, starting from `full`, which is drawn last as a star called `plain`."""
    full = points[points["run"] == "full"]
    for (model, method), own in points.drop(index=full.index).sort_values("step").groupby(["model", "method"]):
        ax.plot(own["x"], own["y"], markersize=4.5, linewidth=1, label=method, **style[method])
        for start in full[full["model"] == model].itertuples() if len(own) > 1 else ():
            end = min(own.iloc[0], own.iloc[-1], key=lambda point: abs(point["x"] - start.x))
            ax.plot([start.x, end["x"]], [start.y, end["y"]], color=style[method]["color"], linewidth=0.6, alpha=0.5)
    ax.plot(full["x"], full["y"], linestyle="none", markersize=11, label=plain, **FULL)
    ax.xaxis.set_major_locator(MaxNLocator(5))


def crop(ax: Axes, points: pd.DataFrame, accuracy: float) -> None:
    """Narrow a crowded panel to the runs that keep most of this accuracy, if those are most of them."""
    near = points[points["x"] >= NEAR * accuracy]
    if len(points) > CROWDED and len(near) > len(points) / 2 and (height := near["y"].max() - near["y"].min()) > 0:
        ax.set_xlim(NEAR * accuracy, near["x"].max() + 0.01 * accuracy)
        ax.set_ylim(near["y"].min() - height / 15, near["y"].max() + height / 15)


def fronts(points: pd.DataFrame, metrics: Catalogue, palette: Styles, max_loss: float) -> Figure:
    """Draw a panel for each front of one model, with the limit on the loss and the `recommended` run."""
    style, groups = used(palette, points["method"]), list(points.groupby(["accuracy", "fairness"], sort=False))
    legend = {"full": FULL} | style | {f"a loss of {100 * max_loss:g}%": LIMIT}
    # The test rows may not confirm the choice, so the legend does not call it recommended.
    legend |= {"chosen on validation": RING} if points["recommended"].any() else {}
    crowded = len(groups[0][1]) > CROWDED
    figure, axes = panels(len(groups), legend, columns=2 if crowded else 3, zoom=1.5 if crowded else 1.1)
    for ax, ((accuracy, fairness), own) in zip(axes, groups, strict=True):
        sweeps(ax, own, style)
        for full in own[own["run"] == "full"].itertuples():
            ax.axvline((1 - max_loss) * full.x, linewidth=1, **LIMIT)
            crop(ax, own, full.x)
        ax.plot(*own.loc[own["recommended"], ["x", "y"]].to_numpy().T, linestyle="none", **RING)
        ax.set(xlabel=metrics[accuracy].heading, ylabel=metrics[fairness].heading)
        first = own.sort_values(["recommended", "on_front"], ascending=False, kind="stable")
        label_points(ax, first.assign(text=first["setting"]))
    return figure


def against_ndcg(summary: pd.DataFrame, metrics: Catalogue, palette: Styles) -> Figure:
    """Draw Huang's four measures of fairness against nDCG, for the runs of one model."""
    measured = set(summary.dropna(subset="value")["metric"])
    shown = [metric for metric in ("ugf_ndcg", "ugf_coverage", "gini", "tail") if metric in measured]
    style = used(palette, summary["method"])
    figure, axes = panels(len(shown), {"full": FULL} | style)
    for ax, metric in zip(axes, shown, strict=True):
        sweeps(ax, points := points_of(summary, "ndcg", metric), style)
        ax.set(xlabel=metrics["ndcg"].heading, ylabel=metrics[metric].heading)
        label_points(ax, points.assign(text=points["setting"]))
    return figure


def for_paper(points: pd.DataFrame, labels: list[str], palette: Styles, width_cm: float) -> Figure:
    """Draw one panel of exactly this width. With several models, each line names its own."""
    several, plain = points["model"].nunique() > 1, points["run"] == "full"
    if several:
        points = points.assign(method=points["model"] + ": " + points["method"])
        points = points.assign(setting=points["setting"].mask(plain, points["model"]))
    style = styles(points.loc[~plain, "method"]) if several else used(palette, points.loc[~plain, "method"])
    width = width_cm / 2.54
    across = max(1, int(width * 14 / (max(map(len, style), default=0) + 6)))
    figure = Figure((width, 0.68 * width + 0.17 * -(-(len(style) + 1) // across)), layout="constrained")
    sweeps(ax := figure.subplots(), points, style, None if several else next(iter(points.loc[plain, "method"]), None))
    for method, own in points[~plain].groupby("method"):
        bars = {"xerr": own["x_error"], "yerr": own["y_error"], "ecolor": style[str(method)]["color"]}
        ax.errorbar(own["x"], own["y"], fmt="none", elinewidth=0.6, alpha=0.6, **bars)
    ax.set_xlabel(labels[0], fontsize=8)
    ax.set_ylabel(labels[1], fontsize=8)
    ax.tick_params(labelsize=8)
    label_points(ax, points.assign(text=points["setting"]).sort_values("step"))
    if style:
        figure.legend(loc="outside lower center", ncols=across, frameon=False, fontsize=8, columnspacing=1)
    return figure
