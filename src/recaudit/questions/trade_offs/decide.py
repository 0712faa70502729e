"""Recommend a run for each front: the fairest whose gain is real and whose cost is allowed."""

from collections.abc import Iterator
from functools import cache
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from recaudit.answers import RecommendationAnswer, Status
from recaudit.config.schema import Questions
from recaudit.metrics.catalogue import MetricInfo
from recaudit.questions.base import Answer, Evidence, Limit, smallest_that_matters
from recaudit.questions.trade_offs.fronts import contenders, front_tables
from recaudit.runs.results import DatasetResults, StudyResults
from recaudit.runs.run import Run, advised_models, best_first
from recaudit.stats.intervals import Estimate, holm, only, over_users, share_of
from recaudit.store import Record


class Chosen(Record):
    """What the run that validation chose does on test."""

    label: str
    methods: list[str]
    accuracy_change: Estimate
    fairness_change: Estimate
    loss: Estimate
    gain_holds: bool
    may_exceed: bool
    """Whether the interval of its loss reaches beyond the limit."""
    worsens: dict[str, str]
    """The label of each other measure of fairness or privacy that it makes measurably worse."""
    worst_group: str | None = None
    """If the aim is a gap between groups of users, the worst served one."""
    for_the_worst: Estimate = Estimate(np.nan)
    for_the_others: Estimate = Estimate(np.nan)
    lucky: bool
    """Whether its model was trained again, and only once."""
    matched: list[float]
    """The different strengths that `match` found for it in the repeats, from the lowest up."""


class TradeOffAnswer(Answer):
    """The answer for one model and one front."""

    model: str
    accuracy: str
    fairness: str
    info: MetricInfo
    before: dict[str, float]
    """The baseline's value on both axes."""
    grouping: str
    """The grouping, of the users or of the items, that the fairness is about."""
    max_loss: float
    confounded: bool = False
    chosen: Chosen | None = None
    broken: list[Limit] = []
    """The limits that the chosen run breaks on test."""
    passed_over: str | None = None
    """A run that would be fairer, and was kept out on validation by the limits `kept_out_by`."""
    kept_out_by: list[Limit] = []
    unsure: str | None = None
    """A run within the limits that gains more than the chosen one in both trials, but too unsteadily to be chosen."""

    @property
    def outcome(self) -> str:
        """The status, in the terms of `recommendations` in answers.json."""
        if self.status in (Status.FELL_SHORT, Status.NO_DIFFERENCE):
            return "does not hold" if self.chosen else "nothing tried helps"
        return "cannot tell" if self.status == Status.TOO_LITTLE else self.status.value

    def row(self) -> dict[str, Any]:
        """Return the answer as a row of its table."""
        row = self.model_dump(include={"model", "accuracy", "fairness"})
        row |= {"run": self.chosen and self.chosen.label, "outcome": self.outcome, "status": self.status.value}
        if not self.chosen:
            return row
        row |= {"holds_on_test": self.status == Status.HOLDS, "worsens": ", ".join(self.chosen.worsens) or None}
        row["reason"] = (
            ", ".join([limit.name for limit in self.broken] + ["no sure gain"] * (not self.chosen.gain_holds)) or None
        )
        for role, change in (("accuracy", self.chosen.accuracy_change), ("fairness", self.chosen.fairness_change)):
            row |= {f"{role}_full": self.before[role], f"{role}_value": self.before[role] + change.value}
            row |= change.columns(f"{role}_change")
        return row | self.chosen.loss.columns("loss")

    def published(self) -> dict[str, Any]:
        """Return its entry under `recommendations`."""
        return {"recommendations": [RecommendationAnswer(**self.row())]}


def gain(run: Run, metric: str, part: str) -> Estimate:
    """Return the change from the baseline, signed so that more is better."""
    change = run.minus(run.baseline, metric, part)
    return change if run.metrics[metric].higher_is_better else Estimate(-change.value, change.error, change.freedom)


def loss(run: Run, accuracy: str, part: str) -> Estimate:
    """Return the share of the baseline's accuracy that is lost, which is the unit of `max_loss`."""
    kept = share_of(run.terms(accuracy, part), run.baseline.terms(accuracy, part))
    return Estimate(1 - kept.value, kept.error, kept.freedom)


def loss_limit(run: Run, accuracy: str, max_loss: float, part: str) -> Limit:
    """Hold a run's loss of accuracy against `max_loss`."""
    lost = 1 - run.mean(accuracy, part) / (run.baseline.mean(accuracy, part) or np.nan)
    return Limit.of(run, "max_loss", run.metrics[accuracy].label, max_loss, lost, at_least=False)


def own_limits(run: Run, questions: Questions, part: str) -> list[Limit]:
    """Hold a run against each of the user's `limits`."""
    return [
        Limit.of(run, name, run.metrics[name].label, bound, run.mean(name, part), run.metrics[name].higher_is_better)
        for name, bound in questions.limits.items()
    ]


def broken_limits(run: Run, accuracy: str, questions: Questions, part: str) -> list[Limit]:
    """Return the limits that the run does not meet on this part."""
    limits = [loss_limit(run, accuracy, questions.max_loss, part), *own_limits(run, questions, part)]
    return [limit for limit in limits if limit.status != Status.HOLDS]


def real_gains(runs: list[Run], fairness: str) -> list[Run]:
    """Return the runs whose gain on validation is beyond noise. Holm's correction allows for trying many."""
    gains = [gain(run, fairness, "valid") for run in runs]
    adjusted = holm(np.array([one.p for one in gains]))
    return [run for run, one, p in zip(runs, gains, adjusted, strict=True) if one.value > 0 and p < 0.05]


def none_gains(runs: list[Run], fairness: str, matters: float) -> bool:
    """Say whether validation rules out a gain that matters for each of these runs."""
    return all(gain(run, fairness, "valid").high < matters for run in runs)


def can_judge(baseline: Run, metric: str) -> bool:
    """Tell whether a metric says who is worse served. Between activity groups, test sizes decide that instead."""
    return not (baseline.metrics[metric].follows_test_size and baseline.confounded(baseline.main_grouping))


def on_test(run: Run, accuracy: str, fairness: str, max_loss: float) -> Chosen:
    """Measure the chosen run on test."""
    baseline, lost, by_group = run.baseline, loss(run, accuracy, "test"), {}
    groups, before = baseline.compared(baseline.main_grouping), baseline.per_user("ndcg")
    if len(groups) > 1 and run.metrics[fairness].follows_test_size:
        worst = min(groups, key=lambda name: over_users(only(before, groups[name])).value)
        others, change = (
            np.any([mask for name, mask in groups.items() if name != worst], axis=0),
            run.per_user("ndcg") - before,
        )
        by_group = {
            "worst_group": worst,
            "for_the_worst": over_users(only(change, groups[worst])),
            "for_the_others": over_users(only(change, others)),
        }
    watched = {
        name: info.label for name, info in run.metrics.items() if info.topic in ("users", "providers", "privacy")
    }
    return Chosen(
        label=run.label,
        matched=sorted({match.value for match in run.matches}),
        methods=[name for name, _ in run.plan.used],
        accuracy_change=run.minus(baseline, accuracy),
        fairness_change=run.minus(baseline, fairness),
        loss=lost,
        gain_holds=gain(run, fairness, "test").low > 0,
        may_exceed=lost.high > max_loss,
        worsens={
            name: label
            for name, label in watched.items()
            if name != fairness and can_judge(baseline, name) and gain(run, name, "test").high < 0
        },
        lucky=len(run.repeats) == 1 and run.plan.steps.ranking != baseline.plan.steps.ranking,
        **by_group,
    )


def recommend(family: list[Run], accuracy: str, fairness: str, questions: Questions) -> TradeOffAnswer:
    """Choose among one model's runs on validation, and check the choice on test."""
    baseline, info = family[0], family[0].metrics[fairness]
    items = baseline.repeats[0].groups.query("side == 'item'")["grouping"]
    found = TradeOffAnswer(
        status=Status.TOO_LITTLE,
        evidence=Evidence.of(baseline),
        model=baseline.model,
        accuracy=accuracy,
        fairness=fairness,
        info=info,
        before={"accuracy": baseline.mean(accuracy), "fairness": baseline.mean(fairness)},
        grouping=baseline.main_grouping if info.between_groups else next(iter(items), ""),
        max_loss=questions.max_loss,
        confounded=not can_judge(baseline, fairness),
    )
    if found.confounded or found.evidence.thin:
        return found
    tried, matters = (
        best_first(family[1:], fairness, "valid"),
        smallest_that_matters(baseline, fairness, questions.negligible),
    )
    kept_out = {run: limits for run in tried if (limits := broken_limits(run, accuracy, questions, "valid"))}
    allowed = [run for run in tried if run not in kept_out]
    if helpful := real_gains(allowed, fairness):
        run = helpful[0]
        chosen = found.chosen = on_test(run, accuracy, fairness, questions.max_loss)
        found.limits = [loss_limit(run, accuracy, questions.max_loss, "test")]
        found.broken = broken_limits(run, accuracy, questions, "test")
        if found.broken or (not chosen.gain_holds and gain(run, fairness, "test").high < matters):
            found.status = Status.FELL_SHORT
        elif chosen.gain_holds:
            levelled_down = chosen.for_the_others.high < 0 and not chosen.for_the_worst.low > 0
            found.status = Status.AT_OTHERS_COST if levelled_down else Status.HOLDS
        if allowed[0] is not run and best_first([run, allowed[0]], fairness)[0] is not run:
            found.unsure = allowed[0].label
        # The figure shows the test, where a run that validation kept out can look better and within the limit.
        fairer = takewhile(lambda other: other is not run, best_first([run, *kept_out], fairness))
        rivals = [other for other in fairer if not broken_limits(other, accuracy, questions, "test")][:1]
    else:
        if tried and none_gains(allowed, fairness, matters):
            found.status = Status.NO_DIFFERENCE if allowed else Status.FELL_SHORT
        rivals = real_gains(list(kept_out), fairness) or ([] if allowed else list(kept_out))
    if rivals:
        nearest = max(rivals, key=lambda other: other.mean(accuracy, "valid"))
        found.passed_over, found.kept_out_by = nearest.label, kept_out[nearest]
    return found


@cache
def recommendations(dataset: DatasetResults) -> list[TradeOffAnswer]:
    """Return one for each model that has a choice to make, and each front that can be measured."""
    return [
        recommend(family, accuracy, fairness, dataset.questions)
        for family in contenders(dataset.runs)
        for accuracy, fairness in dataset.questions.fronts
        if not np.isnan(family[0].mean(fairness, "valid"))
    ]


def tables(results: StudyResults) -> dict[str, pd.DataFrame]:
    """Return the chosen runs, the fronts and their hypervolumes."""
    points, volumes = front_tables(results.runs, results.plan.questions)
    rows = [{"dataset": own.name} | found.row() for own in results.datasets for found in recommendations(own)]
    return {"recommendations": pd.DataFrame(rows), "fronts": points, "front_volumes": volumes}


def decide(results: StudyResults, dataset: DatasetResults) -> Iterator[TradeOffAnswer]:
    """Answer for the best model, on each front that the study asks about."""
    advised = {run.model for run in advised_models(dataset.runs)}
    tried = {run.model for run in dataset.runs if run.baseline is not run and not (run.plan.keeps or run.minimized)}
    for found in (found for found in recommendations(dataset) if found.model in advised):
        # A study that only deletes data asks nothing about fairness, and one that names no groups nothing about them.
        unasked = found.model not in tried and found.info.topic in ("users", "providers")
        unasked |= found.confounded and not dataset.plan.named_groupings
        # The default front on providers is there for the study's datasets that name them.
        unasked |= found.fairness == "provider_gini" and not dataset.plan.has_providers and len(results.datasets) > 1
        yield from () if unasked else [found]
