"""One method of each kind, written outside the package. my_methods.yaml runs them."""

import numpy as np

from recaudit.interventions.base import Intervention
from recaudit.models.base import Model
from recaudit.rerankers.base import Reranker


class SharedUsers(Model):
    """Scores an item by the users that it shares with the user's own items."""

    damping: float = 0.5

    def fit(self, data):
        x = data.matrix
        popularity = x.sum(axis=0) ** self.damping
        return lambda users: (x[users] @ x.T @ x).toarray() / popularity


class DropRareItems(Intervention):
    """Deletes the rows of items so rare that they could identify a user."""

    fewest: int = 5

    def apply(self, rows, context):
        return rows[rows.groupby("item")["user"].transform("size") >= self.fewest]


class TailFirst(Reranker):
    """Moves each tail item up by a number of places."""

    places: int = 5

    def choose(self, pool, k, context):
        position = np.arange(pool.item.shape[1]) - self.places * context.tail[pool.item]
        return np.argsort(np.where(pool.item < 0, np.inf, position), axis=1, kind="stable")[:, :k]
