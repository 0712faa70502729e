"""The interface of a re-ranker."""

from abc import abstractmethod
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from pydantic import Field
from scipy.sparse import csr_array

from recaudit.errors import InputError
from recaudit.method import Settings
from recaudit.protocol.pool import Pool


@dataclass
class Context:
    """Each field lines up with the pool's users or items."""

    user_group: pd.Series
    item_group: pd.Series
    tail: np.ndarray
    lean: pd.Series | None
    """The user group that an item leans to, missing where neutral; None unless there are two groups."""
    categories: csr_array
    """items × categories, each row summing to 1."""
    held: csr_array
    """users × items: the training rows that the intervention kept."""
    seed: int
    notes: dict[str, float] = field(default_factory=dict)
    """Recorded with the run."""


class Reranker(Settings):
    pool: int | None = Field(None, ge=1, description="Candidates read for each user. Default: the protocol's `pool`.")

    @abstractmethod
    def choose(self, pool: Pool, k: int, context: Context) -> np.ndarray:
        """users × k places in the pool, best first; -1 where a list ends early."""

    def apply(self, pool: Pool, k: int, context: Context) -> Pool:
        chosen = np.asarray(self.choose(pool, k, context))
        ordered = np.sort(chosen, axis=-1)
        if chosen.shape != (len(pool.users), k) or ((np.diff(ordered) == 0) & (ordered[:, 1:] >= 0)).any():
            raise InputError(f"{type(self).__name__}.choose must return {k} distinct places for each user.")
        lists = pool.take(chosen)
        # Gaps close up, so that a list's ranks run from 1.
        return lists.take(np.argsort(lists.item < 0, axis=1, kind="stable"))


class Weighted(Reranker):
    """A re-ranker that trades the model's score against something else."""

    scale: Literal["unit", "raw"] = Field(
        "unit",
        description="`unit` scales each user's scores to [0, 1], so that a weight means the same for every model.",
    )

    def scores(self, pool: Pool) -> np.ndarray:
        """-inf where the pool is padded."""
        real, score = pool.item >= 0, pool.score.astype(np.float64)
        if self.scale == "unit":
            low = score.min(axis=1, keepdims=True, where=real, initial=np.inf)
            spread = score.max(axis=1, keepdims=True, where=real, initial=-np.inf) - low
            score = np.divide(score - low, spread, out=np.zeros_like(score), where=spread > 0)
        return np.where(real, score, -np.inf)
