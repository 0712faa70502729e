"""Tell the accounts that are no single person, such as a crawler or the id that all guests share."""

import numpy as np
import pandas as pd

from recaudit.pairs import distinct, encode, matrix


def far_above(counts: np.ndarray, factor: float, quantile: float) -> np.ndarray:
    """Mark the counts that are over `factor` times this quantile of those above zero."""
    above: np.ndarray = counts > factor * np.quantile(
        counts[counts > 0] if counts.any() else 0, quantile, method="lower"
    )
    return above


def crawlers_in(rows: pd.DataFrame) -> pd.Series:
    """Return, by id, the share of the events of each user who holds far more of the log or the catalogue than others.

    A row stands for one event, unless the column `events` says otherwise.
    """
    users = distinct(rows["user"])
    events = np.bincount(user := encode(rows["user"], users), rows.get("events"))
    outsized, catalogue = far_above(events, 10, 0.95) & (events >= 0.05 * events.sum()), distinct(rows["item"])
    if np.bincount(user).max(initial=0) >= len(catalogue) / 2:
        items = matrix(rows, users, catalogue).count_nonzero(axis=1)
        outsized |= far_above(items, 3, 0.99) & (items >= len(catalogue) / 2)
    return pd.Series(events / events.sum(), users)[outsized]
