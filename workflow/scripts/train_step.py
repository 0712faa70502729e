"""Tune one model, and store the winner's ranking."""

from pkgutil import resolve_name
from typing import Any

from recaudit.context import Known
from recaudit.errors import InputError
from recaudit.job import Job
from recaudit.method import build
from recaudit.models.base import Diverged, Model
from recaudit.models.training import check_memory, prepare
from recaudit.models.tuning import Search, grid
from recaudit.protocol.seen import Rows, read_audience
from recaudit.records import RankingRecord
from recaudit.store import write_table


def main(job: Job) -> RankingRecord:
    """Search the model's settings, or take those that won on the full data or in a cutoff's rehearsal."""
    settings = job.settings
    space, trials = settings["space"], settings["trials"]
    tuned = RankingRecord.read(job.input["tuned"]) if "tuned" in job.input else None
    if tuned:
        space, trials = {key: [value] for key, value in tuned.settings.items()}, None
    data, ranker = prepare(
        Rows.read(job.input, settings["deletes"]),
        read_audience(job.input["users"]),
        settings["seed"],
        resolve_name(settings["model"]).__name__,
        Known.read(job.input),
        **settings["protocol"],
    )
    data.device = settings["device"]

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
    return RankingRecord(settings=winner, trials=search.trials, users_without_rows=int((ranker.rows < 0).sum()))
