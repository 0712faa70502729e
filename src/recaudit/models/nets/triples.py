"""The gradient of the BPR loss over a batch of triples: in compiled loops on a CPU, and in torch on a GPU.

A batch has three rows: the users, the positives and the negatives, as row numbers of one table of embeddings.
"""

import numpy as np
import torch
from numba import njit


def slopes(table: torch.Tensor, batch: np.ndarray, weight: np.ndarray, scale: float) -> tuple[np.ndarray, torch.Tensor]:
    """Return the triples' margins times `scale`, and the gradient of the sum of weight × softplus(−margin)."""
    gradient = torch.zeros_like(table)
    if table.is_cpu:
        return add_slopes(gradient.numpy(), table.numpy(), batch, weight, np.float32(scale)), gradient
    return add_slopes_in_torch(gradient, table, batch, weight, scale), gradient


def penalize(gradient: torch.Tensor, table: torch.Tensor, batch: np.ndarray, rate: float) -> None:
    """Add `rate` times each row of the table to its gradient, once for each time that it occurs in the batch."""
    if table.is_cpu:
        add_rows(gradient.numpy(), table.numpy(), batch, np.float32(rate))
    else:
        add_rows_in_torch(gradient, table, batch, rate)


# These flags let sums be vectorized. The others of `fastmath` would hide an infinity.
@njit(cache=True, fastmath={"reassoc", "contract"}, error_model="numpy")
def add_slopes(
    gradient: np.ndarray, table: np.ndarray, batch: np.ndarray, weight: np.ndarray, scale: np.float32
) -> np.ndarray:
    """Add each triple's part to the gradient, and return the scaled margins."""
    margins, factors = np.empty(batch.shape[1], np.float32), table.shape[1]
    for n in range(len(margins)):
        user, positive, negative = batch[0, n], batch[1, n], batch[2, n]
        margin = np.float32(0)
        for f in range(factors):
            margin += table[user, f] * (table[positive, f] - table[negative, f])
        margins[n] = scale * margin
    pulls = scale * weight / (np.float32(1) + np.exp(margins))
    for n in range(len(margins)):
        user, positive, negative, pull = batch[0, n], batch[1, n], batch[2, n], pulls[n]
        for f in range(factors):
            gradient[user, f] -= pull * (table[positive, f] - table[negative, f])
        for f in range(factors):
            gradient[positive, f] -= pull * table[user, f]
        for f in range(factors):
            gradient[negative, f] += pull * table[user, f]
    return margins


@njit(cache=True, fastmath={"contract"})
def add_rows(gradient: np.ndarray, table: np.ndarray, batch: np.ndarray, rate: np.float32) -> None:
    """Add `rate` times the batch's rows of the table to the gradient."""
    for row in batch.ravel():
        for f in range(table.shape[1]):
            gradient[row, f] += rate * table[row, f]


def add_slopes_in_torch(
    gradient: torch.Tensor, table: torch.Tensor, batch: np.ndarray, weight: np.ndarray, scale: float
) -> np.ndarray:
    """Do what `add_slopes` does, on any device."""
    rows = torch.from_numpy(batch).to(table.device)
    user, positive, negative = table[rows]
    margins = scale * (user * (positive - negative)).sum(dim=1)
    pull = scale * torch.from_numpy(weight).to(table.device) * torch.sigmoid(-margins)
    # Unlike `index_add_`, this adds in the same order every time on a GPU.
    gradient.index_put_((rows,), pull[:, None] * torch.stack([negative - positive, -user, user]), accumulate=True)
    return margins.cpu().numpy()


def add_rows_in_torch(gradient: torch.Tensor, table: torch.Tensor, batch: np.ndarray, rate: float) -> None:
    """Do what `add_rows` does, on any device."""
    counts = torch.from_numpy(np.bincount(batch.ravel(), minlength=len(table))).to(table)
    gradient.addcmul_(table, counts[:, None], value=rate)
