"""Divide a dataset's rows in whichever way its protocol asks for."""

from typing import Any

import numpy as np
import pandas as pd

from recaudit.context import Known
from recaudit.errors import InputError
from recaudit.method import build
from recaudit.splitters.cutoff import Cutoff, cutoff_split
from recaudit.splitters.ready import ready_split, refuse_foreign_ids
from recaudit.splitters.split import Split, make_split


def divide(rows: pd.DataFrame, parts: dict[str, int], known: Known, **settings: Any) -> Split:
    """Cut the rows at a moment, let a splitter divide them, or check the ready `parts`, which follow each other."""
    if rows["user"].nunique() == 1:
        raise InputError("The dataset has only one user, and a recommender learns from others. Check `columns: user`.")
    if "cutoff" in settings:
        return cutoff_split(rows, cutoff=Cutoff(**settings.pop("cutoff")), **settings)
    if "splitter" in settings:
        return make_split(rows, known=known, splitter=build(**settings.pop("splitter")), **settings)
    part = np.repeat(list(parts), list(parts.values()))
    ready = {name: rows[part == name].reset_index(drop=True) for name in parts}
    refuse_foreign_ids(ready)
    return ready_split(ready, **settings)
