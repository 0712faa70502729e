"""Bufi et al.'s one-number summaries of accuracy, provider fairness and user fairness."""

import math
from collections.abc import Sequence

import numpy as np
from pymoo.indicators.hv import HV

AXES = ("ndcg", "rsp", "mad")


def hypervolume(points: np.ndarray, reference: Sequence[float]) -> float:
    """Of points to be minimized; NaN if a coordinate is missing."""
    return math.nan if np.isnan(points).any() else float(HV(ref_point=np.array(reference, float))(points))


def summaries(run: dict[str, float], full: dict[str, float], reference: Sequence[float] | None) -> dict[str, float]:
    point, origin = (np.array([metrics[axis] for axis in AXES], float) for metrics in (run, full))
    relative = np.divide(point - origin, origin, out=np.where(point == origin, 0, np.nan), where=origin != 0)
    # RSP is at most √(groups − 1). At half of that range, accuracy still counts when RSP is at its worst.
    scale = 1 if reference else 2 * math.sqrt(max(run["item_groups"] - 1, 1))
    return {
        "distance": float(np.linalg.norm(point - origin)),
        "distance_relative": float(np.linalg.norm(relative)),
        "hypervolume": hypervolume(np.array([point * [-1, 1 / scale, 1]]), reference or (0, 1, 1)),
    }
