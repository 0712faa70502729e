"""Each arm against its baseline, and each user group against the largest."""

import numpy as np
import pandas as pd

from recaudit.analysis.arms import HIGHER, UNBOUNDED, Arm, by_model
from recaudit.analysis.intervals import Estimate, between_groups, holm, over_users, permuted_gaps

# Absolute values are above zero by chance alone, so an interval around one would mislead.
ABSOLUTE = {"ugf_ndcg", "ugf_coverage", "mad", "distance", "distance_relative"}


def summary_table(arms: list[Arm]) -> pd.DataFrame:
    rows = []
    for arm in arms:
        for metric in HIGHER:
            own = Estimate(arm.mean(metric)) if metric in ABSOLUTE else arm.estimate(metric)
            row = (
                arm.key()
                | {
                    "method": arm.method,
                    "strategy": arm.strategy,
                    "n": arm.n,
                    "ranked": arm.ranked,
                    "floor": arm.floor,
                    "metric": metric,
                }
                | own.columns("value", (0, np.inf if metric in UNBOUNDED else 1))
            )
            if arm.baseline is not arm and not metric.startswith("distance"):
                change, before = arm.minus(arm.baseline, metric), arm.baseline.mean(metric)
                row |= change.columns("change") | {
                    "percent": 100 * change.value / before if before else np.nan,
                    "p": change.p,
                }
            rows.append(row)
    table = pd.DataFrame(rows)
    table = table.reindex(columns=list(dict.fromkeys([*table, "change", "change_low", "change_high", "percent", "p"])))
    table["n"] = table["n"].astype("Int64")
    table["p_holm"] = table.groupby(["dataset", "model", "metric"])["p"].transform(lambda p: holm(p.to_numpy()))
    return table


def gap_tests(arms: list[Arm], groups: dict[str, np.ndarray]) -> np.ndarray:
    """The permutation p-value of each arm's nDCG gap. A user moves with all their seeds."""
    evaluated = ~np.isnan(arms[0].per_user("ndcg"))
    totals, counts, codes = [], [], []
    for code, mask in enumerate(groups.values()):
        mask = mask & evaluated
        users = mask.any(axis=0)
        totals.append(np.column_stack([arm.per_user("ndcg").sum(axis=0, where=mask)[users] for arm in arms]))
        counts.append(mask.sum(axis=0)[users])
        codes.append(np.full(users.sum(), code))
    # Enough rounds that the smallest possible p-value survives Holm's correction.
    rounds = max(2000, 40 * len(arms)) - 1
    return permuted_gaps(np.vstack(totals), np.concatenate(counts).astype(float), np.concatenate(codes), rounds)


def group_table(arms: list[Arm]) -> pd.DataFrame:
    rows = []
    for family in by_model(arms):
        for grouping, groups in family[0].members.items():
            largest = max(groups, key=lambda name: groups[name].sum())
            p = gap_tests(family, groups) if len(groups) > 1 else np.full(len(family), np.nan)
            for arm, raw, adjusted in zip(family, p, holm(p), strict=True):
                values, before = arm.per_user("ndcg"), arm.baseline.per_user("ndcg")
                for name, mask in groups.items():
                    gap = between_groups(values, mask, groups[largest]) if name != largest else Estimate(np.nan)
                    rows.append(
                        arm.key()
                        | {"grouping": grouping, "group": name}
                        | {"users": round((mask & ~np.isnan(values)).sum() / mask.any(axis=1).sum())}
                        | over_users(np.where(mask, values, np.nan)).columns("ndcg", (0, 1))
                        | over_users(np.where(mask, values - before, np.nan)).columns("change")
                        | {"against": largest}
                        | gap.columns("gap")
                        | {"gap_p": raw, "gap_p_holm": adjusted}
                    )
    return pd.DataFrame(rows)
