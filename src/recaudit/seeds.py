"""Randomness that depends on a seed and a name alone, never on job order or cache keys."""

from collections.abc import Iterable
from hashlib import blake2b

import numpy as np


def derive(seed: int, name: str) -> int:
    """The 63-bit seed of the step or id called `name`."""
    return int.from_bytes(blake2b(f"{seed}:{name}".encode(), digest_size=8).digest()) >> 1


def generator(seed: int, name: str) -> np.random.Generator:
    return np.random.default_rng(derive(seed, name))


def hash_order(seed: int, ids: Iterable[str]) -> np.ndarray:
    """Positions that sort ids by a seeded hash: the order in which ties are broken."""
    return np.argsort(np.array([derive(seed, name) for name in ids], dtype=np.int64), kind="stable")
