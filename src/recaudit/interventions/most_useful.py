"""The `most_useful` strategy. Leysen, Favier and Goethals, CIKM 2025, search in a similar way for a fixed model."""

from typing import Any, Self

import numpy as np
import pandas as pd
from pydantic import Field, model_validator

from recaudit.context import Context
from recaudit.errors import InputError
from recaudit.interventions import search
from recaudit.interventions.base import Selector, population_of
from recaudit.interventions.least_revealing import revealing
from recaudit.interventions.proxy import task_of
from recaudit.models.ease import linear_weights
from recaudit.pairs import distinct, encode, matrix
from recaudit.protocol.groups import counts
from recaudit.protocol.labels import is_positive


class MostUseful(Selector):
    """Searches each user's history for the few items that lead to nearly the same recommendations as all of it.

    A proxy model, EASE, judges each choice under the study's `exclude_seen`. It sees no held-out row.
    """

    prepared_by = frozenset({"l2", "items"})

    n: int | None = Field(None, ge=1, description="Rows kept for each minimizing user.")
    target: float | None = Field(
        None,
        gt=0,
        le=1,
        description="In place of `n`: each user keeps the fewest rows that reach this share of their list's quality, "
        "as the proxy judges it.",
    )
    privacy: float = Field(0, ge=0, description="The weight against rows that reveal the user's group, such as 1.")
    l2: float = Field(500, gt=0, description="The proxy's ridge penalty.")
    items: int = Field(6000, ge=1, description="The proxy knows this many of the most popular items.")

    @model_validator(mode="after")
    def one_budget(self) -> Self:
        """Refuse both a size and a target, or neither."""
        if (self.n is None) == (self.target is None):
            raise ValueError("give either `n` or `target`")
        return self

    @property
    def needs(self) -> frozenset[str]:  # type: ignore[override]
        """The groups are needed only to weigh what a row reveals."""
        return frozenset({"exclude_seen", *(["groups"] if self.privacy else [])})

    @property
    def settles(self) -> bool:  # type: ignore[override]
        """A target is a share of what the rows on file give, so a second search starts from less."""
        return self.target is None

    @property
    def budget_setting(self) -> str:  # type: ignore[override]
        """The setting that was given."""
        return "n" if self.n else "target"

    @property
    def budget_unit(self) -> str:  # type: ignore[override]
        """The unit of that setting."""
        return "rows a user" if self.n else "of each user's quality"

    def what_is_kept(self) -> str:
        """Name the number and the kind of the kept items."""
        kept = f"each user's {self.n} most useful items"
        if self.target:
            kept = f"the fewest items that keep {self.target:.0%} of each user's expected quality"
        return kept + (f", with a weight of {self.privacy:g} on privacy" if self.privacy else "")

    def memory(self, users: int, items: int, rows: int) -> int:
        """Count the proxy's square matrices."""
        return 28 * min(items, self.items) ** 2

    def prepare(self, rows: pd.DataFrame, context: Context) -> dict[str, Any]:
        """Fit the proxy on the population's positive rows."""
        population = population_of(rows, context)
        liked = population[is_positive(population, context.threshold)]
        popularity = counts(liked["item"], context.items).to_numpy()
        known = np.sort(np.argsort(-popularity, kind="stable")[: min(self.items, np.count_nonzero(popularity))])
        if not len(known):
            raise InputError("most_useful has no positive row to fit its proxy on. Lower `positive_threshold`.")
        pairs = matrix(liked, distinct(liked["user"]), context.items[known])
        return {"known": known, "weights": linear_weights(pairs.astype(float), self.l2)}

    def select(self, rows: pd.DataFrame, population: pd.DataFrame, context: Context) -> np.ndarray:
        """Search each user's rows, and perhaps do so again with a proxy that knows only what was kept."""
        kept = self.searched(rows, population, context, context.prepared["weights"])
        # Without background users, the model that is trained on the kept rows is far from the first proxy.
        if self.n and len(population) == len(rows) and context.exclude_seen != "history" and not kept.all():
            known = context.items[context.prepared["known"]]
            if len(liked := rows[kept & is_positive(rows, context.threshold)]):
                refitted = linear_weights(matrix(liked, distinct(liked["user"]), known).astype(float), self.l2)
                kept = self.searched(rows, population, context, refitted)
        return kept

    def searched(self, rows: pd.DataFrame, population: pd.DataFrame, context: Context, judge: np.ndarray) -> np.ndarray:
        """Mark the rows from which the weights `judge` best give what the first proxy recommends."""
        weights, known = context.prepared["weights"], context.items[context.prepared["known"]]
        item, liked = encode(rows["item"], known), is_positive(rows, context.threshold)
        cost, kept = np.zeros(len(rows)), np.ones(len(rows), bool)
        if self.privacy:
            cost = self.privacy * revealing(population, context)[encode(rows["item"], context.items)]
        for own in rows.groupby("user", sort=False).indices.values():
            if len(own) > (self.n or 1):
                task = task_of(weights, judge, item[own], liked[own], cost[own], context.exclude_seen)
                chosen = search.choose(task, self.n) if self.n else search.fewest(task, self.target or 1)
                kept[own] = np.isin(np.arange(len(own)), chosen)
        return kept
