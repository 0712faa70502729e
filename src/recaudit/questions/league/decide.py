"""The league table: every fairness method at its best setting within the same loss of accuracy."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from recaudit.answers import Status
from recaudit.config.schema import Questions
from recaudit.metrics.matching import USED_UP
from recaudit.questions.base import WORST_FIRST, Answer, Evidence, smallest_that_matters
from recaudit.questions.trade_offs.decide import can_judge, gain, loss, none_gains
from recaudit.questions.trade_offs.fronts import contenders
from recaudit.runs.comparisons import sweeps
from recaudit.runs.listings import repeat_of
from recaudit.runs.results import DatasetResults, StudyResults
from recaudit.runs.run import Run, best_first
from recaudit.stats.intervals import Estimate, holm

NO_SETTING, WITHIN = "no setting meets the limit", "within the limit"
OVERSHOT = 0.9
"""A method has gone past its best if its next stronger setting gains less than this share as much."""


class LeagueAnswer(Answer):
    """The leader for one goal within one loss of accuracy, and the rival that decides its status."""

    goal: str
    label: str
    max_loss: float
    leader: str | None = None
    change: Estimate = Estimate(np.nan)
    over_the_limit: bool = False
    rival: str | None = None
    """None if the status is about the leader alone, since it has no rival or no sure gain."""
    lead: Estimate = Estimate(np.nan)
    settings_may_decide: bool = False
    """Whether the lead may come from the settings that were tried, and not from the methods."""


def entrant(sweep: list[Run], metric: str, limit: float) -> Run | None:
    """Return a method's best setting on validation, among those that lose no more nDCG than `limit` there."""
    least = (1 - limit) * sweep[0].baseline.mean("ndcg", "valid")
    return next(iter(best_first((run for run in sweep if run.mean("ndcg", "valid") >= least), metric, "valid")), None)


def stops_short(sweep: list[Run], limit: float) -> bool:
    """Say whether a method was never tried strongly enough to use up the limit, although it could have been."""
    searched = any(run.plan.strongest or run.plan.match == limit for run in sweep)
    return not searched and bool(max(loss(run, "ndcg", "valid").value for run in sweep) < USED_UP * limit)


def is_saturated(run: Run, limit: float) -> bool:
    """Say whether a run leaves part of the limit unused because its method has no stronger setting within it."""
    if run.plan.strongest:
        return bool(loss(run, "ndcg", "valid").value < USED_UP * limit)
    return any(match.saturated for match in run.matches)


def could_catch_up(run: Run, sweep: list[Run], leader: Run, metric: str, limit: float) -> bool:
    """Say whether a setting between those that were tried might reach the leader's gain within the limit.

    Each further loss of nDCG buys less than the one before, and no setting gains more than a stronger one. But a method
    can overshoot a balance between groups. If its mildest setting is its best, one that is milder still may be better.
    """
    gained, spent = gain(run, metric, "valid").value, loss(run, "ndcg", "valid").value
    second = next((own for own in sweep if own.step == 1), None)
    if gained > 0 and run.step == 0 and second and gain(second, metric, "valid").value < OVERSHOT * gained:
        return True
    if gained <= 0 or run.plan.strongest or run.plan.match == limit or is_saturated(run, limit):
        return False
    beyond = [gain(own, metric, "valid").value for own in sweep if loss(own, "ndcg", "valid").value > limit]
    most = min([gained * limit / spent if spent > 0 else np.inf, *(own for own in beyond if own > gained)])
    return bool(gain(leader, metric, "valid").value <= most)


def division(methods: list[list[Run]], metric: str, limit: float) -> Iterator[dict[str, Any]]:
    """Yield a row for each method, in the order of validation, with its figures on test.

    The first is tested against the second, and every other against the first.
    """
    entered = best_first(filter(None, (entrant(sweep, metric, limit) for sweep in methods)), metric, "valid")
    rivals = [entered[1 if run is entered[0] else 0] for run in entered] if len(entered) > 1 else []
    differences = [run.minus(rival, metric) for run, rival in zip(entered, rivals, strict=False)]
    # The first two rows hold the same test, which counts once.
    adjusted = holm(np.array([difference.p for difference in differences[1:]]))
    sweep_of = {run: sweep for sweep in methods for run in sweep}
    for place, run in enumerate(entered):
        info, lost = run.metrics[metric], loss(run, "ndcg", "test")
        value = Estimate(run.mean(metric)) if info.between_groups else run.estimate(metric)
        row = {"method": run.method, "place": place + 1, "run": run.label, "setting": run.setting}
        row |= value.columns("value", info.bounds) | run.minus(run.baseline, metric).columns("change")
        row |= lost.columns("loss") | {"outcome": WITHIN if lost.value <= limit else "over it on test"}
        row |= {"sweep_too_short": stops_short(sweep_of[run], limit), "saturated": is_saturated(run, limit)}
        if rivals:
            row |= {"against": rivals[place].label, "p_holm": adjusted[max(place - 1, 0)]}
            row |= differences[place].columns("difference")
            behind = entered[max(place, 1)]
            row["settings_may_decide"] = any(
                stops_short(sweep_of[own], limit) for own in (behind, entered[0])
            ) or could_catch_up(behind, sweep_of[behind], entered[0], metric, limit)
        yield row
    for sweep in methods:
        if not any(run in entered for run in sweep):
            yield {"method": sweep[0].method, "outcome": NO_SETTING}


def league_rows(family: list[Run], questions: Questions, has_providers: bool) -> Iterator[dict[str, Any]]:
    """Yield one model's league. Without named providers, their goal would only repeat that of the items."""
    baseline, methods = family[0], sweeps(run for run in family if not run.plan.keeps)
    for goal, metric in questions.goals.items() if methods else ():
        repeats = metric == "provider_gini" and not has_providers and "gini" in questions.goals.values()
        if repeats or np.isnan(baseline.mean(metric, "valid")) or not can_judge(baseline, metric):
            continue
        for limit in sorted(set(questions.losses)):
            key = {"dataset": baseline.dataset, "model": baseline.model, "goal": goal, "metric": metric}
            for row in division(methods, metric, limit):
                yield key | {"max_loss": limit, "full": baseline.mean(metric)} | row


def tables(results: StudyResults) -> dict[str, pd.DataFrame]:
    """Return a row for each model, goal, limit and method, and one for each strength that a search found."""
    rows = (
        row
        for dataset in results.datasets
        for family in contenders(dataset.runs)
        for row in league_rows(family, dataset.questions, dataset.plan.has_providers)
    )
    found = (
        repeat_of(repeat) | {"model": run.model, "run": run.label} | match.model_dump()
        for run in results.runs
        for repeat, match in zip(run.all_repeats, run.matches, strict=False)
    )
    return {"league": pd.DataFrame(rows), "matches": pd.DataFrame(found)}


def decide(results: StudyResults, dataset: DatasetResults) -> Iterator[LeagueAnswer]:
    """Answer for the best model if it has several methods, at the league's limit that is nearest to `max_loss`."""
    best, questions = dataset.best, dataset.questions
    limit = min(questions.losses, key=lambda own: abs(own - questions.max_loss), default=None)
    rows = results.table("league", dataset=dataset.name, model=best.model, max_loss=limit)
    methods = {sweep[0].method: sweep for sweep in sweeps(run for run in dataset.runs if run.baseline is best)}
    for (goal, metric), own in rows.groupby(["goal", "metric"], sort=False) if len(rows) else ():
        about: dict[str, Any] = {"goal": goal, "label": best.metrics[metric].label, "max_loss": limit}
        found = LeagueAnswer(status=Status.FELL_SHORT, evidence=Evidence.of(best), **about)
        if entered := own[own["outcome"] != NO_SETTING].to_dict("records"):
            judge(found, entered, methods, smallest_that_matters(best, metric, questions.negligible))
        yield from [found] if len(own) > 1 else ()


def judge(found: LeagueAnswer, rows: list[dict[str, Any]], methods: dict[str, list[Run]], matters: float) -> None:
    """Fill in the leader. It leads only if it gains at all, stays within the limit, and beats every rival on test."""
    leader, *rivals = (next(run for run in methods[row["method"]] if run.label == row["run"]) for row in rows)
    metric, spent = (
        rows[0]["metric"],
        {run: loss(run, "ndcg", "valid").value for row in rows for run in methods[row["method"]]},
    )
    found.leader, found.change = leader.label, leader.minus(leader.baseline, metric)
    found.over_the_limit, gained = rows[0]["outcome"] != WITHIN, gain(leader, metric, "test")
    if found.evidence.thin or not gained.low > 0:
        useless = none_gains([run for run in spent if spent[run] <= found.max_loss], metric, matters)
        found.status = Status.NO_DIFFERENCE if useless and not found.evidence.thin else Status.TOO_LITTLE
        return
    found.status = Status.FELL_SHORT if found.over_the_limit else Status.DIFFERS

    def standing(row: dict[str, Any], rival: Run) -> Status:
        if row["p_holm"] < 0.05 and row["settings_may_decide"]:
            return Status.TOO_LITTLE
        if row["p_holm"] < 0.05:
            return Status.FELL_SHORT if gain(rival, metric, "test").value > gained.value else Status.DIFFERS
        lead = leader.minus(rival, metric)
        return Status.NO_DIFFERENCE if -matters < lead.low <= lead.high < matters else Status.TOO_LITTLE

    if rivals and not found.over_the_limit:
        standings = {rival: standing(row, rival) for row, rival in zip(rows[1:], rivals, strict=True)}
        rival = min(standings, key=lambda own: WORST_FIRST.index(standings[own]))
        found.status, found.rival, found.lead = standings[rival], rival.label, leader.minus(rival, metric)
        found.settings_may_decide = rows[1 + rivals.index(rival)]["settings_may_decide"]
