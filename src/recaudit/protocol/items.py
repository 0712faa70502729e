"""What re-rankers and metrics know about the items."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd

from recaudit.errors import InputError
from recaudit.job import Job
from recaudit.pairs import distinct
from recaudit.protocol.categories import lean, long_form
from recaudit.protocol.groups import Bins, counts, group_table, head_and_tail
from recaudit.protocol.labels import is_positive


@dataclass
class Items:
    facts: pd.DataFrame
    """By item: `popularity`, `popularity_group`, `in_catalogue` and, with two user groups, `lean`."""
    groups: pd.DataFrame
    """By item, one column a grouping; the first is the main one."""
    categories: pd.DataFrame

    def write(self, job: Job) -> None:
        job.write("facts", self.facts.reset_index(names="item"))
        job.write("groups", self.groups.reset_index(drop=True))
        job.write("categories", self.categories)

    @classmethod
    def read(cls, job: Job) -> "Items":
        facts = job.read("items", "facts").set_index("item")
        return cls(facts, job.read("items", "groups").set_axis(facts.index), job.read("items", "categories"))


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
) -> Items:
    items = in_split if table is None else in_split.union(table.index)
    members = {"study": in_split, "train": distinct(train["item"]), "known": items}[catalogue]
    ends = head_and_tail(train, items, tail_share, seed)
    facts = pd.DataFrame(
        {"popularity": counts(train["item"], items), "popularity_group": ends, "in_catalogue": items.isin(members)}
    )
    leaning = lean(train[is_positive(train, positive_threshold)], user_group, items, min_group_size)
    if leaning is not None:
        facts["lean"] = leaning
    groups = group_table(ends, table, groupings, bins)

    if categories == "lean" and leaning is None:
        raise InputError("`categories: lean` needs exactly two user groups. Name an item attribute instead.")
    if categories in (None, "lean") and leaning is not None:
        labels = long_form(leaning, None)
    elif categories in (None, "groups"):
        labels = long_form(groups.iloc[:, 0], None)
    else:
        labels = long_form(group_table(ends, table, [[categories]], bins).iloc[:, 0], separator)
    return Items(facts, groups, labels)
