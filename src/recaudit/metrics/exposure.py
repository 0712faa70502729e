"""Provider fairness, from how often each item of the catalogue is recommended."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from recaudit.stats.jackknife import divide


@dataclass(frozen=True)
class Exposure:
    """How often each item or provider is recommended, in each sample of the users.

    Most of a large catalogue is in nobody's list. Those have no column, and count only in `size`.
    """

    counts: np.ndarray
    size: int

    @classmethod
    def of(cls, shown: csr_array, weights: np.ndarray) -> "Exposure":
        """Add up a users × owners matrix for each row of a samples × users array."""
        return cls(weights @ shown[:, np.flatnonzero(shown.count_nonzero(axis=0))], shown.shape[1])

    def ascending(self) -> tuple[np.ndarray, np.ndarray]:
        """Return each sample's counts from the lowest up, and how many of all the owners stand before each column."""
        return np.sort(self.counts, axis=1), np.arange(self.size - self.counts.shape[1], self.size)

    def coverage(self) -> np.ndarray:
        """Return the share of the owners that are shown at all."""
        shares: np.ndarray = (self.counts > 0).sum(axis=1) / self.size
        return shares

    def gini(self) -> np.ndarray:
        """Return the Gini index, or NaN if nothing is shown."""
        ordered, before = self.ascending()
        return divide(ordered @ (2 * before + 1 - self.size), self.size * ordered.sum(axis=1))

    def floor(self) -> np.ndarray:
        """Return the share that the least shown fifth get. The owner at the edge of the fifth counts in part."""
        ordered, before = self.ascending()
        return divide(ordered @ np.clip(self.size / 5 - before, 0, 1), ordered.sum(axis=1))

    def entropy(self, over: str) -> np.ndarray:
        """Return the entropy, divided by the most that the catalogue or the shown items allow."""
        totals = self.counts.sum(axis=1)
        shares = divide(self.counts, totals[:, None])
        spread = -(shares * np.log(shares, out=np.zeros_like(shares), where=shares > 0)).sum(axis=1)
        size = self.size if over == "catalogue" else (self.counts > 0).sum(axis=1)
        return divide(spread, np.log(np.maximum(size, 1)) * (totals > 0))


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
