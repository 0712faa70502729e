"""Divide a dataset's rows into training, validation and test."""

from recaudit.context import Known
from recaudit.job import Job
from recaudit.pairs import distinct
from recaudit.protocol.crawlers import crawlers_in
from recaudit.protocol.timing import timing
from recaudit.records import ReadRecord, SplitRecord
from recaudit.splitters.divide import divide
from recaudit.splitters.split import describe, fates
from recaudit.store import read_table, write_table


def main(job: Job) -> SplitRecord:
    """Write the three parts, the events behind the training rows, and what became of each user."""
    read = ReadRecord.read(job.input["read"])
    rows = read_table(job.input["rows"], compact=len(read.parts) == 1)
    split = divide(rows, read.parts, Known.read(job.input), **job.settings)
    for name in ("train", "valid", "test"):
        write_table(getattr(split, name), job.output[name])
    write_table(split.train.iloc[:0] if split.events is None else split.events, job.output["events"])
    write_table(fates(split, distinct(rows["user"])), job.output["users"])
    per_user = split.by_time and not split.period and "timestamp" in rows and len(split.test)
    return SplitRecord(
        sizes=describe(split),
        removed=read.removed | split.removed,
        notes=read.notes + split.notes,
        crawlers=crawlers_in(split.train).tolist(),
        by_time=split.by_time,
        period=split.period,
        timing=timing(split.train, split.valid, split.test) if per_user else None,
    )
