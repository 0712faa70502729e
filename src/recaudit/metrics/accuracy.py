"""The metrics of accuracy."""

from typing import ClassVar

import numpy as np

from recaudit.metrics.base import Metric, Resampled
from recaudit.metrics.hits import accuracy
from recaudit.metrics.lists import ScoredLists
from recaudit.stats.jackknife import divide


class Accuracy(Metric):
    """One of the formulas of `hits.accuracy`."""

    topic = "accuracy"
    bounds = (0, 1)
    formula: ClassVar[str]
    under: ClassVar[str | None] = None
    """The rule for seen items, if it is not the study's own."""

    def measure(self, lists: ScoredLists) -> np.ndarray:
        """Score each user's list."""
        hits = lists.within(lists.relevant, lists.item_under[self.under]) if self.under else lists.hits
        return accuracy(hits, lists.relevant.count_nonzero(axis=1))[self.formula]


class Precision(Accuracy):
    """The share of a list's k places that hold a relevant item."""

    formula = "precision"


class Recall(Accuracy):
    """The share of a user's relevant items that are in their list."""

    formula = "recall"


class Hit(Accuracy):
    """The share of users whose list has a relevant item."""

    formula = "hit"


class MeanAveragePrecision(Accuracy):
    """The precision at each relevant place of a list, summed and divided by the most hits that it could have."""

    label = "MAP"
    formula = "map"


class ReciprocalRank(Metric):
    """One divided by the place of a list's first relevant item, or 0 if it has none."""

    label = "MRR"
    topic = "accuracy"
    bounds = (0, 1)

    def measure(self, lists: ScoredLists) -> np.ndarray:
        """Score each user's list."""
        ranks: np.ndarray = lists.hits.any(axis=1) / (lists.hits.argmax(axis=1) + 1)
        return ranks


class NDCG(Accuracy):
    """How near a list is to the best possible one, from 0 to 1. A hit counts for more the higher it stands."""

    label = "nDCG"
    formula = "ndcg"


class NDCGKept(NDCG):
    """The nDCG when only the rows that are still on file are barred from the lists."""

    label = "nDCG (rows deleted)"
    under = "kept"


class NDCGHistory(NDCG):
    """The nDCG when all that a user has seen is barred, which needs a list of it."""

    label = "nDCG (with a seen list)"
    under = "history"


class NDCGHeld(NDCG):
    """The nDCG when only the rows that the model was given are barred."""

    label = "nDCG (only the model's rows barred)"
    under = "held"


class NDCGNew(NDCG):
    """The nDCG on the items alone that the user never had, when those that are still on file are barred."""

    label = "nDCG (new items)"

    def measure(self, lists: ScoredLists) -> np.ndarray:
        """Score the list of each user who has a relevant new item."""
        new = lists.relevant - lists.relevant * lists.history
        counts = new.count_nonzero(axis=1)
        ndcg = accuracy(lists.within(new, lists.item_under["kept"]), np.maximum(counts, 1))["ndcg"]
        return np.where(counts > 0, ndcg, np.nan)


class Repeats(Resampled):
    """The share of recommended items that the user had seen, when only the model's rows are barred."""

    higher_is_better = False

    def samples(self, lists: ScoredLists) -> np.ndarray:
        """Divide the seen places by all places."""
        item = lists.item_under["held"]
        seen = lists.within(lists.history, item).sum(axis=1)
        return divide(lists.weights @ seen, lists.weights @ (item >= 0).sum(axis=1))
