"""Set each item group's share of the recommendations beside its shares of the catalogue and of the data."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from recaudit.report import figures
from recaudit.report.cells import labels, layout, number
from recaudit.report.table import Table, slug
from recaudit.report.view import Picture, View
from recaudit.sections.exposure.decide import SHARES

MOST_GROUPS = 12


def show(view: View) -> Iterator[Table | Picture]:
    """Draw the best model's largest groups, and list all groups for every repeat."""

    for (dataset,), own in view.by("exposure", "dataset"):
        model, advised = view.advised(dataset)
        shown = own[(own["model"] == model) & own["run"].isin(["full", *advised])]
        largest = shown.groupby(["grouping", "run"])["size"].rank(method="first", ascending=False) <= MOST_GROUPS
        caption = f"The largest groups, up to {MOST_GROUPS}, without any method and under each that is advised."
        title = f"Each item group's share: {dataset}, {model}"
        yield Picture(slug("exposure", dataset), title, caption, exposure(shown[largest]))
    columns = labels("run", "grouping", "group") | {"items": number("size", ",.0f")}
    columns |= {f"share {words}": number(name, ".1%") for name, words in SHARES.items()}
    caption = "Exposure is the share of all places in the test lists. The training rows are those before any change."
    for (dataset, model), own in view.by("exposure", "dataset", "model"):
        title = f"Item groups: {dataset}, {model}"
        yield Table(slug("exposure", dataset, model), title, caption, *layout(own, columns), own)


def exposure(shares: pd.DataFrame) -> Figure:
    """Draw each item group's shares of the catalogue, of the training rows, and of each run's exposure."""
    full = shares[shares["run"] == "full"]
    series = [
        full.assign(series="catalogue", share=full["catalogue_share"]),
        full.assign(series="training rows", share=full["training_share"]),
        shares.assign(series="exposure: " + shares["run"], share=shares["exposure"]),
    ]
    figure, axes = figures.by_group(pd.concat(series), "series", "share", "share")
    figures.as_percent(*(ax.xaxis for ax in axes))
    return figure
