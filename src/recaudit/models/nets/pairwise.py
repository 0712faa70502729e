"""Sample triples and compute the hand-derived gradient of the BPR loss, for embedding models."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import torch
from scipy.sparse import csr_array
from torch.nn.functional import linear, softplus

from recaudit.models.base import Scorer, Training
from recaudit.models.gradient import Pairwise
from recaudit.models.nets.triples import penalize, slopes
from recaudit.models.sampling import nth_unseen, positives
from recaudit.models.weighting import RowWeights


class Sampler:
    """Draw (user, positive, negative) triples."""

    def __init__(self, matrix: csr_array, sampling: str) -> None:
        self.matrix, self.sampling = matrix, sampling
        self.items, self.degree = matrix.shape[1], np.diff(matrix.indptr)

    def epoch(self, rng: np.random.Generator) -> np.ndarray:
        """Return one epoch's triples, shuffled, as the columns of an array with three rows."""
        user, positive = positives(self.matrix, self.sampling, rng)
        nth = rng.integers(self.items - self.degree[user])
        negative = nth_unseen(self.matrix.indptr, self.matrix.indices, self.items, user, nth)
        return np.stack([user, positive, negative]).take(rng.permutation(len(user)), axis=1)


class PairwiseNet:
    """This mixin makes a RecBole embedding model a `loop.Trainable` with the BPR loss.

    It trains one table of user rows followed by item rows, of which RecBole's two embeddings are views.
    """

    user_embedding: torch.nn.Embedding
    item_embedding: torch.nn.Embedding
    scale = 1.0
    row_weights: RowWeights | None = None

    def join(self, settings: Pairwise, data: Training) -> None:
        """Join RecBole's two embeddings into one table, and set up training. Call it after RecBole's `__init__`."""
        users = len(data.users)
        self.table = torch.cat([self.user_embedding.weight, self.item_embedding.weight]).detach().to(data.device)
        self.user_embedding.weight = torch.nn.Parameter(self.table[:users])
        self.item_embedding.weight = torch.nn.Parameter(self.table[users:])
        self.weights, self.l2, self.first_item = [self.table], settings.l2, users
        self.batch_size = settings.batch_size or max(1024, len(self.table) // 10)
        self.sampler = Sampler(data.matrix, settings.sampling)
        self.epoch_steps = math.ceil(data.matrix.nnz / self.batch_size)

    def smooth(self, table: torch.Tensor) -> torch.Tensor:
        """Return the embeddings that are used for scoring, before they are multiplied by `scale`.

        An override must be linear and symmetric, because `gradients` also uses it to carry the gradient back.
        """
        return table

    def batches(self, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Yield each batch of one epoch as an array of users, positives and negatives, numbered as in `table`."""
        triples = self.sampler.epoch(rng).astype(np.int32)
        triples[1:] += self.first_item
        for start in range(0, triples.shape[1], self.batch_size):
            yield np.ascontiguousarray(triples[:, start : start + self.batch_size])

    def gradients(self, batch: np.ndarray) -> tuple[Callable[[], torch.Tensor], list[torch.Tensor]]:
        """Return a function that computes the batch's loss, and the loss's gradient for `table`."""
        size, user = batch.shape[1], batch[0]
        weight = (
            self.row_weights.of(user, batch[1] - self.first_item) if self.row_weights else np.ones(size, np.float32)
        )
        margins, gradient = slopes(self.smooth(self.table), batch, weight / size, self.scale**2)
        gradient = self.smooth(gradient)
        if self.row_weights:
            self.row_weights.update(user, np.logaddexp(0, -margins))
        if self.l2:
            penalize(gradient, self.table, batch, self.l2 / size)

        def loss() -> torch.Tensor:
            squares = self.table.square().sum(dim=1)[torch.from_numpy(batch)].sum()
            return softplus(-torch.from_numpy(margins)).mean() + self.l2 * squares.cpu() / (2 * size)

        return loss, [gradient]

    def scorer(self) -> Scorer:
        """Return a function that gives the dot products of a block of users with all items."""
        final = self.smooth(self.table) * self.scale
        return lambda users: linear(final[torch.from_numpy(users)], final[self.first_item :]).cpu().numpy()
