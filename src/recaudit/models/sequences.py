"""Each user's training events in the order of time, for a model that predicts what comes next."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from recaudit.models.base import Training
from recaudit.pairs import encode

PADDING = -1
PLACES = 2048
"""Users of like length are padded to one array of about this size, which wastes little and fits the cache."""


@dataclass
class Sequences:
    """The columns of all users' items, one user after another."""

    item: np.ndarray
    ends: np.ndarray
    sizes: np.ndarray

    @classmethod
    def of(cls, data: Training) -> "Sequences":
        """Order the kept events. Ties keep the split's order, and a made-up event without a time is first."""
        user, item = encode(data.events["user"], data.users), encode(data.events["item"], data.items)
        order = np.lexsort([data.events["timestamp"].fillna(-np.inf).to_numpy(), user])
        sizes = np.bincount(user, minlength=len(data.users))
        return cls(item[order], np.cumsum(sizes), sizes)

    def latest(self, users: np.ndarray, most: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Yield the users in parts: their positions in `users`, and their latest items, padded at the end."""
        sizes = np.minimum(self.sizes[users], most)
        waiting = np.argsort(-sizes, kind="stable")
        while len(waiting):
            width = max(sizes[waiting[0]], 1)
            part, waiting = np.split(waiting, [max(PLACES // width, 1)])
            places, size = np.arange(width), sizes[part, None]
            items = self.item.take(self.ends[users[part], None] - size + places, mode="clip")
            yield part, np.where(places < size, items, PADDING).astype(np.int64)
