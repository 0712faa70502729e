"""Find a table's header among its first rows, by the columns that it must have."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from recaudit.data.layout import Layout
from recaudit.data.origin import Origin
from recaudit.errors import InputError, nearest

Row = tuple[int, list[str]]
"""A row is the number of its first line, and its cells."""

HEADER_WITHIN = 50
BLANKS = " \t\r\n\0\u00a0\ufeff"
ATOMIC_TYPE = r":(token|float)(_seq)?$"
# The kinds of cell are ordered, since a column's name is less like a number than the values below it.
EMPTY, WORD, CODE, NUMBER = range(4)


class MissingColumn(InputError):
    """No row of the file names the columns that were asked for."""


@dataclass(frozen=True)
class Header:
    """A header holds a table's column names as they are written, and their place in the file."""

    cells: list[str]
    line: int = 0
    """The header stands in this line, which is 0 if it is not one of the file's rows."""
    titles: int = 0
    """This many lines with text stand above it."""
    written: int = 0
    """Its number of cells, with any empty ones at its end."""

    @property
    def names(self) -> list[str]:
        """Return the column names in the form in which they are compared, which `plain` gives."""
        return [plain(cell) for cell in self.cells]

    @property
    def atomic(self) -> bool:
        """Return whether the header gives types, as that of a RecBole atomic file does."""
        return any(re.search(ATOMIC_TYPE, cell) for cell in self.cells)


def plain(name: str) -> str:
    """Return a column's name without case, outer spaces or RecBole's `:type`."""
    return re.sub(ATOMIC_TYPE, "", name.strip(BLANKS).casefold())


def width(cells: Sequence[str]) -> int:
    """Count the cells up to the last one that holds something."""
    return max((place for place, cell in enumerate(cells, start=1) if cell.strip(BLANKS)), default=0)


def kind(cell: str) -> int:
    """Classify a cell as `EMPTY`, a `NUMBER`, a `CODE` (other text with a digit) or a `WORD`."""
    cell = cell.strip(BLANKS)
    if re.fullmatch(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?", cell):
        return NUMBER
    if re.search(r"\d", cell):
        return CODE
    return WORD if cell else EMPTY


def kinds(cells: Sequence[str]) -> list[int]:
    """Classify each cell of a row, up to the last one that holds something."""
    return [kind(cell) for cell in cells[: width(cells)]]


def keys_in(cells: Sequence[str], key: Sequence[str]) -> int:
    """Count the names in `key` that occur among the cells."""
    return len(set(map(plain, key)) & set(map(plain, cells)))


def fit(rows: list[Row], key: Sequence[str], layout: Layout) -> tuple[int, int]:
    """Score how well the rows match the columns asked for, to choose between delimiters or between sheets.

    Higher is better. The score is the number of key columns in the best row, and then that row's width. If the layout
    gives `names`, it is the number of rows of their width, and then the number with several cells.
    """
    if layout.names:
        return sum(width(cells) == len(layout.names) for _, cells in rows), sum(len(cells) > 1 for _, cells in rows)
    return max(((keys_in(cells, key), width(cells)) for _, cells in rows), default=(0, 0))


def require(cells: Sequence[str], key: Sequence[str], origin: Origin) -> None:
    """Raise `MissingColumn` unless the cells name every column in `key`."""
    names = [plain(cell) for cell in cells]
    for name in key:
        if plain(name) not in names:
            raise MissingColumn(
                f"{origin.name}: no column '{name}'. {nearest(name, filter(None, names))} Name the columns "
                "under `columns:` or `id:`; set `names:` if there is no header, `delimiter:` if it is unusual."
            )


def find(rows: list[Row], key: Sequence[str], layout: Layout, origin: Origin) -> Header:
    """Return the header, which is the first row that names all of `key`, or the layout's `names` if it has any."""
    rows = [row for row in rows if width(row[1])]
    if not rows:
        raise InputError(f"{origin.name} is empty.")
    if layout.names:
        require(layout.names, key, origin)
        return given(rows, list(layout.names), layout.header, origin)

    closest = max(rows, key=lambda row: (keys_in(row[1], key), width(row[1])))[1]
    require(closest, key, origin)
    candidates = [n for n, (_, cells) in enumerate(rows) if keys_in(cells, key) == keys_in(closest, key)]
    # A title such as "User" names a key too, but it is narrower than the row below it.
    wide = [n for n in candidates if n + 1 == len(rows) or width(rows[n][1]) >= width(rows[n + 1][1])]
    place = (wide or candidates)[0]
    # Where no key settles it, words right above a row of numbers are its header, though the last names are empty.
    if not key and place and NUMBER in kinds(rows[place][1]):
        above = rows[place - 1][1]
        place -= width(above) > 1 and NUMBER not in kinds(above) and len(above) >= width(rows[place][1])
    data = [kinds(cells) for _, cells in rows[place + 1 :] if width(cells) >= len(key)]
    for line, cells in rows[:place]:
        if kinds(cells) in data and width(cells) > 1:
            origin.refuse(
                line,
                f"this looks like a row, but it stands above the header in {origin.unit} {rows[place][0]}. "
                "Move the header to the top, or remove what is above it.",
            )
    line, cells = rows[place]
    return Header(cells[: width(cells)], line, titles=place, written=len(cells))


def given(rows: list[Row], names: list[str], has_header: bool | None, origin: Origin) -> Header:
    """Return the `names` from the settings as the header, after checking them against the first rows.

    `has_header` says whether they replace the first row. If it is None, a first row like a header is refused.
    """
    line, first = rows[0]
    most = max(len(cells) for _, cells in rows)
    if most < len(names):
        raise InputError(
            f"{origin.name}: `names:` lists {len(names)} columns, but the file has {most}. "
            "Name each of them, or set `delimiter:`."
        )
    if has_header is None and looks_like_header(first, [cells for _, cells in rows[1:]], names):
        origin.refuse(
            line,
            "this looks like a header, but `names:` is for a file without one. Set `header: true` to replace "
            "it with the names, or `header: false` if it is a row.",
        )
    return Header(names, line if has_header else 0)


def looks_like_header(first: list[str], rest: list[list[str]], names: list[str]) -> bool:
    """Return whether the first row seems to be a header.

    A header has no number, and it either reads like column names or stands above a column of numbers or codes.
    """
    if NUMBER in kinds(first) or width(first) < min(len(names), 2):
        return False
    if keys_in(first, names) or any(re.search(r"^(id|ID)$|[_ -](id|ID)$|[a-z]I[dD]$", cell) for cell in first):
        return True
    below = [[kind(cells[place]) for cells in rest if place < len(cells)] for place in range(len(first))]
    below = [[found for found in column if found != EMPTY] for column in below]
    return any(column and min(column) > kind(cell) > EMPTY for cell, column in zip(first, below, strict=True))
