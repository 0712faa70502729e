"""Find the strengths at which a kind of fair training uses up the league's limits."""

import math
from dataclasses import replace
from pkgutil import resolve_name

from recaudit.job import Job
from recaudit.metrics.matching import Judge, matches
from recaudit.models.base import Diverged
from recaudit.models.planned import laid_out
from recaudit.models.tuning import grid
from recaudit.pairs import among
from recaudit.protocol.seen import Rows
from recaudit.records import MatchRecord, RankingRecord
from recaudit.store import read_table


def main(job: Job) -> MatchRecord:
    """Fit the model at one strength after another, with the other settings that won for the plain model."""
    settings, space, setting = job.settings, job.settings["space"], job.settings["setting"]
    rows, kind = Rows.read(job.input, settings["deletes"]), resolve_name(settings["model"])
    rules = {key: settings["protocol"][key] for key in ("positive_threshold", "exclude_seen")}
    judge = Judge(read_table(job.input["ranking"], compact=True), rows, settings["k"], **rules)
    data, ranker, _ = laid_out(rows, job.input, settings)
    ranker = ranker.of_users(among(ranker.users, judge.users))
    won = RankingRecord.read(job.input["tuned"]).settings
    others = grid(space)[0] | {key: won[key] for key, axis in space.items() if key in won and len(axis) > 1}

    def loss(value: float) -> float:
        try:
            scorer = kind(**others | {setting: value}).fit(replace(data, context=replace(data.context), notes={}))
            return judge.loss(judge.top(ranker.ranking(scorer, settings["k"])))
        except Diverged:
            return math.inf

    found = matches(loss, kind.match_range[setting], settings["limits"])
    return MatchRecord(setting=setting, matches=found, others=others)
