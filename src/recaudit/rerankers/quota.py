"""The fixed quotas that Huang (2025) ran under the name Calibration."""

import numpy as np
from pydantic import Field

from recaudit.context import Context
from recaudit.errors import InputError
from recaudit.protocol.pool import Pool
from recaudit.rerankers.base import Reranker


class Quota(Reranker):
    """Fills a list with fixed numbers of items that the user's own group, the other group or both like.

    What is left is filled in the model's order. Huang (2025) ran this under the name Calibration.
    """

    own: int = Field(3, ge=0, description="Items that lean to the user's own group.")
    other: int = Field(1, ge=0, description="Items that lean to the other group.")
    neutral: int = Field(6, ge=0, description="Items that lean to neither.")

    def is_strongest(self) -> bool:
        """It has no strength to raise."""
        return True

    def choose(self, pool: Pool, k: int, context: Context) -> np.ndarray:
        """Put the candidates that are within a quota first."""
        if context.lean is None:
            raise InputError("quota needs exactly two user groups. Use `calibration`, or another `group_by`.")
        names = context.lean.dropna().unique()
        lean, group = (
            labels.map({name: code for code, name in enumerate(names)}) for labels in (context.lean, context.user_group)
        )
        item_lean = lean.to_numpy(float)[pool.item]
        real, neutral = pool.item >= 0, np.isnan(item_lean)
        own = item_lean == group.to_numpy(float)[:, None]
        within = np.zeros(real.shape, bool)
        for kind, quota in ((own, self.own), (~own & ~neutral, self.other), (neutral, self.neutral)):
            within |= kind & real & (np.cumsum(kind, axis=1) <= quota)
        # Quotas mean nothing for a user without a group.
        within[context.user_group.isna().to_numpy()] = False
        return np.argsort(~within, axis=1, kind="stable")[:, :k]
