"""The lists of one run on one part, with all that a metric may want to know about them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.context import Context
from recaudit.metrics.exposure import Exposure
from recaudit.pairs import lookup
from recaudit.stats.jackknife import sample_weights


@dataclass(frozen=True)
class Conventions:
    """The settings of the protocol that decide how lists are scored."""

    positive_threshold: float | None
    exclude_seen: str
    min_group_size: int
    mad_gain: str
    coverage_gap: str
    entropy_over: str


@dataclass(frozen=True)
class ScoredLists:
    """Every array here has a row for each of `context.users`, who are those with a positive held-out row."""

    context: Context
    conventions: Conventions
    item_under: dict[str, np.ndarray]
    """The lists under each rule for seen items. `item` has those under the study's own."""
    relevant: csr_array
    """A users × items matrix of the positive held-out pairs."""
    ratings: csr_array
    """The same pairs with their ratings or counts, or with ones if the data has none."""
    history: csr_array
    """A users × items matrix of all that the users had seen, whether it was deleted or not."""
    excluded: csr_array
    """A users × items matrix of the pairs that were barred from the lists."""
    user_code: np.ndarray
    """Each user's main group as 0, 1, ..., or -1 if they are in none that counts in gaps."""
    item_members: list[np.ndarray]
    """For each main item group that counts in gaps, the positions of its items within the catalogue."""

    @property
    def item(self) -> np.ndarray:
        """A users × k array of positions in `context.items`, best first. A short list is padded with -1."""
        return self.item_under[self.conventions.exclude_seen]

    @cached_property
    def hits(self) -> np.ndarray:
        """A users × k array that marks the relevant places."""
        return self.within(self.relevant, self.item)

    @cached_property
    def shown(self) -> csr_array:
        """A users × items matrix with a 1 for each recommended pair."""
        user, place = np.nonzero(self.item >= 0)
        return csr_array((np.ones(len(user), int), (user, self.item[user, place])), shape=self.relevant.shape)

    @cached_property
    def in_catalogue(self) -> np.ndarray:
        """Whether each item is in the catalogue over which exposure is measured."""
        return self.context.item_facts["in_catalogue"].eq(True).to_numpy()

    @cached_property
    def user_members(self) -> list[np.ndarray]:
        """For each main user group that counts in gaps, the positions of its users."""
        return [np.flatnonzero(self.user_code == code) for code in np.unique(self.user_code[self.user_code >= 0])]

    @cached_property
    def weights(self) -> np.ndarray:
        """A samples × users array with a 1 where a sample has the user. The first sample has everyone."""
        return sample_weights(self.context.users)

    @cached_property
    def exposure(self) -> Exposure:
        """How often each item of the catalogue is recommended."""
        return Exposure.of(self.shown[:, self.in_catalogue], self.weights)

    @cached_property
    def provider_exposure(self) -> Exposure:
        """How often each of the catalogue's providers is recommended."""
        provider = pd.factorize(self.context.provider_code[self.in_catalogue])[0]
        supplies = csr_array((np.ones(len(provider)), (np.arange(len(provider)), provider)))
        return Exposure.of(self.shown[:, self.in_catalogue] @ supplies, self.weights)

    @cached_property
    def item_membership(self) -> csr_array:
        """A catalogue × groups matrix with a 1 where an item is in one of `item_members`."""
        item = np.concatenate([np.empty(0, int), *self.item_members])
        group = np.repeat(np.arange(len(self.item_members)), [len(own) for own in self.item_members])
        return csr_array((np.ones(len(item)), (item, group)), shape=(self.in_catalogue.sum(), len(self.item_members)))

    @staticmethod
    def within(pairs: csr_array, item: np.ndarray) -> np.ndarray:
        """Mark the places of these users × k lists whose pair is in the matrix."""
        return lookup(pairs, np.arange(len(item))[:, None], item) > 0

    def of_users(self, positions: np.ndarray) -> "ScoredLists":
        """Return the lists of some of the users."""
        return replace(
            self,
            context=self.context.of_users(positions),
            item_under={mode: item[positions] for mode, item in self.item_under.items()},
            relevant=self.relevant[positions],
            ratings=self.ratings[positions],
            history=self.history[positions],
            excluded=self.excluded[positions],
            user_code=self.user_code[positions],
        )
