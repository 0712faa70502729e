"""The policies and the budgets as rows of tables."""

from typing import Any

import numpy as np

from recaudit.answers import Status
from recaudit.config.schema import Questions
from recaudit.questions.budget.costs import returning_cost
from recaudit.questions.budget.policies import (
    ENOUGH,
    RISKS,
    Policy,
    Way,
    by_cutoff,
    choose,
    losers,
    risk,
    rows_deleted,
    share_kept,
    users_harmed,
    worst_cutoff,
)
from recaudit.questions.budget.yardstick import known_users, lead_over
from recaudit.runs.results import DatasetResults
from recaudit.runs.run import Run
from recaudit.stats.intervals import only, over_users, share_of


def policy_key(policy: Policy) -> dict[str, Any]:
    """Return the columns that name a policy in a table."""
    run, size = policy.run, {"at_n": policy.budget.value, "unit": policy.budget.unit}
    size["size_setting"] = policy.budget.setting
    return {
        "dataset": run.dataset,
        "model": run.model,
        "strategy": run.strategy,
        "history": policy.way.name,
        "run": run.label,
    } | size


def policy_row(policy: Policy, user_loss: float) -> dict[str, Any]:
    """Return a policy's grades as a row of a table."""
    run = policy.run
    cutoff, worst = worst_cutoff(run, policy.way)
    return (
        policy_key(policy)
        | {"scope": policy.scope, "status": policy.status.value}
        | {"valid_verdict": policy.valid.word, "valid_group": policy.valid.group}
        | policy.valid.share.columns("valid_kept", (0, np.inf))
        | {"verdict": policy.test.word, "group": policy.test.group}
        | policy.test.share.columns("kept", (0, np.inf))
        | {"rows_deleted": rows_deleted(run), "users_harmed": users_harmed(run, policy.way, user_loss)}
        | {name: value for metric in RISKS for name, value in risk(policy, metric).columns(metric, (0, 1)).items()}
        | ({"worst_cutoff": cutoff} | worst.columns("worst_kept", (0, np.inf)) if cutoff else {})
    )


def returning_row(policy: Policy, dataset: DatasetResults) -> dict[str, Any]:
    """Return the columns about the users who come back after all their events are gone."""
    found = returning_cost(policy.run, policy.way.metric, dataset.questions.keep, dataset.plan.protocol.min_group_size)
    if found is None:
        return {}
    kept = {f"returning_kept{end}": value for end, (_, value) in zip(("", "_low", "_high"), found.kept, strict=True)}
    return {"returning_users": found.users} | kept


def cutoff_rows(policy: Policy) -> list[dict[str, Any]]:
    """Return a row for each cutoff at which a policy deletes something."""
    run, named = policy.run, policy_key(policy)
    deleted = dict(zip(run.cutoffs, run.seeds("deleted"), strict=False))
    return [
        named | {"cutoff": cutoff, "rows_deleted": deleted[cutoff]} | share.columns("kept", (0, np.inf))
        for cutoff, share in by_cutoff(run, policy.way).items()
    ]


def cost_columns(policy: Policy, best: Run, pop: Run) -> dict[str, Any]:
    """Describe on test what a policy does to all known users."""
    run, way = policy.run, policy.way
    values = known_users(run, way.metric)
    known = ~np.isnan(values)
    columns = (
        {"users": round(known.sum() / len(known)), "users_losing_rows": losers(run).sum() / max(known.sum(), 1)}
        | share_kept(run, way, "test", losers(run)).columns("kept_if_losing_rows", (0, np.inf))
        | over_users(values).columns("ndcg", (0, 1))
        | lead_over(run, pop, way.metric).columns("over_pop")
        | {"share_of_best": share_of(values, only(best.per_user(way.metric), known)).value}
    )
    for metric in ("ndcg_ratio", "mad", "gini", "rsp"):
        columns |= run.minus(run.baseline, metric).columns(f"{metric}_change")
    return columns


def budget_rows(judged: list[Policy], best: Run, pop: Run, questions: Questions) -> list[dict[str, Any]]:
    """Return a row for each model, strategy, way and scope, about the budget that validation chooses."""
    sweeps: dict[tuple[str, str, Way, str], list[Policy]] = {}
    for policy in judged:
        if policy.run.validated:
            sweeps.setdefault((policy.run.model, policy.run.strategy, policy.way, policy.scope), []).append(policy)
    rows = []
    for sweep in sweeps.values():
        chosen = choose(sweep)
        enough = chosen.valid.word == ENOUGH
        rows.append(
            policy_row(chosen, questions.user_loss)
            | {
                "budget": chosen.budget.value if enough else None,
                "confirmed": chosen.status == Status.HOLDS if enough else None,
            }
            | {"sizes_tried": ", ".join(map(str, sorted(policy.budget.value for policy in sweep)))}
            | cost_columns(chosen, best, pop)
        )
    return rows
