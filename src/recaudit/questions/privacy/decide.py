"""Decide what the chosen policy buys in privacy."""

from collections.abc import Iterator

from recaudit.answers import Risk, Status
from recaudit.questions.base import Answer
from recaudit.questions.budget.decide import BudgetAnswer
from recaudit.runs.results import DatasetResults, StudyResults


class PrivacyAnswer(Answer):
    """What one simple attacker achieves with the rows that a policy keeps."""

    keeps: str
    grouping: str
    risks: dict[str, Risk]


def decide(results: StudyResults, dataset: DatasetResults) -> Iterator[PrivacyAnswer]:
    """Answer if the study got as far as a policy."""
    for found in (own for own in dataset.answers if isinstance(own, BudgetAnswer) and own.ends_at == "policy"):
        if not (risks := {name: risk for name, risk in found.chosen.privacy.items() if name != "leak_auc_lists"}):
            continue
        statuses = {risk.status for risk in risks.values()}
        status = next((own for own in (Status.DIFFERS, Status.TOO_LITTLE) if own in statuses), Status.NO_DIFFERENCE)
        grouping = dataset.best.main_grouping
        yield PrivacyAnswer(
            status=status, evidence=found.evidence, keeps=found.chosen.keeps, grouping=grouping, risks=risks
        )
