"""What a section is given to render."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import pandas as pd

from recaudit.config.paper import Paper
from recaudit.runs.naming import describe
from recaudit.runs.plan import Outcome, StudyPlan
from recaudit.runs.published import StoredStudy

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass
class Picture:
    """A figure. It is shown on the page, and saved as `figures/<name>.png` and `.pdf`."""

    name: str
    title: str
    caption: str
    figure: "Figure"
    any_k: bool = False
    """Whether it is the same for every k, so that its name need not say which."""


@dataclass
class View:
    """A study's results at one length of list."""

    plan: StudyPlan
    k: int
    tables: dict[str, pd.DataFrame]
    outcomes: dict[str, Outcome]
    """What was found on each dataset."""
    edges: list[tuple[str, str]]
    """Which rule fed which in this study."""
    every_k: dict[str, pd.DataFrame]
    """The same tables with the rows of all k."""
    paper: Paper
    stored: StoredStudy
    """The runs, for comparing any two."""

    @property
    def last(self) -> bool:
        """Whether this is the last k. What is the same for every k should be shown only then."""
        return self.k == self.plan.k[-1]

    def advised(self, dataset: str) -> tuple[str, list[str]]:
        """Return the model that a dataset's answers are about, and the labels of its chosen and recommended runs."""
        answers = self.outcomes[dataset].answers
        model, chosen = answers.budget_model or answers.best_model, answers.chosen
        runs = [describe(chosen.name, chosen.settings)] if chosen else []
        runs += [own.run for own in answers.recommendations if own.run and own.model == model]
        return model, list(dict.fromkeys(runs))

    def by(self, table: str, *columns: str) -> Iterator[tuple[Any, pd.DataFrame]]:
        """Yield a table's rows for each combination of these columns' values, with that combination."""
        return split(self.tables[table], *columns)


def split(table: pd.DataFrame, *columns: str) -> Iterator[tuple[Any, pd.DataFrame]]:
    """Group the rows in the order in which they come. An empty table need not have the columns."""
    if len(table):
        yield from table.groupby(list(columns), sort=False)
