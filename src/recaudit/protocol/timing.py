"""How far a split or a policy that goes by time really does."""

import pandas as pd

from recaudit.pairs import distinct, encode
from recaudit.records import Timing


def timing(train: pd.DataFrame, valid: pd.DataFrame, test: pd.DataFrame) -> Timing:
    """Measure a split that holds out each user's latest rows."""
    earlier = pd.concat([rows[["user", "timestamp"]] for rows in (train, valid) if len(rows)])
    return Timing(
        test_before_training=(test["timestamp"] < train["timestamp"].max()).mean(),
        tied_users=tied(test, earlier),
    )


def tied(later: pd.DataFrame, earlier: pd.DataFrame) -> float:
    """Return the share of the users of both for whom the first of `later` and the last of `earlier` are at one time."""
    users = distinct(later["user"])
    first, last = (rows["timestamp"].groupby(encode(rows["user"], users)) for rows in (later, earlier))
    gaps = (first.min() - last.max()).dropna()
    return float((gaps == 0).mean()) if len(gaps) else 0.0


def older_than_all(rows: pd.DataFrame, kept: pd.DataFrame) -> float:
    """Return the share of the rows that are older than every kept row of their user."""
    users = distinct(rows["user"])
    oldest = (
        kept["timestamp"].groupby(encode(kept["user"], users)).min().reindex(encode(rows["user"], users)).to_numpy()
    )
    return float((rows["timestamp"].to_numpy() < oldest).mean())
