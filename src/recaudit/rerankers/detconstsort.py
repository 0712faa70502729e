"""DetConstSort. Geyik, Ambler and Kenthapadi, KDD 2019."""

from dataclasses import dataclass

import numpy as np
from pydantic import Field

from recaudit.context import Context
from recaudit.protocol.pool import Pool
from recaudit.rerankers.base import Reranker
from recaudit.rerankers.sharing import SHARES, Shares, group_codes, target_shares


@dataclass
class Due:
    """The groups whose minimum rises at one length of list."""

    deadline: int
    groups: set[int]
    count: int
    """How many items are due. One more than there are groups means that any item will do for it."""


class DetConstSort(Reranker):
    """Gives every item group its share of each prefix of a list, and otherwise keeps the order of the scores.

    Whenever ⌊length × share⌋ rises, it appends that group's best item, and moves it up past lower scores as far as
    their deadlines allow. This is DetConstSort (Geyik et al., KDD 2019).
    """

    default_sweep = {"strength": [0.25, 0.5, 0.75, 1]}
    match_range = {"strength": (0.05, 1)}

    strength: float = Field(
        1, ge=0, le=1, description="The share of the places that the groups' targets apply to. The paper's is 1."
    )
    shares: Shares = Field("catalogue", description=SHARES)

    def choose(self, pool: Pool, k: int, context: Context) -> np.ndarray:
        """Follow one schedule for every user."""
        group = group_codes(context)
        schedule = schedule_of(self.strength * target_shares(group, self.shares, context), 1 - self.strength, k)
        chosen = np.full((len(pool.users), k), -1)
        for user, item in enumerate(pool.item):
            listed = merged(group[item[item >= 0]].tolist(), schedule, k)
            chosen[user, : len(listed)] = listed
        return chosen


def schedule_of(shares: np.ndarray, free: float, k: int) -> list[Due]:
    """Return when the first `k` items are due. The places of the share `free` are due to no group."""
    rates = np.append(shares, free)
    owners = np.flatnonzero(rates > 0)
    # The c-th item of a group is due at the first length j with ⌊j × share⌋ ≥ c.
    deadlines = np.ceil(np.arange(1, k + 1) / rates[owners, None] - 1e-9)
    schedule = []
    for deadline in np.unique(np.sort(deadlines, axis=None)[:k]):
        due = owners[(deadlines == deadline).any(axis=1)]
        schedule.append(Due(int(deadline), set(due.tolist()) - {len(shares)}, min(len(due), k)))
    return schedule


def merged(groups: list[int], schedule: list[Due], k: int) -> list[int]:
    """Return one user's places, given their candidates' groups. A group without a candidate yields to the best one."""
    left, listed = dict(enumerate(groups)), list[tuple[int, int]]()
    for due in schedule:
        picks: dict[int, int] = {}
        for place, group in left.items():
            if len(picks) == min(len(due.groups), k):
                break
            if group in due.groups:
                picks.setdefault(group, place)
        places = set(picks.values())
        for place in left:
            if len(places) == due.count:
                break
            places.add(place)
        for place in sorted(places):
            del left[place]
            position = len(listed)
            # The item above moves down to the place numbered `position + 1`, which its deadline must allow.
            while position and listed[position - 1][0] > place and listed[position - 1][1] > position:
                position -= 1
            listed.insert(position, (place, due.deadline))
    return [place for place, _ in listed[:k]]
