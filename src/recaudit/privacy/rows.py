"""The two measures of privacy that go by the kept rows alone, and so are the same for every model."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.pairs import distinct, matrix
from recaudit.privacy.inference import FOLDS, Attacker, guessable
from recaudit.privacy.linkage import singled_out
from recaudit.protocol.crawlers import crawlers_in, far_above
from recaudit.records import AttackRecord
from recaudit.seeds import derive, hash_order
from recaudit.stats.jackknife import divide, sample_weights

SAMPLE = 20_000
"""Beyond this many minimizing users, a seeded sample of them is attacked."""


Chooser = Callable[[pd.Index], pd.DataFrame]
"""Applies a policy again as if these users had no group, and returns the rows that it then keeps."""


def attack(
    train: pd.DataFrame,
    kept: pd.DataFrame,
    audience: pd.Index,
    group: pd.Series,
    min_group_size: int,
    seed: int,
    choose: Chooser | None = None,
) -> AttackRecord:
    """Measure `leak_auc` and `singled_out` for the minimizing users, and then with each block of them left out.

    The AUC is that of the strongest of a few attackers, who learn from other users' kept rows or from their full ones.
    A policy that goes by the groups needs `choose`. It keeps what is balanced over the very users whom those attackers
    learn from and are tested on, so a lean among the first predicts the opposite lean among the second.
    """
    users, items = audience.union(distinct(train["user"])), distinct(train["item"])
    attacked = audience[np.sort(hash_order(derive(seed, "attack"), audience)[:SAMPLE])]
    everyone, rows, weights = matrix(train, users, items), users.get_indexer(attacked), sample_weights(attacked)
    attacker = Attacker(attacked, guessable(group.reindex(attacked), min_group_size), weights, seed)
    on_file = everyone * matrix(kept, users, items)
    before, after, folds = everyone[rows], on_file[rows], attacker.parts(FOLDS)
    found = [attacker.auc(own, after, folds) for own in ([after, before] if after.nnz < before.nnz else [after])]
    apart = on_halves(attacker, before, after, items, choose) if choose and attacker.has_a_task else []
    outsized = far_above(everyone.count_nonzero(axis=1), 3, 0.99) | users.isin(crawlers_in(train).index)
    samples = {
        "leak_auc": max([*found, *apart], key=lambda samples: samples[0]),
        "singled_out": divide(weights @ singled_out(on_file, everyone, rows, outsized), weights.sum(axis=1)),
    }
    return AttackRecord(samples={name: values.tolist() for name, values in samples.items()}, balanced=bool(apart))


def on_halves(
    attacker: Attacker, before: csr_array, after: csr_array, items: pd.Index, choose: Chooser
) -> list[np.ndarray]:
    """Attack each half of the users after a policy that knew only that half's groups, and learn from the other half.

    It returns the samples of an attacker who learns from kept rows and of one who learns from full rows, or none if
    the users' own groups have no part in the policy, as when it learns from background users.
    """
    by_half: list[list[np.ndarray]] = []
    for half in attacker.parts(2):
        chosen = before * matrix(choose(attacker.users[~half]), attacker.users, items)
        if not by_half and not (chosen != after).nnz:
            return []
        by_half.append([attacker.auc(learnt, chosen, half[None]) for learnt in (chosen, before)])
    return list(np.mean(by_half, axis=0))
