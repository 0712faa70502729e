"""User-based nearest neighbours. Resnick et al., CSCW 1994, in the form that Bufi et al. ran."""

from typing import Literal

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array

from recaudit.models.base import Model, Scorer, Training
from recaudit.models.top import best, blocks
from recaudit.seeds import hash_order


class UserKNN(Model):
    """Recommends what the users with the most similar histories chose.

    Each user lends their ratings to the users most similar to them, weighted by that similarity.
    """

    default_range = {"neighbours": [10, 20, 50, 100, 200, 400], "similarity": ["cosine", "jaccard"]}
    default_range |= {"direction": ["lend", "borrow"]}

    neighbours: int = Field(50, ge=1, description="The size of each neighbourhood.")
    similarity: Literal["cosine", "jaccard", "shifted_jaccard"] = Field(
        "cosine",
        description="Cosine on ratings, or Jaccard's J on sets. `shifted_jaccard` is 1 ÷ (2 − J), as published.",
    )
    direction: Literal["lend", "borrow"] = Field(
        "lend", description="`borrow` is RecBole's form: each user takes the ratings of those most similar to them."
    )
    binary: bool = Field(False, description="Treat every rating or count as 1.")
    include_self: bool = Field(True, description="Whether a user counts among their own neighbours.")

    def memory(self, users: int, items: int, rows: int) -> int:
        """Count the neighbours of every user."""
        return 40 * users * max(self.neighbours, 64)

    def fit(self, data: Training) -> Scorer:
        """Find the neighbours."""
        ratings = data.matrix if self.binary else data.ratings
        # One search, a little deeper than needed, serves a whole grid of neighbourhood sizes.
        key = (self.similarity, self.binary, self.include_self, max(self.neighbours, 64))
        if key not in data.shared:
            data.shared[key] = self.search(ratings if self.similarity == "cosine" else data.matrix, data, key[-1])
        lender, borrower, place, weight = data.shared[key]
        if self.direction == "borrow":
            lender, borrower = borrower, lender
        near = (place < self.neighbours) & (weight > 0)
        weights = csr_array((weight[near], (borrower[near], lender[near])), shape=(len(data.users),) * 2)
        return lambda users: (weights[users] @ ratings).toarray()

    def search(self, vectors: csr_array, data: Training, depth: int) -> list[np.ndarray]:
        """Return each user, their `depth` most similar users, the place of each and the similarity."""
        order = hash_order(data.seed, data.users).astype(np.int32)
        vectors = vectors[order]
        transposed, size = vectors.T.tocsr(), (vectors * vectors).sum(axis=1)
        norm = np.maximum(np.sqrt(size), 1e-12)
        found = []
        for block in blocks(len(order), len(order)):
            similarity = (vectors[block] @ transposed).toarray()
            if self.similarity == "cosine":
                similarity /= norm[block, None] * norm
            else:
                similarity /= size[block, None] + size - similarity
            if self.similarity == "shifted_jaccard":
                similarity = 1 / (2 - similarity)
            if not self.include_self:
                np.fill_diagonal(similarity[:, block], -np.inf)
            row, column, place = best(similarity, depth)
            found.append((order[row + block.start], order[column], place, similarity[row, column]))
        return [np.concatenate(values) for values in zip(*found, strict=True)]
