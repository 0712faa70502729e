"""The figures that the config asks for under `paper`."""

import pandas as pd

from recaudit.config.paper import PaperFigure
from recaudit.report import figures, trade_figures
from recaudit.report.view import Picture, View
from recaudit.runs.results import rows_where
from recaudit.sections.paper.selection import selected


def picture_of(name: str, wanted: PaperFigure, view: View) -> Picture:
    """Draw two metrics against each other, at the wanted width."""
    dataset, k = wanted.dataset or next(iter(view.plan.datasets)), wanted.k or view.plan.k[0]
    points = trade_figures.points_of(rows_where(view.every_k["summary"], dataset=dataset, k=k), wanted.x, wanted.y)
    names = pd.MultiIndex.from_frame(points[["model", "run"]])
    points = points[names.isin(selected(wanted, names))]
    axes = [f"{info.label}@{k} {info.heading[-1]}" for info in (view.plan.metrics[own] for own in (wanted.x, wanted.y))]
    figure = trade_figures.for_paper(points, axes, figures.palette_of(view.tables["summary"]), wanted.width_cm)
    caption = f"On test. Each method's settings are joined in order. The file is {wanted.width_cm:g} cm wide."
    return Picture(f"paper+{name}", f"{name}: {dataset}", caption, figure, any_k=True)
