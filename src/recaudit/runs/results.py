"""A study's results at one length of list, as the sections of its report get them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from recaudit.config.schema import Questions
from recaudit.records import ReadRecord
from recaudit.runs.plan import DatasetPlan, StudyPlan
from recaudit.runs.run import Run, best_model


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
