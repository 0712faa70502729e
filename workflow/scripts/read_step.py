"""Read a dataset's interactions."""

import numpy as np
import pandas as pd

from recaudit.data import plain
from recaudit.data.origin import Ledger
from recaudit.data.times import span_of
from recaudit.job import Job
from recaudit.pairs import pair_codes
from recaudit.records import ReadRecord
from recaudit.store import write_table


def main(job: Job) -> ReadRecord:
    """Write one table. The parts of a ready split follow each other in it."""
    ledger = Ledger()
    parts = plain.read_parts(job.settings, job.raw, ledger)
    rows = pd.concat(parts.values(), ignore_index=True)
    write_table(rows, job.output["rows"])
    pairs = np.sort(pair_codes(rows)[0])
    span = span_of(rows["timestamp"]) if "timestamp" in rows and len(rows) else None
    return ReadRecord(
        parts={name: len(part) for name, part in parts.items()},
        users=rows["user"].nunique(),
        items=rows["item"].nunique(),
        rows=len(rows),
        pairs=int(np.count_nonzero(np.diff(pairs, prepend=-1))),
        ratings_up_to_zero=int((rows["rating"] <= 0).sum()) if "rating" in rows else 0,
        span=span,
        stray_rows=int((~rows["timestamp"].between(*span)).sum()) if span else 0,
        removed=dict(ledger.removed),
        notes=ledger.notes,
    )
