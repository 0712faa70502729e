"""The interface of a section of the report."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import ClassVar

import pandas as pd

from recaudit.answers import Verdict
from recaudit.method import Settings
from recaudit.report.table import Table
from recaudit.report.view import Picture, View
from recaudit.runs.results import DatasetResults, StudyResults


class Section(Settings):
    """One part of the report. With several `k`, each of its methods is called once for each."""

    title: ClassVar[str]
    files: ClassVar[tuple[str, ...]] = ()
    """The names of its tables and pictures, up to any `+`. Naming them makes their files targets of the workflow."""
    from_the_papers: ClassVar[bool] = False
    """Whether it goes into the appendix, unless the study repeats a paper's."""

    def compute(self, results: StudyResults) -> dict[str, pd.DataFrame]:
        """Return new tables by name. Each is written to `tables/<name>.csv`, so it must hold no user id.

        Args:
            results: Every run, down to each user's results, and the tables of the sections before this one.
        """
        return {}

    def answers(self, results: StudyResults, dataset: DatasetResults) -> Iterable[str]:
        """Return sentences for the top of the report and for the terminal.

        Args:
            results: As for `compute`, with the tables of all sections.
            dataset: The dataset that the sentences are about.
        """
        return ()

    def verdicts(self, results: StudyResults, dataset: DatasetResults) -> Iterable[Verdict]:
        """Return what the report opens with. By default, the section's `answers` stand there under its title."""
        sentences = " ".join(self.answers(results, dataset))
        return [Verdict(question=self.title, answer=sentences)] if sentences else []

    @abstractmethod
    def render(self, view: View) -> Iterable[Table | Picture]:
        """Return what the section shows.

        Args:
            view: The tables of all sections, and the settings of the study.
        """
