"""Read users' own files of interactions, attributes and ready lists into canonical tables."""

from collections.abc import Sequence
from pkgutil import resolve_name
from typing import Any

import pandas as pd

from recaudit.data import canonical
from recaudit.data.conditions import Conditions
from recaudit.data.listfile import open_lists
from recaudit.data.origin import Ledger
from recaudit.data.spelling import LIST_MARK
from recaudit.data.tables import InputTable
from recaudit.data.values import as_text
from recaudit.data.where import Where, marks


def read_parts(settings: dict[str, Any], files: dict[str, str], ledger: Ledger) -> dict[str, pd.DataFrame]:
    """Read a dataset with the settings of its `read` step, which may name the reader of a built-in format."""
    if "reader" not in settings:
        return parts({name: files[name] for name in settings["columns"]}, ledger, **settings)
    rows, removed = resolve_name(settings["reader"])(files)
    ledger.removed.update(removed)
    return {"interactions": rows}


def parts(
    files: dict[str, str],
    ledger: Ledger,
    columns: dict[str, dict[str, str]],
    where: dict[str, dict[str, Any]],
    **settings: Any,
) -> dict[str, pd.DataFrame]:
    """Read a dataset's interactions, or each part of its ready split.

    `files`, `columns` and the result are keyed by part. `settings` are passed on to `interactions`.
    """
    chosen = Where(where, settings["decimal"], settings["date_format"])
    found = {
        name: interactions(path, columns[name], where=chosen, ledger=ledger.about(f"`{name}`"), **settings)
        for name, path in files.items()
    }
    chosen.note_unmatched(ledger)
    return found


def interactions(
    path: str,
    columns: dict[str, str],
    feedback: str,
    dialect: dict[str, Any],
    decimal: str | None = None,
    date_format: str | None = None,
    *,
    where: Where | None = None,
    missing_ids: str = "error",
    missing_times: str = "error",
    time_unit: str = "s",
    grades: dict[str, float] | None = None,
    only: Sequence[Conditions] = (),
    ledger: Ledger | None = None,
) -> pd.DataFrame:
    """Read `user`, `item` and, where `columns` names them, `rating` and `timestamp`.

    `columns` maps our names to the file's, and `dialect` holds the settings of a `Layout`. Each of `only` adds a column
    that marks the rows which meet it.
    """
    table = InputTable(path, [columns["user"], columns["item"]], ledger, decimal=decimal, **dialect)
    rows, tested = with_tested(table, columns, [where.conditions if where else {}, *only])
    if only:
        rows = rows.join(marks(table.origin, tested, only, decimal, date_format, must_occur=("in", "not")))
    if where and where.conditions:
        rows = rows.loc[where.choose(table.origin, tested)]
    del tested
    rows = canonical.interactions(
        table.origin, rows, feedback, decimal, date_format, missing_ids, time_unit, grades, missing_times
    )
    return rows.reset_index(drop=True)


def with_tested(
    table: InputTable, columns: dict[str, str], conditions: Sequence[Conditions]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Read `columns` under our names, and beside them the columns that any of the conditions test, under theirs."""
    # The prefix keeps these columns apart from ours, since `where` may test one that is also read as `rating`.
    tested = {f"where {name}": name for own in conditions for name in own}
    cells = table.read(columns | tested)
    return cells[list(columns)], cells[list(tested)].rename(columns=tested)


def attributes(
    path: str,
    key: str,
    columns: list[str],
    numeric: list[str],
    dialect: dict[str, Any],
    decimal: str | None,
    ledger: Ledger | None = None,
    **rules: Any,
) -> pd.DataFrame:
    """Read the named columns of a user or item table, indexed by the ids in the column `key`.

    The columns in `numeric` become numbers. `rules` are passed on to `canonical.attributes`.
    """
    table = InputTable(path, [key], ledger, decimal=decimal, **dialect)
    # The leading space keeps the ids apart from an attribute that is called `id`.
    rows = table.read({" id": key} | {name: name for name in columns})
    for name in columns:
        # Only an item table has a separator. Elsewhere a sequence is one label, spaces and all.
        if "separator" in rules and table.header.cells[table.position(name)].strip().endswith(":token_seq"):
            rows[name] = as_text(rows[name]).str.replace(" +", LIST_MARK, regex=True)
    return canonical.attributes(table.origin, rows[" id"], rows[columns], numeric, decimal, **rules)


def lists(
    path: str,
    dialect: dict[str, Any],
    decimal: str | None = None,
    columns: list[dict[str, str | None]] | None = None,
    ledger: Ledger | None = None,
) -> pd.DataFrame:
    """Read ready lists, which have `user`, `item`, and `rank` or `score` or both.

    `columns` holds the maps from our names to the file's to try, in order.
    """
    table, found = open_lists(path, columns or [{"user": "user", "item": "item"}], ledger, decimal=decimal, **dialect)
    return canonical.lists(table.origin, table.read(found), decimal).reset_index(drop=True)
