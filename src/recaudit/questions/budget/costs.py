"""Describe one policy: what it deletes, what it keeps, and what it costs whom."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from recaudit.answers import GroupCost, PolicyAnswer, Risk, Share, Status
from recaudit.questions.base import compared
from recaudit.questions.budget import policies as judged
from recaudit.questions.budget.policies import SEEN_LIST, WAYS, Policy, Way
from recaudit.questions.budget.yardstick import known_users
from recaudit.runs.results import DatasetResults
from recaudit.runs.run import FEWEST_USERS, Run
from recaudit.stats.intervals import Estimate, only, share_of

NEW_ITEMS = Way("new items", "ndcg_new", "for new items alone")


def share(estimate: Estimate) -> Share:
    """Return an estimate with its interval."""
    return Share.of(estimate.value, estimate.low, estimate.high)


def cost_for(run: Run, mask: np.ndarray, metric: str, keep: float, **names: Any) -> GroupCost:
    """Return the share of a metric that the users in `mask` keep on test."""
    kept = share_of(*(only(own.per_user(metric), mask & run.informative()) for own in (run, run.baseline)))
    with_hits = mask & run.informative() & (run.baseline.per_user(metric) + run.per_user(metric) > 0)
    # A handful of hits can give a share of 0% or 100% with no spread at all.
    kept = kept if with_hits.any(axis=0).sum() >= FEWEST_USERS / 2 else Estimate(np.nan)
    users = round(mask.sum() / mask.any(axis=1).sum() if mask.any() else 0)
    return GroupCost(
        kept=share(kept), test=judged.word_for(kept, keep), flagged=kept.value < keep, users=users, **names
    )


def group_costs(run: Run, metric: str, keep: float) -> Iterator[GroupCost]:
    """Yield the cost of each named group, the new users included."""
    for grouping, groups in run.members.items():
        for group, mask in groups.items():
            # As in the verdict, new users count in no group but their own.
            mask = mask if group == "new" else mask & (run.baseline.per_user("train_rows") > 0)
            yield cost_for(run, mask, metric, keep, grouping=grouping, group=group)


def returning_cost(run: Run, metric: str, keep: float, min_group_size: int) -> GroupCost | None:
    """Return the cost of the users who come back to find nothing on file, unless they or the others are too few."""
    known = run.baseline.per_user("train_rows") > 0
    forgotten = known & (run.per_user("deleted_rows") == run.baseline.per_user("train_rows"))
    if not run.cutoffs or min(own.any(axis=0).sum() for own in (forgotten, known & ~forgotten)) < min_group_size:
        return None
    return cost_for(run, forgotten, metric, keep, grouping="history", group="none left")


def risks(run: Run, negligible: float) -> dict[str, Risk]:
    """Return each measure of privacy that the run has, beside that of the full data."""
    found, full = {}, run.baseline
    for name in (name for name in judged.RISKS if not np.isnan(full.mean(name) + run.mean(name))):
        after, change = run.estimate(name), run.minus(full, name)
        status = compared(change, negligible * full.mean(name), run.thin())
        found[name] = Risk(
            before=full.mean(name),
            after=Share.of(after.value, after.low, after.high, 1),
            lower=status == Status.DIFFERS and change.value < 0,
            status=status,
        )
    return found


def policy_answer(policy: Policy, chosen: bool, dataset: DatasetResults) -> PolicyAnswer:
    """Describe one policy."""
    run, (cutoff, worst), questions = policy.run, judged.worst_cutoff(policy.run, policy.way), dataset.questions
    has_seen_list = SEEN_LIST in WAYS[dataset.plan.protocol.exclude_seen]
    floor = dataset.best_list.per_user(policy.way.metric)
    gains = (only(known_users(own, policy.way.metric) - floor, run.informative()) for own in (run, run.baseline))
    return PolicyAnswer(
        name=run.intervention,
        method=run.plan.intervention_class or "",
        settings=run.plan.intervention_params,
        keeps=run.plan.keeps or f"{policy.budget}, chosen by {run.strategy}",
        size=policy.budget.value,
        unit=policy.budget.unit,
        deleted=judged.rows_deleted(run),
        most_deleted=float(run.seeds("deleted").max()),
        deleted_from_log=dataset.deleted_from_log(run) if chosen else None,
        status=policy.status,
        validation=policy.valid.word,
        test=policy.test.word,
        kept=share(policy.test.share),
        kept_on_validation=share(policy.valid.share),
        kept_with_seen_list=share(judged.share_kept(run, SEEN_LIST, "test")) if has_seen_list else None,
        kept_of_the_gain=share(share_of(*gains)),
        kept_for_new_items=share(judged.share_kept(run, NEW_ITEMS, "test")) if "ndcg_new" in run.metrics else None,
        worst_cutoff=cutoff,
        kept_at_worst_cutoff=share(worst) if cutoff else None,
        chosen=chosen,
        confirmed=policy.status == Status.HOLDS,
        groups=list(group_costs(run, policy.way.metric, questions.keep)),
        returning=returning_cost(run, policy.way.metric, questions.keep, dataset.plan.protocol.min_group_size),
        applies=run.plan.applies,
        users_harmed=judged.users_harmed(run, policy.way, questions.user_loss),
        privacy=risks(run, questions.negligible),
    )
