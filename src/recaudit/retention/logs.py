"""Read a user's whole log, for a policy to be applied to it."""

from typing import Any

import pandas as pd

from recaudit.data import attributes, canonical
from recaudit.data.ids import ids
from recaudit.data.tables import InputTable
from recaudit.data.times import read_times
from recaudit.data.where import Where
from recaudit.pairs import distinct
from recaudit.protocol.groups import activity, group_table

NO_ID = " "
"""Stands for an empty id. No real one is a space, since ids are trimmed."""


def open_log(path: str, reading: dict[str, Any]) -> InputTable:
    """Open a file with the settings of its dataset's `read` step."""
    columns = reading["columns"]["interactions"]
    return InputTable(path, [columns["user"], columns["item"]], decimal=reading["decimal"], **reading["dialect"])


def every_row(table: InputTable, reading: dict[str, Any]) -> tuple[pd.DataFrame, pd.Series]:
    """Return all rows of a file in the canonical form, by line, and mark those that a study would use."""
    origin, columns = table.origin, reading["columns"]["interactions"]
    tested = {f"where {name}": name for name in reading["where"]}
    cells = table.read(columns | tested)
    where = Where(reading["where"], reading["decimal"], reading["date_format"], may_leave_none=True)
    chosen = where.choose(origin, cells[list(tested)].rename(columns=tested))
    rows = pd.DataFrame({side: ids(origin, cells[side]) for side in ("user", "item")})
    studied = rows.notna().all(axis=1) & rows.index.isin(chosen)
    rows = rows.fillna(NO_ID).astype("category")
    if "rating" in cells:
        how = {name: reading[name] for name in ("feedback", "decimal", "grades")}
        rows["rating"] = canonical.ratings(origin, cells.loc[studied, "rating"], **how)
    if "timestamp" in cells:
        how = {"date_format": reading["date_format"], "unit": reading["time_unit"], "missing": reading["missing_times"]}
        rows["timestamp"] = read_times(origin, cells["timestamp"], used=studied, **how)
    return rows, studied


def main_groups(rows: pd.DataFrame, reading: dict[str, Any], files: dict[str, str]) -> pd.DataFrame:
    """Return the main groups of these rows' users. `reading` has the `table`, its `bins` and the `groupings`."""
    users, table = distinct(rows["user"]), attributes.load(reading["table"], files)
    return group_table(activity(rows, users, users), table, reading["groupings"], reading["bins"])
