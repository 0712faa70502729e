"""The metrics of privacy."""

import numpy as np

from recaudit.metrics.base import Resampled
from recaudit.metrics.catalogue import MetricInfo
from recaudit.metrics.lists import ScoredLists
from recaudit.privacy.inference import FOLDS, Attacker, guessable


class LeakFromLists(Resampled):
    """How well one simple attacker infers a user's group from their list, as a ROC AUC. Guessing gives 0.5."""

    label = "leak from lists"
    topic = "privacy"
    higher_is_better = False

    def samples(self, lists: ScoredLists) -> np.ndarray:
        """Attack the lists of the users who have a history."""
        context, has_history = lists.context, lists.history.count_nonzero(axis=1) > 0
        codes = guessable(context.user_group.where(has_history), lists.conventions.min_group_size)
        attacker = Attacker(context.users, codes, lists.weights, context.seed)
        return attacker.auc(lists.shown, lists.shown, attacker.parts(FOLDS))


def of_the_rows(label: str, meaning: str) -> MetricInfo:
    """Describe a measure of the kept rows. It needs no lists, so the rule `attack_rows` works it out."""
    return MetricInfo(
        label=label, meaning=meaning, higher_is_better=False, bounds=(0, 1), level="rows", topic="privacy"
    )


OF_THE_ROWS = {
    "leak_auc": of_the_rows(
        "leak from rows",
        "How well one simple attacker infers a user's group from their kept rows, as a ROC AUC. Guessing gives 0.5.",
    ),
    "singled_out": of_the_rows(
        "users singled out",
        "The share of users whose kept items are found together in no other user's rows, so that someone who holds "
        "the old log can link them.",
    ),
}
