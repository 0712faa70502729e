"""A run's results for each user. A column is read only when it is needed, as all of them may not fit in memory."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from recaudit.stats.jackknife import divide


@dataclass(eq=False)
class Evaluated:
    """The `part` and `user` of each row of a table of results. All runs on one split share them."""

    rows: pd.DataFrame
    found: dict[str, tuple[np.ndarray, np.ndarray]] = field(default_factory=dict)

    def positions(self, users: pd.Index, part: str) -> tuple[np.ndarray, np.ndarray]:
        """Return a mask of one part's rows, and their users' positions in the dataset's `users`, which never change."""
        if part not in self.found:
            own = (self.rows["part"] == part).to_numpy()
            self.found[part] = own, users.get_indexer(self.rows.loc[own, "user"])
        return self.found[part]


@dataclass
class UserTable:
    """One evaluation's table. `read` returns at least the named columns, or with None all of them."""

    evaluated: Evaluated
    columns: list[str]
    read: Callable[[list[str] | None], pd.DataFrame]


@dataclass
class ByUser:
    """The tables of one repeat: its own, that of its rehearsal, and those of any other seeds at the same cutoff."""

    tables: list[UserTable]

    def __contains__(self, column: str) -> bool:
        return column in self.tables[0].columns

    def values(self, column: str, part: str, users: pd.Index) -> np.ndarray:
        """Return each user's mean over the tables, or NaN for one who has no value on this part."""
        total, count = np.zeros(len(users)), np.zeros(len(users))
        for table in self.tables:
            own, positions = table.evaluated.positions(users, part)
            if len(positions):
                values = table.read([column])[column].to_numpy(float)[own]
                total[positions] += np.nan_to_num(values)
                count[positions] += ~np.isnan(values)
        return divide(total, count)

    def frame(self) -> pd.DataFrame:
        """Return all rows and columns."""
        return pd.concat([table.read(None) for table in self.tables], ignore_index=True)
