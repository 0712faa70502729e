"""Get torch ready for a fit."""

import torch

from recaudit.errors import InputError
from recaudit.models.base import Training


def start(data: Training) -> None:
    """Check that the device is available, and seed torch."""
    if data.device != "cpu" and not torch.cuda.is_available():
        raise InputError(f"`device: {data.device}` is set, but torch finds no GPU here. Use `device: cpu`.")
    torch.manual_seed(data.seed)
