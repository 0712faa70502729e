"""User fairness: gaps between groups, and how far lists are from users' tastes."""

import numpy as np

from recaudit.protocol.categories import SMOOTHING
from recaudit.stats.jackknife import divide

# The spreads take the groups' values along the last axis, and are NaN for fewer than two groups.


def gap(values: np.ndarray) -> np.ndarray:
    """Return the best group's value minus the worst's."""
    return np.ptp(values, axis=-1) if values.shape[-1] > 1 else np.full(values.shape[:-1], np.nan)


def ratio(values: np.ndarray) -> np.ndarray:
    """Return the worst group's value divided by the best's."""
    if values.shape[-1] < 2:
        return np.full(values.shape[:-1], np.nan)
    return divide(values.min(axis=-1), values.max(axis=-1))


def mad(values: np.ndarray) -> np.ndarray:
    """Return the mean absolute difference over all pairs of groups."""
    groups = values.shape[-1]
    if groups < 2:
        return np.full(values.shape[:-1], np.nan)
    # In sorted order, the step after the i-th group lies between i × (groups − i) of the pairs.
    below = np.arange(1, groups)
    total: np.ndarray = np.diff(np.sort(values, axis=-1), axis=-1) @ (below * (groups - below))
    return total / (groups * (groups - 1) / 2)


def miscalibration(taste: np.ndarray, listed: np.ndarray) -> np.ndarray:
    """Return the KL divergence of each list's mix of categories from its user's, or NaN for a user without rows."""
    blended = (1 - SMOOTHING) * listed + SMOOTHING * taste
    quotient = np.divide(taste, blended, out=np.ones_like(taste), where=taste > 0)
    return np.where(taste.any(axis=1), (taste * np.log(quotient)).sum(axis=1), np.nan)
