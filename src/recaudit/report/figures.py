"""The figures, in a colour-blind-safe palette, with a marker for each colour too."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import cycle
from pathlib import Path
from typing import Any

import matplotlib as mpl
import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D, Bbox

from recaudit.metrics.catalogue import Catalogue

# Okabe and Ito's colours, and three of Tol's. Eleven markers against ten colours give 110 distinct pairs.
COLOURS = ["#0072B2", "#E69F00", "#009E73", "#D55E00", "#56B4E9", "#CC79A7", "#7F7F7F", "#332288", "#999933", "#882255"]
THIRDS = ["low", "medium", "high"]
MARKERS = "osD^vPXph<>"
SIGNS = dict(zip([*MARKERS, "*", ":", "--"], "●■◆▲▼✚✖⬟⬢◀▶★┈╌", strict=True))
Styles = dict[str, dict[str, Any]]


def theme() -> None:
    """Set the style of all figures."""
    # No label is read as mathematics, and PDFs embed real fonts, as publishers ask.
    sns.set_theme("paper", "whitegrid", COLOURS, "DejaVu Sans", rc={"text.parse_math": False, "pdf.fonttype": 42})


def save(figure: Figure, stem: Path) -> Path:
    """Write the figure as PNG and PDF, and return the path of the first."""
    # The layout is worked out once. While a figure has an engine, even "none", each `savefig` draws it twice.
    figure.set_dpi(130)
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    figure.savefig(f"{stem}.png", dpi=figure.dpi)
    figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
    return Path(f"{stem}.png")


def legend_of(figure: Figure) -> list[tuple[str, str, str]]:
    """Return the colour, a sign and the label of each entry in a figure's legend, for a screen too narrow for it."""
    entries = (
        pair for legend in figure.legends for pair in zip(legend.legend_handles, legend.get_texts(), strict=True)
    )
    return [
        (
            mpl.colors.to_hex(line.get_color()),
            SIGNS.get(str(line.get_marker())) or SIGNS.get(line.get_linestyle(), "─"),
            text.get_text(),
        )
        for line, text in entries
        if isinstance(line, Line2D)
    ]


def styles(names: Iterable[str]) -> Styles:
    """Give each name a colour and a marker."""
    others = [name for name in dict.fromkeys(names) if name != "full"]
    return {
        name: {"color": colour, "marker": marker}
        for name, colour, marker in zip(others, cycle(COLOURS), cycle(MARKERS), strict=False)
    }


def palette_of(summary: pd.DataFrame) -> Styles:
    """Return the style of each strategy and method in a study."""
    return styles([*summary.loc[summary["minimized"], "strategy"], *summary["method"]])


def used(palette: Styles, names: pd.Series) -> Styles:
    """Return one figure's part of the study's palette, so that a method looks the same in every figure."""
    return {name: palette[name] for name in names.unique() if name != "full"}


NO_LINE: dict[str, Any] = {"linestyle": "none"}
FULL: dict[str, Any] = {"color": "black", "marker": "*"}


def panels(count: int, legend: Styles, columns: int = 3, zoom: float = 1, **shared: Any) -> tuple[Figure, list[Axes]]:
    """Return a figure with this many panels, and the legend below them. `zoom` makes each panel larger."""
    columns = min(count, 2 if count == 4 else columns)
    rows = math.ceil(count / columns)
    width = max(7.5, 3.4 * zoom * columns)
    across = max(1, min(len(legend), int(width * 15 / (max(map(len, legend), default=0) + 8))))
    figure = Figure((width, 2.8 * zoom * rows + 0.4 + 0.2 * math.ceil(len(legend) / across)), layout="constrained")
    axes = list(figure.subplots(rows, columns, squeeze=False, **shared).flat)
    for spare in axes[count:]:
        spare.remove()
    if legend:
        handles = [Line2D([], [], **(NO_LINE | style)) for style in legend.values()]
        figure.legend(handles, list(legend), loc="outside lower center", ncols=across, frameon=False)
    return figure, axes[:count]


def facets(table: pd.DataFrame, legend: Styles, **shared: Any) -> tuple[Figure, Iterator[tuple[Axes, pd.DataFrame]]]:
    """Return a figure with a panel for each model, and each panel with its model's rows."""
    groups = list(table.groupby("model", sort=False))
    figure, axes = panels(len(groups), legend, **shared)
    for ax, (model, _) in zip(axes, groups, strict=True):
        ax.set_title(str(model))
    return figure, zip(axes, (own for _, own in groups), strict=True)


def against_budget(
    summary: pd.DataFrame, metric: str, metrics: Catalogue, palette: Styles, pop: float | None = None
) -> Figure:
    """Draw a curve for each strategy. `summary` has the budgets of one unit, and `full`."""
    table = summary[summary["metric"] == metric]
    style, sizes = used(palette, table["strategy"]), sorted(table["n"].dropna().unique())
    lines: Styles = {} if metric == "distance" else {"full": {"color": "black", "linestyle": "--"}}
    lines |= {"pop on full data": {"color": "black", "linestyle": ":"}} if pop else {}
    figure, each = facets(table, style | lines, sharey=True)
    for ax, own in each:
        for strategy, line in own[own["run"] != "full"].astype({"n": float}).sort_values("n").groupby("strategy"):
            sns.lineplot(
                line, x="n", y="value", ax=ax, errorbar=None, markeredgewidth=0, markersize=5.5, **style[str(strategy)]
            )
            ax.fill_between(
                line["n"],
                line["value_low"],
                line["value_high"],
                color=style[str(strategy)]["color"],
                alpha=0.15,
                linewidth=0,
            )
            tied = line[~line["ranked"]]
            ax.plot(tied["n"], tied["value"], linestyle="none", markerfacecolor="white", **style[str(strategy)])
        for full in own[own["run"] == "full"].itertuples() if lines else ():
            ax.axhline(full.value, linewidth=1, **lines["full"])
            ax.axhspan(full.value_low, full.value_high, color="black", alpha=0.07, linewidth=0)
        if pop:
            ax.axhline(pop, linewidth=1, **lines["pop on full data"])
        ax.set(xscale="log", xlabel=f"{table['unit'].dropna().iloc[0]} kept", ylabel=metrics[metric].heading)
        ax.set_xticks(sizes, labels=[f"{size:g}" for size in sizes])
        ax.minorticks_off()
    figure.axes[0].set_ylim(bottom=0)
    return figure


def as_percent(*axes: Axis) -> None:
    """Write the shares along these axes as percentages."""
    for axis in axes:
        axis.set_major_formatter(mpl.ticker.PercentFormatter(1, decimals=0))


def label_points(ax: Axes, points: pd.DataFrame) -> None:
    """Write each point's `text` at the first of its corners where no line or earlier label is in the way, if any."""
    # Positions are in points. The axes do not have their final size yet, but it is near this one.
    (left, right), (bottom, top) = ax.get_xlim(), ax.get_ylim()
    size = 0.9 * 72 * np.array(ax.bbox.size) / ax.figure.dpi
    placed = Affine2D().translate(-left, -bottom).scale(*size / (right - left, top - bottom))
    # A line that marks a limit is given in shares of the axes' height, and error bars are a collection.
    drawn = [line for line in ax.lines if line.get_linestyle() != "None"]
    lines = [line.get_path().transformed(line.get_transform() + ax.transData.inverted() + placed) for line in drawn]
    lines += [path.transformed(placed) for bars in ax.collections for path in bars.get_paths()]
    taken: list[Bbox] = []
    for point in points[points["text"] != ""].itertuples():
        (x, y), length = placed.transform((point.x, point.y)), 4.5 * len(point.text)
        for across, up in ((3, 3), (-3, 3), (3, -3), (-3, -3)):
            box = Bbox.from_bounds(x + across - length * (across < 0), y + up - 7 * (up < 0), length, 7)
            inside = min(box.min) >= 0 and (size >= box.max).all()
            if (
                inside
                and not box.count_overlaps(taken)
                and not any(line.intersects_bbox(box, filled=False) for line in lines)
            ):
                sides: dict[str, Any] = {"ha": "left" if across > 0 else "right", "va": "bottom" if up > 0 else "top"}
                ax.annotate(
                    point.text, (point.x, point.y), (across, up), textcoords="offset points", fontsize=7, **sides
                )
                taken.append(box)
                break


def natural_place(group: str) -> float:
    """Order the thirds of activity, and the groups that start with a number. The others keep their order, last."""
    if number := re.match(r"(under )?(\d+(\.\d+)?)", group):
        return -math.inf if number[1] else float(number[2])
    return THIRDS.index(group) if group in THIRDS else math.inf


def by_group(results: pd.DataFrame, series: str, value: str, label: str) -> tuple[Figure, list[Axes]]:
    """Draw each group's `value`, with its interval if it has one, in a panel for each grouping."""
    style, parts = styles(results[series]), list(results.groupby("grouping", sort=False))
    figure, axes = panels(len(parts), style, columns=2, sharex=True)
    most = max(own["group"].nunique() for _, own in parts)
    figure.set_figheight(figure.get_figheight() * max(1, most * (len(style) + 2) / 36))
    for ax, (grouping, own) in zip(axes, parts, strict=True):
        names = sorted(own["group"].unique(), key=natural_place)
        for place, (name, rows) in enumerate(own.groupby(series, sort=False)):
            y = rows["group"].map(names.index) + 0.7 * ((place + 0.5) / len(style) - 0.5)
            if f"{value}_low" in rows:
                ax.hlines(y, rows[f"{value}_low"], rows[f"{value}_high"], color=style[str(name)]["color"])
            ax.plot(rows[value], y, linestyle="none", markersize=5, **style[str(name)])
        ax.set_yticks(range(len(names)), labels=names)
        ax.set(title=str(grouping), xlabel=label, ylim=(len(names) - 0.5, -0.5))
        ax.tick_params(labelbottom=True)
        ax.grid(axis="y", visible=False)
    return figure, axes
