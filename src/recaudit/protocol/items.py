"""What re-rankers and metrics know about the items."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from recaudit.errors import InputError
from recaudit.pairs import among, distinct, matrix
from recaudit.protocol.categories import lean, long_form
from recaudit.protocol.groups import GROUPING, Bins, counts, group_table, groupings_in, head_and_tail
from recaudit.protocol.labels import is_positive
from recaudit.store import Files, read_table, write_table

PROVIDER_SIZE = "provider size"
"""The name of the items' grouping by how many items their provider has."""


@dataclass
class ItemFacts:
    """The tables about the items. The first two are indexed by id."""

    facts: pd.DataFrame
    """Each item's `popularity`, `user_share`, `popularity_group` and `in_catalogue`; perhaps `lean`, `provider`."""
    groups: pd.DataFrame
    """A column of labels for each grouping, the main one first."""
    categories: pd.DataFrame
    """A row for each item and each of its categories."""

    def write(self, files: Files) -> None:
        """Store the tables in a rule's `item_groups` and `categories` files."""
        both = self.facts.join(self.groups.add_prefix(GROUPING))
        write_table(both.reset_index(names="item"), files["item_groups"])
        write_table(self.categories, files["categories"])

    @classmethod
    def read(cls, files: Files) -> "ItemFacts":
        """Read the tables from a rule's `item_groups` and `categories` files."""
        both = read_table(files["item_groups"]).set_index("item")
        facts = both[[name for name in both if not name.startswith(GROUPING)]]
        return cls(facts, groupings_in(both), read_table(files["categories"]))


def provider_codes(provider: pd.Series) -> np.ndarray:
    """Number the items' providers. An item without one gets a number of its own."""
    codes: np.ndarray = pd.factorize(provider, sort=True)[0]
    codes[codes < 0] = codes.max(initial=-1) + 1 + np.arange((codes < 0).sum())
    return codes


def provider_sizes(provider: pd.Series, in_catalogue: pd.Series) -> pd.Series:
    """Label each item by how many of the catalogue's items its provider has."""
    codes = provider_codes(provider)
    size = np.bincount(codes, in_catalogue)[codes]
    labels = np.array(["1 item", "2 to 9 items", "10 to 99 items", "100 items or more"])
    return pd.Series(labels[np.searchsorted([2, 10, 100], size, side="right")], provider.index, dtype="str")


def describe_items(
    train: pd.DataFrame,
    in_split: pd.Index,
    table: pd.DataFrame | None,
    user_group: pd.Series,
    seed: int,
    *,
    groupings: Sequence[Sequence[str]],
    bins: Bins,
    categories: str | None,
    separator: str,
    catalogue: str,
    tail_share: float,
    positive_threshold: float | None,
    min_group_size: int,
    provider: str | None = None,
) -> ItemFacts:
    """Work out the facts, groups and categories of the split's items and of those in the item table."""
    items = in_split if table is None else in_split.union(table.index)
    members = {"study": in_split, "train": distinct(train["item"]), "known": items}[catalogue]
    ends = head_and_tail(train, items, tail_share, seed)
    facts = pd.DataFrame(
        {"popularity": counts(train["item"], items), "popularity_group": ends, "in_catalogue": among(items, members)}
    )
    pairs = matrix(train, distinct(train["user"]), items)
    # An item without a training row counts as having one user, so that its novelty is finite.
    facts["user_share"] = np.maximum(pairs.count_nonzero(axis=0), 1) / pairs.shape[0]
    leaning = lean(train[is_positive(train, positive_threshold)], user_group, items, min_group_size)
    if leaning is not None:
        facts["lean"] = leaning
    groups = group_table(ends, table, groupings, bins)
    if provider:
        facts["provider"] = group_table(ends, table, [[provider]], {}).iloc[:, 0]
        groups[PROVIDER_SIZE] = provider_sizes(facts["provider"], facts["in_catalogue"])

    if categories == "lean" and leaning is None:
        raise InputError("`categories: lean` needs exactly two user groups. Name an item attribute instead.")
    if categories in (None, "lean") and leaning is not None:
        labels = long_form(leaning, None)
    elif categories in (None, "groups"):
        labels = long_form(groups.iloc[:, 0], None)
    else:
        labels = long_form(group_table(ends, table, [[categories]], bins).iloc[:, 0], separator)
    return ItemFacts(facts, groups, labels)
