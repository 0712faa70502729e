"""User and item groups. They come from the split before any intervention, so that runs compare."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import numpy as np
import pandas as pd

from recaudit.errors import InputError
from recaudit.pairs import distinct, encode
from recaudit.seeds import hash_order
from recaudit.store import read_table, write_table

Bins = dict[str, int | list[float]]
GROUPING = "by "
"""In a stored table this leads the name of each grouping, since an attribute may itself be called `user`."""


def write_labels(labels: pd.DataFrame, path: Path) -> None:
    """Store a table of the users' groups."""
    write_table(labels.add_prefix(GROUPING).reset_index(names="user"), path)


def read_labels(path: Path) -> pd.DataFrame:
    """Return the users' groups by id, with a column for each grouping."""
    return groupings_in(read_table(path).set_index("user"))


def groupings_in(stored: pd.DataFrame) -> pd.DataFrame:
    """Return the groupings among a stored table's columns, under their own names."""
    names = [name for name in stored if name.startswith(GROUPING)]
    return stored[names].rename(columns=lambda name: name.removeprefix(GROUPING))


def counts(ids: pd.Series, index: pd.Index) -> pd.Series:
    """Count how often each id of the index occurs."""
    codes = encode(ids, index)
    return pd.Series(np.bincount(codes[codes >= 0], minlength=len(index)), index=index)


def activity(train: pd.DataFrame, users: pd.Index, audience: pd.Index) -> pd.Series:
    """Label thirds of the minimizing users by their training rows, and those without any as `new`.

    Equally active users share a group.
    """
    rows = counts(train["user"], users)
    edges = np.quantile(rows[audience].loc[lambda own: own > 0], [1 / 3, 2 / 3])
    thirds = np.array(["low", "medium", "high"])[np.searchsorted(edges, rows)]
    return pd.Series(np.where(rows > 0, thirds, "new"), index=users, dtype="str")


def head_and_tail(train: pd.DataFrame, items: pd.Index, tail_share: float, seed: int) -> pd.Series:
    """Label the most popular training items `head`, and all others `tail`. A seeded order breaks ties."""
    trained = distinct(train["item"])
    by_popularity = counts(train["item"], trained[hash_order(seed, trained)]).sort_values(
        ascending=False, kind="stable"
    )
    head = by_popularity.index[: len(trained) - int(len(trained) * tail_share + 1e-9)]
    return pd.Series(np.where(items.isin(head), "head", "tail"), index=items, dtype="str")


def binned(values: pd.Series, bins: int | list[float]) -> pd.Series:
    """Label each value with its bin. Equal-width bins are closed on the right, and those given by edges on the left."""
    values = pd.to_numeric(values, errors="coerce")
    if values.isna().all():
        raise InputError(f"`bins` needs numbers, but '{values.name}' has none.")
    if isinstance(bins, int):
        edges = np.linspace(values.min(), values.max(), bins + 1)
        labels = [f"{low:.10g} to {high:.10g}" for low, high in pairwise(edges)]
        place = np.searchsorted(edges[1:-1], values, side="left")
    else:
        middle = [f"{low:.10g} to under {high:.10g}" for low, high in pairwise(bins)]
        labels = [f"under {bins[0]:.10g}", *middle, f"{bins[-1]:.10g} and over"]
        place = np.searchsorted(bins, values, side="right")
    return pd.Series(np.array(labels)[place], index=values.index, dtype="str").where(values.notna())


def match(table: pd.DataFrame, ids: pd.Index, side: str) -> int:
    """Count the ids that the table lacks. If it has none of them, the ids are of another kind."""
    missing = ids.difference(table.index)
    if len(missing) == len(ids):
        example = f"such as '{table.index[0]}'" if len(table) else "none"
        raise InputError(
            f"No {side} id matches the {side} table: the interactions have ids such as '{ids[0]}', "
            f"the table has {example}. Check `id:` under `{side}s`."
        )
    return len(missing)


def group_table(
    derived: pd.Series, table: pd.DataFrame | None, groupings: Sequence[Sequence[str]], bins: Bins
) -> pd.DataFrame:
    """Return a column of labels for each grouping. A name that the table lacks is the `derived` grouping."""

    def labels(name: str) -> pd.Series:
        if table is None or name not in table:
            return derived
        values = binned(table[name], bins[name]) if name in bins else table[name]
        if pd.api.types.is_numeric_dtype(values):
            values = values.map("{:.10g}".format, na_action="ignore")
        return values.astype("str").reindex(derived.index)

    columns = {}
    for first, *rest in groupings:
        combined = labels(first)
        for name in rest:
            combined = combined + " × " + labels(name)
        columns[" × ".join([first, *rest])] = combined
    return pd.DataFrame(columns)
