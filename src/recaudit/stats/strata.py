"""Gaps between groups of users, apart from how many test rows the users have.

nDCG rises with a user's number of test rows, whatever the model. A group whose users have more would look better
served even by random lists. So groups are compared within strata of users who have equally many.
"""

import math

import numpy as np

from recaudit.stats.intervals import Estimate, over_users

SMALLEST_STRATUM = 10
ROUNDS_AT_ONCE = 200


def strata_of(sizes: np.ndarray) -> np.ndarray:
    """Number the strata 0, 1, ... by rising size. A size that few users have joins the next ones."""
    _, position, users = np.unique(sizes, return_inverse=True, return_counts=True)
    stratum, current, filled = np.empty(len(users), int), 0, 0
    for size, count in enumerate(users):
        if filled >= SMALLEST_STRATUM and users[size:].sum() >= SMALLEST_STRATUM:
            current, filled = current + 1, 0
        stratum[size], filled = current, filled + count
    return stratum[position]


def adjusted_gap(values: np.ndarray, strata: np.ndarray, first: np.ndarray, second: np.ndarray) -> Estimate:
    """Return the first group's mean minus the second's within each stratum, averaged over the strata.

    All four arrays are seeds × users. The result is NaN if most of the smaller group has nobody to compare with.
    """
    terms, fewest = np.full(values.shape, np.nan), math.inf
    for seed, (value, stratum) in enumerate(zip(values, strata, strict=True)):
        groups = [group[seed] & ~np.isnan(value) for group in (first, second)]
        shared = np.isin(stratum, np.intersect1d(stratum[groups[0]], stratum[groups[1]]))
        smaller = min(groups, key=np.sum)
        if not smaller.any():
            continue
        if (smaller & shared).sum() < smaller.sum() / 2:
            return Estimate(math.nan)
        both = (groups[0] | groups[1]) & shared
        terms[seed, both] = gap_terms(value[both], stratum[both], groups[0][both])
        fewest = min(fewest, (smaller & shared).sum())
    return over_users(terms, most_freedom=fewest - 1)


def gap_terms(values: np.ndarray, stratum: np.ndarray, in_first: np.ndarray) -> np.ndarray:
    """Return one number a user, whose mean and standard error are those of the gap within strata.

    The gap is the slope of the values on membership, once each stratum's means are taken out. That weights a
    stratum of a and b users by its effective size, a × b ÷ (a + b), as the permutation test does.
    """
    size = np.bincount(stratum)[stratum]
    value, membership = (own - np.bincount(stratum, own)[stratum] / size for own in (values, in_first))
    gap = membership @ value / (membership @ membership)
    # A residual is smaller than the error behind it, since its stratum's mean was fitted to it too.
    residual = (value - gap * membership) * np.sqrt(size / (size - 1))
    deviation: np.ndarray = membership * residual / np.mean(membership**2)
    return deviation - deviation.mean() + gap


def permutation_p(values: np.ndarray, group: np.ndarray, stratum: np.ndarray, rounds: int) -> np.ndarray:
    """For each run, return how often labels shuffled within strata make some group stand out as much.

    `values` is users × runs. A group stands out by its distance from its strata's means, in units of what
    shuffling does to that distance. In raw units, the smallest group's noise would drown every other gap.
    """
    order = np.argsort(stratum, kind="stable")
    values, group = values[order], np.unique(group, return_inverse=True)[1][order]
    edges = np.flatnonzero(np.diff(stratum[order])) + 1
    residuals, variance = [], np.zeros((group.max() + 1, values.shape[1]))
    for own, labels in zip(np.split(values, edges), np.split(group, edges), strict=True):
        residuals.append(own - own.mean(axis=0))
        if len(own) > 1:
            members = np.bincount(labels, minlength=len(variance))
            variance += np.outer(members * (1 - members / len(own)), own.var(axis=0, ddof=1))
    residual, noise = np.vstack(residuals), np.sqrt(np.maximum(variance, 1e-12))

    def standing_out(labels: np.ndarray) -> np.ndarray:
        distances = [abs((labels == code).astype(float) @ residual) / noise[code] for code in range(len(noise))]
        return np.asarray(np.max(distances, axis=0))

    rng, observed, as_far = np.random.default_rng(0), standing_out(group[None]) - 1e-6, np.zeros(values.shape[1])
    for start in range(0, rounds, ROUNDS_AT_ONCE):
        copies = np.tile(group, (min(ROUNDS_AT_ONCE, rounds - start), 1))
        shuffled = np.hstack([rng.permuted(own, axis=1) for own in np.split(copies, edges, axis=1)])
        as_far += (standing_out(shuffled) >= observed).sum(axis=0)
    return (as_far + 1) / (rounds + 1)
