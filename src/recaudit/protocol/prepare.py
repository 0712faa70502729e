"""Before the split: filter, sample users, merge repeated pairs."""

import numpy as np
import pandas as pd

from recaudit.errors import InputError
from recaudit.pairs import coded, distinct, pair_codes
from recaudit.seeds import hash_order


def filter_rows(rows: pd.DataFrame, min_user_rows: int, min_item_rows: int, counts: str) -> pd.DataFrame:
    """Drop small users and items until none is left to drop."""
    if min_user_rows <= 1 and min_item_rows <= 1:
        return rows
    user, item = pd.factorize(rows["user"])[0], pd.factorize(rows["item"])[0]
    counted = np.ones(len(rows), bool) if counts == "rows" else ~pd.Index(pair_codes(rows)[0]).duplicated()
    kept = np.ones(len(rows), bool)
    while True:
        weight = kept & counted
        enough = np.bincount(user, weight)[user] >= min_user_rows
        enough &= np.bincount(item, weight)[item] >= min_item_rows
        if enough[kept].all():
            break
        kept &= enough
    if not kept.any():
        raise InputError(
            f"No row is left with min_user_rows {min_user_rows} and min_item_rows {min_item_rows}, "
            f"counted in {counts}. Lower them."
        )
    return rows[kept]


def choose_users(rows: pd.DataFrame, count: int, seed: int) -> pd.Index:
    """Return a seeded sample of the users, which does not depend on the order of the rows."""
    users = distinct(rows["user"])
    return users[np.sort(hash_order(seed, users)[:count])]


def merge_repeats(rows: pd.DataFrame, feedback: str, first_time: bool = False) -> pd.DataFrame:
    """Leave one row for each pair, with the time of its last event, or with `first_time` of its first.

    Counts are summed, and of grades the highest stays. Of ratings the latest stays, or without times the highest.
    """
    pair = pd.Series(pair_codes(rows)[0])
    repeated = pair.duplicated(keep=False).to_numpy()
    if not repeated.any():
        return rows
    rows = rows.reset_index(drop=True)
    twins = rows[repeated].assign(pair=pair[repeated])
    twins = twins.sort_values([name for name in ("pair", "timestamp", "rating") if name in twins])
    combined = {
        "rating": {"count": "sum", "grade": "max"}.get(feedback),
        "timestamp": "min" if first_time else None,
        "events": "sum",
    }
    for name, how in combined.items():
        if how and name in rows:
            rows.loc[twins.index, name] = twins.groupby("pair")[name].transform(how).astype(rows[name].dtype)
    return rows.drop(index=twins.index[twins.duplicated("pair", keep="last")])


def in_file_order(rows: pd.DataFrame) -> pd.DataFrame:
    """Spread a user's events of one time over the rest of that second, in the order of the rows.

    Every split, policy and model that goes by time then goes by that order too, and no event passes another.
    """
    time, user = rows["timestamp"].to_numpy(float), coded(rows["user"])[0]
    moments, moment = np.unique(time, return_inverse=True)
    room = np.minimum(np.diff(moments, append=np.inf), np.floor(moments) + 1 - moments)[moment]
    together = pd.Series(time).groupby([user, moment])
    return rows.assign(timestamp=time + room * (together.cumcount() / together.transform("size")).to_numpy())
