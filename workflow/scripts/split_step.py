"""Divide a dataset's rows into training, validation and test."""

import numpy as np

from recaudit.context import Known
from recaudit.errors import InputError
from recaudit.job import Job
from recaudit.method import build
from recaudit.pairs import distinct
from recaudit.protocol.crawlers import crawlers_in
from recaudit.protocol.cutoff import Cutoff, cutoff_split
from recaudit.protocol.ready import ready_split, refuse_foreign_ids
from recaudit.protocol.split import describe, fates, make_split
from recaudit.protocol.timing import timing
from recaudit.records import ReadRecord, SplitRecord
from recaudit.store import read_table, write_table


def main(job: Job) -> SplitRecord:
    """Cut the rows at a moment, let the splitter divide them, or check a ready split."""
    read, splitter = ReadRecord.read(job.input["read"]), job.settings.pop("splitter", None)
    cutoff = job.settings.pop("cutoff", None)
    rows = read_table(job.input["rows"], compact=bool(splitter or cutoff))
    everyone = distinct(rows["user"])
    if len(everyone) == 1:
        raise InputError("The dataset has only one user, and a recommender learns from others. Check `columns: user`.")
    if cutoff:
        split = cutoff_split(rows, cutoff=Cutoff(**cutoff), **job.settings)
    elif splitter:
        split = make_split(rows, splitter=build(**splitter), known=Known.read(job.input), **job.settings)
    else:
        part = np.repeat(list(read.parts), list(read.parts.values()))
        parts = {name: rows[part == name].reset_index(drop=True) for name in read.parts}
        refuse_foreign_ids(parts)
        split = ready_split(parts, **job.settings)
    for name in ("train", "valid", "test"):
        write_table(getattr(split, name), job.output[name])
    write_table(split.train.iloc[:0] if split.events is None else split.events, job.output["events"])
    write_table(fates(split, everyone), job.output["users"])
    per_user = split.by_time and not cutoff and "timestamp" in rows
    return SplitRecord(
        sizes=describe(split),
        removed=read.removed | split.removed,
        notes=read.notes + split.notes,
        crawlers=crawlers_in(split.train).tolist(),
        by_time=split.by_time,
        period=split.period,
        timing=timing(split.train, split.valid, split.test) if per_user else None,
    )
