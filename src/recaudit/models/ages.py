"""Weigh the training events by their age."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.sparse import csr_array

from recaudit.data.times import check_times
from recaudit.models.base import Model, Training
from recaudit.pairs import encode
from recaudit.times import DAY

TRENDING = 7
"""The half-life of the list that a model which knows time gives to a user without rows."""


class Decaying(Model):
    """A model that can weigh each pair by its age."""

    half_life: float | None = Field(
        None, gt=0, description="In days. Each pair has the weight 2^(−age of its last event ÷ `half_life`)."
    )

    @property
    def needs(self) -> frozenset[str]:  # type: ignore[override]
        """The times are needed only to weigh the pairs."""
        return frozenset(["timestamp"] if self.half_life else [])


@dataclass
class Ages:
    """The age in days of each day on which a user had an item, in the order of the training matrix's cells."""

    matrix: csr_array
    age: np.ndarray
    starts: np.ndarray
    """Where each pair's days start. Its latest day comes first."""

    @classmethod
    def of(cls, data: Training) -> "Ages":
        """Work the ages out, once for all the settings of a grid."""
        if cls not in data.shared:
            time, as_of = data.events["timestamp"].to_numpy(float), data.context.as_of or 0
            user, item = encode(data.events["user"], data.users), encode(data.events["item"], data.items)
            if data.by_user:
                # From the end of the log, all events of someone who left years before it would weigh nothing.
                time = time + as_of - pd.Series(np.minimum(time, as_of)).groupby(user).transform("max").to_numpy()
            pair = user.astype(np.int64) * len(data.items) + item
            order = np.argsort(pair)
            # Only the events of repeated pairs need the slow sort by two keys.
            same = np.diff(pair[order], prepend=-1, append=-1) == 0
            repeated = order[twins := same[1:] | same[:-1]]
            order[twins] = repeated[np.lexsort([-time[repeated], pair[repeated]])]
            pair, time = pair[order], time[order]
            new_pair = np.diff(pair, prepend=-1) > 0
            new_day = new_pair | (np.diff(time // DAY, prepend=0) != 0)
            # A stray time in the future counts as the present.
            age = (np.maximum(as_of - time[new_day], 0) / DAY).astype(np.float32)
            data.shared[cls] = cls(data.matrix, age, np.flatnonzero(new_pair[new_day]))
        found: Ages = data.shared[cls]
        return found

    def laid_out(self, weights: np.ndarray) -> csr_array:
        """Return a users × items matrix with a weight for each pair."""
        return csr_array((weights, self.matrix.indices, self.matrix.indptr), shape=self.matrix.shape)

    def latest(self, half_life: float) -> csr_array:
        """Weigh each pair by its last event."""
        return self.laid_out(np.exp2(-self.age[self.starts] / np.float32(half_life)))

    def every_day(self, half_life: float) -> csr_array:
        """Weigh each pair by all the days on which it occurred."""
        return self.laid_out(np.add.reduceat(np.exp2(-self.age / np.float32(half_life)), self.starts))

    def trending(self, half_life: float, within: float = np.inf) -> np.ndarray:
        """Sum the weights of each item's users of the last days, scaled to a top score of 1."""
        age = self.age[self.starts].astype(float)
        weights = np.exp2((age.min() - age) / half_life) * (age <= within)
        scores = np.bincount(self.matrix.indices, weights, self.matrix.shape[1])
        return np.asarray(scores / (scores.max() or 1), np.float32)


def weighted(data: Training, half_life: float | None) -> csr_array:
    """Return the training matrix, with its pairs weighed by their age if there is a half-life."""
    if half_life is None:
        return data.matrix
    check_times(data.events["timestamp"], as_dates=True)
    return Ages.of(data).latest(half_life)
