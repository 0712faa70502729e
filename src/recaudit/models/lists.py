"""Ready lists from another system, checked against the split."""

import numpy as np
import pandas as pd

from recaudit.errors import InputError
from recaudit.pairs import among, distinct, encode
from recaudit.records import Mismatches
from recaudit.seeds import hash_order


def in_order(lists: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Return `user`, `item` and `score`, with each user's rows together and best first. A rank outranks a score."""
    score = lists["score"] if "score" in lists else -lists["rank"].astype(float)
    items, user = distinct(lists["item"]), encode(lists["user"], distinct(lists["user"]))
    keys = [encode(lists["item"], items[hash_order(seed, items)]), -score.to_numpy()]
    if "rank" in lists:
        keys.append(lists["rank"].to_numpy())
    order = np.argsort(user, kind="stable")
    # Most lists come best first, and checking that is many times quicker than sorting them.
    if not (np.diff(keys[-1][order])[np.diff(user[order]) == 0] > 0).all():
        order = np.lexsort([*keys, user])
    return lists[["user", "item"]].assign(score=score).iloc[order]


def check(lists: pd.DataFrame, users: pd.Index, items: pd.Index, path: str) -> Mismatches:
    """Count what does not match. An unknown item keeps its place: a user was shown it."""
    if lists.empty:
        raise InputError(f"{path} has no rows.")
    listed = {"user": distinct(lists["user"]), "item": distinct(lists["item"])}
    for side, known in (("user", users), ("item", items)):
        if not among(listed[side], known).any():
            raise InputError(
                f"{path}: no {side} id matches the split. The lists have ids such as '{listed[side][0]}', "
                f"the split such as '{known[0]}'."
            )
    return Mismatches(
        users_without_list=len(users.difference(listed["user"])),
        unknown_users=len(listed["user"].difference(users)),
        unknown_items=len(listed["item"].difference(items)),
    )
