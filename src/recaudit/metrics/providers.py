"""The metrics of fairness to providers, which go by how often each item is recommended."""

import math

import numpy as np
from scipy.sparse import csr_array

from recaudit.metrics import exposure
from recaudit.metrics.base import Metric, Resampled
from recaudit.metrics.hits import discounts
from recaudit.metrics.lists import ScoredLists
from recaudit.stats.jackknife import chance_bias, divide


def by_item_group(lists: ScoredLists, pairs: csr_array) -> np.ndarray:
    """Count the pairs of a users × items matrix in each sample and item group."""
    counts: np.ndarray = lists.weights @ (pairs[:, lists.in_catalogue] @ lists.item_membership)
    return counts


class StatisticalParity(Resampled):
    """How unequal the item groups' chances of being recommended are, from 0 if they are equal upwards.

    It is their standard deviation divided by their mean. Zhu, Wang and Caverlee, SIGIR 2020.
    """

    label = "RSP"
    topic = "providers"
    higher_is_better = False
    bounds = (0, math.inf)

    def rates(self, lists: ScoredLists) -> np.ndarray:
        """Return a samples × groups array of recommended pairs divided by eligible pairs."""
        every_pair = np.outer(lists.weights.sum(axis=1), lists.item_membership.sum(axis=0))
        return divide(by_item_group(lists, lists.shown), every_pair - by_item_group(lists, lists.excluded))

    def samples(self, lists: ScoredLists) -> np.ndarray:
        """Return the spread of the rates in each sample."""
        return exposure.rsp(self.rates(lists))

    def chance(self, lists: ScoredLists) -> float:
        """Estimate how much wider noise makes the spread."""
        return chance_bias(exposure.rsp, self.rates(lists), np.array([len(own) for own in lists.item_members]))


class EqualOpportunity(StatisticalParity):
    """How unequal the item groups' chances are of being recommended to a user who does go on to choose them.

    It is the standard deviation of these chances divided by their mean. Zhu, Wang and Caverlee, SIGIR 2020.
    """

    label = "REO"

    def rates(self, lists: ScoredLists) -> np.ndarray:
        """Return the recommended share of each group's relevant pairs. A group without any is left out."""
        found, relevant = by_item_group(lists, lists.shown * lists.relevant), by_item_group(lists, lists.relevant)
        rates = divide(found, relevant)[:, relevant[0] > 0]
        # A sample that leaves out a small group's only relevant pairs says nothing new about it.
        return np.where(np.isnan(rates), rates[0], rates)

    def chance(self, lists: ScoredLists) -> float:
        """Estimate how much wider noise makes the spread."""
        sizes = lists.relevant.sum(axis=0)[lists.in_catalogue] @ lists.item_membership
        return chance_bias(exposure.rsp, self.rates(lists), sizes[sizes > 0])


class Coverage(Resampled):
    """The share of the catalogue that is in somebody's list."""

    topic = "providers"

    def samples(self, lists: ScoredLists) -> np.ndarray:
        """Count the items with any exposure."""
        return lists.exposure.coverage()


class Gini(Resampled):
    """How unequally the items are recommended, from 0 if all are equally often to 1 if one item takes every place."""

    label = "Gini"
    topic = "providers"
    higher_is_better = False

    def samples(self, lists: ScoredLists) -> np.ndarray:
        """Return the Gini index of each sample's exposure."""
        return lists.exposure.gini()


class ExposureGini(Gini):
    """The Gini index of the items' exposure, where a place counts for more the higher it stands in a list."""

    label = "Gini by rank"

    def samples(self, lists: ScoredLists) -> np.ndarray:
        """Weight each place by 1 ÷ log₂(rank + 1)."""
        user, place = np.nonzero(lists.item >= 0)
        weight = discounts(lists.item.shape[1])[place]
        shown = csr_array((weight, (user, lists.item[user, place])), shape=lists.relevant.shape)
        return exposure.Exposure.of(shown[:, lists.in_catalogue], lists.weights).gini()


class ProviderGini(Gini):
    """How unequally the providers are recommended, from 0 if all are equally often to 1 if one takes every place."""

    label = "provider Gini"

    def samples(self, lists: ScoredLists) -> np.ndarray:
        """Return the Gini index over all providers, however few items they have."""
        return lists.provider_exposure.gini()


class ProviderCoverage(Resampled):
    """The share of the providers that have an item in somebody's list."""

    label = "provider coverage"
    topic = "providers"

    def samples(self, lists: ScoredLists) -> np.ndarray:
        """Count the providers with any exposure."""
        return lists.provider_exposure.coverage()


class ProviderFloor(Resampled):
    """The share of all places that the least recommended fifth of the providers get. Equal exposure gives 0.2."""

    label = "provider floor"
    topic = "providers"

    def samples(self, lists: ScoredLists) -> np.ndarray:
        """Add up the lowest exposures."""
        return lists.provider_exposure.floor()


class Entropy(Resampled):
    """How evenly the items are recommended: the entropy of their exposure, scaled so that 1 is even."""

    topic = "providers"

    def samples(self, lists: ScoredLists) -> np.ndarray:
        """Return the entropy of each sample's exposure."""
        return lists.exposure.entropy(lists.conventions.entropy_over)


class Popularity(Metric):
    """The mean number of training rows of the items in a list."""

    topic = "providers"
    higher_is_better = False
    bounds = (0, math.inf)

    def measure(self, lists: ScoredLists) -> np.ndarray:
        """Average over each user's list."""
        counts = lists.context.item_facts["popularity"].fillna(0).to_numpy()
        return divide(lists.shown @ counts, (lists.item >= 0).sum(axis=1))


class TailShare(Resampled):
    """The share of recommended items that are outside the popular head."""

    label = "tail share"
    topic = "providers"

    def samples(self, lists: ScoredLists) -> np.ndarray:
        """Divide the places that hold a tail item by all places."""
        in_tail = lists.shown @ lists.context.tail.astype(int)
        return divide(lists.weights @ in_tail, lists.weights @ (lists.item >= 0).sum(axis=1))
