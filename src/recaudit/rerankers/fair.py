"""FA*IR. Zehlike, Bonchi, Castillo, Hajian, Megahed and Baeza-Yates, CIKM 2017."""

import numpy as np
from pydantic import Field

from recaudit.context import Context
from recaudit.errors import InputError, nearest
from recaudit.protocol.pool import Pool
from recaudit.rerankers.base import Reranker
from recaudit.rerankers.sharing import group_codes, target_shares


class Fair(Reranker):
    """Reserves a share of the places in every list for protected items, which by default are the less popular ones.

    The minimum holds for every prefix of the list. This is FA*IR (Zehlike et al., CIKM 2017).
    """

    default_sweep = {"share": [0.1, 0.2, 0.3, 0.5]}
    match_range = {"share": (0.03, 1)}

    share: float = Field(0.2, ge=0, le=1, description="The share of protected items to aim for.")
    significance: float | None = Field(
        None, gt=0, lt=1, description="If set, Zehlike's adjusted binomial minimum replaces ⌊share × length⌋."
    )
    protected: str = Field(
        "tail",
        description="`tail`, the name of an item group, or `underexposed`: the groups whose items the model's own "
        "lists show less often than the average item.",
    )

    def minimum(self, k: int) -> np.ndarray:
        """Return the fewest protected items for each prefix length from 1 to k."""
        if self.significance is None:
            return np.floor(self.share * np.arange(1, k + 1) + 1e-9).astype(int)
        cdf, mass = np.empty((k, k + 1)), np.eye(1, k + 1)[0]
        for length in range(k):
            mass = extend(mass, self.share)
            cdf[length] = np.cumsum(mass)
        # The quantiles change only where the level passes one of these values. Take the
        # strictest table that a fair random ranking fails no more often than allowed.
        for level in np.unique(np.append(cdf[cdf < self.significance], self.significance))[::-1]:
            table: np.ndarray = (cdf < level).sum(axis=1)
            if failure(table, self.share) <= self.significance:
                break
        return table

    def choose(self, pool: Pool, k: int, context: Context) -> np.ndarray:
        """Merge the protected and the other candidates, place by place."""
        real = pool.item >= 0
        protected = self.is_protected(pool.top(k), context)[pool.item] & real
        (own, own_count), (other, other_count) = (queue(kind) for kind in (protected, real & ~protected))
        users, end = np.arange(len(real)), real.shape[1]
        chosen = np.full((len(real), k), -1)
        taken, unmet = np.zeros(len(real), int), np.zeros(len(real), bool)
        minimum = self.minimum(k)
        for place, needed in enumerate(minimum):
            next_own = np.where(taken < own_count, own[users, taken], end)
            next_other = np.where(place - taken < other_count, other[users, place - taken], end)
            use_own = (next_own < end) & ((taken < needed) | (next_own < next_other))
            pick = np.where(use_own, next_own, next_other)
            chosen[:, place] = np.where(pick < end, pick, -1)
            taken += use_own
            unmet |= taken < needed
        context.notes.update(quota_unmet=float(unmet.mean()), inert=float(not minimum.any()))
        return chosen

    def is_protected(self, lists: Pool, context: Context) -> np.ndarray:
        """Mark the protected items, given the model's own lists."""
        labels = context.item_group.str.casefold()
        if self.protected.casefold() in set(labels):
            return (labels == self.protected.casefold()).to_numpy()
        if self.protected == "underexposed":
            return underexposed(lists, context)
        if self.protected != "tail":
            hint = nearest(self.protected, ["tail", "underexposed", *context.item_group.dropna().unique()])
            raise InputError(f"fair: there is no item group '{self.protected}' to protect. {hint}")
        return context.tail


def underexposed(lists: Pool, context: Context) -> np.ndarray:
    """Mark the items of every group that has less than its share of the lists, by its number of trained items."""
    group = group_codes(context)
    shown = np.bincount(group[lists.item[lists.item >= 0]], minlength=group.max() + 1)
    behind: np.ndarray = shown < shown.sum() * target_shares(group, "catalogue", context)
    return behind[group]


def queue(member: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each row's member places in order, and how many there are."""
    return np.argsort(~member, axis=1, kind="stable"), member.sum(axis=1)


def extend(mass: np.ndarray, share: float) -> np.ndarray:
    """Return the distribution of the protected count after one more item."""
    return np.convolve(mass, [1 - share, share])[:-1]


def failure(minimum: np.ndarray, share: float) -> float:
    """Return the chance that a ranking with independent protected items falls short at some prefix."""
    mass = np.eye(1, len(minimum) + 1)[0]
    for needed in minimum:
        mass = extend(mass, share)
        mass[:needed] = 0
    return float(1 - mass.sum())
