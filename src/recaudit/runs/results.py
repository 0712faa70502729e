"""A study's results at one length of list, as the sections of its report get them."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from recaudit.config.schema import Questions
from recaudit.records import ReadRecord
from recaudit.runs.plan import DatasetPlan, StudyPlan
from recaudit.runs.run import Run, best_model
from recaudit.times import DAY, PLAUSIBLE


@dataclass(eq=False)
class DatasetResults:
    """The runs on one dataset."""

    name: str
    plan: DatasetPlan
    read: ReadRecord
    runs: list[Run]
    """Every combination of methods, each with its repeats. A model's baseline comes first."""
    pop: Run
    """The most popular items on full data, which every study runs for comparison."""
    questions: Questions
    yardsticks: list[Run] = field(default_factory=list)
    """The models that the study ran for comparison: `pop`, and under a split by time `trending` and perhaps `again`."""
    deleted_from_log: Callable[[Run], float | None] = lambda run: None
    """Applies a run's policy to the whole log as `recaudit apply` does, and returns the share that it deletes."""
    answers: list[Any] = field(default_factory=list)
    """The answers of the questions that have been decided so far."""

    @property
    def best(self) -> Run:
        """The best model on full data."""
        return best_model(self.runs)

    @property
    def best_list(self) -> Run:
        """The best list on validation that is the same for everybody."""
        lists = [self.pop, *(run for run in self.yardsticks if run.floor)]
        return max(lists, key=lambda run: run.mean("ndcg", "valid" if self.pop.validated else "test"))

    @property
    def history(self) -> list[float]:
        """How many days the log goes back at each cutoff, or else at its end."""
        first, last = self.read.span or (0, 0)
        periods = [repeat.records.split.period for repeat in self.pop.repeats]
        return [((period.start if period else last) - first) / DAY for period in periods]

    @property
    def history_days(self) -> tuple[int, int] | None:
        """The least and the most of `history`, if the log's times are dates."""
        dated = self.read.span and PLAUSIBLE[0] <= self.read.span[0] <= self.read.span[1] < PLAUSIBLE[1]
        return (round(min(self.history)), round(max(self.history))) if dated else None

    @property
    def share_of_the_original(self) -> float | None:
        """In a review, what this study's 100% is of the quality that the log had before it was cut.

        A log that is cut to 120 days holds fewer than those at a past date, and is then worth what such a window was.
        """
        if (earlier := self.plan.earlier) is None:
            return None
        days, most = sorted(earlier.windows), min(earlier.kept, 1)
        shares = np.interp(self.history, [0, *days], [0, *map(earlier.windows.__getitem__, days)], right=most)
        return float(np.minimum(shares, most).mean()) if days and self.read.span else most

    def held_to_the_original(self) -> "DatasetResults":
        """Raise the goal of a review, so that it cannot take nine tenths of nine tenths."""
        if not (share := self.share_of_the_original):
            return self
        keep = math.ceil(1000 * self.questions.keep / share - 1e-6) / 1000
        return replace(self, questions=self.questions.model_copy(update={"keep": keep}))

    @property
    def arms(self) -> list[Run]:
        """The name under which users' stored sections know `runs`."""
        return self.runs


@dataclass
class StudyResults:
    """All the datasets of a study, and the tables that have been computed so far."""

    plan: StudyPlan
    k: int
    datasets: list[DatasetResults]
    printed: Path | None = None
    """The file of a paper's printed values, if the study has one."""
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)

    @property
    def runs(self) -> list[Run]:
        """The runs of every dataset."""
        return [run for dataset in self.datasets for run in dataset.runs]

    arms = runs
    """The name under which users' stored sections know `runs`."""

    def table(self, name: str, **wanted: Any) -> pd.DataFrame:
        """Return the rows of a table that have the wanted values, such as `dataset="shop"`."""
        return rows_where(self.tables[name], **wanted)


def rows_where(table: pd.DataFrame, **wanted: Any) -> pd.DataFrame:
    """Return the rows that have the wanted values. An empty table need not have these columns."""
    for column, value in wanted.items():
        table = table[table[column] == value] if len(table) else table
    return table
