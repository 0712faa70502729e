"""Resample the users, so that a metric of all lists together gets an interval too.

Each user belongs to one of `BLOCKS` blocks, by a hash of their id alone. A block is thus the same people in every
run and seed, and runs can be compared block by block. A metric is computed on all users, and again with each block
left out: these are its samples, and all but the first are its replicates.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.special import chdtri

from recaudit.seeds import hashes

BLOCKS = 50
DRAWS = 200


def sample_weights(users: pd.Index) -> np.ndarray:
    """Return a samples × users array with 1 where a sample has the user. The first sample has everyone."""
    block = hashes(0, users) % BLOCKS
    weights: np.ndarray = (np.arange(-1, BLOCKS)[:, None] != block).astype(float)
    return weights


def divide(part: np.ndarray, whole: np.ndarray) -> np.ndarray:
    """Divide, with NaN where there is nothing to divide by."""
    quotient: np.ndarray = part / np.where(whole > 0, whole, np.nan)
    return quotient


def share(part: float, whole: float) -> float:
    """Divide two numbers, with NaN if there is nothing to divide by."""
    return float(part) / float(whole) if whole else np.nan


def chance_bias(spread: Callable[[np.ndarray], np.ndarray], values: np.ndarray, sizes: np.ndarray) -> float:
    """Estimate how far noise alone moves a spread between groups, such as a gap, from its true value.

    Equal groups never measure equal, so a gap is too wide on average, and the more so in a noisier run. That is no
    variance, and the jackknife does not see it. `values` is samples × groups, and `sizes` has the groups' sizes.
    """
    if values.shape[1] < 2 or np.isnan(values).any():
        return np.nan
    measured, centre = values[0], np.average(values[0], weights=sizes)
    deviations = (values[1:] - values[1:].mean(axis=0)) * np.sqrt((BLOCKS - 1) / BLOCKS)
    # The measured groups lie further apart than the true ones. Keep only the distance that noise cannot explain.
    distance = np.nansum(divide((measured - centre) ** 2, (deviations**2).sum(axis=0)))
    by_chance = chdtri(len(measured) - 1, 0.01)
    likely = centre + (measured - centre) * np.sqrt(1 - by_chance / max(distance, by_chance))
    noise = np.random.default_rng(0).standard_normal((DRAWS, BLOCKS)) @ deviations
    # With each draw's opposite beside it, the noise cancels exactly wherever the spread is linear.
    noisy = np.maximum(likely + np.vstack([noise, -noise]), 0)
    return float(np.mean(np.nan_to_num(spread(noisy) - spread(likely))))
