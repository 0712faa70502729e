"""Tune one model, and store the winner's ranking."""

from pkgutil import resolve_name
from typing import Any, cast

from recaudit.errors import InputError
from recaudit.job import Job
from recaudit.method import build
from recaudit.models.base import Diverged, Model
from recaudit.models.planned import laid_out
from recaudit.models.training import check_memory
from recaudit.models.tuning import Search, at_an_edge, grid
from recaudit.pairs import among, distinct
from recaudit.protocol.seen import Rows
from recaudit.records import MatchRecord, RankingRecord
from recaudit.store import write_table


def main(job: Job) -> RankingRecord:
    """Search the model's settings, or take those that won on the full data or in a cutoff's rehearsal."""
    settings = job.settings
    space, trials = settings["space"], settings["trials"]
    match, tuned = None, RankingRecord.read(job.input["tuned"]) if "tuned" in job.input else None
    if "matched" in job.input:
        found = MatchRecord.read(job.input["matched"])
        match = found.at(settings["limit"])
        space, trials = {key: [value] for key, value in (found.others | {found.setting: match.value}).items()}, None
    if tuned:
        space, trials = {key: [value] for key, value in tuned.settings.items()}, None
    rows, kind = Rows.read(job.input, settings["deletes"]), resolve_name(settings["model"])
    data, ranker, events = laid_out(rows, job.input, settings)
    audience = ranker.users
    if hasattr(kind, "rank"):
        (values,) = grid(space)
        ranking, record = kind(**values).rank(events, data, settings["pool"], job.output["ranking"].parent)
        write_table(ranking, job.output["ranking"])
        write_table(ranker.strangers_list(None, settings["pool"]), job.output["strangers"])
        return cast(RankingRecord, record)
    if not settings["for_everyone"]:
        # This only spares work. The model never learns who is evaluated.
        ranker = ranker.of_users(among(audience, distinct(rows.valid["user"], rows.test["user"])))
    del rows, events

    def make(values: dict[str, Any]) -> Model:
        model: Model = build(settings["model"], values)
        return model.for_refit(tuned.winner.notes) if tuned and tuned.winner and not data.validate else model

    check_memory([make(values) for values in grid(space)], data)
    search = Search(make, data, settings["halving"])
    winner, scorer = search.run(space, trials)
    try:
        write_table(ranker.ranking(scorer, settings["pool"]), job.output["ranking"])
    except Diverged as cause:
        raise InputError(f"The model diverged with {winner}: {cause}.") from None
    write_table(ranker.strangers_list(scorer, settings["pool"]), job.output["strangers"])
    return RankingRecord(
        settings=winner,
        match=match,
        at_an_edge=tuned.at_an_edge if tuned and not tuned.trials else at_an_edge(space, winner),
        trials=search.trials,
        users_without_rows=len(audience) - len(audience.intersection(data.users)),
    )
