"""Set a paper's printed values beside ours, cell by cell."""

from pathlib import Path

import numpy as np
import pandas as pd

from recaudit.config.schema import Departure
from recaudit.runs.plan import StudyPlan
from recaudit.runs.results import rows_where
from recaudit.runs.run import Run

# Which metrics rest on the item table, and which on the user table.
ON_BOTH = {"hypervolume", "mean_distance", "sd_distance"}
RESTS_ON = {"item": {"rsp", *ON_BOTH}, "user": {"mad", "ugf_ndcg", "ugf_coverage", *ON_BOTH}}


def find(cell: dict[str, str], dataset: str, runs: list[Run], tables: dict[str, pd.DataFrame]) -> tuple[float, bool]:
    """Return our value for a cell, and whether the model decided it rather than the tie rule."""
    if not cell["intervention"]:
        table = tables["robustness" if cell["model"] else "datasets"]
        wanted = {"dataset": dataset} | {column: cell[column] for column in ("model", "n") if cell[column]}
        found = rows_where(table, **wanted).to_dict("records")
        return (found[0][cell["metric"]], not found[0].get("tied_runs")) if found else (np.nan, True)
    for run in runs:
        ours = (run.dataset, run.model, run.intervention, str(run.n or ""), run.reranker)
        if not run.plan.variant and ours == (dataset, cell["model"], cell["intervention"], cell["n"], cell["reranker"]):
            if not cell["group"]:
                return run.mean(cell["metric"]), run.ranked
            groups = pd.concat(repeat.groups for repeat in run.repeats).query("part == 'test' and side == 'user'")
            return groups.loc[
                groups["group"].str.casefold() == cell["group"].casefold(), cell["metric"]
            ].mean(), run.ranked
    return np.nan, True


def reasons(cell: dict[str, str], unverified: dict[str, str], differences: list[Departure]) -> list[str]:
    """Say why the inputs behind a cell are not known to be the paper's."""
    found = [
        f"{file} is not the published file"
        for kind, file in unverified.items()
        if kind == "rows" or cell["metric"] in RESTS_ON[kind] or (kind == "user" and cell["group"])
    ]
    return found + [
        known.reason for known in differences if all(cell[key] in values for key, values in known.where.items())
    ]


def comparison_table(path: Path, runs: list[Run], tables: dict[str, pd.DataFrame], study: StudyPlan) -> pd.DataFrame:
    """Return every printed cell with our value, or with the reasons why the two cannot be compared."""
    rows = []
    for cell in pd.read_csv(path, dtype=str, keep_default_na=False).to_dict("records"):
        dataset = next((name for name, about in study.datasets.items() if about.family == cell["dataset"]), None)
        ours, decided = find(cell, dataset, runs, tables) if dataset else (np.nan, True)
        why = reasons(cell, study.datasets[dataset].unverified, study.differences) if dataset else []
        why += [] if decided else ["ties decide the lists, and the authors broke them another way"]
        why += [] if cell["printed"] else ["the printed value is missing from our copy of the paper"]
        printed = float(cell["printed"] or "nan")
        why = ["not run in this study"] if np.isnan(ours) else why
        rows.append(
            cell
            | {
                "printed": printed,
                "ours": ours,
                "difference": ours - printed,
                "comparable": not why,
                "reason": "; ".join(why),
            }
        )
    return pd.DataFrame(rows)
