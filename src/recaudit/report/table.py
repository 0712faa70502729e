"""A table for people."""

import re
from dataclasses import dataclass, field
from hashlib import sha256

import pandas as pd


@dataclass
class Cell:
    """One cell of a table."""

    text: str
    note: str = ""
    """An interval or a change, which is shown smaller and below the text."""
    mark: str = ""
    order: float | None = None
    """What a numeric column sorts by."""
    sign: str = ""
    """A mark of significance, which is raised after the text."""
    interval: tuple[float, float] | None = None
    """The ends of the interval that `note` shows, for a download."""


@dataclass
class Table:
    """A table on the page, which is also written as `tables/<name>.tex`. `cells.layout` makes its header and rows."""

    name: str
    title: str
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    data: pd.DataFrame | None = None
    """The unrounded numbers, unless a CSV of the whole study has this name already."""
    open: bool = field(default=False, kw_only=True)
    """Whether the page shows it unfolded."""
    any_k: bool = field(default=False, kw_only=True)
    """Whether it is the same for every k, so that its name need not say which."""
    keys: int | None = field(default=None, kw_only=True)
    """How many columns at the left name a row. The default is those before the first number."""
    label: str | None = field(default=None, kw_only=True)
    """Its label in LaTeX, after `tab:`. The default is its name."""

    above: list[str] = field(default_factory=list, kw_only=True)
    """For each column, the heading that it shares with its neighbours, such as their dataset."""
    width: str | None = field(default=None, kw_only=True)
    """In LaTeX, one `column` of a two-column article or its whole `page`. The default suits a one-column article."""

    @property
    def key_columns(self) -> int:
        """The number of columns that name a row. They stay in view, and are repeated where the table is split."""
        return self.keys or max([*self.numeric[:-1], True].index(True), 1)

    @property
    def numeric(self) -> list[bool]:
        """Whether each column holds numbers."""
        return [any(cell.order is not None for cell in column) for column in zip(*self.rows, strict=True)]


def slug(*parts: str) -> str:
    """Return a file name. Labels that lose a character in it get a hash, so that no two collide."""
    safe = (
        part
        if re.fullmatch(r"[a-z0-9_.-]{1,60}", part)
        else f"{re.sub(r'[^a-z0-9]+', '', part.lower())[:40]}{sha256(part.encode()).hexdigest()[:6]}"
        for part in parts
    )
    return "+".join(safe)
