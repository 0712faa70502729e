"""Hold the user's own `limits` against the runs that the study would have someone use."""

from collections.abc import Iterator

from recaudit.questions.base import WORST_FIRST, Answer, Evidence
from recaudit.questions.trade_offs.decide import own_limits
from recaudit.runs.results import DatasetResults, StudyResults


class LimitsAnswer(Answer):
    """Whether every limit is met."""


def decide(results: StudyResults, dataset: DatasetResults) -> Iterator[LimitsAnswer]:
    """Check the ready lists. Without any, check the chosen policy, and the chosen runs or else the best model."""
    chosen = {limit.subject: limit.name for answer in dataset.answers for limit in answer.limits}
    runs = [run for run in dataset.runs if run.name in chosen]
    runs = runs if "max_loss" in chosen.values() else [dataset.best, *runs]
    runs = [run for run in dataset.runs if run.ready_lists and run.reranker == "none"] or runs
    if limits := [limit for run in runs for limit in own_limits(run, dataset.questions, "test")]:
        status = min((limit.status for limit in limits), key=WORST_FIRST.index)
        yield LimitsAnswer(status=status, evidence=Evidence.of(dataset.best), limits=limits)
