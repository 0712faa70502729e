"""Provider fairness, from how often each item of the catalogue is recommended."""

import math

import numpy as np

from recaudit.stats.jackknife import divide


def gini(exposure: np.ndarray) -> float:
    """Return the Gini index of the items' exposure, or NaN if nothing is shown."""
    if not exposure.any():
        return math.nan
    size = len(exposure)
    return float((2 * np.arange(1, size + 1) - size - 1) @ np.sort(exposure) / (size * exposure.sum()))


def entropy(exposure: np.ndarray, over: str) -> float:
    """Return the entropy of the exposure, divided by the most that the catalogue or the shown items allow."""
    shares = exposure[exposure > 0] / exposure.sum()
    size = len(exposure) if over == "catalogue" else len(shares)
    return float(-(shares @ np.log(shares)) / np.log(size)) if size > 1 and len(shares) else math.nan


def rsp(rates: np.ndarray) -> np.ndarray:
    """Return the ranking-based statistical parity of the groups' recommended ÷ eligible pairs, along the last axis."""
    if rates.shape[-1] < 2:
        return np.full(rates.shape[:-1], np.nan)
    return divide(rates.std(axis=-1), rates.mean(axis=-1))


def expected_coverage(exposure: np.ndarray, users: int, sample: int) -> float:
    """Return the mean coverage of the lists of `sample` users who are drawn from these `users`."""
    # An item shown to c users is missed with probability C(users - c, sample) ÷ C(users, sample).
    steps = np.arange(users)
    missed = np.append(1, np.cumprod(np.maximum(users - sample - steps, 0) / (users - steps)))
    return float(1 - missed[exposure].mean())
