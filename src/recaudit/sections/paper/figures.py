"""The figures that the config asks for under `paper`."""

import pandas as pd

from recaudit.config.paper import PaperFigure
from recaudit.report import figures, trade_figures
from recaudit.report.view import Picture, View
from recaudit.runs.results import rows_where
from recaudit.sections.paper.selection import datasets_of, entered, heading, printed, selected

BARS = "Bars are the 95% intervals of the changes from the plain model."


def picture_of(name: str, wanted: PaperFigure, view: View) -> Picture:
    """Draw two metrics against each other, at the wanted width."""
    (dataset,), k = datasets_of(wanted, view.plan), wanted.k or view.plan.k[0]
    points = trade_figures.points_of(rows_where(view.every_k["summary"], dataset=dataset, k=k), wanted.x, wanted.y)
    names = pd.MultiIndex.from_frame(points[["model", "run"]])
    points = points[names.isin(entered(wanted, selected(wanted, names), view.every_k["league"], dataset, k))]
    axes = [heading(wanted, own, view.plan.metrics[own], k) for own in (wanted.x, wanted.y)]
    palette = {printed(wanted, name): look for name, look in figures.palette_of(view.tables["summary"]).items()}
    points = points.assign(**{name: [printed(wanted, own) for own in points[name]] for name in ("model", "method")})
    figure = trade_figures.for_paper(points, axes, palette, wanted.width_cm)
    caption = f"On test. Each method's settings are joined in order. {BARS} The file is {wanted.width_cm:g} cm wide."
    return Picture(f"paper+{name}", f"{name}: {dataset}", caption, figure, any_k=True)
