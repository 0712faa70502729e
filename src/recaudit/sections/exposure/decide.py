"""Sum up the exposure of each item group."""

import pandas as pd

from recaudit.runs.results import StudyResults

SHARES = {
    "catalogue_share": "of the catalogue",
    "training_share": "of the training rows",
    "exposure": "of the exposure",
}


def tables(results: StudyResults) -> dict[str, pd.DataFrame]:
    """Return a row for each run and item group. A size class of providers is such a group."""
    parts = []
    for run in results.runs:
        groups = pd.concat(repeat.groups for repeat in run.repeats).query("part == 'test' and side == 'item'")
        groups = groups.fillna({"group": "(none)"}).groupby(["grouping", "group"], sort=False, as_index=False)
        means = groups[["size", *SHARES]].mean()
        parts.append(means.assign(**run.key())[[*run.key(), *means]])
    return {"exposure": pd.concat(parts, ignore_index=True)}
