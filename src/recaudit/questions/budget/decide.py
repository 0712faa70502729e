"""Decide on one policy, for the best of the models that were minimized."""

from collections.abc import Iterator
from typing import Any, Literal

import numpy as np
import pandas as pd
from pydantic import BaseModel

from recaudit.answers import PolicyAnswer, Share, Status
from recaudit.questions.base import Answer, Evidence, Limit
from recaudit.questions.budget import policies as judged
from recaudit.questions.budget.costs import policy_answer, share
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
from recaudit.questions.budget.rows import budget_rows, cutoff_rows, policy_row, returning_row
from recaudit.questions.budget.yardstick import days_of_counts, lead_over
from recaudit.runs.naming import describe
from recaudit.runs.plan import EarlierPolicy
from recaudit.runs.results import DatasetResults, StudyResults
from recaudit.runs.run import advised_models
from recaudit.stats.intervals import Estimate


class Review(BaseModel):
    """What a policy that had already cut the log means for this study."""

    earlier: EarlierPolicy
    goal: float
    """The share of the original quality that must be kept."""
    left: float
    """The share of it that this study's full data has."""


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
    in_baskets: PolicyAnswer | None = None
    """The best of the policies that only take the user off older events."""
    history_days: tuple[int, int] | None = None
    review: Review | None = None
    minimizing_share: float | None = None
    """The share of the users who lost rows, if the others' rows helped them."""

    @property
    def chosen(self) -> PolicyAnswer:
        """The policy that validation chose, if the answer ends at one."""
        return next(policy for policy in self.policies if policy.chosen)

    def published(self) -> dict[str, Any]:
        """Return the policies, and the model that they are about."""
        model = {"budget_model": self.model, "needs_personal_data": self.beats_the_list if self.model else None}
        return (
            {"policies": self.policies} | model | self.model_dump(include={"beats_pop", "best_list", "repeats_count"})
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
        rows["policies"] += [
            policy_row(own, dataset.questions.user_loss) | returning_row(own, dataset) for own in policies
        ]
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
        found.history_days = dataset.history_days
        if dataset.plan.earlier and (left := dataset.share_of_the_original):
            found.review = Review(earlier=dataset.plan.earlier, goal=results.plan.questions.keep, left=left)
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
    baskets = [one for one in own if (one.way, one.scope) == (way, OVERALL) and not one.run.plan.applies]
    facts["in_baskets"] = described[choose(baskets).run] if baskets else None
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
