"""95% intervals and tests. Values are seeds × users arrays, NaN where a user is not in a seed."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtri, stdtr, stdtrit


@dataclass(frozen=True)
class Estimate:
    """A value with what is needed for its interval and its test."""

    value: float
    error: float = math.nan
    """The standard error; NaN where the runs cannot tell."""
    freedom: float = math.nan

    @property
    def low(self) -> float:
        """The lower end of the 95% interval."""
        return float(self.value - stdtrit(self.freedom, 0.975) * self.error)

    @property
    def high(self) -> float:
        """The upper end of the 95% interval."""
        return 2 * self.value - self.low

    @property
    def p(self) -> float:
        """The two-sided p-value against a true value of zero."""
        if self.error == 0:
            return float(self.value == 0)
        return float(2 * stdtr(self.freedom, -abs(self.value) / self.error))

    def columns(self, name: str, limits: tuple[float, float] = (-math.inf, math.inf)) -> dict[str, float]:
        """Return three columns of a table, with the interval cut to the values that the quantity can take."""
        low, high = np.clip([self.low, self.high], *limits).tolist()
        return {name: self.value, f"{name}_low": low, f"{name}_high": high}


def only(values: np.ndarray, mask: np.ndarray | bool) -> np.ndarray:
    """Keep the users that the mask marks, and make the others absent."""
    return np.where(mask, values, np.nan)


def jackknife_terms(value: float, replicates: np.ndarray) -> np.ndarray:
    """Turn a metric's replicates into one term a block, which `over_users` takes as it would take users.

    Their mean is the value, and their standard error the jackknife's. One missing replicate makes them all missing.
    """
    terms: np.ndarray = value + (len(replicates) - 1) * (replicates.mean() - replicates)
    return terms


def over_users(values: np.ndarray, most_freedom: float = math.inf) -> Estimate:
    """Estimate the mean of the seeds' means. With one seed this gives the t interval, or the paired t-test."""
    values = values[~np.isnan(values).all(axis=1)]
    present = ~np.isnan(values)
    seeds, users = len(values), int(present.any(axis=0).sum())
    if not seeds:
        return Estimate(math.nan)
    means = np.nanmean(values, axis=1)
    if users < 2:
        return Estimate(float(means.mean()))
    # A user who is in several seeds is still one draw from the population.
    influence = np.nansum((values - means[:, None]) / present.sum(axis=1)[:, None], axis=0) / seeds
    by_users = float(influence @ influence) * users / (users - 1)
    by_seeds = float(means.var(ddof=1)) / seeds if seeds > 1 else 0.0
    freedom = max(min(users - 1, most_freedom), 1)
    if by_seeds:
        # Satterthwaite's formula, at the seed variance's upper 80% bound: from three seeds the
        # estimate is often far too low, and the plain formula covers only 92%.
        bound = by_seeds * (seeds - 1) / chdtri(seeds - 1, 0.8)
        freedom = (by_users + bound) ** 2 / (by_users**2 / freedom + bound**2 / (seeds - 1))
    return Estimate(float(means.mean()), math.sqrt(by_users + by_seeds), freedom)


def share_terms(values: np.ndarray, reference: np.ndarray) -> np.ndarray:
    """Return the delta method's terms, whose mean is the share and whose spread counts the denominator's too."""
    whole = over_users(reference).value
    if not whole > 0:
        return np.full(values.shape, np.nan)
    share = over_users(values).value / whole
    return share + (values - share * reference) / whole


def share_of(values: np.ndarray, reference: np.ndarray) -> Estimate:
    """Estimate mean(values) ÷ mean(reference) for the same users."""
    return over_users(share_terms(values, reference))


def between_groups(values: np.ndarray, first: np.ndarray, second: np.ndarray) -> Estimate:
    """Estimate the first group's mean minus the second's. The groups are seeds × users masks."""
    first, second = first & ~np.isnan(values), second & ~np.isnan(values)
    shared = first.any(axis=1) & second.any(axis=1)
    if not shared.any():
        return Estimate(math.nan)
    values, first, second = values[shared], first[shared], second[shared]
    # One number a user, whose mean and standard error are those of the difference.
    terms, both = np.zeros(values.shape), first | second
    for sign, group in ((1, first), (-1, second)):
        mean = values.mean(axis=1, where=group, keepdims=True)
        weight = both.sum(axis=1, keepdims=True) / group.sum(axis=1, keepdims=True)
        terms += sign * (mean + np.where(group, (values - mean) * weight, 0))
    smaller = min(first.any(axis=0).sum(), second.any(axis=0).sum())
    return over_users(np.where(both, terms, np.nan), most_freedom=smaller - 1)


def holm(p: np.ndarray) -> np.ndarray:
    """Adjust p-values by Holm's method. An untested NaN stays so, and does not count towards the family."""
    tested = int((~np.isnan(p)).sum())
    order, adjusted = np.argsort(p)[:tested], np.full(len(p), np.nan)
    # statsmodels has this too, but collects garbage in every call, which takes longer than a whole table.
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(tested, 0, -1)), 1)
    return adjusted
