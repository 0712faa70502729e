"""Find the items that users have not seen, without rejection, so that a nearly full row costs no more.

An item's number less its place in the user's sorted row is its gap: the count of unseen items before it. The `nth`
unseen item is therefore `nth` plus the count of gaps that are at most `nth`.
"""

import numpy as np
from numba import njit


@njit(cache=True)
def nth_unseen(starts: np.ndarray, own: np.ndarray, items: int, user: np.ndarray, nth: np.ndarray) -> np.ndarray:
    """Return each of these users' `nth` unseen item, counted from 0, given the rows of a CSR matrix."""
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
