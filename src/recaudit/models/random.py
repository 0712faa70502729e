"""The chance floor."""

import numpy as np

from recaudit.models.base import Model, Scorer, Training
from recaudit.seeds import generator


class Random(Model):
    """Shows each user items at random."""

    floor = True
    default_range = {}

    def fit(self, data: Training) -> Scorer:
        """Learn nothing, and draw each user's scores from their id."""
        return lambda users: np.stack(
            [generator(data.seed, name).random(len(data.items), np.float32) for name in data.users[users]]
        )
