"""The model by which `most_useful` judges a set of rows, and one user's view of it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

TARGETS, RIVALS, TOP = 200, 100, 10
"""The proxy's best unseen items have a gain, the next ones only compete for places, and a list has ten places."""
CORRELATED = 500
"""With a seen list, the search compares the scores of this many unseen items."""
DISCOUNT = (1 / np.log2(np.arange(TOP) + 2)).astype(np.float32)


def best(scores: np.ndarray, count: int) -> np.ndarray:
    """Return the positions of the highest scores, best first."""
    top = np.argpartition(-scores, count)[:count] if count < len(scores) else np.arange(len(scores))
    return top[np.argsort(-scores[top], kind="stable")]


@dataclass
class Task:
    """One user's rows, and what the proxy recommends from all of them.

    The columns are the user's own items, in the order of their rows, and then the unseen items, best first.
    """

    adds: np.ndarray
    """What each row adds to the score of each column."""
    gain: np.ndarray
    """What each column is worth in a list. The user's own items are worth nothing, unless repeats count."""
    cost: np.ndarray
    """What keeping each row costs in privacy."""
    exclude_seen: str
    """The study's rule for seen items."""

    @property
    def rows(self) -> int:
        """The number of the user's rows."""
        return len(self.adds)

    @cached_property
    def ideal(self) -> float:
        """The DCG of the list that all the rows give."""
        top = np.sort(self.gain)[::-1][:TOP]
        return max(float(top @ DISCOUNT[: len(top)]), 1e-12)

    def barred(self, kept: np.ndarray) -> np.ndarray:
        """Return the columns that cannot be recommended if these rows are kept."""
        return {"history": np.arange(self.rows), "none": kept[:0]}.get(self.exclude_seen, kept)

    def quality(self, kept: np.ndarray) -> float:
        """Return the share of the ideal DCG that the list from these rows reaches."""
        scores = self.adds[kept].sum(axis=0)
        scores[self.barred(kept)] = -np.inf
        top = best(scores, TOP)
        return float(self.gain[top] @ DISCOUNT[: len(top)]) / self.ideal


def task_of(
    weights: np.ndarray, judge: np.ndarray, own: np.ndarray, liked: np.ndarray, cost: np.ndarray, exclude_seen: str
) -> Task:
    """Cut one user's task out of the proxy.

    `weights` say what is worth recommending, and `judge` what the kept rows would recommend. `own` has each row's item
    in them, or -1 for one that they do not know.
    """
    # A negative row, or one of an unknown item, adds nothing to any score, but still bars its item.
    teaches = (own >= 0) & liked
    scores = weights[own[teaches]].sum(axis=0)
    own_scores = np.where(teaches & (exclude_seen == "none"), scores[own], 0)
    scores[own[own >= 0]] = -np.inf
    unseen = best(scores, CORRELATED if exclude_seen == "history" else TARGETS + RIVALS)
    unseen = unseen[np.isfinite(scores[unseen])]
    columns = np.append(own, unseen)
    adds = np.zeros((len(own), len(columns)), np.float32)
    adds[teaches] = judge[own[teaches]].take(columns, axis=1) * (columns >= 0)
    wanted = np.append(own_scores, np.where(np.arange(len(unseen)) < TARGETS, scores[unseen], 0))
    return Task(adds, np.maximum(wanted, 0).astype(np.float32) ** 2, cost, exclude_seen)
