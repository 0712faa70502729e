"""Re-rank a stored ranking."""

from recaudit.context import Known
from recaudit.job import Job
from recaudit.method import build
from recaudit.protocol.pool import stack_views
from recaudit.protocol.seen import Rows
from recaudit.records import MatchRecord, RerankRecord
from recaudit.rerankers.views import Reranking
from recaudit.store import read_table, write_table


def main(job: Job) -> RerankRecord:
    """Write the lists for both parts, under each rule for seen items."""
    settings = job.settings
    reranking = Reranking(
        read_table(job.input["ranking"], compact=True),
        Rows.read(job.input, settings["deletes"]),
        Known.read(job.input),
        settings["seed"],
        settings["positive_threshold"],
    )
    match = None
    if "matched" in job.input:
        found = MatchRecord.read(job.input["matched"])
        match = found.at(settings["limit"])
        settings["method"]["settings"][found.setting] = match.value
    lists, notes = reranking.views(build(**settings["method"]), settings["k"], **settings["protocol"])
    write_table(stack_views(lists), job.output["lists"])
    return RerankRecord(notes=notes, match=match)
