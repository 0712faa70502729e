"""One dataset's answers as data, for `answers.json`, the one-page summary and the commands that act on them."""

import numpy as np

from recaudit.analysis import budget
from recaudit.analysis.arms import Arm
from recaudit.analysis.budget import Policy
from recaudit.analysis.intervals import Estimate, only, share_of
from recaudit.analysis.limits import checks
from recaudit.analysis.recommendations import recommendation_row
from recaudit.analysis.results import DatasetResults, StudyResults
from recaudit.answers import DatasetAnswers, GroupCost, PolicyAnswer, RecommendationAnswer, Risk, Share
from recaudit.times import DAY, PLAUSIBLE, written


def share(estimate: Estimate, most: float = np.inf) -> Share:
    """Return an estimate with its interval."""
    return Share.of(estimate.value, estimate.low, estimate.high, most)


def group_costs(arm: Arm, metric: str) -> list[GroupCost]:
    """Return the share of a metric that each named group keeps on test, the new users included."""
    found = []
    for grouping, groups in arm.members.items():
        for group, mask in groups.items():
            # As in the verdict, new users count in no group but their own.
            mask = mask if group == "new" else mask & (arm.baseline.per_user("train_rows") > 0)
            kept = share_of(*(only(own.per_user(metric), mask & arm.informative()) for own in (arm, arm.baseline)))
            users = round(mask.sum() / len(mask))
            found.append(GroupCost(grouping=grouping, group=group, users=users, kept=share(kept)))
    return found


def risks(arm: Arm) -> dict[str, Risk]:
    """Return each measure of privacy that the arm has, beside that of the full data."""
    full = arm.baseline
    return {
        name: Risk(before=full.mean(name), after=share(arm.estimate(name), 1), lower=arm.minus(full, name).high < 0)
        for name in budget.RISKS
        if not np.isnan(full.mean(name))
    }


def policy_answer(policy: Policy, chosen: bool, user_loss: float) -> PolicyAnswer:
    """Describe one policy."""
    arm, (cutoff, worst) = policy.arm, budget.worst_cutoff(policy.arm, policy.way)
    has_seen_list = policy.way.name != "never excluded"
    return PolicyAnswer(
        name=arm.intervention,
        method=arm.plan.intervention_class or "",
        settings=arm.plan.intervention_params,
        keeps=arm.plan.keeps or f"{policy.budget}, chosen by {arm.strategy}",
        size=policy.budget.value,
        unit=policy.budget.unit,
        deleted=budget.rows_deleted(arm),
        most_deleted=float(arm.seeds("deleted").max()),
        validation=policy.valid.word,
        test=policy.test.word,
        kept=share(policy.test.share),
        kept_with_seen_list=share(budget.share_kept(arm, budget.SEEN_LIST, "test")) if has_seen_list else None,
        worst_cutoff=cutoff,
        kept_at_worst_cutoff=share(worst) if cutoff else None,
        chosen=chosen,
        confirmed=policy.confirmed,
        groups=group_costs(arm, policy.way.metric),
        users_harmed=budget.users_harmed(arm, policy.way, user_loss),
        privacy=risks(arm),
    )


def decisions(results: StudyResults, dataset: DatasetResults, sentences: list[str]) -> DatasetAnswers:
    """Gather the policies of the budget's model, the recommendations and the checks of the limits."""
    way, questions = budget.WAYS[dataset.plan.protocol.exclude_seen][0], results.plan.questions
    own = [
        policy
        for policy in budget.of_best_model(dataset.policies)
        if (policy.way, policy.scope) == (way, budget.OVERALL)
    ]
    chosen = budget.choose(options) if (options := budget.candidates(own, way)) else None
    baseline = own[0].arm.baseline if own else None
    span, period = dataset.read.span, dataset.pop.runs[0].records.split.period
    dates = (
        [written(moment)[:10] for moment in span] if span and PLAUSIBLE[0] <= span[0] <= span[1] < PLAUSIBLE[1] else []
    )
    known = dataset.best.per_user("train_rows") > 0
    return DatasetAnswers(
        dataset=dataset.name,
        k=results.k,
        checksums=dataset.plan.checksums,
        users=dataset.read.users,
        items=dataset.read.items,
        rows=dataset.read.rows,
        first_date=dates[0] if dates else None,
        last_date=dates[1] if dates else None,
        cutoffs=list(dict.fromkeys(dataset.pop.cutoffs)),
        horizon_days=(period.end - period.start) / DAY if period else None,
        evaluated_users=round(np.mean(known.sum(axis=1))),
        best_model=dataset.best.model,
        budget_model=baseline.model if baseline else None,
        beats_pop=budget.over_pop(baseline, way, dataset.pop).low > 0 if baseline and not baseline.floor else None,
        keep=questions.keep,
        condition=way.condition,
        policies=[policy_answer(policy, policy is chosen, questions.user_loss) for policy in own],
        recommendations=[RecommendationAnswer(**recommendation_row(found)) for found in dataset.advice],
        checks=list(checks(dataset, chosen, dataset.advice, questions)),
        sentences=sentences,
        grouping=dataset.best.main_grouping,
    )
