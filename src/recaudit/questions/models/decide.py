"""Set the model that validation chose against every other on test."""

from collections.abc import Iterator

import pandas as pd

from recaudit.answers import Status
from recaudit.questions.base import WORST_FIRST, Answer, Evidence, compared
from recaudit.runs.results import DatasetResults, StudyResults
from recaudit.runs.run import Run, contest
from recaudit.stats.intervals import Estimate


class ModelAnswer(Answer):
    """The best model, and the rival that decides its status."""

    model: str
    quality: Estimate
    rival: str
    rival_quality: float
    lead: Estimate
    others: int
    """The number of further rivals."""


def rivals_of(dataset: DatasetResults) -> list[Run]:
    """Return every other model on full data, with the yardsticks among them, the best on test first."""
    models = [run for run in dataset.runs if run.baseline is run]
    names = {run.model for run in models}
    models += [
        own for own in dataset.yardsticks if own.model not in names and not any(run.is_like(own) for run in models)
    ]
    return sorted((run for run in models if run is not dataset.best), key=lambda run: -run.mean("ndcg"))


def tables(results: StudyResults) -> dict[str, pd.DataFrame]:
    """Return each model's nDCG, and its difference from the best model."""
    rows = [
        {"dataset": dataset.name, "model": run.model, "valid_ndcg": run.mean("ndcg", "valid")}
        | run.estimate("ndcg").columns("ndcg", (0, 1))
        | ({} if run is dataset.best else run.minus(dataset.best, "ndcg").columns("difference"))
        for dataset in results.datasets
        for run in [dataset.best, *rivals_of(dataset)]
    ]
    return {"model_ranking": pd.DataFrame(rows)}


def decide(results: StudyResults, dataset: DatasetResults) -> Iterator[ModelAnswer]:
    """Answer if the study has several models, or nothing but models."""
    best, rivals = dataset.best, rivals_of(dataset)
    if not rivals or (len(contest(dataset.runs)[0]) == 1 and any(run.baseline is not run for run in dataset.runs)):
        return

    def standing(rival: Run) -> Status:
        lead, thin = best.minus(rival, "ndcg"), best.thin() and rival.thin()
        status = compared(lead, dataset.questions.negligible * best.mean("ndcg"), thin)
        return Status.FELL_SHORT if status == Status.DIFFERS and lead.value < 0 else status

    rival = min(rivals, key=lambda rival: WORST_FIRST.index(standing(rival)))
    yield ModelAnswer(
        status=standing(rival),
        evidence=Evidence.of(best),
        model=best.model,
        quality=best.estimate("ndcg"),
        rival=rival.model,
        rival_quality=rival.mean("ndcg"),
        lead=best.minus(rival, "ndcg"),
        others=len(rivals) - 1,
    )
