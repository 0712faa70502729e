"""Divide a dataset's rows in whichever way its protocol asks for."""

from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from recaudit.context import Known
from recaudit.errors import InputError
from recaudit.method import build
from recaudit.protocol.prepare import in_file_order
from recaudit.splitters.cutoff import Cutoff, cutoff_split
from recaudit.splitters.ready import CARVED, ready_split, refuse_foreign_ids
from recaudit.splitters.split import Split, make_split


def divide(
    rows: pd.DataFrame,
    parts: dict[str, int],
    known: Known,
    equal_times: str = "random",
    part: str | None = None,
    **settings: Any,
) -> Split:
    """Cut the rows at a moment, let a splitter divide them, or check the ready `parts`, which follow each other.

    With a `part`, it returns the experiment in which only that one is held out.
    """
    if rows["user"].nunique() == 1:
        raise InputError("The dataset has only one user, and a recommender learns from others. Check `columns: user`.")
    rows = in_file_order(rows) if equal_times == "file" else rows
    if "cutoff" in settings:
        return cutoff_split(rows, cutoff=Cutoff(**settings.pop("cutoff")), **settings)
    if "splitter" in settings:
        split = make_split(rows, known=known, splitter=build(**settings.pop("splitter")), **settings)
    else:
        names = np.repeat(list(parts), list(parts.values()))
        ready = {name: rows[names == name].reset_index(drop=True) for name in parts}
        refuse_foreign_ids(ready)
        split = ready_split(ready, **settings)
    return experiment(split, part) if part else split


def experiment(split: Split, part: str) -> Split:
    """Return the rehearsal, which knows no test row, or the test, whose training rows take in the validation rows."""
    notes = [note for note in split.notes if not note.startswith(CARVED)]
    if part == "valid":
        if split.valid.empty:
            raise InputError("`refit` needs validation rows, and the split leaves none.")
        return replace(split, test=split.test.iloc[:0], notes=notes)
    return replace(split, train=pd.concat([split.train, split.valid]), valid=split.valid.iloc[:0], notes=notes)
