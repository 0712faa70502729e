"""The interface of a model."""

from abc import abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.context import Context
from recaudit.method import Method

if TYPE_CHECKING:
    from recaudit.models.ranking import Validator

Scorer = Callable[[np.ndarray], np.ndarray]
"""Takes row numbers of `Training.matrix`, returns those users' scores for every column."""


@dataclass
class Sparse:
    """A scorer whose scores are a few of each user's own, added to some that all users have in common.

    Such scores are ranked without a row over the whole catalogue, and a user without rows gets the common ones.
    """

    common: np.ndarray
    own: Callable[[np.ndarray], csr_array] | None = None
    """Takes row numbers, and returns those users' own scores, of which none is negative."""

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        """Return every score of these users."""
        return np.tile(self.common, (len(rows), 1)) if self.own is None else self.own(rows).toarray() + self.common


class Diverged(Exception):
    """Training produced NaN or infinity. In a grid, the setting is recorded and passed over."""


@dataclass
class Training:
    """What a model learns from."""

    matrix: csr_array
    """users × items, 1 for each pair to learn from. Every row and column has at least one."""
    ratings: csr_array
    """The same pairs with their rating or count; ones where the data has none."""
    users: pd.Index
    items: pd.Index
    seed: int
    context: Context
    """Whatever the model's `needs` ask for, lined up with the matrix."""
    device: str = "cpu"
    events: pd.DataFrame = field(default_factory=pd.DataFrame, kw_only=True)
    """If the model needs `timestamp`: the `user`, `item` and `timestamp` of each event of those pairs."""
    by_user: bool = field(default=False, kw_only=True)
    """Whether each user's rows were split by themselves, so that every user is ranked for at a moment of their own."""
    validate: "Validator | None" = None
    """Validation nDCG@10 of a scorer; None without validation rows."""
    shared: dict[Any, Any] = field(default_factory=dict)
    """For work that the settings of one tuning grid have in common."""
    notes: dict[str, Any] = field(default_factory=dict)
    """Recorded with the fit, such as the best epoch."""


class Model(Method):
    """Learns from the training rows, and scores every item for a user."""

    stops_early: ClassVar[bool] = False
    """Whether even a single setting needs validation rows."""
    uses_device: ClassVar[bool] = False
    """Whether the config's `device` applies to it."""
    floor: ClassVar[bool] = False
    """A floor is not personal. It is shown beside the other models but never recommended."""
    in_sequence: ClassVar[bool] = False
    """Whether it predicts what comes next, and so can be tested only on later rows."""
    default_range: ClassVar[dict[str, Any] | None] = None
    """What `tune` in a config stands for: lists and ranges of its settings, and perhaps a number of `trials`."""
    weighs_time: ClassVar[bool] = False
    """Whether it finds out by itself how much the age of events and repeats matter, so that it is never called weak."""

    @abstractmethod
    def fit(self, data: Training) -> Scorer:
        """Train, and return the function that scores a block of users.

        Args:
            data: The pairs to learn from, a seed, a validation function and the context.
        """

    def for_refit(self, notes: dict[str, Any]) -> Self:
        """Return the model to fit again after a cutoff's validation, given its winning fit's `notes`.

        There are no validation rows then, so a model that stops early trains for as many epochs as were best before.
        """
        return self.model_copy(update={"epochs": notes["best_epoch"]}) if "best_epoch" in notes else self

    def files(self) -> list[str]:
        """Return the files that it depends on, apart from Python modules. A change in one of them reruns it."""
        return []

    def memory(self, users: int, items: int, rows: int) -> int:
        """Return the bytes that one fit needs beyond the data itself."""
        return 0
