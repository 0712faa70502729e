"""One metric of one combination of methods, with all that its interval and its comparisons need."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from recaudit.stats.intervals import Estimate, over_users


@dataclass(frozen=True)
class Measured:
    """The analysis, the tables for a paper and the notebook API all compare runs through this."""

    terms: np.ndarray
    """A row for each repeat, whose mean is the metric: a term for each user, or for each block of them."""
    values: np.ndarray | None = None
    """For a metric of all lists together, its value in each repeat."""
    chance: float = 0
    """How far noise alone moves it."""
    freedom: float = math.inf

    def estimate(self) -> Estimate:
        """Return the metric, with an interval that covers the sampling of users and the repeats."""
        found = over_users(self.terms, self.freedom)
        return found if self.values is None else replace(found, value=float(pd.Series(self.values).mean()))

    def over_repeats(self) -> "Measured":
        """Return the mean of the repeats as a single one, whose comparisons cover the sampling of users alone."""
        values = None if self.values is None else pd.Series(self.values).mean() * np.ones(1)
        return replace(self, terms=pd.DataFrame(self.terms).mean().to_numpy()[None], values=values)

    def minus(self, other: "Measured") -> Estimate:
        """Return the difference from another, paired within a repeat and within a user or block of users."""
        found = over_users(self.terms - other.terms, self.freedom)
        if self.values is None or other.values is None:
            return found
        # A noisier run has a wider gap by chance alone. That bias is too unsure to subtract, so it counts as error.
        error = math.hypot(found.error, self.chance - other.chance)
        return Estimate(float(pd.Series(self.values - other.values).mean()), error, found.freedom)
