"""Who is counted and who is named: users who were never evaluated, and groups so small that they expose a person."""

from typing import Any

import pandas as pd

from recaudit.protocol.pooling import POOLED, pooled

FATES = ["evaluated", "no_positive_test_row", "no_test_row", "filtered", "not_drawn"]
LEFT_OUT = {
    "no_test_row": "had no test row, for too few rows to split or none after the cutoff",
    "no_positive_test_row": "had no test row at or above `positive_threshold`",
    "filtered": "were removed by `min_user_rows` or `min_item_rows`",
}
"""The fates that depend on who a user is, and so can make a group look other than it is."""
GROUP_KEY = ["part", "side", "grouping", "group"]


def participation(
    labels: pd.DataFrame, fates: pd.Series, evaluated: pd.Series, min_group_size: int, after_a_cutoff: bool
) -> pd.DataFrame:
    """Count what became of each group's users. `labels` and `fates` cover every user of the dataset."""
    fates = fates.replace("tested", "no_positive_test_row").mask(fates.index.isin(evaluated), "evaluated")
    if after_a_cutoff:
        # New users are left out if they are a small group.
        new = (labels["activity"] == "new").reindex(fates.index, fill_value=False)
        fates = (
            fates
            if fates[new].eq("evaluated").any()
            else fates.mask(new & (fates == "no_positive_test_row"), "not_drawn")
        )
    tables = []
    for grouping, group in pooled(labels, min_group_size).items():
        counts = pd.get_dummies(fates).reindex(columns=FATES, fill_value=False).groupby(group, dropna=False).sum()
        table = counts.assign(users=counts.sum(axis=1)).reset_index(names="group").assign(grouping=grouping)
        tables.append(table[["grouping", "group", "users", *FATES]])
    return pd.concat(tables, ignore_index=True)


def left_out(table: pd.DataFrame, grouping: str) -> pd.DataFrame:
    """Of one dataset's participation, return the named groups that lost users, each in its worst seed, worst first."""
    own = table[(table["grouping"] == grouping) & table["group"].notna() & (table["group"] != POOLED)]
    own = own.assign(lost=own[list(LEFT_OUT)].sum(axis=1))
    own = own.assign(share=own["lost"] / own["users"]).sort_values("share", ascending=False, kind="stable")
    return own[own["lost"] > 0].drop_duplicates("group")


def why_left_out(row: Any, who: str) -> str:
    """Say how many of a row's users were not evaluated, and why."""
    reasons = "; ".join(f"{row[fate]:,} {reason}" for fate, reason in LEFT_OUT.items() if row[fate])
    return f"{sum(row[fate] for fate in LEFT_OUT):,} of {row['users']:,} {who} were not evaluated ({reasons})."
