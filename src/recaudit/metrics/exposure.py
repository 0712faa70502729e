"""Provider fairness, from how often each item of the catalogue is recommended."""

import math

import numpy as np

from recaudit.stats.jackknife import divide


def gini(exposure: np.ndarray) -> float:
    """Return the Gini index of the items' exposure, or NaN if nothing is shown."""
    if not exposure.any():
        return math.nan
    # Most of a large catalogue is never shown, and adds nothing to the sum.
    size, shown = len(exposure), np.sort(exposure[exposure > 0])
    return float((2 * np.arange(size - len(shown) + 1, size + 1) - size - 1) @ shown / (size * shown.sum()))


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


def expected_coverage(exposure: np.ndarray, users: int, sample: int, items: int | None = None) -> float:
    """Return the mean coverage of the lists of `sample` users who are drawn from these `users`.

    If the number of `items` is given, `exposure` may leave out those that are never shown.
    """
    # An item shown to c users is missed with probability C(users - c, sample) ÷ C(users, sample).
    steps = np.arange(users)
    missed = np.append(1, np.cumprod(np.maximum(users - sample - steps, 0) / (users - steps)))
    return float((1 - missed[exposure]).sum() / (items or len(exposure)))
