"""BPR in a compiled loop: one triple at a time, under Adagrad with one accumulator for each user and item."""

import math

import numpy as np
from numba import njit

from recaudit.models.base import Scorer, Training
from recaudit.models.gradient import Pairwise
from recaudit.models.sampling import nth_unseen, positives
from recaudit.models.weighting import RowWeights

ACCUMULATED = 0.1
"""Where each accumulator starts, which keeps the first steps small."""
START = 0.1
"""The standard deviation of the embeddings at the start."""


# These flags let sums be vectorized. The others of `fastmath` would hide an infinity.
@njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def steps(
    table: np.ndarray, squares: np.ndarray, triples: np.ndarray, weight: np.ndarray, lr: float, l2: float
) -> np.ndarray:
    """Take a step for each (user, positive, negative) row of `triples`, and return the margins before the steps."""
    factors, margins = table.shape[1], np.empty(len(triples), np.float32)
    slopes, rates, decay = np.empty((3, factors), np.float32), np.empty(3, np.float32), np.float32(l2)
    for row in range(len(triples)):
        user, positive, negative = table[triples[row, 0]], table[triples[row, 1]], table[triples[row, 2]]
        margin = np.float32(0)
        for f in range(factors):
            margin += user[f] * (positive[f] - negative[f])
        margins[row], pull = margin, weight[row] / (np.float32(1) + np.exp(margin))
        for f in range(factors):
            slopes[0, f] = pull * (positive[f] - negative[f]) - decay * user[f]
            slopes[1, f] = pull * user[f] - decay * positive[f]
            slopes[2, f] = -pull * user[f] - decay * negative[f]
        for role in range(3):
            length = np.float32(0)
            for f in range(factors):
                length += slopes[role, f] * slopes[role, f]
            squares[triples[row, role]] += length / np.float32(factors)
            rates[role] = np.float32(lr) / np.sqrt(squares[triples[row, role]])
        for role in range(3):
            embedding, rate = table[triples[row, role]], rates[role]
            for f in range(factors):
                embedding[f] += rate * slopes[role, f]
    return margins


class Factors:
    """One table of user rows followed by item rows, as an `epochs.Learner`."""

    def __init__(self, settings: Pairwise, data: Training, weights: RowWeights) -> None:
        self.settings, self.matrix, self.weights = settings, data.matrix, weights
        self.users, self.items = data.matrix.shape
        self.rng, self.degree = np.random.default_rng(data.seed), np.diff(data.matrix.indptr)
        self.table = START * self.rng.standard_normal((self.users + self.items, settings.factors), np.float32)
        self.squares = np.full(len(self.table), ACCUMULATED, np.float32)
        # There are no batches here. Stopping counts the steps that Adam would take, so that it means the same.
        self.epoch_steps = math.ceil(data.matrix.nnz / (settings.batch_size or max(1024, len(self.table) // 10)))

    def triples(self) -> np.ndarray:
        """Return an epoch's triples in random order, numbered as in `table`. A user who has every item is left out."""
        user, positive = positives(self.matrix, self.settings.sampling, self.rng)
        nth = (self.rng.random(len(user)) * (self.items - self.degree[user])).astype(np.int64)
        negative = nth_unseen(self.matrix.indptr, self.matrix.indices, self.items, user, nth)
        triples = np.column_stack([user, positive + self.users, negative + self.users])
        return triples.take(self.rng.permutation(len(user)), axis=0)

    def epoch(self) -> bool:
        """Go through the triples. Weights that move are updated twenty times on the way."""
        for part in np.array_split(self.triples(), 20 if self.weights.robust else 1):
            weight = self.weights.of(part[:, 0], part[:, 1] - self.users)
            margins = steps(self.table, self.squares, part, weight, self.settings.lr, self.settings.l2)
            if self.weights.robust:
                self.weights.update(part[:, 0], np.logaddexp(0, -margins))
        return bool(np.isfinite(self.table).all())

    def scorer(self) -> Scorer:
        """Return a function that gives the dot products of a block of users with all items."""
        return lambda users: self.table[users] @ self.table[self.users :].T

    def state(self) -> np.ndarray:
        """Return a copy of the embeddings."""
        return self.table.copy()

    def restore(self, state: np.ndarray) -> None:
        """Put such a copy back."""
        self.table = state
