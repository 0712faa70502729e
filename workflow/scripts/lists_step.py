"""Take another system's lists as a ranking."""

from recaudit.data import plain
from recaudit.data.origin import Ledger
from recaudit.job import Job
from recaudit.models.lists import check, in_order
from recaudit.pairs import among, distinct, occurs_in
from recaudit.records import RankingRecord
from recaudit.store import read_table, write_table


def main(job: Job) -> RankingRecord:
    """Put the lists in order, and count what does not match the split."""
    ledger, seed = Ledger("the lists"), job.settings.pop("seed")
    lists = plain.lists(job.raw["lists"], ledger=ledger, **job.settings)
    parts = [read_table(job.input[part], compact=True) for part in ("train", "valid", "test")]
    users, items = (distinct(*(rows[side] for rows in parts)) for side in ("user", "item"))
    mismatches = check(lists, users, items, job.raw["lists"])
    ranking = in_order(lists[among(lists["user"], users)], seed)
    mismatches.seen_in_top_ten = int(occurs_in(ranking.groupby("user").head(10), parts[0]).sum())
    write_table(ranking, job.output["ranking"])
    return RankingRecord(mismatches=mismatches, notes=ledger.notes)
