"""The data budget: the smallest tried n that keeps enough accuracy."""

from typing import Any

import numpy as np
import pandas as pd

from recaudit.analysis.arms import Arm, best_model, by_model
from recaudit.analysis.intervals import Estimate, over_users, share_of

# What becomes of the items whose rows were deleted, and the metric that measures it.
WAYS = {
    "history": {"still excluded": "ndcg", "forgotten": "ndcg_held"},
    "held": {"forgotten": "ndcg"},
    "none": {"never excluded": "ndcg"},
}


def kept(arm: Arm, metric: str, part: str, mask: np.ndarray | None = None) -> Estimate:
    values, full = arm.per_user(metric, part), arm.baseline.per_user(metric, part)
    return (
        share_of(values, full)
        if mask is None
        else share_of(np.where(mask, values, np.nan), np.where(mask, full, np.nan))
    )


def weakest(arm: Arm, metric: str, part: str, groups: dict[str, Any]) -> tuple[str, Estimate, float]:
    """The group that keeps least, its share, and the lowest lower end of any group.

    A group with no accuracy to lose does not count.
    """
    shares = {
        name: share for name, mask in groups.items() if not np.isnan((share := kept(arm, metric, part, mask)).low)
    }
    if not shares:
        return "all", Estimate(np.nan), np.nan
    least = min(shares, key=lambda name: shares[name].value)
    return least, shares[least], min(share.low for share in shares.values())


def budget_row(
    sizes: list[Arm], metric: str, groups: dict[str, Any], best: Arm, questions: dict[str, Any]
) -> dict[str, Any]:
    """For the chosen n; if none is enough, for the largest."""
    for arm in sizes:
        on_validation = weakest(arm, metric, "valid", groups)[2]
        if enough := arm.ranked and on_validation >= questions["keep"]:
            break
    group, on_test, lowest = weakest(arm, metric, "test", groups)
    mask = True if groups[group] is None else groups[group]
    values, full, top = (np.where(mask, one.per_user(metric), np.nan) for one in (arm, arm.baseline, best))
    loss = full - values
    return {
        "budget": arm.n if enough else None,
        "confirmed": bool(lowest >= questions["keep"]) if enough else None,
        "at_n": arm.n,
        "group": group,
        "valid_kept_low": on_validation,
        **on_test.columns("kept", (0, np.inf)),
        **over_users(values).columns("ndcg", (0, 1)),
        "share_of_best": share_of(values, top).value,
        "rows_deleted": np.mean(
            [run.info["kept"]["deleted"] / run.info["split"]["sizes"]["minimizing_rows"] for run in arm.runs]
        ),
        "users_harmed": over_users(np.where(np.isnan(loss), np.nan, loss > questions["user_loss"])).value,
        **{f"{name}_change": arm.minus(arm.baseline, name).value for name in ("ndcg_ratio", "mad", "gini", "rsp")},
    }


def budget_table(arms: list[Arm], datasets: dict[str, Any], questions: dict[str, Any]) -> pd.DataFrame:
    rows = []
    for family in by_model(arms):
        baseline, minimized = family[0], [arm for arm in family if arm.minimized]
        if not baseline.validated:
            continue
        best = best_model(arm for arm in arms if arm.dataset == baseline.dataset)
        every = {
            f"{grouping}: {name}": mask
            for grouping, groups in baseline.members.items()
            for name, mask in groups.items()
        }
        scopes: dict[str, dict[str, Any]] = {"overall": {"all": None}} | (
            {"every group": {"all": None, **every}} if every else {}
        )
        for strategy in dict.fromkeys(arm.strategy for arm in minimized):
            sizes = sorted((arm for arm in minimized if arm.strategy == strategy), key=lambda arm: arm.n or 0)
            for way, metric in WAYS[datasets[baseline.dataset]["protocol"]["exclude_seen"]].items():
                for scope, groups in scopes.items():
                    key = {
                        "dataset": baseline.dataset,
                        "model": baseline.model,
                        "strategy": strategy,
                        "history": way,
                        "scope": scope,
                    }
                    rows.append(key | budget_row(sizes, metric, groups, best, questions))
    return pd.DataFrame(rows).astype({"budget": "Int64", "confirmed": "boolean"}) if rows else pd.DataFrame()
