"""Split a wide table into parts that each fit a page. Widths are estimates, in points, for type of 8 points."""

import textwrap
from dataclasses import dataclass
from functools import cached_property

from recaudit.report.table import Cell, Table

PADDING = 8
WIDEST_KEYS, WIDEST_TEXT = 145, 180


@dataclass
class Column:
    """One column, as it is set on a page."""

    heading: str
    cells: list[Cell]
    widest: float
    """Text beyond this width wraps."""
    above: str = ""

    @cached_property
    def numeric(self) -> bool:
        """Whether it holds numbers, which are set to the right."""
        return any(cell.order is not None for cell in self.cells)

    @cached_property
    def natural(self) -> float:
        """The width of its widest cell."""
        return max(
            max(width_of(cell.text + cell.sign) * (1.15 if cell.mark else 1), 0.95 * width_of(cell.note))
            for cell in self.cells
        )

    @cached_property
    def wraps(self) -> bool:
        """Whether some cell is too wide for one line."""
        return self.natural > self.widest

    def height(self, row: int) -> int:
        """Estimate the lines that one of its cells takes."""
        cell = self.cells[row]
        return int(1.15 * width_of(cell.text) // self.widest if self.wraps else 0) + 1 + bool(cell.note)

    @cached_property
    def lines(self) -> list[str]:
        """Its heading, broken into lines of about its own width."""
        # An arrow stays with the word before it.
        heading = self.heading.replace(" ↑", "\N{NBSP}↑").replace(" ↓", "\N{NBSP}↓")
        length = min(max(int(self.natural / 4.5), 8), 24)
        lines = textwrap.wrap(heading, length, break_long_words=False, break_on_hyphens=False)
        return [line[start : start + 24] for line in lines for start in range(0, len(line), 24)] or [""]

    @cached_property
    def width(self) -> float:
        """The width that it takes, without the padding."""
        return max(min(self.natural, self.widest), *map(width_of, self.lines))


def width_of(text: str) -> float:
    """Estimate a text's width, erring on the wide side."""
    ems = (0.33 if char in " .,:;il" else 0.85 if char.isupper() or char in "mw%+−×=<>@&#" else 0.53 for char in text)
    return 8.5 * sum(ems)


def parts_of(table: Table, page: float) -> list[list[Column]]:
    """Return groups of columns that fit this width. Each starts with those that name the rows."""
    cells, count = [list(column) for column in zip(*table.rows, strict=True)], table.key_columns
    above = table.above or [""] * len(cells)
    columns = [
        Column(heading, own, WIDEST_TEXT, shared)
        for heading, own, shared in zip(table.header, cells, above, strict=True)
    ]
    keys, others = columns[:count], columns[count:]
    if total(columns) > page and total(keys) > WIDEST_KEYS:
        joined = [Cell(", ".join(filter(None, (cell.text for cell in row[:count])))) for row in table.rows]
        keys = [Column(", ".join(table.header[:count]), joined, WIDEST_KEYS - PADDING)]
    parts = [list(keys)]
    for column in others:
        if len(parts[-1]) > len(keys) and total([*parts[-1], column]) > page:
            parts.append(list(keys))
        parts[-1].append(column)
    return parts


def total(columns: list[Column]) -> float:
    """Return the width of these columns together."""
    return sum(column.width + PADDING for column in columns)
