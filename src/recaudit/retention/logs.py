"""Read a user's whole log, for a policy to be applied to it."""

from typing import Any

import pandas as pd

from recaudit.config.protocol import Protocol
from recaudit.data import attributes, canonical
from recaudit.data.ids import ids
from recaudit.data.origin import Ledger
from recaudit.data.plain import read_parts
from recaudit.data.tables import InputTable
from recaudit.data.times import read_times
from recaudit.data.where import Where
from recaudit.pairs import distinct
from recaudit.protocol.groups import activity, group_table
from recaudit.retention.select import Log

NO_ID = " "
"""Stands for an empty id. No real one is a space, since ids are trimmed."""


def read_log(
    settings: dict[str, Any], files: dict[str, str], protocol: Protocol, seed: int
) -> tuple[Log, InputTable | None]:
    """Read a dataset as `Source.whole_log` describes it. Also return its table, if it is one file of the user's."""
    reading, table = settings["reading"], None
    if "interactions" in reading.get("columns", ()):
        key = [reading["columns"]["interactions"][side] for side in ("user", "item")]
        table = InputTable(files["interactions"], key, decimal=reading["decimal"], **reading["dialect"])
        rows, studied = every_row(table, reading)
    else:
        rows = pd.concat(read_parts(reading, files, Ledger()).values(), ignore_index=True)
        studied = pd.Series(True, rows.index)

    def main_groups(own: pd.DataFrame) -> pd.DataFrame:
        users, groups = distinct(own["user"]), settings["groups"]
        labels = attributes.load(groups["table"], files)
        return group_table(activity(own, users, users), labels, groups["groupings"], groups["bins"])

    return Log(rows, studied, settings["feedback"], protocol, seed, main_groups), table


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
