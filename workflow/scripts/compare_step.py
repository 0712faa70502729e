"""Set the papers' claims beside what the studies found."""

from recaudit.config.schema import Claim
from recaudit.job import Job
from recaudit.replication.claims import write_claims
from recaudit.runs.plan import ReportRecord, StudyRecord


def main(job: Job) -> ReportRecord:
    """Write the page and its table."""
    records = map(StudyRecord.read, job.gathered["studies"])
    studies = dict(zip(job.settings["studies"], records, strict=True))
    write_claims(
        [Claim(**claim) for claim in job.settings["claims"]], studies, job.output["page"], job.output["tables"]
    )
    return ReportRecord()
