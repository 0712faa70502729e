"""From rows to what a model trains on. No test row reaches a model, its tuning or its stopping."""

from pathlib import Path

import numpy as np
import pandas as pd
import psutil

from recaudit.context import Context, Known
from recaudit.data.times import span_of
from recaudit.errors import InputError
from recaudit.models.base import Model, Training
from recaudit.models.halving import search_memory
from recaudit.models.ranking import Ranker, Validator
from recaudit.pairs import among, distinct, encode, lookup, matrix
from recaudit.protocol.labels import is_positive
from recaudit.protocol.seen import Rows
from recaudit.seeds import derive, hash_order


def prepare(
    rows: Rows,
    audience: pd.Index,
    seed: int,
    name: str,
    known: Known | None = None,
    *,
    events: pd.DataFrame | None = None,
    as_of: float | None = None,
    by_user: bool = False,
    positive_threshold: float | None,
    train_on: str,
    exclude_seen: str,
) -> tuple[Training, Ranker]:
    """Return what a model learns from, and the ranker that turns its scores into the audience's lists.

    `events` are the kept ones, for a model that needs their times.
    """
    learnt = rows.learnt(positive_threshold, train_on)
    users, items = distinct(learnt["user"]), distinct(learnt["item"])
    items = items[hash_order(seed, items)]
    ones = matrix(learnt, users, items)
    ratings = matrix(learnt, users, items, "rating") if "rating" in learnt else ones
    context = Context(
        users=users,
        items=items,
        seed=seed,
        known=known or Known(),
        stream=f"train {name}",
        audience=audience,
        threshold=positive_threshold,
        kept=ones,
    )
    data = Training(ones, ratings, users, items, derive(seed, context.stream), context, by_user=by_user)

    if events is not None:
        user = encode(events["user"], users)
        positive = lookup(ones, user.clip(0), np.where(user >= 0, encode(events["item"], items), -1))
        data.events = events.loc[positive > 0, ["user", "item", "timestamp"]].reset_index(drop=True)
        context.as_of = span_of(data.events["timestamp"])[1] if as_of is None else as_of
    seen = rows.seen(audience, items)
    relevant = rows.valid[is_positive(rows.valid, positive_threshold)]
    # Users who are new after a cutoff get the same list from every fit, and so have no say in the choice.
    relevant = relevant[among(relevant["user"], audience)]
    if len(relevant):
        judged = distinct(relevant["user"])
        # An item that the model cannot recommend still counts in the ideal ranking.
        counts = matrix(relevant, judged, distinct(relevant["item"])).count_nonzero(axis=1)
        excluded = seen.blind_to_test().excluded(exclude_seen, "valid")[audience.get_indexer(judged)]
        data.validate = Validator(data, judged, excluded, matrix(relevant, judged, items), counts)
    # The test pairs only make the stored ranking deep enough for validation lists, which leave them out.
    return data, Ranker(data, audience, seen.history("test").maximum(seen.test))


def check_memory(models: list[Model], data: Training) -> None:
    """Refuse a fit before it starts if it needs more than this machine or container has."""
    users, items = data.matrix.shape
    needed = search_memory(models, users, items, data.matrix.nnz)
    available = psutil.virtual_memory().total
    limit = Path("/sys/fs/cgroup/memory.max")
    if limit.exists() and (text := limit.read_text().strip()).isdigit():
        available = min(available, int(text))
    if needed > available:
        raise InputError(
            f"{type(models[0]).__name__} would need {needed / 1e9:,.1f} GB for {users:,} users and {items:,} items, "
            f"and this machine has {available / 1e9:,.1f} GB. Use `sample_users`, `min_item_rows` or another model."
        )
