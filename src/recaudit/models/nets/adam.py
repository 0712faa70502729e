"""Adam (Kingma and Ba, ICLR 2015) with its usual constants: in a compiled loop on a CPU, and in torch on a GPU.

`torch.optim.Adam` would load torch's compiler, which takes a second in each job, and its step takes twice as long.
"""

import math

import numpy as np
import torch
from numba import njit

BETA1, BETA2, EPSILON = 0.9, 0.999, 1e-8


@njit(cache=True, fastmath={"contract"}, error_model="numpy")
def update(
    weight: np.ndarray, slope: np.ndarray, mean: np.ndarray, square: np.ndarray, rate: float, eps: float
) -> None:
    """Move the two running averages and then the weights, in one pass over these flat arrays."""
    step, floor = np.float32(rate), np.float32(eps)
    for n in range(len(weight)):
        mean[n] += np.float32(1 - BETA1) * (slope[n] - mean[n])
        square[n] += np.float32(1 - BETA2) * (slope[n] * slope[n] - square[n])
        weight[n] -= step * mean[n] / (np.sqrt(square[n]) + floor)


def update_in_torch(
    weight: torch.Tensor, slope: torch.Tensor, mean: torch.Tensor, square: torch.Tensor, rate: float, eps: float
) -> None:
    """Do what `update` does, on any device."""
    mean.lerp_(slope, 1 - BETA1)
    square.lerp_(slope * slope, 1 - BETA2)
    weight.addcdiv_(mean, square.sqrt() + eps, value=-rate)


class Adam:
    """Update these weights in place. Each must be one contiguous piece of memory."""

    def __init__(self, weights: list[torch.Tensor], lr: float) -> None:
        self.weights, self.lr, self.steps = [weight.detach().view(-1) for weight in weights], lr, 0
        self.mean, self.square = ([torch.zeros_like(weight) for weight in self.weights] for _ in range(2))

    def step(self, gradients: list[torch.Tensor]) -> None:
        """Take one step, given a gradient for each of the weights."""
        self.steps += 1
        # Both averages start at 0. Their corrections for that are folded into the rate and ε.
        root = math.sqrt(1 - BETA2**self.steps)
        rate, eps = self.lr * root / (1 - BETA1**self.steps), EPSILON * root
        for weight, gradient, mean, square in zip(self.weights, gradients, self.mean, self.square, strict=True):
            slope = gradient.reshape(-1)
            if weight.is_cpu:
                update(weight.numpy(), slope.numpy(), mean.numpy(), square.numpy(), rate, eps)
            else:
                update_in_torch(weight, slope, mean, square, rate, eps)
