"""User fairness: gaps between groups, and how far lists are from users' tastes."""

import math
from itertools import combinations

import numpy as np

from recaudit.protocol.categories import SMOOTHING


def gap(values: np.ndarray) -> float:
    return float(np.ptp(values)) if len(values) > 1 else math.nan


def ratio(values: np.ndarray) -> float:
    return float(values.min() / values.max()) if len(values) > 1 and values.any() else math.nan


def mad(values: np.ndarray) -> float:
    return float(np.mean([abs(a - b) for a, b in combinations(values, 2)])) if len(values) > 1 else math.nan


def miscalibration(taste: np.ndarray, listed: np.ndarray) -> np.ndarray:
    """Each user's KL divergence of the list's category mix from their own; NaN without held rows."""
    blended = (1 - SMOOTHING) * listed + SMOOTHING * taste
    quotient = np.divide(taste, blended, out=np.ones_like(taste), where=taste > 0)
    return np.where(taste.any(axis=1), (taste * np.log(quotient)).sum(axis=1), np.nan)
