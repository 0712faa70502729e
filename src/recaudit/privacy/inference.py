"""How well an attacker infers a user's group from the items that are linked to them."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.sparse import csr_array, diags_array

from recaudit.privacy.logistic import logistic_scores
from recaudit.seeds import hash_order
from recaudit.stats.jackknife import divide

FOLDS = 5


def guessable(group: pd.Series, min_group_size: int) -> np.ndarray:
    """Number the users by their group, with -1 where it is too small to learn, or is one of activity and no secret."""
    sizes = group.map(group.value_counts())
    codes: np.ndarray = pd.factorize(group.where(sizes >= max(min_group_size, FOLDS)), sort=True)[0]
    return np.full(len(group), -1) if "activity" in str(group.name).split(" × ") else codes


def folds_of(users: pd.Index, codes: np.ndarray, seed: int, folds: int = FOLDS) -> np.ndarray:
    """Deal each group's users out to the folds in turn. Every run of a seed gets the same folds."""
    order = hash_order(seed, users)
    order = order[np.argsort(codes[order], kind="stable")]
    fold = np.empty(len(users), int)
    fold[order] = np.arange(len(users)) % folds
    return fold


def weighted_auc(score: np.ndarray, positive: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Return, for each row of `weights`, the chance that a positive scores above a negative. A tie counts half."""
    level = np.unique(score.round(9), return_inverse=True)[1]
    at_level = csr_array((np.ones(len(level)), (np.arange(len(level)), level)))
    above, below = (weights * positive) @ at_level, (weights * ~positive) @ at_level
    wins = (above * (below.cumsum(axis=1) - below / 2)).sum(axis=1)
    return divide(wins, above.sum(axis=1) * below.sum(axis=1))


@dataclass
class Attacker:
    """Infers the groups of some users from their items, with what it has learnt from the others."""

    users: pd.Index
    codes: np.ndarray
    """Each user's group, as `guessable` numbers them."""
    weights: np.ndarray
    """The jackknife's samples × users array."""
    seed: int

    @property
    def has_a_task(self) -> bool:
        """Whether there are two groups to tell apart."""
        return len(np.unique(self.codes[self.codes >= 0])) > 1

    def parts(self, count: int) -> np.ndarray:
        """Divide the users whose group can be guessed, and return a row for each part that marks its users."""
        known, fold = self.codes >= 0, np.full(len(self.users), -1)
        fold[known] = folds_of(self.users[known], self.codes[known], self.seed, count)
        marks: np.ndarray = fold == np.arange(count)[:, None]
        return marks

    def auc(self, learnt: csr_array, seen: csr_array, parts: np.ndarray) -> np.ndarray:
        """Return the ROC AUC for each sample of the users, as a mean over the parts, or NaN if there is no task.

        Args:
            learnt: A users × items matrix of the items that it learns from, for the users outside a part.
            seen: The same of the items that it sees of the users within the part.
            parts: The users to attack, with a row for each part.
        """
        if not self.has_a_task:
            return np.full(len(self.weights), np.nan)
        known, groups = self.codes >= 0, np.unique(self.codes[self.codes >= 0])
        used, weights = np.flatnonzero(learnt[known].sum(axis=0)), self.weights[:, known]
        learnt, seen = (unit_rows(items[known])[:, used] for items in (learnt, seen))
        # Of two groups, either against the other is the same task.
        tasks = [(group, part) for group in groups[len(groups) == 2 :] for part in parts]
        labels = np.column_stack([self.codes[known] == group for group, _ in tasks])
        tested = np.column_stack([part[known] for _, part in tasks])
        scores = logistic_scores(learnt, labels, ~tested, seen)
        by_task = [weighted_auc(scores[own, n], labels[own, n], weights[:, own]) for n, own in enumerate(tested.T)]
        samples: np.ndarray = pd.DataFrame(by_task).mean().to_numpy()
        # Each user is both tested on and learnt from, and the samples vary only the first. That is up to half the
        # variance.
        return samples[0] + np.sqrt(2) * (samples - samples[0])


def unit_rows(items: csr_array) -> csr_array:
    """Scale each user's row of ones to length 1."""
    return csr_array(diags_array(1 / np.sqrt(np.maximum(items.sum(axis=1, dtype=float), 1))) @ items.astype(float))
