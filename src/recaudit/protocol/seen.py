"""Which items a user may not be recommended."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.data.times import span_of
from recaudit.errors import InputError
from recaudit.pairs import among, distinct, encode, matrix
from recaudit.protocol.crawlers import crawlers_in
from recaudit.protocol.labels import is_positive
from recaudit.records import SplitRecord
from recaudit.store import Files, read_table

HELD_OUT = ("test", "valid")
ALWAYS_SCORED = ("kept", "history", "held")
"""Whatever a study's `exclude_seen` is, every run also has an nDCG under each of these."""
Barring = tuple[str, str]
"""A value of `exclude_seen`, and the part that is ranked for."""
T = TypeVar("T")


@dataclass
class Seen:
    """The pairs that decide what is barred from a list, each as a users × items matrix."""

    train: csr_array
    """The training pairs before any intervention."""
    kept: csr_array
    """Those of `train` that the intervention passed on to the model; never a synthetic pair."""
    on_file: csr_array
    """Those of `train` that are still stored. Only a minimizer deletes any."""
    valid: csr_array
    test: csr_array
    """The test pairs that validation may know of: none under a split by time, or while a model is tuned."""
    parts: tuple[str, ...] = HELD_OUT
    """The held-out parts that have rows, the test first."""

    def history(self, part: str) -> csr_array:
        """Return everything that the users have seen by the time that this part is ranked for."""
        return self.train.maximum(self.valid) if part == "test" else self.train

    def excluded(self, mode: str, part: str) -> csr_array:
        """Return the pairs that `exclude_seen: mode` bars when ranking for `valid` or `test`."""
        if mode == "none":
            return csr_array(self.train.shape, dtype=self.train.dtype)
        if mode == "held":
            return self.kept
        # A pair of the other held-out part would count as a miss, and the better a model is, the more it would find.
        other_part = self.valid if part == "test" else self.test
        return other_part.maximum(self.on_file if mode == "kept" else self.train)

    def blind_to_test(self) -> "Seen":
        """Return the pairs without those of the test, for whatever helps to choose a setting or a list."""
        return replace(self, test=csr_array(self.test.shape, dtype=self.test.dtype))

    def for_each_view(self, exclude_seen: str, make: Callable[[csr_array, str], T]) -> dict[Barring, T]:
        """Call `make` with the barred pairs and the part of every view that is scored.

        Views of one part that bar the same pairs share one call.
        """
        results = {}
        for part in self.parts:
            made: list[tuple[csr_array, T]] = []
            for mode in dict.fromkeys([exclude_seen, *ALWAYS_SCORED]):
                excluded = self.excluded(mode, part)
                same = [result for earlier, result in made if not (earlier != excluded).nnz]
                results[mode, part] = same[0] if same else make(excluded, part)
                made.append((excluded, results[mode, part]))
        return results


@dataclass
class Rows:
    """The rows of one run: the parts of its split, and the training rows after its intervention."""

    train: pd.DataFrame
    valid: pd.DataFrame
    test: pd.DataFrame
    kept: pd.DataFrame
    deleted: bool = False
    """Whether the rows that `kept` lacks are really gone, as after a minimizer."""
    by_time: bool = False
    """Whether the test rows come after the validation rows, which then cannot know of them."""

    @classmethod
    def read(cls, files: Files, deleted: bool) -> "Rows":
        """Read a rule's `train`, `valid`, `test` and `split` files, and its `kept` file if it has one."""
        train, valid, test = (read_table(files[part], compact=True) for part in ("train", "valid", "test"))
        kept = read_table(files["kept"], compact=True) if "kept" in files else train
        return cls(train, valid, test, kept, deleted, SplitRecord.read(files["split"]).by_time)

    def events(self, users: pd.Index) -> pd.DataFrame:
        """Count each user's training `events`, and how many were `deleted`. Without a cutoff, each row is one.

        Deleting a crawler's rows, or those with a stray time, shows nothing of what people's rows are worth. They
        do not count.
        """
        crawlers = crawlers_in(self.train).index
        time = self.train.get("timestamp")
        last_stray = np.nan if time is None else time[time < span_of(time)[0]].max()

        def count(rows: pd.DataFrame) -> np.ndarray:
            user = encode(rows["user"], users)
            counts = (user >= 0) & ~among(rows["user"], crawlers)
            if "timestamp" in rows:
                counts &= ~(rows["timestamp"] <= last_stray).to_numpy()
            weights = rows["events"].to_numpy()[counts] if "events" in rows else None
            return np.bincount(user[counts], weights, len(users))

        before = count(self.train)
        deleted = np.maximum(before - count(self.kept), 0) if self.deleted else 0
        return pd.DataFrame({"events": before, "deleted": deleted}, index=users)

    def learnt(self, positive_threshold: float | None, train_on: str) -> pd.DataFrame:
        """Return the rows that a model learns from."""
        learnt = self.kept[is_positive(self.kept, positive_threshold)] if train_on == "positives" else self.kept
        if learnt.empty:
            cause = "the intervention keeps none" if self.kept.empty else f"positive_threshold: {positive_threshold}"
            raise InputError(f"No training row is left to learn from ({cause}).")
        return learnt

    def seen(self, users: pd.Index, items: pd.Index) -> Seen:
        """Lay the pairs out over these users and items."""
        train = matrix(self.train, users, items)
        kept = train if self.kept is self.train else train * matrix(self.kept, users, items)
        known_test = self.test.iloc[:0] if self.by_time else self.test
        return Seen(
            train=train,
            kept=kept,
            on_file=kept if self.deleted else train,
            valid=matrix(self.valid, users, items),
            test=matrix(known_test, users, items),
            parts=tuple(part for part in HELD_OUT if len(getattr(self, part))),
        )


def read_audience(path: Path) -> pd.Index:
    """Return the minimizing users of a split's table of users."""
    users = read_table(path)
    return distinct(users.loc[users["minimizing"], "user"])
