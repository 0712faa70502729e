"""The interface of an intervention."""

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from pydantic import Field

from recaudit.context import Context
from recaudit.method import Method
from recaudit.pairs import encode, places


class Intervention(Method):
    """Changes the training rows before a model learns from them."""

    deletes: ClassVar[bool] = False
    """Whether the rows that it drops are really gone, so that their items can be recommended to the user again."""
    budget_setting: ClassVar[str | None] = None
    """The setting that says how much is kept. With one, the intervention deletes, and the report gives it a budget."""
    budget_unit: ClassVar[str] = "rows a user"
    """The unit of that setting, in the plural, such as `days`. Each unit gets its own curve."""
    on_events: ClassVar[bool] = False
    """Whether, under a cutoff, it gets every event. Otherwise it gets one row a pair, whose events go with it."""
    prepared_by: ClassVar[frozenset[str] | None] = None
    """If it defines `prepare`, the settings that this reads. Runs that agree on them share one call."""
    settles: ClassVar[bool] = True
    """Whether applying it to the rows that it kept deletes nothing more."""
    needs_cutoff: ClassVar[bool] = False
    """Whether it makes sense only as of a date, on single events."""
    applies: ClassVar[bool] = True
    """Whether `recaudit apply` can carry it out, by deleting rows."""

    @abstractmethod
    def apply(self, rows: pd.DataFrame, context: Context) -> pd.DataFrame:
        """Return the training rows after the intervention, with the same columns.

        Args:
            rows: The training rows: `user`, `item`, and `rating` and `timestamp` if the dataset has them.
            context: The minimizing users, a generator, and whatever `needs` asks for.
        """

    def prepare(self, rows: pd.DataFrame, context: Context) -> dict[str, Any]:
        """Return arrays that all its sizes have in common, which `apply` then finds in `context.prepared`.

        It can read only the settings in `prepared_by`, and its context has nothing of what `needs` asks for.
        """
        return {}

    def what_is_kept(self) -> str | None:
        """Say in plain words what a policy keeps, for the one-page summary. None leaves that to its name."""
        return None


def population_of(rows: pd.DataFrame, context: Context) -> pd.DataFrame:
    """Return the rows to learn about items from: the background users' if there are any, and otherwise all."""
    background = encode(rows["user"], context.audience) < 0
    return rows[background] if background.any() else rows


def highest(rows: pd.DataFrame, priority: np.ndarray, n: int) -> np.ndarray:
    """Mark each user's `n` rows of highest priority. Ties keep their order."""
    user = pd.factorize(rows["user"])[0]
    order, kept = np.lexsort([-priority, user]), np.zeros(len(rows), bool)
    kept[order[places(user[order]) < n]] = True
    return kept


def for_the_audience(
    rows: pd.DataFrame, context: Context, select: Callable[[pd.DataFrame], np.ndarray]
) -> pd.DataFrame:
    """Keep those of the minimizing users' rows that `select` marks, and all rows of the others."""
    kept = encode(rows["user"], context.audience) < 0
    kept[~kept] = select(rows[~kept])
    return rows[kept]


class Selector(Intervention):
    """Deletes some of the minimizing users' rows, and none of the others'."""

    deletes = True

    @abstractmethod
    def select(self, rows: pd.DataFrame, population: pd.DataFrame, context: Context) -> np.ndarray:
        """Mark the rows to keep.

        Args:
            rows: The minimizing users' training rows, in a seeded order.
            population: The rows for item statistics: the background users' if there are any, or else `rows`.
            context: A generator, and whatever `needs` asks for.
        """

    def apply(self, rows: pd.DataFrame, context: Context) -> pd.DataFrame:
        """Keep the selected rows."""
        return for_the_audience(rows, context, lambda own: self.select(own, population_of(rows, context), context))

    def memory(self, users: int, items: int, rows: int) -> int:
        """Return the bytes that it needs beyond the data itself."""
        return 0


class Minimizer(Intervention):
    """Keeps each minimizing user's `n` rows of highest priority."""

    deletes = True
    budget_setting = "n"
    kept_items: ClassVar[str | None] = None
    """Which items it keeps, as in "each user's 5 latest items"."""
    n: int = Field(ge=1, description="Rows kept for each minimizing user.")

    @abstractmethod
    def priority(self, rows: pd.DataFrame, population: pd.DataFrame, rng: np.random.Generator) -> np.ndarray:
        """Return a number for each of `rows`. The highest are kept, and ties keep their order.

        Args:
            rows: The minimizing users' training rows, in a seeded order.
            population: The rows for item statistics: the background users' if there are any, or else `rows`.
            rng: The source of any randomness.
        """

    def apply(self, rows: pd.DataFrame, context: Context) -> pd.DataFrame:
        """Keep the rows of highest priority."""

        def select(own: pd.DataFrame) -> np.ndarray:
            return highest(own, np.asarray(self.priority(own, population_of(rows, context), context.rng)), self.n)

        return for_the_audience(rows, context, select)

    def what_is_kept(self) -> str | None:
        """Name the number and the kind of the kept items."""
        return f"each user's {self.n} {self.kept_items}" if self.kept_items else None


class Rebalancer(Intervention):
    """Makes the user groups' training rows more alike. Users without a group are left alone."""

    needs = frozenset({"groups"})
    strength: float = Field(1.0, ge=0, le=1, description="The share of the gap between groups that is closed.")

    def is_strongest(self) -> bool:
        """Say whether it closes the whole gap."""
        return self.strength == 1
