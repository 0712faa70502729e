"""Item categories, over which a list is calibrated to a user's taste."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.pairs import among, distinct, encode
from recaudit.protocol.groups import counts

SMOOTHING = 0.01
"""Steck's: the list's mix is blended with this much of the user's, which keeps the divergence finite."""


def lean(positives: pd.DataFrame, user_group: pd.Series, items: pd.Index, min_group_size: int) -> pd.Series | None:
    """Return the user group that each item leans to, missing where it is neutral, or None unless there are two."""
    sizes = user_group[among(user_group.index, distinct(positives["user"]))].value_counts()
    names = sorted(sizes.index if len(sizes) <= 2 else sizes.index[sizes >= min_group_size])
    if len(names) != 2:
        return None
    group = user_group.to_numpy()[encode(positives["user"], user_group.index)]
    first, second = (counts(positives["item"][group == name], items) / (group == name).sum() for name in names)
    share = first / (first + second)
    return pd.Series(np.nan, index=items, dtype="str").mask(share >= 0.68, names[0]).mask(share <= 0.33, names[1])


def long_form(labels: pd.Series, separator: str | None) -> pd.DataFrame:
    """Return a row for each item and each of its categories."""
    if separator:
        labels = labels.str.split(separator, regex=False).explode().astype("str").str.strip().str.casefold()
        labels = labels[(labels != "") & labels.notna()]
    return pd.DataFrame({"item": labels.index, "category": labels.to_numpy()}, dtype="str").dropna().drop_duplicates()


def weights(categories: pd.DataFrame, items: pd.Index) -> csr_array:
    """Return an items × categories matrix whose rows sum to 1. Items without a category form one of their own."""
    item = encode(categories["item"], items)
    category, names = pd.factorize(categories["category"][item >= 0], sort=True)
    bare = np.flatnonzero(np.bincount(item[item >= 0], minlength=len(items)) == 0)
    item = np.concatenate([item[item >= 0], bare])
    category = np.concatenate([category, np.full(len(bare), len(names))])
    return csr_array((1 / np.bincount(item)[item], (item, category)), shape=(len(items), len(names) + 1))


def mix(pairs: csr_array, item_weights: csr_array) -> np.ndarray:
    """Return each user's shares of the categories over the given items, or zeros for a user with none."""
    totals = (pairs @ item_weights).toarray()
    shares: np.ndarray = totals / np.maximum(totals.sum(axis=1, keepdims=True), 1e-12)
    return shares


def unit_length(item_weights: csr_array) -> csr_array:
    """Scale each item's weights to length 1, so that the product of two items' rows is their cosine."""
    return csr_array(item_weights / np.sqrt((item_weights**2).sum(axis=1))[:, None])
