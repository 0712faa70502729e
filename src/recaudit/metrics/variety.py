"""How new and how varied a list is."""

import math

import numpy as np

from recaudit.context import needed
from recaudit.metrics.base import Metric
from recaudit.metrics.lists import ScoredLists
from recaudit.protocol.categories import unit_length
from recaudit.stats.jackknife import divide


class Novelty(Metric):
    """How little known the items of a list are: the mean of −log₂ of each one's share of the training users."""

    bounds = (0, math.inf)

    def measure(self, lists: ScoredLists) -> np.ndarray:
        """Average over each user's list. An unknown item counts as the rarest known one."""
        share = lists.context.item_facts["user_share"]
        rarest = needed(lists.context.known.items, "item_groups").facts["user_share"].min()
        return divide(lists.shown @ -np.log2(share.fillna(rarest).to_numpy()), (lists.item >= 0).sum(axis=1))


class Diversity(Metric):
    """How unlike each other the items of a list are: one minus the mean cosine between their categories."""

    bounds = (0, 1)

    def measure(self, lists: ScoredLists) -> np.ndarray:
        """Average over the pairs in each user's list."""
        # The squared length of the sum of unit vectors is their number, plus the cosine of every ordered pair.
        total, size = lists.shown @ unit_length(lists.context.categories), (lists.item >= 0).sum(axis=1)
        spread: np.ndarray = np.clip(1 - divide((total**2).sum(axis=1) - size, size * (size - 1)), 0, 1)
        return spread
