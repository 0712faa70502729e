"""The metrics of fairness to users."""

import math
from abc import abstractmethod

import numpy as np

from recaudit.metrics import fairness
from recaudit.metrics.base import Metric, Resampled
from recaudit.metrics.exposure import expected_coverage
from recaudit.metrics.hits import accuracy, graded_ndcg
from recaudit.metrics.lists import ScoredLists
from recaudit.protocol.categories import mix
from recaudit.stats.jackknife import chance_bias, divide


def group_totals(lists: ScoredLists, values: np.ndarray | float) -> np.ndarray:
    """Return a samples × groups array of the sums of the users' values."""
    values = np.broadcast_to(values, len(lists.item))
    sums = [lists.weights[:, own] @ values[own] for own in lists.user_members]
    return np.array(sums).reshape(-1, len(lists.weights)).T


class GroupSpread(Resampled):
    """How far apart the user groups are on some value, which by default is their mean nDCG."""

    topic = "users"
    higher_is_better = False
    between_groups = True
    follows_test_size = True

    @abstractmethod
    def spread(self, values: np.ndarray) -> np.ndarray:
        """Reduce the groups' values, which lie along the last axis, to one."""

    def by_user(self, lists: ScoredLists) -> np.ndarray:
        """Return the value whose group means are compared."""
        return accuracy(lists.hits, lists.relevant.count_nonzero(axis=1))["ndcg"]

    def by_group(self, lists: ScoredLists) -> np.ndarray:
        """Return a samples × groups array of the groups' values."""
        return divide(group_totals(lists, self.by_user(lists)), group_totals(lists, 1))

    def samples(self, lists: ScoredLists) -> np.ndarray:
        """Return the spread in each sample."""
        return self.spread(self.by_group(lists))

    def chance(self, lists: ScoredLists) -> float:
        """Estimate how much wider noise makes the spread."""
        return chance_bias(self.spread, self.by_group(lists), group_totals(lists, 1)[0])


class NDCGGap(GroupSpread):
    """The best served user group's nDCG minus the worst's. It shrinks whenever accuracy does."""

    label = "nDCG gap"

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Subtract the worst from the best."""
        return fairness.gap(values)


class NDCGRatio(GroupSpread):
    """The worst served user group's nDCG divided by the best's."""

    label = "worst-to-best group nDCG"
    higher_is_better = True

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Divide the worst by the best."""
        return fairness.ratio(values)


class MeanAbsoluteDifference(GroupSpread):
    """The mean absolute difference in nDCG over all pairs of user groups.

    Deldjoo, Anelli, Zamani, Bellogín and Di Noia, UMUAI 2021.
    """

    label = "MAD"

    def by_user(self, lists: ScoredLists) -> np.ndarray:
        """Return each user's nDCG, with the gain that `mad_gain` asks for."""
        if lists.conventions.mad_gain == "exponential":
            return graded_ndcg(lists.item, lists.ratings)
        return super().by_user(lists)

    def spread(self, values: np.ndarray) -> np.ndarray:
        """Average the differences."""
        return fairness.mad(values)


class CoverageGap(NDCGGap):
    """The gap between user groups in the share of the catalogue that they are shown, compared at equal sizes."""

    label = "coverage gap"
    follows_test_size = False

    def by_group(self, lists: ScoredLists) -> np.ndarray:
        """Return each group's coverage, by default as it would be at the smallest group's size."""
        sizes, shown = group_totals(lists, 1).astype(int), lists.shown[:, lists.in_catalogue]
        coverage = np.full(sizes.shape, np.nan)
        for group, own in enumerate(lists.user_members):
            # Most of a large catalogue is in no list.
            used = np.unique(shown[own].indices)
            for sample, counts in enumerate((lists.weights[:, own] @ shown[own][:, used]).astype(int)):
                size = sizes[sample, group]
                if compared_at := sizes[sample].min() if lists.conventions.coverage_gap == "equal_size" else size:
                    coverage[sample, group] = expected_coverage(counts, size, compared_at, shown.shape[1])
        return coverage


class Miscalibration(Metric):
    """How far a list's mix of categories is from that of the user's kept rows, as a KL divergence.

    Steck, RecSys 2018.
    """

    topic = "users"
    higher_is_better = False
    bounds = (0, math.inf)

    def measure(self, lists: ScoredLists) -> np.ndarray:
        """Compare each user's two mixes."""
        categories, kept = lists.context.categories, lists.context.kept
        # In blocks, since there can be thousands of categories.
        parts = (slice(start, start + 256) for start in range(0, len(lists.item), 256))
        return np.concatenate(
            [fairness.miscalibration(mix(kept[own], categories), mix(lists.shown[own], categories)) for own in parts]
        )
