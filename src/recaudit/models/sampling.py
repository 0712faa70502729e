"""Draw the positives and the negatives of a pairwise loss."""

import numpy as np
from numba import njit
from scipy.sparse import csr_array


def positives(matrix: csr_array, sampling: str, rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return an epoch's users, sorted, and an item of each. A user who has every item has no negative, and is left out.

    With `sampling="rows"`, each pair comes once. With "users", each takes a uniform user and then one of their items.
    """
    (users, items), degree = matrix.shape, np.diff(matrix.indptr)
    if sampling == "users":
        user = np.sort(rng.integers(users, size=matrix.nnz, dtype=np.int32))
        positive = matrix.indices[matrix.indptr[user] + rng.integers(degree[user])]
    else:
        user, positive = np.repeat(np.arange(users, dtype=np.int32), degree), matrix.indices
    usable = degree[user] < items
    return user[usable], positive[usable]


@njit(cache=True)
def nth_unseen(starts: np.ndarray, own: np.ndarray, items: int, user: np.ndarray, nth: np.ndarray) -> np.ndarray:
    """Return each of these users' `nth` unseen item, counted from 0, given the rows of a CSR matrix.

    An item's number less its place in the user's sorted row is its gap: the count of unseen items before it. The `nth`
    unseen item is therefore `nth` plus the count of gaps that are at most `nth`. Nothing is rejected, so a nearly full
    row costs no more.
    """
    # Each user's gaps are dealt into as many bins as there are gaps, so that a count can start from its bin.
    before_bin, bins_per_gap = np.zeros(len(own) + 1, np.int32), np.empty(len(starts) - 1)
    for who in range(len(starts) - 1):
        first, degree = starts[who], starts[who + 1] - starts[who]
        bins_per_gap[who] = degree / (items - degree + 1)
        for place in range(degree):
            before_bin[first + 1 + int((own[first + place] - place) * bins_per_gap[who])] += 1
    before_bin = np.cumsum(before_bin)

    found = np.empty(len(user), np.int32)
    for row, who in enumerate(user):
        first, end = starts[who], starts[who + 1]
        cell = before_bin[first + int(nth[row] * bins_per_gap[who])]
        while cell < end and own[cell] - (cell - first) <= nth[row]:
            cell += 1
        found[row] = nth[row] + cell - first
    return found
