"""Divide the rows into training, validation and test."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from recaudit.context import Context, Known
from recaudit.data.times import check_times
from recaudit.errors import InputError
from recaudit.pairs import among, distinct, encode, pair_codes
from recaudit.protocol.prepare import choose_users, filter_rows, merge_repeats
from recaudit.records import Period, Sizes
from recaudit.seeds import derive, generator
from recaudit.splitters.base import Splitter


@dataclass
class Split:
    """The three parts, who is evaluated on them, and what was left out on the way."""

    train: pd.DataFrame
    valid: pd.DataFrame
    test: pd.DataFrame
    audience: pd.Index
    """The minimizing users: they get lists. Any other user in `train` is background."""
    removed: dict[str, int] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    by_time: bool = False
    """Whether each user's test rows come after their other rows."""
    filtered: pd.Index = field(default_factory=lambda: pd.Index([], dtype="str"))
    """The users whom `min_user_rows` or `min_item_rows` removed."""
    everyone: pd.Index | None = None
    """The users who could have taken part, if that is not all of the dataset's."""
    events: pd.DataFrame | None = None
    """Under a cutoff, the training rows before repeats were merged. `train` counts them in its column `events`."""
    period: Period | None = None
    drawn: pd.Index | None = None
    """The users who were drawn to be evaluated, if that is not all of `audience`."""


def shuffled(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Return the rows in a seeded order that does not depend on their order in the file."""
    keys = [rows[name].to_numpy() for name in ("rating", "timestamp") if name in rows]
    pair = pair_codes(rows)[0]
    canonical = np.argsort(pair) if pd.Index(pair).is_unique else np.lexsort([*keys, pair])
    return rows.iloc[canonical[generator(seed, "split").permutation(len(rows))]]


def shuffled_as_recbole(rows: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Return the rows in the order that RecBole gives them under this seed."""
    import torch

    return rows.iloc[torch.randperm(len(rows), generator=torch.Generator().manual_seed(seed)).numpy()]


def make_split(
    rows: pd.DataFrame,
    seed: int,
    feedback: str,
    splitter: Splitter,
    known: Known | None = None,
    *,
    duplicates: str,
    min_user_rows: int,
    min_item_rows: int,
    filter_counts: str,
    sample_users: int | None,
    minimizing_share: float,
    background: str,
    order: str,
) -> Split:
    """Filter, sample and merge the rows, choose the minimizing users, and let the splitter divide theirs."""
    if rows.empty:
        raise InputError("The dataset has no rows.")
    if order == "time":
        check_times(rows["timestamp"], as_dates=False)
    notes, sizes = [], {"": len(rows)}
    everyone = distinct(rows["user"])
    rows = filter_rows(rows, min_user_rows, min_item_rows, filter_counts)
    filtered = everyone.difference(distinct(rows["user"]))
    sizes["filter on rows per user and item"] = len(rows)
    if sample_users is not None:
        users = choose_users(rows, sample_users, derive(seed, "sample"))
        if len(users) < sample_users:
            notes.append(f"There are only {len(users):,} users to sample {sample_users:,} from, so all take part.")
        rows = rows[among(rows["user"], users)]
    sizes["user sampling"] = len(rows)
    if duplicates == "merge":
        rows = merge_repeats(rows, feedback, first_time=order == "time")
    sizes["repeated pairs merged"] = len(rows)
    count = max(1, round(minimizing_share * rows["user"].nunique()))
    audience = choose_users(rows, count, derive(seed, "consent"))
    if order != "file":
        rows = shuffled_as_recbole(rows, seed) if order == "recbole" else shuffled(rows, seed)
    minimizing = encode(rows["user"], audience) >= 0
    context = Context(
        users=audience,
        items=distinct(rows["item"]),
        seed=seed,
        known=known or Known(),
        stream="splitter",
        audience=audience,
    )
    train, valid, test = splitter.parts(rows[minimizing], context)
    if background == "full":
        train = pd.concat([train, rows[~minimizing]])
    sizes["users outside the minimizing group"] = len(train) + len(valid) + len(test)
    if test.empty:
        raise InputError(f"No user has a row left for the test: {splitter.why_no_test()}.")
    if train.empty:
        raise InputError("The split leaves no row for training.")
    removed = dict(zip(list(sizes)[1:], (-np.diff(list(sizes.values()))).tolist(), strict=True))
    return Split(train, valid, test, audience, removed, notes, splitter.by_time(train, valid, test), filtered)


def fates(split: Split, everyone: pd.Index) -> pd.DataFrame:
    """Say for each user of the dataset whether they minimize, and have test rows or at which step they dropped out."""
    everyone = everyone if split.everyone is None else split.everyone
    steps = {
        "tested": distinct(split.test["user"]),
        "no_test_row": split.audience if split.drawn is None else split.drawn,
        "filtered": split.filtered,
    }
    fate = np.select([among(everyone, users) for users in steps.values()], list(steps), "not_drawn")
    return pd.DataFrame({"user": everyone, "fate": fate, "minimizing": among(everyone, split.audience)})


def describe(split: Split) -> Sizes:
    """Count the split's users, items and rows, and the repeats and overlaps among them."""
    train, valid, test = (pd.Series(codes) for codes in pair_codes(split.train, split.valid, split.test))
    return Sizes(
        users=split.train["user"].nunique(),
        items=split.train["item"].nunique(),
        minimizing_users=len(split.audience),
        minimizing_rows=int((encode(split.train["user"], split.audience) >= 0).sum()),
        train_rows=len(train),
        valid_rows=len(valid),
        test_rows=len(test),
        repeated_rows=int(pd.concat([train, valid, test]).duplicated().sum()),
        valid_in_train=int(valid.isin(train).sum()),
        test_in_train=int(test.isin(train).sum()),
        test_only_users=len(distinct(split.test["user"]).difference(split.audience)),
    )
