"""Check the data and the runs for whatever could make a number mislead."""

from collections.abc import Iterator

import pandas as pd

from recaudit.answers import Status
from recaudit.questions.audit import of_the_data, of_the_runs, of_time
from recaudit.questions.audit.advice import ADVICE
from recaudit.questions.audit.findings import Findings
from recaudit.questions.base import Answer, Evidence
from recaudit.runs.results import DatasetResults, StudyResults


class AuditAnswer(Answer):
    """Whether anything calls for caution."""

    findings: int


def tables(results: StudyResults) -> dict[str, pd.DataFrame]:
    """Run every check on every dataset."""
    rows = []
    for dataset in results.datasets:
        for check, finding in checks(dataset, results.table("participation", dataset=dataset.name)):
            effect, remedy = ADVICE[check] if finding else (None, None)
            row = {"dataset": dataset.name, "check": check.partition(": ")[0], "passed": finding is None}
            rows.append(row | {"finding": finding, "effect": effect, "remedy": remedy})
    return {"audit": pd.DataFrame(rows)}


def decide(results: StudyResults, dataset: DatasetResults) -> Iterator[AuditAnswer]:
    """Count the findings. Passed checks say little of a study that tested next to nobody."""
    findings, evidence = len(results.table("audit", dataset=dataset.name, passed=False)), Evidence.of(dataset.best)
    status = Status.TOO_LITTLE if evidence.thin else Status.CAUTIONS if findings else Status.HOLDS
    yield AuditAnswer(status=status, evidence=evidence, findings=findings)


def checks(dataset: DatasetResults, participation: pd.DataFrame) -> Findings:
    """Yield every check of one dataset, in the order of the pipeline."""
    baselines = [repeat for run in dataset.runs if run.baseline is run for repeat in run.all_repeats]
    yield from of_the_data.split_checks(baselines)
    yield from of_the_data.oddity_checks(dataset, baselines)
    yield from of_time.split_checks(baselines)
    yield from of_time.cutoff_checks(baselines)
    yield from of_the_data.group_checks(baselines)
    yield from of_the_data.participation_check(participation, bool(dataset.best.cutoffs))
    yield from of_the_runs.intervention_checks(dataset.runs, dataset.plan.protocol.train_on)
    yield from of_time.policy_checks(dataset.runs)
    yield from of_the_runs.model_checks(dataset.runs, dataset.pop)
    yield from of_the_runs.reranker_checks(dataset.runs)
    yield from of_the_runs.exposure_checks(dataset.runs)
    yield from of_the_runs.list_checks(dataset.runs)
    yield from of_the_data.notes(dataset, baselines)
