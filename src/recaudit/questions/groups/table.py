"""Each user group's results, and its gap to the largest group."""

import numpy as np
import pandas as pd

from recaudit.runs.run import Run, by_model
from recaudit.stats.intervals import Estimate, between_groups, holm, only, over_users, share_of
from recaudit.stats.strata import adjusted_gap, permutation_p, strata_of

UNKNOWN = Estimate(np.nan)


def gap_tests(family: list[Run], groups: dict[str, np.ndarray]) -> np.ndarray:
    """Return the permutation p-value of each run's gaps in nDCG. A user moves with all their seeds."""

    def by_user(values: np.ndarray) -> np.ndarray:
        means = [np.nanmean(only(values, mask)[:, mask.any(axis=0)], axis=0) for mask in groups.values()]
        return np.concatenate(means)

    codes = np.repeat(np.arange(len(groups)), [mask.any(axis=0).sum() for mask in groups.values()])
    strata = strata_of(by_user(family[0].per_user("relevant_rows")).round())
    # Enough rounds that the smallest possible p-value survives Holm's correction.
    rounds = max(2000, 40 * len(family)) - 1
    return permutation_p(np.column_stack([by_user(run.per_user("ndcg")) for run in family]), codes, strata, rounds)


def seed_strata(baseline: Run) -> np.ndarray:
    """Return each evaluated user's stratum in each seed, and -1 for the others."""
    sizes = baseline.per_user("relevant_rows")
    strata = np.full(sizes.shape, -1)
    for own, size in zip(strata, sizes, strict=True):
        own[~np.isnan(size)] = strata_of(size[~np.isnan(size)])
    return strata


def deleted_by_group(run: Run, grouping: str) -> pd.Series:
    """Return the share of each group's training events that the run deletes."""
    groups = pd.concat(
        repeat.groups for repeat, counts in zip(run.repeats, run.informative()[:, 0], strict=True) if counts
    )
    own = groups[(groups["part"] == "test") & (groups["side"] == "user") & (groups["grouping"] == grouping)]
    return own.groupby("group")["deleted"].mean()


def grouping_rows(family: list[Run], grouping: str) -> list[dict[str, object]]:
    """Return a row for each of one model's runs and each group of this grouping."""
    baseline, rows = family[0], []
    groups, compared = baseline.members[grouping], baseline.compared(grouping)
    largest = max(compared, key=lambda name: compared[name].sum(), default=None)
    testable = len(compared) > 1 and not baseline.confounded(grouping)
    p = gap_tests(family, compared) if testable else np.full(len(family), np.nan)
    strata, before = seed_strata(baseline), baseline.per_user("ndcg")
    for run, raw_p, holm_p in zip(family, p, holm(p), strict=True):
        values, deleted, counted = run.per_user("ndcg"), deleted_by_group(run, grouping), run.informative()
        for name, mask in groups.items():
            gap = adjusted = UNKNOWN
            if largest is not None and name != largest and name in compared:
                gap = between_groups(values, mask, groups[largest])
                adjusted = adjusted_gap(values, strata, mask, groups[largest]) if testable else UNKNOWN
            rows.append(
                run.key()
                | {"grouping": grouping, "group": name, "users": round(mask.sum() / mask.any(axis=1).sum())}
                | over_users(only(values, mask)).columns("ndcg", (0, 1))
                | over_users(only(values - before, mask)).columns("change")
                | share_of(only(values, mask & counted), only(before, mask & counted)).columns("kept", (0, np.inf))
                | {"deleted": deleted.get(name), "compared": name in compared, "against": largest}
                | gap.columns("gap")
                | adjusted.columns("adjusted_gap")
                | {"gap_p": raw_p, "gap_p_holm": holm_p}
            )
    return rows


def group_table(runs: list[Run]) -> pd.DataFrame:
    """Return a row for each run and each user group that is large enough to be named."""
    return pd.DataFrame(
        row for family in by_model(runs) for grouping in family[0].members for row in grouping_rows(family, grouping)
    )
