"""Provide randomness that depends on a seed and a name alone, never on job order or cache keys."""

from hashlib import blake2b
from typing import Any

import numpy as np


def derive(seed: int, name: str) -> int:
    """Return the 63-bit seed of the step or id called `name`."""
    return int(hashes(seed, [name])[0])


def generator(seed: int, name: str) -> np.random.Generator:
    """Return the random generator of the step or id called `name`."""
    return np.random.default_rng(derive(seed, name))


def hashes(seed: int, ids: Any) -> np.ndarray:
    """Return the seed of each of these ids, which are an index or an array."""
    digests = [blake2b(f"{seed}:{name}".encode(), digest_size=8).digest() for name in np.asarray(ids, object)]
    # Dropping one of the 64 bits lets a seed fit a signed integer.
    return (np.frombuffer(b"".join(digests), ">u8") >> 1).astype(np.int64)


def hash_order(seed: int, ids: Any) -> np.ndarray:
    """Return the positions that sort the ids by a seeded hash. Ties are broken in this order."""
    return np.argsort(hashes(seed, ids), kind="stable")
