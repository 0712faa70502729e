"""A table for people, and its CSV forms, in which users' text stays text."""

import csv
import io
import re
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

import pandas as pd

FORMULA = r"([=+\-@\t\r])"
"""A spreadsheet takes a cell that starts with one of these for a formula."""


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


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a CSV file. A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    text = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    safe = {name: table[name].astype("str").str.replace(f"^{FORMULA}", r"'\1", regex=True) for name in text}
    table.assign(**safe).to_csv(path, index=False, lineterminator="\n")


def as_text(shown: str) -> str:
    """Return what a cell shows, with an apostrophe if a spreadsheet would run it. A plain number may have a sign."""
    text = shown.replace("−", "-")
    return f"'{text}" if re.match(FORMULA, text) and not re.fullmatch(r"[+-][0-9.,]+%?", text) else text


def shown_csv(table: Table) -> str:
    """Return the table as it is shown, in CSV. What stands below a column's values gets a column of its own."""
    columns = []
    for name, cells in zip(table.header, zip(*table.rows, strict=True), strict=True):
        columns.append([name, *(cell.text + cell.sign for cell in cells)])
        if any(cell.note for cell in cells):
            columns.append([f"{name}: note", *(cell.note for cell in cells)])
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(as_text, row) for row in zip(*columns, strict=True))
    return text.getvalue()
