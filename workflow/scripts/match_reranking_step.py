"""Find the strengths at which a re-ranker uses up the league's limits."""

from pkgutil import resolve_name

from recaudit.context import Known
from recaudit.job import Job
from recaudit.metrics.matching import Judge, matches
from recaudit.protocol.seen import Rows
from recaudit.records import MatchRecord
from recaudit.rerankers.views import Reranking
from recaudit.store import read_table


def main(job: Job) -> MatchRecord:
    """Re-rank the validation candidates at one strength after another."""
    settings, protocol, setting = job.settings, job.settings["protocol"], job.settings["setting"]
    listed, rows = read_table(job.input["ranking"], compact=True), Rows.read(job.input, settings["deletes"])
    judge = Judge(listed, rows, settings["k"], settings["positive_threshold"], protocol["exclude_seen"])
    reranking = Reranking(listed, rows, Known.read(job.input), settings["seed"], settings["positive_threshold"])
    kind, given = resolve_name(settings["method"]["path"]), settings["method"]["settings"]
    excluded = reranking.seen.excluded(protocol["exclude_seen"], "valid")
    candidates = reranking.candidates(kind(**given), settings["k"], protocol["pool"], excluded)

    def loss(value: float) -> float:
        return judge.loss(reranking.picked(kind(**given | {setting: value}), settings["k"], candidates, "valid")[0])

    found = matches(loss, kind.match_range[setting], settings["limits"])
    return MatchRecord(setting=setting, matches=found)
