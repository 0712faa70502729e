"""Users' own files as canonical tables: interactions, attributes and ready lists."""

from typing import Any

import pandas as pd

from recaudit.data.tables import Table
from recaudit.data.values import numbers, required, times
from recaudit.errors import InputError


def interactions(
    path: str,
    columns: dict[str, str],
    feedback: str,
    dialect: dict[str, Any],
    decimal: str | None = None,
    date_format: str | None = None,
) -> pd.DataFrame:
    """Columns `user`, `item` and, where `columns` names them, `rating` and `timestamp`."""
    table = Table(path, [columns["user"], columns["item"]], **dialect)
    rows = table.read(columns)
    required(table, rows["user"])
    required(table, rows["item"])
    if "rating" in rows:
        text = required(table, rows["rating"], "Fill it in, or set `feedback: implicit` to use no ratings.")
        rows["rating"] = numbers(table, text, decimal, whole=feedback == "count")
    if "timestamp" in rows:
        text = required(table, rows["timestamp"], "Fill it in, or set `columns: {timestamp: null}`.")
        rows["timestamp"] = times(table, text, date_format)
    return rows.reset_index(drop=True)


def attributes(
    path: str, key: str, columns: list[str], numeric: list[str], dialect: dict[str, Any], decimal: str | None
) -> pd.DataFrame:
    """The named columns of a user or item table, indexed by id."""
    table = Table(path, [key], **dialect)
    rows = table.read({" id": key} | {name: name for name in columns})
    ids = required(table, rows.pop(" id").rename("id"))
    for name in columns:
        rows[name] = numbers(table, rows[name], decimal) if name in numeric else one_spelling(rows[name])
    repeated = ids.duplicated()
    clash = repeated & ~pd.concat([ids, rows], axis=1).duplicated()
    if clash.any():
        table.fail(clash, f"the id '{ids[clash].iloc[0]}' has an earlier row with other values. Keep one of them.")
    return rows[~repeated].set_axis(pd.Index(ids[~repeated]))


def one_spelling(labels: pd.Series) -> pd.Series:
    """Labels that differ in case or spacing are one label, in its most frequent spelling."""
    labels = labels.str.replace(r"\s+", " ", regex=True)
    spellings = labels.value_counts().sort_index().sort_values(ascending=False, kind="stable").index
    chosen: dict[str, str] = {}
    for spelling in spellings:
        chosen.setdefault(spelling.casefold(), spelling)
    return labels.map({spelling: chosen[spelling.casefold()] for spelling in spellings}).astype("str")


def lists(path: str, dialect: dict[str, Any], decimal: str | None = None) -> pd.DataFrame:
    """Columns `user`, `item`, and `rank` or `score` or both."""
    table = Table(path, ["user", "item"], **dialect)
    order = [name for name in ("rank", "score") if table.has(name)]
    if not order:
        raise InputError(f"{path}: ready lists need a column `rank` or `score`.")
    rows = table.read({name: name for name in ("user", "item", *order)})
    for name in list(rows):
        required(table, rows[name])
    for name in order:
        rows[name] = numbers(table, rows[name], decimal)
    repeated = rows.duplicated(["user", "item"])
    if repeated.any():
        table.fail(repeated, "this item is already in this user's list. Give one list a user.")
    return rows.reset_index(drop=True)
