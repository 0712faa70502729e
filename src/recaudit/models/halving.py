"""Successive halving: which of several fits go on after each round of training.

Plain halving goes by the scores so far, and so drops the low learning rates, which start slowly and often win. Here a
fit is judged by where its recent gain could still take it.
"""

import math
from collections.abc import Iterator
from itertools import count

from recaudit.models.base import Model
from recaudit.models.gradient import Gradient

OPTIMISM = 6
"""A fit is thought able to gain this many times what it gained in the second half of its checks."""
HEAT_BYTES = 10**9
"""The fits that take turns may hold this much together."""

Curve = list[float]
"""A fit's best validation score so far, after each check."""


def rounds(first: int) -> Iterator[int]:
    """Yield the number of checks at which each round ends."""
    return (first * 2**number for number in count())


def hope(curve: Curve) -> float:
    """Return the most that a fit can be expected to reach."""
    return curve[-1] + OPTIMISM * (curve[-1] - curve[len(curve) // 2 - 1])


def survivors(curves: dict[int, Curve], to_beat: float) -> list[int]:
    """Return the fits that go on: the leader, and the most hopeful of those that could pass it, up to half of all.

    Args:
        curves: Those of the fits that are still training, which are all of one length.
        to_beat: The best that a finished fit had reached after as many checks.
    """
    leader = max(curves, key=lambda fit: curves[fit][-1])
    ahead = [leader] if curves[leader][-1] > to_beat else []
    lead = max(curves[leader][-1], to_beat)
    chasing = [fit for fit in curves if fit not in ahead and hope(curves[fit]) > lead]
    chasing.sort(key=lambda fit: hope(curves[fit]), reverse=True)
    # Of the last two, one is stopped only when it has no hope.
    return [*ahead, *chasing][: max(2, math.ceil(len(curves) / 2))]


def can_pause(model: Model) -> bool:
    """Say whether a model can train in rounds. A class with a `fit` of its own cannot."""
    return isinstance(model, Gradient) and type(model).fit is Gradient.fit


def heat_size(models: list[Model], users: int, items: int, rows: int) -> int:
    """Return how many fits take turns at once. It goes by the data alone, so every machine gets the same winner."""
    return max(1, HEAT_BYTES // max(1, *(model.memory(users, items, rows) for model in models)))


def search_memory(models: list[Model], users: int, items: int, rows: int) -> int:
    """Return the most bytes that a search holds, which are its best fit so far and the fits in training."""
    one = max(model.memory(users, items, rows) for model in models)
    training = max(one, HEAT_BYTES) if can_pause(models[0]) else one
    return min(one + training, one * len(models))
