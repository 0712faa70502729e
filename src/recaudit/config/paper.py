"""A study's `paper`: tables and figures to put into an article."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Field, StringConstraints

from recaudit.data.conditions import Names, as_list
from recaudit.method import Settings

FileName = Annotated[str, StringConstraints(pattern=r"^[a-z0-9][a-z0-9_-]{0,59}$")]


class Entrants(Settings):
    """A selection's `league`: the plain model, and each method at the setting with which it entered that league."""

    goal: str = Field("item exposure", description="One of the study's `goals`.")
    loss: float = Field(0.03, description="One of its `losses`.")


class Selection(Settings):
    """The runs that a table or a figure shows."""

    dataset: str | None = Field(None, description="Default: the study's first.")
    models: Names = Field([], description="The plain models. Default: all.")
    runs: Names = Field(
        [],
        description="Labels as the report shows them, such as `full` or `equity (weight 0.1)`, or methods, which "
        "stand for all their settings. Default: all.",
    )
    league: Entrants | None = Field(None, description="Of those runs, show only the league's. See below.")
    names: dict[str, str] = Field(
        {},
        description="What to print for a method, run, model, dataset or metric, as in `{rarity: Ours}`.",
    )


class PaperTable(Selection):
    """An entry under `paper: tables`. It is written to `tables/paper+NAME.tex`, with the label `tab:NAME`."""

    datasets: Names = Field([], description="In place of `dataset`: several, side by side.")
    width: Literal["column", "page"] | None = Field(
        None, description="One column of a two-column article, or both. Default: the page of a one-column article."
    )
    test: Literal["seeds", "users"] = Field(
        "seeds",
        description="`seeds` covers the variation between users and between seeds. `users` is the paired t-test on "
        "each user's mean over the seeds, which holds for these seeds only.",
    )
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
