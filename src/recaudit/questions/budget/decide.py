"""Decide on one policy, for the best of the models that were minimized."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd

from recaudit.answers import GroupCost, PolicyAnswer, Risk, Share, Status
from recaudit.questions.base import Answer, Evidence, Limit, compared
from recaudit.questions.budget import policies as judged
from recaudit.questions.budget.policies import (
    ENOUGH,
    EVERY_GROUP,
    OVERALL,
    SEEN_LIST,
    WAYS,
    Policy,
    Way,
    candidates,
    choose,
)
from recaudit.questions.budget.rows import budget_rows, cutoff_rows, policy_row
from recaudit.questions.budget.yardstick import days_of_counts, known_users, lead_over
from recaudit.runs.naming import describe
from recaudit.runs.results import DatasetResults, StudyResults
from recaudit.runs.run import FEWEST_USERS, Run, advised_models
from recaudit.stats.intervals import Estimate, only, share_of

NEW_ITEMS = Way("new items", "ndcg_new", "for new items alone")


class BudgetAnswer(Answer):
    """How little data can be kept."""

    ends_at: Literal["validation", "weak model", "benefit", "deletion", "policy"]
    """How far the study got. It may lack validation rows, a fit model, a gain from personal data, or a deletion."""
    keep: float
    condition: str
    model: str | None = None
    beats_pop: bool | None = None
    repeats_count: bool | None = None
    """Under a cutoff, whether having an item again was a success."""
    best_list: str = "pop"
    over_the_list: Estimate = Estimate(np.nan)
    beats_the_list: bool = False
    days_of_counts: int | None = None
    beaten_by: tuple[str, Estimate] | None = None
    """The yardstick that beats a weak model, and its lead."""
    gains_from: tuple[str, Share] | None = None
    """The policy from which a weak model gains, and the share that it keeps."""
    best_model: tuple[str, Share] | None = None
    """If the model in production is not the best, that one and what it would keep under the chosen policy."""
    passed_over: str | None = None
    """A policy that deletes more and was enough on validation, but not on test."""
    policies: list[PolicyAnswer] = []
    doubt: Literal["ties", "nothing deleted"] | None = None
    """What, other than its interval, keeps the chosen policy from being evidence."""
    dates: int = 0
    """The cutoffs at which the chosen policy is evidence."""
    less_is_better: bool = False
    no_better_than_the_list: bool = False
    for_every_group: PolicyAnswer | None = None
    """The policy that holds for each group by itself, which may be the chosen one."""
    with_seen_list: PolicyAnswer | None = None
    """A policy that deletes more, and holds if a seen list is kept."""
    minimizing_share: float | None = None
    """The share of the users who lost rows, if the others' rows helped them."""

    @property
    def chosen(self) -> PolicyAnswer:
        """The policy that validation chose, if the answer ends at one."""
        return next(policy for policy in self.policies if policy.chosen)

    def published(self) -> dict[str, Any]:
        """Return the policies, and the model that they are about."""
        return {"policies": self.policies, "budget_model": self.model, "beats_pop": self.beats_pop} | self.model_dump(
            include={"best_list", "repeats_count"}
        )


class SizelessAnswer(Answer):
    """What a policy costs that has no size, such as forgetting the ratings."""

    name: str
    keeps: str
    model: str
    keep: float
    kept: Share


def tables(results: StudyResults) -> dict[str, pd.DataFrame]:
    """Return the grades of every policy, and the budget of each strategy."""
    rows: dict[str, list[dict[str, Any]]] = {"policies": [], "budget": [], "cutoffs": []}
    for dataset in results.datasets:
        policies = judged.policies(dataset)
        rows["policies"] += [policy_row(own, dataset.questions.user_loss) for own in policies]
        rows["budget"] += budget_rows(policies, dataset.best, dataset.pop, dataset.questions)
        rows["cutoffs"] += [row for own in policies if own.scope == OVERALL for row in cutoff_rows(own)]
    return {name: pd.DataFrame(own) for name, own in rows.items()}


def decide(results: StudyResults, dataset: DatasetResults) -> Iterator[Answer]:
    """Answer if the study has a policy."""
    way, keep, advised = (
        WAYS[dataset.plan.protocol.exclude_seen][0],
        dataset.questions.keep,
        advised_models(dataset.runs),
    )
    if judged.policies(dataset):
        found = budget(dataset, way)
        chosen = next((policy for policy in found.policies if policy.chosen), None)
        subject = f"{found.model} with {describe(chosen.name, chosen.settings)}" if chosen else "the policies"
        kept = np.nan if not chosen or chosen.kept.value is None else chosen.kept.value
        limit = Limit(
            subject=subject, name="keep", label="nDCG", bound=keep, value=kept, at_least=True, status=found.status
        )
        yield found.model_copy(update={"limits": [limit]})
    for run in dataset.runs:
        if run.plan.keeps and not run.budget and run.method == run.intervention and run.baseline in advised:
            valid, test = (judged.graded(run, way, OVERALL, part, keep) for part in ("valid", "test"))
            yield SizelessAnswer(
                status=judged.status_of(valid.word, test.word),
                evidence=Evidence.of(run),
                name=run.intervention,
                keeps=run.plan.keeps,
                model=run.model,
                keep=keep,
                kept=share(test.share),
            )


def budget(dataset: DatasetResults, way: Way) -> BudgetAnswer:
    """Go from the model to the policy, as far as the evidence leads."""
    policies, protocol, floor = judged.policies(dataset), dataset.plan.protocol, dataset.best_list
    of_the_best, named = judged.of_best_model(policies), dataset.questions.model
    own = judged.of_best_model([policy for policy in policies if policy.run.model == named]) or of_the_best
    baseline = own[0].run.baseline if own else dataset.best
    facts: dict[str, Any] = {
        "evidence": Evidence.of(baseline),
        "keep": dataset.questions.keep,
        "condition": way.condition,
    }
    if not own:
        return BudgetAnswer(status=Status.TOO_LITTLE, ends_at="validation", **facts)
    chosen = choose(options) if (options := candidates(own, way)) else None
    described = {
        policy.run: policy_answer(policy, policy is chosen, dataset)
        for policy in own
        if (policy.way, policy.scope) == (way, OVERALL)
    }
    standing, lead = own[0].standing, lead_over(baseline, floor, way.metric)
    facts |= {"model": baseline.model, "policies": list(described.values())}
    facts |= {"best_list": floor.model, "over_the_list": lead, "beats_the_list": lead.low > 0}
    facts |= {"days_of_counts": days_of_counts(floor, dataset.questions.keep)}
    facts |= {"beats_pop": None if baseline.floor else lead_over(baseline, dataset.pop, way.metric).low > 0}
    facts |= {"repeats_count": protocol.exclude_seen == "none" if baseline.cutoffs else None}
    if better := standing.beaten_by:
        facts["beaten_by"] = better.model, lead_over(better, baseline, way.metric)
    if flattered := standing.gains_from:
        facts["gains_from"] = described[flattered].keeps, described[flattered].kept
    if standing.status != Status.HOLDS:
        return BudgetAnswer(status=standing.status, ends_at="weak model" if better or flattered else "benefit", **facts)
    if not chosen:
        return BudgetAnswer(status=Status.TOO_LITTLE, ends_at="deletion", **facts)

    def holding(policies: list[Policy]) -> PolicyAnswer | None:
        found = choose(policies) if policies else None
        return described[found.run] if found and found.status == Status.HOLDS else None

    run, by_group = chosen.run, candidates(own, way, EVERY_GROUP)
    least = judged.rows_deleted(run) if chosen.status == Status.HOLDS else 0
    struck_out = [one for one in options if one.valid.word == ENOUGH and judged.rows_deleted(one.run) > least]
    facts["passed_over"] = described[choose(struck_out).run].keeps if struck_out and least else None
    for same in of_the_best if of_the_best[0].run.baseline is not baseline else ():
        if (same.run.label, same.way, same.scope) == (run.label, way, OVERALL):
            facts["best_model"] = same.run.model, share(same.test.share)
    facts["evidence"].thin = run.thin() or run.thin("valid")
    return BudgetAnswer(
        status=chosen.status,
        ends_at="policy",
        doubt="ties" if not run.ranked else None if judged.deletes(run, "valid") else "nothing deleted",
        dates=len(judged.by_cutoff(run, way)),
        less_is_better=chosen.test.share.low > 1,
        no_better_than_the_list=not run.floor and not lead_over(run, floor, way.metric).low > 0,
        for_every_group=holding([policy for policy in by_group if policy.run is run]) or holding(by_group),
        with_seen_list=holding([one for one in candidates(own, SEEN_LIST) if judged.rows_deleted(one.run) > least]),
        minimizing_share=protocol.minimizing_share
        if protocol.minimizing_share < 1 and protocol.background == "full"
        else None,
        **facts,
    )


def share(estimate: Estimate) -> Share:
    """Return an estimate with its interval."""
    return Share.of(estimate.value, estimate.low, estimate.high)


def group_costs(run: Run, metric: str, keep: float) -> Iterator[GroupCost]:
    """Yield the share of a metric that each named group keeps on test, the new users included."""
    for grouping, groups in run.members.items():
        for group, mask in groups.items():
            # As in the verdict, new users count in no group but their own.
            mask = mask if group == "new" else mask & (run.baseline.per_user("train_rows") > 0)
            kept = share_of(*(only(own.per_user(metric), mask & run.informative()) for own in (run, run.baseline)))
            with_hits = mask & run.informative() & (run.baseline.per_user(metric) + run.per_user(metric) > 0)
            # A handful of hits can give a share of 0% or 100% with no spread at all.
            kept = kept if with_hits.any(axis=0).sum() >= FEWEST_USERS / 2 else Estimate(np.nan)
            about: dict[str, Any] = {
                "grouping": grouping,
                "group": group,
                "users": round(mask.sum() / mask.any(axis=1).sum() if mask.any() else 0),
            }
            yield GroupCost(kept=share(kept), test=judged.word_for(kept, keep), flagged=kept.value < keep, **about)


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
        users_harmed=judged.users_harmed(run, policy.way, questions.user_loss),
        privacy=risks(run, questions.negligible),
    )
