"""Rank the strategies, models and methods as Bufi et al. and Huang do."""

import pandas as pd

from recaudit.replication import rankings
from recaudit.replication.printed import comparison_table
from recaudit.runs.results import StudyResults
from recaudit.runs.run import Run


def tables(results: StudyResults) -> dict[str, pd.DataFrame]:
    """Return the rankings, the groups' columns of Huang's Table 3, and any printed values beside ours."""
    found = {
        "best_methods": rankings.best_method_table(results.runs, results.plan.questions),
        "robustness": rankings.robustness_table(results.runs),
        "standings": rankings.standing_table(results.runs),
        "main_groups": main_group_table(results.runs),
        "printed": pd.DataFrame(),
    }
    if results.printed:
        found["printed"] = comparison_table(results.printed, results.runs, results.tables | found, results.plan)
    return found


def main_group_table(runs: list[Run]) -> pd.DataFrame:
    """Return the nDCG and the coverage of each main user group, in every run that is not minimized."""
    rows = []
    for run in (run for run in runs if not run.minimized):
        groups = pd.concat(repeat.groups for repeat in run.repeats).query(
            "part == 'test' and side == 'user' and measured"
        )
        means = groups[groups["grouping"] == run.main_grouping].groupby("group")[["ndcg", "coverage"]].mean()
        rows += [[run.dataset, run.model, run.label, *row] for row in means.itertuples()]
    return pd.DataFrame(rows, columns=["dataset", "model", "run", "group", "ndcg", "coverage"])
