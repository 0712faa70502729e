"""A study's `paper`: tables and figures to put into an article."""

from typing import Annotated

from pydantic import BeforeValidator, Field, StringConstraints

from recaudit.data.conditions import Names, as_list
from recaudit.method import Settings

FileName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_-]{0,59}$")]


class Selection(Settings):
    """The runs that a table or a figure shows."""

    dataset: str | None = Field(None, description="Default: the study's first.")
    models: Names = Field([], description="The plain models. Default: all.")
    runs: Names = Field(
        [],
        description="Labels as the report shows them, such as `full` or `equity (weight 0.1)`, or methods, which "
        "stand for all their settings. Default: all.",
    )


class PaperTable(Selection):
    """An entry under `paper: tables`. It is written to `tables/paper+NAME.tex`, with the label `tab:NAME`."""

    metrics: Names = Field(min_length=1, description="Its columns, by their names in `metrics.csv`.")
    k: Annotated[list[int], BeforeValidator(as_list)] = Field([], description="The lengths of list. Default: all.")
    against: str = Field(
        "full",
        description="What each row is tested against: a run of its own model, one such as `'ease: full'`, or `best` "
        "for the best of the other rows.",
    )
    digits: int = Field(3, ge=1, le=8, description="The decimals shown.")
    intervals: bool = Field(False, description="Whether each value has its 95% interval below it.")
    caption: str | None = Field(None, description="Plain text. An explanation of the marks follows it.")


class PaperFigure(Selection):
    """An entry under `paper: figures`. It is written to `figures/paper+NAME.pdf` and `.png`."""

    x: str = Field("ndcg", description="The metric along the bottom.")
    y: str = Field("gini", description="The metric up the side.")
    k: int | None = Field(None, description="The length of list. Default: the study's first.")
    width_cm: float = Field(8.4, ge=5, le=50, description="Its width. The text is 8 points at any width.")


class Paper(Settings):
    """A study's `paper`. Changing it reruns only the report."""

    tables: dict[FileName, PaperTable] = Field({}, description="By name, in lower case. See below.")
    figures: dict[FileName, PaperFigure] = Field({}, description="By name, in lower case. See below.")
