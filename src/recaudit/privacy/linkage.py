"""Whom someone who holds the old log can pick out by the rows that are kept."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array


def singled_out(kept: csr_array, train: csr_array, users: np.ndarray, outsized: np.ndarray) -> np.ndarray:
    """Mark those of `users` whose kept items are all found together in no other user's training rows.

    Both matrices are users × items. A user with no kept row is not singled out. Nobody can hide behind one of
    `outsized`, such as a crawler, whom an attacker would pass over.
    """
    by_item = csr_array(train * ~outsized[:, None]).tocsc()
    by_item.eliminate_zeros()
    by_item.sort_indices()
    holders = [by_item.indices[start:end] for start, end in pairwise(by_item.indptr.tolist())]
    popularity = np.diff(by_item.indptr)

    def is_alone(user: int) -> bool:
        items = kept.indices[kept.indptr[user] : kept.indptr[user + 1]]
        if not len(items):
            return False
        # From the rarest item on, few others are left after a step or two.
        rarest, *rest = items[np.argsort(popularity[items], kind="stable")]
        others = holders[rarest][holders[rarest] != user]
        for item in rest:
            if not len(others):
                break
            places = np.minimum(np.searchsorted(holders[item], others), len(holders[item]) - 1)
            others = others[holders[item][places] == others]
        return not len(others)

    return np.array([is_alone(user) for user in users], bool)
