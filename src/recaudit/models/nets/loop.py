"""Train a torch network with Adam."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

import numpy as np
import torch

from recaudit.models.base import Scorer, Training
from recaudit.models.nets.adam import Adam
from recaudit.models.nets.device import start


class Trainable(Protocol):
    """A trainable network gives `NetLearner` its batches, gradients and scores.

    `weights` are the tensors to update in place, and `epoch_steps` is the number of batches in an epoch.
    """

    weights: list[torch.Tensor]
    epoch_steps: int

    def batches(self, rng: np.random.Generator) -> Iterator[Any]:
        """Yield the batches of one epoch."""

    def gradients(self, batch: Any) -> tuple[Callable[[], torch.Tensor], list[torch.Tensor]]:
        """Return a function that computes the batch's loss, and the loss's gradient for each of `weights`."""

    def scorer(self) -> Scorer:
        """Return a function that scores all items for a block of users."""


class NetLearner:
    """The network that `make` builds once torch is seeded, with its optimizer, as an `epochs.Learner`."""

    def __init__(self, make: Callable[[], Trainable], lr: float, data: Training) -> None:
        start(data)
        self.net = make()
        self.adam, self.epoch_steps = Adam(self.net.weights, lr), self.net.epoch_steps
        self.rng = np.random.default_rng(data.seed)
        # Torch has one generator on each device, and fits that take turns must not draw each other's numbers.
        shared = [torch.default_generator, *(torch.cuda.default_generators if data.device != "cpu" else ())]
        self.drawn = {generator: generator.get_state() for generator in shared}

    def epoch(self) -> bool:
        """Take a step for each batch."""
        for generator, state in self.drawn.items():
            generator.set_state(state)
        # Adam's averages decay into denormal numbers, on which a CPU is many times slower.
        torch.set_flush_denormal(True)
        try:
            loss = None
            for batch in self.net.batches(self.rng):
                loss, gradients = self.net.gradients(batch)
                self.adam.step(gradients)
            # Only the last batch's loss is checked, since computing it can cost a pass over all the weights.
            return loss is None or bool(loss().isfinite())
        finally:
            torch.set_flush_denormal(False)
            self.drawn = {generator: generator.get_state() for generator in self.drawn}

    def scorer(self) -> Scorer:
        """Return the network's scorer."""
        return self.net.scorer()

    def state(self) -> list[torch.Tensor]:
        """Return a copy of the weights."""
        return [weight.detach().clone() for weight in self.net.weights]

    def restore(self, state: list[torch.Tensor]) -> None:
        """Put such a copy back."""
        for weight, saved in zip(self.net.weights, state, strict=True):
            weight.detach().copy_(saved)
