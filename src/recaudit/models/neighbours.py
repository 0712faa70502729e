"""What the models share that link each item to a few others, and so suit a catalogue of any size."""

from abc import abstractmethod

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array, diags_array, vstack

from recaudit.models.ages import TRENDING, Ages, Decaying, weighted
from recaudit.models.base import Scorer, Sparse, Training
from recaudit.models.top import blocks, strongest


class Neighbours(Decaying):
    """Scores an item by its links from the user's own items."""

    neighbours: int = Field(100, ge=1, description="The links that each item keeps.")

    def memory(self, users: int, items: int, rows: int) -> int:
        """Count the links of every item."""
        return 40 * items * self.neighbours

    @abstractmethod
    def links(self, x: csr_array) -> csr_array:
        """Return an items × items matrix, whose row for an item is what it adds to each score."""

    def fit(self, data: Training) -> Scorer:
        """Link the items. Among those that no link reaches, the popular or the trending ones come first."""
        x = weighted(data, self.half_life)
        links = self.links(x)
        rest = Ages.of(data).trending(TRENDING) if self.half_life else x.sum(axis=0) / x.shape[0]
        return Sparse(np.float32(1e-20) * rest, lambda rows: x[rows] @ links)

    def nearest(self, left: csr_array, right: csr_array) -> csr_array:
        """Return the largest entries in each row of a square product, without its diagonal."""
        parts = []
        for block in blocks(left.shape[0], min(right.shape[1], 2**12)):
            product = left[block] @ right
            product.data[
                product.indices == block.start + np.repeat(np.arange(product.shape[0]), np.diff(product.indptr))
            ] = 0
            parts.append(strongest(product, self.neighbours))
        return csr_array(vstack(parts, format="csr"))


def scaled(x: csr_array, by: np.ndarray) -> csr_array:
    """Divide each row by its number, unless that is 0."""
    return csr_array(diags_array(1 / np.where(by > 1e-30, by, 1).astype(np.float32)) @ x)
