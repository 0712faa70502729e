"""Train RecBole's MultiVAE with a sparse input, and hand-derived gradients for its two item-wide layers."""

import math
from collections.abc import Callable, Iterator

import numpy as np
import torch
from recbole.model.general_recommender import MultiVAE
from scipy.sparse import csr_array
from torch.nn.functional import linear

from recaudit.models.base import Scorer, Training
from recaudit.models.nets import shim
from recaudit.models.nets.adversary import Adversary
from recaudit.models.nets.sparse import Sparse
from recaudit.models.top import blocks

Batch = tuple[csr_array, csr_array, np.ndarray]
"""Some users' rows, what dropout leaves of them, and the users' numbers."""


class Net(MultiVAE):
    """This network is RecBole's MultiVAE with one hidden layer on each side, as a `loop.Trainable`.

    The weight of the KL term rises by 1 / `anneal_steps` a step, up to `anneal_cap`. `noise` is the standard deviation
    of the draw in `reparameterize`.
    """

    def __init__(
        self,
        data: Training,
        hidden: int,
        latent: int,
        dropout: float,
        batch_size: int,
        anneal_cap: float,
        anneal_steps: int,
        noise: float,
        adversary: float = 0,
    ) -> None:
        config = shim.config(
            mlp_hidden_size=[hidden],
            # RecBole's figure covers the mean and the variance.
            latent_dimension=2 * latent,
            dropout_prob=dropout,
            anneal_cap=anneal_cap,
            total_anneal_steps=anneal_steps,
        )
        super().__init__(config, shim.MatrixDataset(data.matrix))
        self.adversary = Adversary(data.context.user_group, latent, adversary) if adversary else None
        self.to(data.device)
        self.device, self.batch_size, self.noise = data.device, batch_size, noise
        self.epoch_steps = math.ceil(self.n_users / batch_size)
        # Each user's row is scaled to length 1, as RecBole does in every pass.
        self.inputs = csr_array(data.matrix * (np.diff(data.matrix.indptr) ** -0.5).astype(np.float32)[:, None])
        first, last = self.encoder[0], self.decoder[-1]
        # Stored items × hidden, so that a user's items are rows to add up.
        self.first = first.weight.detach().T.contiguous()
        first.weight = torch.nn.Parameter(self.first.T)
        # Stored hidden × items, which is the quicker shape in which to get its gradient.
        self.last, self.bias = last.weight.detach().T.contiguous(), last.bias.detach()
        last.weight = torch.nn.Parameter(self.last.T)
        self.inner = [first.bias, *self.encoder[-1].parameters(), *self.decoder[0].parameters()]
        self.inner += self.adversary.parameters() if self.adversary else []
        self.weights = [self.first, self.last, self.bias, *self.inner]

    def build_histroy_items(self, dataset: shim.MatrixDataset) -> None:
        """Skip RecBole's table of histories, which pads each to the longest. `inputs` takes its place."""

    def reparameterize(self, mean: torch.Tensor, log_variance: torch.Tensor) -> torch.Tensor:
        """Draw the latent vector as RecBole does, but with our setting in place of its fixed noise of 0.01."""
        if not self.training:
            return mean
        return mean + torch.zeros_like(mean).normal_(std=self.noise) * torch.exp(0.5 * log_variance)

    def batches(self, rng: np.random.Generator) -> Iterator[Batch]:
        """Yield each batch of one epoch."""
        order = rng.permutation(self.n_users)
        for start in range(0, len(order), self.batch_size):
            users = order[start : start + self.batch_size]
            rows = self.inputs[users]
            shown = rows.copy()
            kept = rng.random(rows.nnz, np.float32) >= self.drop_out
            shown.data *= kept / np.float32(1 - self.drop_out)
            shown.eliminate_zeros()
            yield rows, shown, users

    def middle(self, summed: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor, torch.Tensor]:
        """Run the layers between the two item-wide ones.

        `summed` is the input times the first layer's weights. Return the last layer's input, and the mean and log
        variance of the latent vector.
        """
        to_latent, from_latent = self.encoder[-1], self.decoder[0]
        encoded = torch.tanh(summed + self.encoder[0].bias)
        mean, log_variance = linear(encoded, to_latent.weight, to_latent.bias).chunk(2, dim=1)
        decoded = linear(self.reparameterize(mean, log_variance), from_latent.weight, from_latent.bias)
        return torch.tanh(decoded), mean, log_variance

    def gradients(self, batch: Batch) -> tuple[Callable[[], torch.Tensor], list[torch.Tensor]]:
        """Return a function that gives the batch's loss, and the loss's gradient for each of `weights`."""
        rows, shown, users = batch
        self.train()
        self.update += 1
        anneal = (
            min(self.anneal_cap, self.update / self.total_anneal_steps) if self.total_anneal_steps else self.anneal_cap
        )
        summed = (Sparse.of(shown, self.device) @ self.first).requires_grad_()
        hidden, mean, log_variance = self.middle(summed)
        divergence = -0.5 * anneal * (1 + log_variance - mean**2 - log_variance.exp()).sum(dim=1).mean()

        size, counts = rows.shape[0], np.diff(rows.indptr)
        # These are the positions of the users' own items in the flattened users × items logits.
        cells = torch.from_numpy(np.repeat(np.arange(size), counts) * self.n_items + rows.indices).to(self.device)
        share = torch.from_numpy((counts / size).astype(np.float32)).to(self.device)
        values, loss = hidden.detach(), divergence.detach().clone()
        last_slope, bias_slope = torch.zeros_like(self.last), torch.zeros_like(self.bias)
        hidden_slope = torch.empty_like(values)
        # In blocks, the users × items logits stay in the processor's cache.
        for block in blocks(size, 2 * self.n_items):
            slope = torch.softmax(linear(values[block], self.last.T, self.bias), dim=1)
            own = cells[rows.indptr[block.start] : rows.indptr[block.stop]] - block.start * self.n_items
            loss -= slope.take(own).clamp_(min=1e-37).log_().sum() / size
            # The gradient for the logits is (softmax × the user's count of items − 1 at their own items) / size.
            slope.mul_(share[block, None]).put_(own, values.new_full(own.shape, -1 / size), accumulate=True)
            last_slope += linear(values[block].T, slope.T)
            bias_slope += slope.sum(dim=0)
            hidden_slope[block] = linear(slope, self.last)
        # The product with `hidden_slope` has that gradient for `hidden`, so autograd can do the small inner layers.
        objective = (hidden * hidden_slope).sum() + divergence
        if self.adversary:
            objective = objective + self.adversary.loss(mean, users)
        summed_slope, *inner = torch.autograd.grad(objective, [summed, *self.inner])
        return lambda: loss, [Sparse.of(shown.T.tocsr(), self.device) @ summed_slope, last_slope, bias_slope, *inner]

    def scorer(self) -> Scorer:
        """Return a function that gives the logits of all items for a block of users."""

        @torch.no_grad()
        def score(users: np.ndarray) -> np.ndarray:
            self.eval()
            hidden = self.middle(Sparse.of(self.inputs[users], self.device) @ self.first)[0]
            return linear(hidden, self.last.T, self.bias).cpu().numpy()

        return score
