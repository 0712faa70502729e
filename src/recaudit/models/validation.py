"""A ranking's results on the validation rows, for the methods that learn from them."""

import numpy as np
import pandas as pd

from recaudit.context import Validation
from recaudit.errors import InputError
from recaudit.metrics.hits import accuracy
from recaudit.models.ranking import SELECTION_CUTOFF
from recaudit.pairs import among, distinct, lookup, matrix
from recaudit.protocol.labels import is_positive
from recaudit.protocol.pool import Ranking
from recaudit.protocol.seen import Rows


def validate(
    ranking: pd.DataFrame, rows: Rows, *, positive_threshold: float | None, exclude_seen: str, pool: int
) -> Validation:
    """Score the ranking as tuning does, which is without a look at the test rows."""
    positives = rows.valid[is_positive(rows.valid, positive_threshold)]
    positives = positives[among(positives["user"], distinct(ranking["user"]))]
    if positives.empty:
        raise InputError("A method needs validation results, and no user has a positive validation row.")
    users, items = distinct(positives["user"]), distinct(ranking["item"], positives["item"])
    excluded = rows.seen(users, items).blind_to_test().excluded(exclude_seen, "valid")
    candidates = Ranking(ranking, users, items).pool(max(pool, SELECTION_CUTOFF), excluded)
    relevant = matrix(positives, users, items)
    hits = lookup(relevant, np.arange(len(users))[:, None], candidates.item) > 0
    scores = accuracy(hits[:, :SELECTION_CUTOFF], relevant.count_nonzero(axis=1))
    return Validation(pd.DataFrame(scores, index=users), candidates.frame().assign(hit=hits[candidates.item >= 0]))
