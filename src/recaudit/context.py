"""What a method is told beside its rows or lists. Every kind of method gets the same `Context`."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.errors import InputError
from recaudit.pairs import encode
from recaudit.protocol.categories import weights
from recaudit.protocol.groups import read_labels
from recaudit.protocol.items import ItemFacts, provider_codes
from recaudit.seeds import generator
from recaudit.store import Files, read_table

T = TypeVar("T")


@dataclass(frozen=True)
class Validation:
    """How a model did on the validation rows. No test row has any part in it."""

    users: pd.DataFrame
    """The `precision`, `recall`, `hit`, `map` and `ndcg` of each user's top ten, indexed by id.

    They are NaN for a user without a positive validation row.
    """
    lists: pd.DataFrame
    """Those users' candidates: `user`, `item`, `rank`, `score`, and `hit` for a positive validation row."""

    def of(self, users: pd.Index) -> "Validation":
        """Return the results of these users alone, with `users` in their order."""
        return Validation(self.users.reindex(users), self.lists[self.lists["user"].isin(users)])


@dataclass(frozen=True)
class Known:
    """The tables behind a context. A method has only those that its `needs` ask for."""

    user_groups: pd.DataFrame | None = None
    """The labels by user id, with a column for each grouping and the main one first."""
    items: ItemFacts | None = None
    validation: Validation | None = None

    @classmethod
    def read(cls, files: Files) -> "Known":
        """Read whichever of the tables are among a rule's input files."""
        validation = None
        if "valid_users" in files:
            by_user = read_table(files["valid_users"]).set_index("user")
            validation = Validation(by_user, read_table(files["valid_lists"]))
        return cls(
            user_groups=read_labels(files["user_groups"]) if "user_groups" in files else None,
            items=ItemFacts.read(files) if "item_groups" in files else None,
            validation=validation,
        )

    def without_groups_of(self, users: pd.Index) -> "Known":
        """Return the same tables, in which these users have no group."""
        labels = needed(self.user_groups, "groups")
        return replace(self, user_groups=labels.drop(index=users, errors="ignore").reindex(labels.index))


def needed(value: T | None, need: str) -> T:
    """Return the value, or say which need would have brought it."""
    if value is None:
        raise InputError(f"A method asked its context for what it did not declare. Add '{need}' to its `needs`.")
    return value


@dataclass(kw_only=True)
class Context:
    """The users, the items and what is known of them. Everything here lines up with `users` or with `items`."""

    users: pd.Index
    items: pd.Index
    seed: int
    known: Known = field(default_factory=Known)
    stream: str = ""
    """The name from which, with the seed, `rng` starts."""
    audience: pd.Index = field(default_factory=lambda: pd.Index([], dtype="str"))
    """The minimizing users, who get lists. Any other user in the training rows is background."""
    threshold: float | None = None
    """The lowest positive rating, or None if every row is positive."""
    kept: csr_array = field(default_factory=lambda: csr_array((0, 0)))
    """For a model, re-ranker or metric, a users × items matrix of the training rows that the intervention kept."""
    part: str | None = None
    """For a re-ranker or metric, whether the lists are for `valid` or `test`."""
    as_of: float | None = None
    """The cutoff, in seconds since 1970. Without one, a model that needs times gets the latest training time."""
    exclude_seen: str = "kept"
    """For an intervention that needs it, the study's rule for seen items."""
    prepared: Mapping[str, Any] = field(default_factory=dict)
    """For an intervention, what its `prepare` returned."""
    notes: dict[str, float] = field(default_factory=dict)
    """A re-ranker's notes, which are recorded with the run."""

    @cached_property
    def rng(self) -> np.random.Generator:
        """The generator from which the method should take all its randomness."""
        return generator(self.seed, self.stream)

    @property
    def held(self) -> csr_array:
        """The name under which classes written for release 0.1.0 know `kept`."""
        return self.kept

    @property
    def user_group(self) -> pd.Series:
        """Each user's group under `group_by`, missing where they have none. It needs `groups`."""
        return needed(self.known.user_groups, "groups").iloc[:, 0].reindex(self.users)

    @cached_property
    def item_group(self) -> pd.Series:
        """Each item's group under `group_by`, missing where it has none. It needs `item_groups`."""
        return needed(self.known.items, "item_groups").groups.iloc[:, 0].reindex(self.items)

    @cached_property
    def item_facts(self) -> pd.DataFrame:
        """Each item's `popularity`, which is its number of training rows, and more. It needs `item_groups`."""
        return needed(self.known.items, "item_groups").facts.reindex(self.items)

    @cached_property
    def tail(self) -> np.ndarray:
        """Whether each item is outside the popular head. It needs `item_groups`."""
        return (self.item_facts["popularity_group"] != "head").to_numpy()

    @property
    def lean(self) -> pd.Series | None:
        """The user group that each item leans to, missing where it is neutral. It is None unless there are two."""
        return self.item_facts.get("lean")

    @cached_property
    def categories(self) -> csr_array:
        """An items × categories matrix, each row of which sums to 1. It needs `categories`."""
        return weights(needed(self.known.items, "categories").categories, self.items)

    @cached_property
    def provider(self) -> pd.Series:
        """Each item's provider, which is the item itself unless the dataset names one. It needs `providers`."""
        facts = needed(self.known.items, "providers").facts
        return facts["provider"].reindex(self.items) if "provider" in facts else self.items.to_series()

    @cached_property
    def provider_code(self) -> np.ndarray:
        """Each item's provider as 0, 1, .... An item whose provider is unknown is its own. It needs `providers`."""
        return provider_codes(self.provider)

    @property
    def validation(self) -> Validation:
        """The validation results of the model that the method builds on. It needs `validation`."""
        return needed(self.known.validation, "validation").of(self.users)

    def group_of(self, rows: pd.DataFrame) -> np.ndarray:
        """Number the groups of these rows' users 0, 1, ..., with -1 where a user has none. It needs `groups`."""
        codes = pd.factorize(self.user_group, sort=True)[0]
        # A user who is not in `users` has position -1, which picks the appended -1.
        group: np.ndarray = np.append(codes, -1)[encode(rows["user"], self.users)]
        present = np.unique(group[group >= 0])
        return np.where(group >= 0, np.searchsorted(present, group), -1)

    def of_users(self, positions: np.ndarray) -> "Context":
        """Return the context for some of the users. What was worked out about the items is shared."""
        fewer = copy(self)
        fewer.users, fewer.kept = self.users[positions], self.kept[positions]
        return fewer

    def blind_to(self, users: pd.Index) -> "Context":
        """Return a fresh context without the validation results of these users."""
        others = self.validation.of(self.users.difference(users))
        return replace(self, known=replace(self.known, validation=others))
