"""How well an attacker infers a user's group from the items that are linked to them."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

from recaudit.metrics.jackknife import divide
from recaudit.privacy.logistic import logistic_scores
from recaudit.seeds import hash_order

FOLDS = 5


def guessable(group: pd.Series, min_group_size: int) -> np.ndarray:
    """Number the users by their group, with -1 where it is too small to learn, or is one of activity and no secret."""
    sizes = group.map(group.value_counts())
    codes: np.ndarray = pd.factorize(group.where(sizes >= max(min_group_size, FOLDS)), sort=True)[0]
    return np.full(len(group), -1) if "activity" in str(group.name).split(" × ") else codes


def folds_of(users: pd.Index, codes: np.ndarray, seed: int) -> np.ndarray:
    """Deal each group's users out to the folds in turn. Every run of a seed gets the same folds."""
    order = hash_order(seed, users)
    order = order[np.argsort(codes[order], kind="stable")]
    fold = np.empty(len(users), int)
    fold[order] = np.arange(len(users)) % FOLDS
    return fold


def weighted_auc(score: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return, for each row of `weights`, the chance that a positive scores above a negative. A tie counts half."""
    level = np.unique(score.round(9), return_inverse=True)[1]
    at_level = csr_array((np.ones(len(level)), (np.arange(len(level)), level)))
    above, below = (weights * positive) @ at_level, (weights * ~positive) @ at_level
    wins = (above * (below.cumsum(axis=1) - below / 2)).sum(axis=1)
    return divide(wins, above.sum(axis=1) * below.sum(axis=1))


def leak_auc(items: csr_array, users: pd.Index, codes: np.ndarray, weights: np.ndarray, seed: int) -> np.ndarray:
    """Return the attacker's ROC AUC for each sample of the users, or NaN if there are not two groups to tell apart.

    Args:
        items: A users × items matrix of ones.
        users: The ids of its rows.
        codes: Each user's group, as `guessable` numbers them.
        weights: The jackknife's samples × users array.
        seed: It decides the folds.
    """
    known, groups = np.flatnonzero(codes >= 0), np.unique(codes[codes >= 0])
    if len(groups) < 2:
        return np.full(len(weights), np.nan)
    codes, weights, x = codes[known], weights[:, known], items[known].astype(float)
    x = diags_array(1 / np.sqrt(np.maximum(x.sum(axis=1), 1))) @ x[:, np.flatnonzero(x.sum(axis=0))]
    fold = folds_of(users[known], codes, seed)
    # Of two groups, either against the other is the same task.
    tasks = [(group, held_out) for group in groups[len(groups) == 2 :] for held_out in range(FOLDS)]
    labels = np.column_stack([codes == group for group, _ in tasks])
    tested = np.column_stack([fold == held_out for _, held_out in tasks])
    scores = logistic_scores(x, labels, ~tested)
    by_task = [weighted_auc(scores[own, n], labels[own, n], weights[:, own]) for n, own in enumerate(tested.T)]
    samples: np.ndarray = pd.DataFrame(by_task).mean().to_numpy()
    # Each user is both tested on and learnt from, and the samples vary only the first. That is up to half the variance.
    return samples[0] + np.sqrt(2) * (samples - samples[0])
