"""Read a user's whole log, for a policy to be applied to it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
import pyarrow as pa

from recaudit.config.protocol import Protocol
from recaudit.data import attributes, canonical
from recaudit.data.conditions import Conditions
from recaudit.data.ids import NO_ID, ids
from recaudit.data.origin import Ledger
from recaudit.data.plain import read_parts, with_tested
from recaudit.data.tables import InputTable
from recaudit.data.times import read_times
from recaudit.data.where import Where, marks
from recaudit.pairs import distinct
from recaudit.protocol.groups import activity, group_table
from recaudit.retention.select import Log


@dataclass
class LogFile:
    """One file of the user's, and its cells as they are written there."""

    table: InputTable
    reading: dict[str, Any]
    """The settings of its dataset's `read` step."""
    cells: pd.DataFrame
    """The columns that a study reads, under our names for them."""
    tested: pd.DataFrame
    """The columns that `where` or `only` test, under the config's names for them."""

    @classmethod
    def read(cls, path: str, reading: dict[str, Any], only: Sequence[Conditions]) -> "LogFile":
        """Read the columns that the dataset and the policy need."""
        columns = reading["columns"]["interactions"]
        table = InputTable(path, [columns["user"], columns["item"]], decimal=reading["decimal"], **reading["dialect"])
        return cls(table, reading, *with_tested(table, columns, [reading["where"], *only]))

    def every_row(self, only: Sequence[Conditions], must_occur: Collection[str]) -> tuple[pd.DataFrame, pd.Series]:
        """Return all rows in the canonical form, by line, and mark those that a study would use."""
        origin, reading, cells = self.table.origin, self.reading, self.cells
        written = reading["decimal"], reading["date_format"]
        chosen = Where(reading["where"], *written, may_leave_none=True).choose(origin, self.tested)
        rows, studied = (
            marks(origin, self.tested, only, *written, must_occur),
            pd.Series(cells.index.isin(chosen), cells.index),
        )
        for side in ("user", "item"):
            rows[side] = ids(origin, cells[side]).fillna(NO_ID).astype("category")
            studied &= rows[side] != NO_ID
        if "rating" in cells:
            how = {name: reading[name] for name in ("feedback", "decimal", "grades")}
            rows["rating"] = canonical.ratings(origin, cells.loc[studied, "rating"], **how)
        if "timestamp" in cells:
            clock = reading["date_format"], reading["time_unit"], reading["missing_times"]
            rows["timestamp"] = read_times(origin, cells["timestamp"], *clock, used=studied)
        return rows, studied

    def forget_cells(self) -> None:
        """Give back the memory of the written cells, which is most of what a large log takes."""
        self.cells = pd.DataFrame()
        pa.default_memory_pool().release_unused()


def read_log(
    settings: dict[str, Any], files: dict[str, str], protocol: Protocol, seed: int, only: Sequence[Conditions]
) -> tuple[Log, LogFile | None]:
    """Read a dataset as `Source.whole_log` describes it. Also return its file, if it is one file of the user's."""
    reading, file = settings["reading"], None
    if "interactions" in reading.get("columns", ()):
        file = LogFile.read(files["interactions"], reading, only)
        # A misspelt value under `not` would have the very rows deleted that it is meant to spare.
        rows, studied = file.every_row(only, must_occur=["not"])
    else:
        rows = pd.concat(read_parts(reading, files, Ledger()).values(), ignore_index=True)
        studied = pd.Series(True, rows.index)

    def main_groups(own: pd.DataFrame) -> pd.DataFrame:
        users, groups = distinct(own["user"]), settings["groups"]
        labels = attributes.load(groups["table"], files)
        return group_table(activity(own, users, users), labels, groups["groupings"], groups["bins"])

    return Log(rows, studied, settings["feedback"], protocol, seed, main_groups), file
