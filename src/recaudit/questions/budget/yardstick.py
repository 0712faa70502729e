"""Decide whether a model is fit to judge a policy with: it must gain from personal data, and not be weak."""

from dataclasses import dataclass

import numpy as np

from recaudit.answers import Status
from recaudit.models.trending import PERIODS
from recaudit.runs.results import DatasetResults
from recaudit.runs.run import Run
from recaudit.stats.intervals import Estimate, only, over_users


def known_users(run: Run, metric: str, part: str = "test") -> np.ndarray:
    """Return a metric by repeat and user, without the new users: no policy has a row of theirs to delete."""
    return only(run.per_user(metric, part), run.baseline.per_user("train_rows", part) > 0)


def lead_over(run: Run, other: Run, metric: str) -> Estimate:
    """Return a run's nDCG minus another's on test, paired within the known users."""
    return over_users(known_users(run, metric) - other.per_user(metric))


@dataclass(frozen=True)
class Standing:
    """How a model on full data stands against the yardsticks."""

    status: Status
    """Only if this holds can a share of its quality be advice."""
    beaten_by: Run | None = None
    """The yardstick that measurably beats all of the study's own models."""
    gains_from: Run | None = None
    """The policy under which it does measurably better than with all the data."""


def standing_of(family: list[Run], metric: str, dataset: DatasetResults) -> Standing:
    """Judge the plain model of these runs. The one in production is what it is, and need only beat `pop`."""
    baseline, in_production = family[0], family[0].model == dataset.questions.model
    timed = [own for own in dataset.yardsticks if own is not dataset.pop]
    if timed and not (in_production or baseline.plan.weighs_time or baseline.thin()):
        models = [run for run in dataset.runs if run.baseline is run]
        better = [own for own in timed if all(lead_over(run, own, metric).high < 0 for run in models)]
        flattered = [
            run
            for run in family
            if run.minimized
            and run.mean(metric, "valid") > baseline.mean(metric, "valid")
            and lead_over(run, baseline, metric).low > 0
        ]
        if better or flattered:
            return Standing(
                Status.TOO_LITTLE,
                *(max(own, key=lambda run: run.mean(metric), default=None) for own in (better, flattered)),
            )
    floor = dataset.pop if in_production else dataset.best_list
    lead = lead_over(baseline, floor, metric)
    if baseline.floor or (lead.low > 0 and not baseline.thin()):
        return Standing(Status.HOLDS)
    # Personal data gains nothing that matters if the common list is shown to keep enough of the quality.
    matters = (1 - dataset.questions.keep) * over_users(known_users(baseline, metric)).value
    no_gain = lead.high < matters and not (baseline.thin() and floor.thin())
    return Standing(Status.NO_DIFFERENCE if no_gain else Status.TOO_LITTLE)


def days_of_counts(trending: Run, keep: float) -> int | None:
    """Return the shortest period from which on the counts kept enough of that list's quality on validation."""
    trials = [trial for repeat in trending.all_repeats if repeat.records and (trial := repeat.tuning.winner)]
    ndcg = {days: sum(trial.notes.get(f"valid_ndcg_{days}_days", 0) for trial in trials) for days in PERIODS}
    shortest = None
    for days in reversed(PERIODS):
        if not ndcg[days] >= keep * ndcg[PERIODS[-1]] > 0:
            break
        shortest = days
    return shortest
