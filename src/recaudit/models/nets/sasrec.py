"""SASRec's network, from torch's own layers."""

import math
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy, linear, relu, scaled_dot_product_attention

from recaudit.models.base import Scorer, Training
from recaudit.models.sequences import PADDING, Sequences

if TYPE_CHECKING:
    from recaudit.models.sasrec import SASRec


class Dropout(nn.Module):
    """Does what `nn.Dropout` does, whose draw for each single value would take a third of the training time."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self.share = share

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        """Cut each random 64-bit number into four draws."""
        if not (self.training and self.share):
            return values
        bits = torch.empty(-(-values.numel() // 4), dtype=torch.int64, device=values.device).random_(-(2**63), None)
        draws = bits.view(torch.int16)[: values.numel()].view(values.shape)
        return values * (draws >= int(self.share * 2**16) - 2**15).to(values.dtype).div_(1 - self.share)


class Block(nn.Module):
    """Attention to the earlier positions, and then a small network for each position by itself."""

    def __init__(self, size: int, heads: int, dropout: float) -> None:
        super().__init__()
        self.heads, self.dropout = heads, Dropout(dropout)
        self.first_norm, self.second_norm = nn.LayerNorm(size), nn.LayerNorm(size)
        self.into, self.out = nn.Linear(size, 3 * size), nn.Linear(size, size)
        self.hidden, self.back = nn.Linear(size, size), nn.Linear(size, size)

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        """Take and return users × positions × size. Padding comes last, so no real position attends to it."""
        users, positions, size = states.shape
        parts = self.into(self.first_norm(states)).view(users, positions, 3, self.heads, -1)
        query, key, value = (part.transpose(1, 2) for part in parts.unbind(2))
        attended = scaled_dot_product_attention(query, key, value, is_causal=True)
        states = states + self.dropout(self.out(attended.transpose(1, 2).reshape(users, positions, size)))
        result: torch.Tensor = states + self.dropout(self.back(relu(self.hidden(self.second_norm(states)))))
        return result


class Net(nn.Module):
    """This network is a `loop.Trainable`. Items have the same embeddings as input and as output."""

    def __init__(self, settings: "SASRec", data: Training) -> None:
        super().__init__()
        size, self.settings, self.sequences = settings.factors, settings, Sequences.of(data)
        self.items = nn.Parameter(0.02 * torch.randn(len(data.items), size))
        self.places = nn.Parameter(0.02 * torch.randn(settings.length, size))
        # It starts from the popular items, and stays near them if a policy leaves next to nothing to learn from.
        counts = torch.from_numpy(np.log(data.matrix.sum(axis=0), dtype=np.float32))
        self.bias = nn.Parameter(counts - counts.mean())
        self.blocks = nn.Sequential(*(Block(size, settings.heads, settings.dropout) for _ in range(settings.blocks)))
        self.dropout, self.norm = Dropout(settings.dropout), nn.LayerNorm(size)
        self.to(data.device)
        self.weights: list[torch.Tensor] = list(self.parameters())
        self.learners = np.flatnonzero(self.sequences.sizes > 1)
        self.epoch_steps = max(math.ceil(len(self.learners) / settings.batch_size), 1)

    def forward(self, items: torch.Tensor, sizes: torch.Tensor) -> torch.Tensor:
        """Return each position's state, from which the next item is scored. Places count back from the last one."""
        from_the_end = (sizes[:, None] - 1 - torch.arange(items.shape[1], device=items.device)).clamp(min=0)
        given = rows_of(self.items, items.clamp(min=0)) * self.settings.factors**0.5 + rows_of(
            self.places, from_the_end
        )
        states: torch.Tensor = self.norm(self.blocks(self.dropout(given)))
        return states

    def batches(self, rng: np.random.Generator) -> Iterator[np.ndarray]:
        """Yield the users of each batch of one epoch. One with a single event has nothing to teach."""
        order = rng.permutation(self.learners)
        yield from (
            order[start : start + self.settings.batch_size] for start in range(0, len(order), self.settings.batch_size)
        )

    def gradients(self, batch: np.ndarray) -> tuple[Callable[[], torch.Tensor], list[torch.Tensor]]:
        """Return the mean loss of predicting each of these users' events from those before it, and its gradients."""
        self.train()
        self.zero_grad()
        count = int(np.minimum(self.sequences.sizes[batch] - 1, self.settings.length).sum())
        total = self.bias.new_zeros(())
        for _, latest in self.sequences.latest(batch, self.settings.length + 1):
            items = torch.from_numpy(latest).to(self.bias.device)
            real = items[:, 1:] != PADDING
            loss = self.sampled_softmax(self(items[:, :-1], real.sum(dim=1))[real], items[:, 1:][real]) / count
            loss.backward()
            total += loss.detach()
        return lambda: total, [
            torch.zeros_like(weight) if weight.grad is None else weight.grad for weight in self.weights
        ]

    def sampled_softmax(self, states: torch.Tensor, following: torch.Tensor) -> torch.Tensor:
        """Return the summed loss of telling each next item from some random ones, which these positions share."""
        others = torch.randint(len(self.items), (self.settings.negatives,), device=states.device)
        own = (states * rows_of(self.items, following)).sum(dim=1) + rows_of(self.bias, following)
        rivals = linear(states, rows_of(self.items, others), rows_of(self.bias, others))
        logits = torch.cat([own[:, None], rivals.masked_fill_(others == following[:, None], -math.inf)], dim=1)
        return cross_entropy(logits, torch.zeros_like(following), reduction="sum")

    def scorer(self) -> Scorer:
        """Return a function that scores all items as the next one, for a block of users."""

        @torch.no_grad()
        def score(users: np.ndarray) -> np.ndarray:
            self.eval()
            last = self.items.new_empty(len(users), self.settings.factors)
            for part, latest in self.sequences.latest(users, self.settings.length):
                items = torch.from_numpy(latest).to(last.device)
                sizes = (items != PADDING).sum(dim=1)
                last[part] = self(items, sizes)[range(len(part)), sizes - 1]
            return linear(last, self.items, self.bias).cpu().numpy()

        return score


def rows_of(table: torch.Tensor, index: torch.Tensor) -> torch.Tensor:
    """Return `table[index]`, by the way whose gradient is quickest on a CPU."""
    return table.index_select(0, index.reshape(-1)).view(*index.shape, *table.shape[1:])
