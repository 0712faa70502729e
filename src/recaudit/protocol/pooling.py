"""Pool the groups of users that are so small that their figures would expose a person, directly or by subtraction."""

import pandas as pd

POOLED = "(small groups)"
AND_POOLED = f" + {POOLED}"
"""This follows the name of a large group that also holds the few users of the small ones."""


def pooled(labels: pd.DataFrame, min_group_size: int) -> pd.DataFrame:
    """Return the labels under which these users' figures can be published, with a column for each grouping.

    The small groups become one. Its figures follow from those of everybody and of the other groups, so if it is
    itself too small, the next smallest group joins it. The same holds within each group of another grouping, as
    for the age groups of one gender.
    """
    # Users without a label are a group like any other here, so they get a label that no real group has.
    named = labels.fillna("")
    large = {name: own.where(own.map(own.value_counts()) >= min_group_size, POOLED) for name, own in named.items()}
    result = {}
    for name, own in large.items():
        wholes = [pd.Series("", own.index), *(other for key, other in large.items() if key != name)]
        joined: list[str] = []
        while (group := exposing(own, wholes, min_group_size)) is not None:
            own, joined = own.replace(group, POOLED), [*joined, group]
        if len(joined) == 1 and joined[0] and (large[name] == POOLED).sum() < min_group_size:
            own = own.replace(POOLED, joined[0] + AND_POOLED)
        result[name] = own.mask(own == "")
    return pd.DataFrame(result, dtype="str")


def exposing(group: pd.Series, wholes: list[pd.Series], min_group_size: int) -> str | None:
    """Return the smallest group that must join the pool, since a whole minus its named parts leaves too few users."""
    if not (group == POOLED).any():
        return None
    for whole in wholes:
        counts = pd.crosstab(whole, group)
        named = counts.drop(columns=POOLED)
        within = named.where(named == named.sum(), 0)
        rest = counts.sum(axis=1) - within.sum(axis=1)
        for _, parts in within[(counts[POOLED] > 0) & (rest < min_group_size) & within.any(axis=1)].iterrows():
            # Pooling the users without a label costs no group its figures.
            return "" if parts.get("", 0) else str(parts[parts > 0].idxmin())
    return None


def plain_name(group: str) -> str:
    """Return a group's own name, without the mark that small groups are counted with it."""
    return group.removesuffix(AND_POOLED)
