"""Say whether the audit calls for caution."""

from recaudit.answers import Status, Verdict
from recaudit.data.origin import counted
from recaudit.questions.audit.decide import AuditAnswer


def verdict(found: AuditAnswer) -> Verdict:
    """Word the answer."""
    answer = f"The audit has {counted(found.findings, 'finding')}, which the report explains."
    answer = answer if found.findings else "Every check of the audit passed."
    answer += " The study tested too few users for its figures to be relied on." * (found.status == Status.TOO_LITTLE)
    return Verdict(question="Does anything call for caution?", answer=answer)
