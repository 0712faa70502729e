"""Which items a user may not be recommended."""

from dataclasses import dataclass

import pandas as pd
from scipy.sparse import csr_array

from recaudit.pairs import matrix


@dataclass
class Seen:
    train: csr_array
    """The training pairs before any intervention."""
    valid: csr_array
    held: csr_array
    """Those of `train` that the intervention kept; never a synthetic pair."""

    @classmethod
    def of(
        cls, train: pd.DataFrame, valid: pd.DataFrame, kept: pd.DataFrame, users: pd.Index, items: pd.Index
    ) -> "Seen":
        before = matrix(train, users, items)
        held = before if kept is train else before * matrix(kept, users, items)
        return cls(before, matrix(valid, users, items), held)

    def excluded(self, mode: str, part: str) -> csr_array:
        """The pairs that `exclude_seen: mode` bars when ranking for `valid` or `test`."""
        if mode == "none":
            return csr_array(self.train.shape, dtype=self.train.dtype)
        if mode == "held":
            return self.held
        return self.train.maximum(self.valid) if part == "test" else self.train
