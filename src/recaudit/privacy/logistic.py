"""Logistic regression with C = 1, by Newton's method. A test holds its scores to scikit-learn's.

Every evaluation fits some, and importing a library's solver would take several times as long as they do.
"""

from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array, hstack

TOLERANCE = 1e-4
"""A fit has converged when no weight's slope is greater than this."""
MOST_STEPS = 100


def solve(times: Callable[[np.ndarray], np.ndarray], target: np.ndarray) -> np.ndarray:
    """Return roughly the x for which `times(x)` is `target`, column by column, by conjugate gradients."""
    found, residual, direction = np.zeros_like(target), target, target
    size = (residual**2).sum(axis=0)
    enough = np.maximum(size / 100, TOLERANCE**2 / 100)
    for _ in range(MOST_STEPS):
        if not (unsolved := size > enough).any():
            break
        bent = times(direction)
        length = np.divide(size, (direction * bent).sum(axis=0), out=np.zeros_like(size), where=unsolved)
        found, residual = found + length * direction, residual - length * bent
        before, size = size, (residual**2).sum(axis=0)
        direction = residual + np.divide(size, before, out=np.zeros_like(size), where=unsolved) * direction
    return found


def logistic_scores(x: csr_array, labels: np.ndarray, learns: np.ndarray, scored: csr_array) -> np.ndarray:
    """Fit a regression for each column of `labels`, on the users that `learns` marks, and score `scored`."""
    x, scored = (hstack([np.ones((own.shape[0], 1)), own], format="csr") for own in (x, scored))
    transposed, sign = x.T.tocsr(), np.where(labels, 1.0, -1.0)
    # The first weight is the intercept, which is not penalized.
    penalty = (np.arange(x.shape[1]) > 0)[:, None]

    def loss(weights: np.ndarray) -> np.ndarray:
        misfit = np.logaddexp(0, -sign * (x @ weights))
        total: np.ndarray = (misfit * learns).sum(axis=0) + (penalty * weights**2).sum(axis=0) / 2
        return total

    def newton_step(chance: np.ndarray, slope: np.ndarray) -> np.ndarray:
        curvature = chance * (1 - chance) * learns
        return solve(lambda move: transposed @ (curvature * (x @ move)) + penalty * move, -slope)

    weights = np.zeros((x.shape[1], labels.shape[1]))
    for _ in range(MOST_STEPS):
        chance = (1 + np.tanh(x @ weights / 2)) / 2
        slope = transposed @ ((chance - labels) * learns) + penalty * weights
        if np.abs(slope).max() <= TOLERANCE:
            return np.asarray(scored @ weights)
        step, before = newton_step(chance, slope), loss(weights)
        # Far from the minimum, a whole step can overshoot it.
        while (overshot := loss(weights + step) > before * (1 + 1e-12)).any():
            step[:, overshot] /= 2
        weights += step
    raise ArithmeticError("the attacker's regression did not converge")
