"""One run's results for each group of users and of items."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.metrics.exposure import expected_coverage
from recaudit.protocol.pooling import POOLED
from recaudit.stats.jackknife import divide, share


@dataclass
class Grouped:
    """A table with a row for each group, and the positions of each row's members."""

    table: pd.DataFrame
    members: list[np.ndarray]

    @classmethod
    def of(cls, side: str, labels: pd.Series, min_group_size: int) -> "Grouped":
        """Start a row for each group, the one without a label included."""
        codes, names = pd.factorize(labels, sort=True, use_na_sentinel=False)
        table = pd.DataFrame(
            {"side": side, "grouping": labels.name, "group": names.astype("str"), "size": np.bincount(codes)}
        )
        table["measured"] = table["group"].notna() & (table["size"] >= min_group_size)
        return cls(table, np.split(np.argsort(codes, kind="stable"), table["size"].cumsum()[:-1]))

    @property
    def measured(self) -> list[np.ndarray]:
        """The members of the groups that count in gaps."""
        return [own for own, counts in zip(self.members, self.table["measured"], strict=True) if counts]

    def codes(self) -> np.ndarray:
        """Number each member by their group among those that count in gaps, and the others -1."""
        codes = np.full(self.table["size"].sum(), -1)
        for code, own in enumerate(self.measured):
            codes[own] = code
        return codes


def user_groups(labels: pd.Series, has_rows: np.ndarray, min_group_size: int) -> Grouped:
    """Group the users. `has_rows` marks those who have training rows."""
    found = Grouped.of("user", labels, min_group_size)
    # A group of new users says nothing of the model, which has never seen them.
    found.table["measured"] &= np.array([has_rows[own].any() for own in found.members])
    found.table["measured"] &= found.table["group"] != POOLED
    return found


def user_results(groups: Grouped, users: pd.DataFrame, shown: csr_array, coverage_gap: str) -> pd.DataFrame:
    """Average the users' metrics by group, and add how much of the catalogue each group is shown."""
    members, values = groups.members, users.to_numpy(float)
    means = [divide(np.nansum(values[own], axis=0), (~np.isnan(values[own])).sum(axis=0)) for own in members]
    table = pd.concat([groups.table, pd.DataFrame(means, columns=users.columns)], axis=1)
    counts = [shown[own].sum(axis=0) for own in members]
    table["coverage"] = table["coverage_compared"] = [(count > 0).mean() for count in counts]
    if coverage_gap == "equal_size":
        smallest = table["size"][table["measured"]].min()
        table["coverage_compared"] = [
            expected_coverage(count, size, smallest) if measured else np.nan
            for count, size, measured in zip(counts, table["size"], table["measured"], strict=True)
        ]
    return table


def item_groups(
    labels: pd.Series, shown: csr_array, excluded: csr_array, rows: np.ndarray, min_group_size: int
) -> Grouped:
    """Group the catalogue's items, and sum up the exposure of each group. `rows` are the items' training rows."""
    found = Grouped.of("item", labels, min_group_size)
    table, members = found.table, found.members
    counts, eligible = shown.sum(axis=0), shown.shape[0] - excluded.count_nonzero(axis=0)
    table["coverage"] = [(counts[own] > 0).mean() for own in members]
    for name, values in {"exposure": counts, "catalogue_share": np.ones(len(rows)), "training_share": rows}.items():
        table[name] = np.array([values[own].sum() for own in members]) / (values.sum() or np.nan)
    table["rate"] = [share(counts[own].sum(), eligible[own].sum()) for own in members]
    table["measured"] &= table["rate"].notna()
    return found
