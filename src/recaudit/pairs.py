"""Turn text ids into integer codes, and sets of user-item pairs into sparse matrices."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array


def as_text(ids: Any) -> pa.Array:
    """Return an index or an array of ids for Arrow, which sorts and finds text without making Python objects."""
    found = pa.array(pd.Index(ids).astype("str").array, pa.large_string())
    return found.combine_chunks() if isinstance(found, pa.ChunkedArray) else found


def coded(ids: pd.Series | pd.Index) -> tuple[np.ndarray, pd.Index]:
    """Return a code for each id, and the ids that the codes stand for."""
    if (
        isinstance(ids, pd.Series)
        and isinstance(ids.dtype, pd.CategoricalDtype)
        and len(ids) >= len(ids.cat.categories)
    ):
        return ids.array.codes, ids.cat.categories
    codes, names = pd.factorize(ids)
    return codes, names


def distinct(*columns: pd.Series | pd.Index) -> pd.Index:
    """Return the ids that occur in these columns, sorted, so that row order has no effect."""
    present = [
        as_text(names).filter(np.bincount(codes[codes >= 0], minlength=len(names)) > 0)
        for codes, names in map(coded, columns)
    ]
    names = present[0] if len(present) == 1 else pa.chunked_array(present, pa.large_string()).unique()
    # A cached table has its ids in order already.
    in_order = pc.all(pc.less(names[:-1], names[1:])).as_py()
    return pd.Index(pd.array(names if in_order else names.sort(), dtype="str"))


def encode(ids: pd.Series | pd.Index, index: pd.Index) -> np.ndarray:
    """Return each id's position in `index`, or -1 for an id that is not in it."""
    # Each distinct id is looked up once, however many rows have it.
    codes, names = coded(ids)
    found: np.ndarray = positions(as_text(names), as_text(index))[codes]
    return found


def positions(names: pa.Array, index: pa.Array) -> np.ndarray:
    """Find distinct ids in an index. The shorter of the two goes into the hash table, which is the slow part."""
    if names.equals(index):
        return np.arange(len(names), dtype=np.int32)
    if len(names) >= len(index):
        return np.asarray(pc.index_in(names, index).fill_null(-1))
    found, name = np.full(len(names) + 1, -1, np.int32), np.asarray(pc.index_in(index, names).fill_null(-1))
    found[name[::-1]] = np.arange(len(index))[::-1]
    return found[:-1]


def among(ids: pd.Series | pd.Index, index: pd.Index) -> np.ndarray:
    """Mark the ids that are in `index`. With many ids of text, this is far quicker than pandas' `isin`."""
    return encode(ids, index) >= 0


def decode(codes: np.ndarray, index: pd.Index) -> pd.Categorical:
    """Return the ids at these positions of `index`. The code -1 gives a missing value."""
    return pd.Categorical.from_codes(codes, categories=index)


def matrix(rows: pd.DataFrame, users: pd.Index, items: pd.Index, values: str | None = None) -> csr_array:
    """Return a users × items matrix that holds the column `values` for each pair, or ones if none is named.

    Rows outside the indexes are left out. A pair that occurs more than once has the value of its last row.
    """
    user, item = encode(rows["user"], users), encode(rows["item"], items)
    inside = (user >= 0) & (item >= 0)
    # One integer stands for each pair. Sorted, these are in the order in which a CSR matrix stores its cells.
    pairs = user[inside].astype(np.int64) * len(items) + item[inside]
    if values:
        # `unique` finds the first row of each pair, which in reverse order is the last.
        pairs, last = np.unique(pairs[::-1], return_index=True)
        data = rows[values].to_numpy(np.float32)[inside][::-1][last]
    else:
        # A plain sort is several times faster than `unique`.
        pairs.sort()
        pairs = pairs[np.diff(pairs, prepend=-1) > 0]
        data = np.ones(len(pairs), np.float32)
    starts = np.searchsorted(pairs, np.arange(len(users) + 1) * len(items)).astype(np.int32)
    return csr_array((data, (pairs % len(items)).astype(np.int32), starts), shape=(len(users), len(items)))


def lookup(pairs: csr_array, user: np.ndarray, item: np.ndarray) -> np.ndarray:
    """Return the matrix's value at each pair of codes, or 0 where the item is -1, which pads a short list."""
    user, item = np.broadcast_arrays(user, item)
    found = np.zeros(item.shape, pairs.dtype)
    real = item >= 0
    if np.prod(pairs.shape) < min(16 * item.size, 2**25):
        # With so many pairs to find, that is quicker than a search for each.
        found[real] = pairs.toarray()[user[real], item[real]]
    elif real.any():
        found[real] = pairs[user[real], item[real]]
    return found


def pair_codes(*frames: pd.DataFrame) -> list[np.ndarray]:
    """Return an array for each frame with one integer a row, which is equal wherever user and item are equal."""
    users = distinct(*(frame["user"] for frame in frames))
    items = distinct(*(frame["item"] for frame in frames))
    return [
        encode(frame["user"], users).astype(np.int64) * len(items) + encode(frame["item"], items) for frame in frames
    ]


def occurs_in(rows: pd.DataFrame, other: pd.DataFrame) -> np.ndarray:
    """Return a mask of the rows whose user-item pair is also in `other`."""
    ours, theirs = pair_codes(rows, other)
    return pd.Series(ours).isin(theirs).to_numpy()


def places(groups: np.ndarray) -> np.ndarray:
    """Return each element's position in its run of equal values, so that [4, 4, 4, 7, 7] gives [0, 1, 2, 0, 1].

    The values are codes, and must not be negative.
    """
    starts = np.flatnonzero(np.diff(groups, prepend=-1))
    return np.arange(len(groups)) - np.repeat(starts, np.diff(starts, append=len(groups)))
