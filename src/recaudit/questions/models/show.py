"""List the models."""

from collections.abc import Iterator

from recaudit.report.cells import change, labels, layout, number
from recaudit.report.table import Table, slug
from recaudit.report.view import View


def show(view: View) -> Iterator[Table]:
    """Lay out a table for each dataset."""
    columns = labels("model") | {"nDCG on validation": number("valid_ndcg"), "nDCG on test": number("ndcg")}
    columns["minus the first"] = change("difference")
    caption = "On full data, with 95% intervals. The first is the one that validation chose."
    for (dataset,), own in view.by("model_ranking", "dataset"):
        yield Table(slug("model_ranking", dataset), f"The models: {dataset}", caption, *layout(own, columns), open=True)
