"""What the answers to all questions have in common."""

import math
from typing import Any

import numpy as np

from recaudit.answers import Status
from recaudit.runs.run import Run
from recaudit.stats.intervals import Estimate
from recaudit.store import Record

WORST_FIRST = [Status.FELL_SHORT, Status.TOO_LITTLE, Status.NO_DIFFERENCE, Status.DIFFERS, Status.HOLDS]
"""Where several comparisons make one answer, the first of these among them is its status."""


class Evidence(Record):
    """What an answer rests on, from which follows what would supply more."""

    users: int
    """The different users with training rows who were tested."""
    cutoffs: int
    thin: bool
    """Whether they, or their hits, are too few for any interval."""

    @classmethod
    def of(cls, run: Run) -> "Evidence":
        """Describe the evidence of a run."""
        users = (run.baseline.per_user("train_rows") > 0).any(axis=0).sum()
        return cls(users=users, cutoffs=len(set(run.cutoffs)), thin=run.thin())


class Limit(Record):
    """One of the study's limits, held against one run. `recaudit check` goes by those of the answers."""

    subject: str
    name: str
    """This is `keep`, `max_loss`, or the name of a metric under `limits`."""
    label: str
    bound: float
    value: float
    at_least: bool
    status: Status

    @classmethod
    def of(cls, run: Run, name: str, label: str, bound: float, value: float, at_least: bool) -> "Limit":
        """Hold a value against its bound."""
        met = value >= bound if at_least else value <= bound
        status = Status.TOO_LITTLE if math.isnan(value) else Status.HOLDS if met else Status.FELL_SHORT
        return cls(subject=run.name, name=name, label=label, bound=bound, value=value, at_least=at_least, status=status)


class Answer(Record):
    """The answer to one question, decided once. The `words.py` beside its class puts it into sentences."""

    status: Status
    evidence: Evidence
    limits: list[Limit] = []

    def published(self) -> dict[str, Any]:
        """Return what it adds to the fields of `answers.json`. A list is added to the field's list."""
        return {}


def compared(difference: Estimate, matters: float, thin: bool = False) -> Status:
    """Judge a difference. Not to have found one is a finding only if its interval rules out one that `matters`."""
    if thin:
        return Status.TOO_LITTLE
    if difference.low > 0 or difference.high < 0:
        return Status.DIFFERS
    return Status.NO_DIFFERENCE if -matters < difference.low <= difference.high < matters else Status.TOO_LITTLE


def smallest_that_matters(baseline: Run, metric: str, negligible: float) -> float:
    """Return that share of a metric's value, or of its distance from its worst value if that is less.

    A Gini index of 0.9 is only 0.1 from its worst, so a change of 0.02 matters there.
    """
    info, value = baseline.metrics[metric], baseline.mean(metric)
    return negligible * float(np.min(np.abs([value, value - info.bounds[not info.higher_is_better]])))
