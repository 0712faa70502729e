"""A study's results at one length of list, as the sections of its report get them."""

from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import pandas as pd

from recaudit.analysis.arms import Arm, best_model
from recaudit.analysis.budget import Policy, policies
from recaudit.analysis.recommendations import Recommendation, advice
from recaudit.analysis.study import DatasetPlan, StudyPlan
from recaudit.config.schema import Questions
from recaudit.records import ReadRecord


@dataclass(eq=False)
class DatasetResults:
    """The runs on one dataset."""

    name: str
    plan: DatasetPlan
    read: ReadRecord
    arms: list[Arm]
    """Every combination of methods, each with its runs under all seeds. A model's baseline comes first."""
    pop: Arm
    """The most popular items on full data, which every study runs for comparison."""
    questions: Questions

    @cached_property
    def policies(self) -> list[Policy]:
        """Every minimized arm, judged against the share of nDCG that it must keep."""
        return policies(self.arms, self.plan.protocol.exclude_seen, self.questions.keep)

    @cached_property
    def advice(self) -> list[Recommendation]:
        """The recommendations that its verdicts and checks are about."""
        return advice(self.arms, self.questions)

    @property
    def best(self) -> Arm:
        """The best model on full data."""
        return best_model(self.arms)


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
    def arms(self) -> list[Arm]:
        """The arms of every dataset."""
        return [arm for dataset in self.datasets for arm in dataset.arms]

    def table(self, name: str, **wanted: Any) -> pd.DataFrame:
        """Return the rows of a table that have the wanted values, such as `dataset="shop"`."""
        return rows_where(self.tables[name], **wanted)


def rows_where(table: pd.DataFrame, **wanted: Any) -> pd.DataFrame:
    """Return the rows that have the wanted values. An empty table need not have these columns."""
    for column, value in wanted.items():
        table = table[table[column] == value] if len(table) else table
    return table
