"""Bufi et al.'s one-number summaries of accuracy, provider fairness and user fairness."""

import math
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike

from recaudit.metrics.catalogue import MetricInfo

AXES = ("ndcg", "rsp", "mad")


def summary(label: str, meaning: str, higher_is_better: bool) -> MetricInfo:
    """Describe one of the summaries. They are worked out from other metrics, and so are no `Metric` themselves."""
    return MetricInfo(
        label=label, meaning=meaning, higher_is_better=higher_is_better, bounds=(0, math.inf), level="summary"
    )


SUMMARIES = {
    "distance": summary("distance", "The Euclidean distance from full in nDCG, RSP and MAD.", False),
    "distance_relative": summary("relative distance", "That distance with each axis relative to full.", False),
    "hypervolume": summary("hypervolume", "The volume that a run dominates in nDCG, RSP and MAD.", True),
}


def hypervolume(points: np.ndarray, reference: Sequence[float]) -> float:
    """Return the volume that these points, which are to be minimized, dominate. It is NaN if a coordinate is."""
    from pymoo.indicators.hv import HV

    return math.nan if np.isnan(points).any() else float(HV(ref_point=np.array(reference, float))(points))


def summaries(
    run: Mapping[str, ArrayLike], full: Mapping[str, ArrayLike], item_groups: float, reference: Sequence[float] | None
) -> dict[str, np.ndarray]:
    """Summarize a run beside its `full` run. The metrics are numbers, or arrays of their replicates."""
    point, origin = (np.stack([np.asarray(metrics[axis], float) for axis in AXES], axis=-1) for metrics in (run, full))
    relative = np.divide(point - origin, origin, out=np.where(point == origin, 0, np.nan), where=origin != 0)
    # RSP is at most √(groups − 1). At half of that range, accuracy still counts when RSP is at its worst.
    scale = 1 if reference else 2 * math.sqrt(max(item_groups - 1, 1))
    # One point dominates a box, whose sides reach to the reference.
    sides = np.array(reference or (0, 1, 1)) - point * [-1, 1 / scale, 1]
    return {
        "distance": np.linalg.norm(point - origin, axis=-1),
        "distance_relative": np.linalg.norm(relative, axis=-1),
        "hypervolume": np.maximum(sides, 0).prod(axis=-1),
    }
