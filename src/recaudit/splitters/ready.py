"""Check a split that is given as files."""

import pandas as pd

from recaudit.context import Context
from recaudit.errors import InputError
from recaudit.pairs import distinct, occurs_in
from recaudit.protocol.prepare import merge_repeats
from recaudit.splitters.base import comes_later
from recaudit.splitters.shares import Shares
from recaudit.splitters.split import Split, shuffled

CARVED = "The split has no validation part"


def ready_split(
    parts: dict[str, pd.DataFrame], seed: int, feedback: str, duplicates: str, carve: float, order: str = "random"
) -> Split:
    """Return the given parts as a split. Without a validation part, `carve` of training becomes one."""
    for name in ("train", "test"):
        if parts[name].empty:
            raise InputError(f"The `{name}` file has no rows.")
    before = sum(map(len, parts.values()))
    if duplicates == "merge":
        parts = {name: merge_repeats(rows, feedback) for name, rows in parts.items()}
        refuse_overlap(parts)
    train, valid, test = parts["train"], parts.get("valid", parts["train"].iloc[:0]), parts["test"]
    by_time, notes = order == "time" or comes_later(test, train, valid), []
    if "valid" not in parts and carve:
        context = Context(users=distinct(train["user"]), items=distinct(train["item"]), seed=seed)
        train, valid, _ = Shares(valid=carve, test=0).parts(shuffled(train, seed), context)
        train = train.sort_index()
        notes.append(
            f"{CARVED}, so {len(valid):,} training rows were set aside for the models "
            "that tune or stop early. The other models train on every training row."
        )
    if order != "file":
        # The order of the rows breaks a minimizer's ties, so it must not be whatever the export happened to use.
        train, valid, test = (shuffled(rows, seed) for rows in (train, valid, test))
    removed = {"repeated pairs merged": before - sum(map(len, parts.values()))}
    return Split(train, valid, test, distinct(train["user"], valid["user"]), removed, notes, by_time)


def refuse_overlap(parts: dict[str, pd.DataFrame]) -> None:
    """Raise if a pair is in two parts."""
    for later, earlier in (("test", "train"), ("valid", "train"), ("test", "valid")):
        if {later, earlier} <= set(parts) and (shared := occurs_in(parts[later], parts[earlier])).any():
            user, item = parts[later].loc[shared, ["user", "item"]].iloc[0]
            raise InputError(
                f"{shared.sum():,} rows of `{later}` are also in `{earlier}`, such as user '{user}' with item "
                f"'{item}'. Remove the overlap, or set `duplicates: keep` under `protocol` to measure with it."
            )


def refuse_foreign_ids(parts: dict[str, pd.DataFrame]) -> None:
    """Raise if a held-out part shares no user or no item with training, which would make every metric 0."""
    for side in ("user", "item"):
        known = distinct(parts["train"][side])
        for name, rows in parts.items():
            if len(rows) and len(known) and not (own := distinct(rows[side])).isin(known).any():
                raise InputError(
                    f"No {side} of `{name}` occurs in `train`: `{name}` has ids such as '{own[0]}', and `train` "
                    f"such as '{known[0]}'. Write the ids in the same way in both files."
                )
