"""Open a user's table in any format, and find its columns by name.

Planning reads headers through this module, so pandas and each format's library are imported only when needed.
"""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from recaudit.data.delimited import Delimited
from recaudit.data.header import MissingColumn, plain
from recaudit.data.jsonlines import JsonLines
from recaudit.data.layout import Layout
from recaudit.data.origin import Ledger, Origin, counted
from recaudit.data.text import lines_of, signature
from recaudit.errors import InputError, nearest

if TYPE_CHECKING:
    import pandas as pd

# These are the first bytes of a zip archive (.xlsx, .ods) and of an OLE file (.xls).
SPREADSHEETS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A comment above the objects is not JSON either, but that reader's message names the line.
JSON_START = re.compile(r'((#|//|```).*\n)*[\s\[]*\{\s*"')


def is_parquet(path: str | Path) -> bool:
    """Say whether this is a Parquet file or folder."""
    return Path(path).is_dir() or signature(str(path)) == b"PAR1"


def open_source(origin: Origin, key: Sequence[str], layout: Layout) -> Any:
    """Choose the reader by what the file starts with. Its extension decides nothing."""
    if is_parquet(origin.name):
        from recaudit.data.parquet import Parquet

        origin.unit = "row"
        return Parquet(origin, key)
    if signature(origin.name) in SPREADSHEETS:
        from recaudit.data.workbook import Workbook

        origin.unit = "row"
        return Workbook(origin, key, layout)
    with lines_of(origin, layout.encoding) as stream:
        is_json = not layout.delimiter and JSON_START.match(stream.read(1000))
    return JsonLines(origin, key, layout) if is_json else Delimited(origin, key, layout)


class InputTable:
    """An input table is a file, or a folder of Parquet files, that has the columns `key`.

    Opening it checks its header, and `read` loads the rows. `layout` holds the settings of a `Layout`.
    """

    def __init__(self, path: str | Path, key: Sequence[str], ledger: Ledger | None = None, **layout: Any) -> None:
        self.key, self.layout = key, Layout(**layout)
        self.origin = Origin(str(path), ledger=ledger or Ledger())
        try:
            self.source = open_source(self.origin, key, self.layout)
        except OSError as error:
            raise InputError(f"{path} cannot be opened: {error.strerror}.") from None
        self.header = self.source.header

    @classmethod
    def with_any(cls, path: str | Path, keys: Sequence[Sequence[str]], **settings: Any) -> "InputTable":
        """Open the table with the first of `keys` whose columns it has. If none fits, raise the first one's error."""
        failures = []
        for key in keys:
            try:
                return cls(path, key, **settings)
            except MissingColumn as failure:
                failures.append(failure)
        raise failures[0]

    def has(self, column: str) -> bool:
        """Return whether the table has this column, ignoring case, outer spaces and RecBole's `:type`."""
        return plain(column) in self.header.names

    def position(self, column: str) -> int:
        """Return the column's position from 0. Raise `InputError` if it is absent or its name is repeated."""
        names: list[str] = self.header.names
        if not self.has(column):
            raise InputError(f"{self.origin.name}: no column '{column}'. {nearest(column, filter(None, names))}")
        if names.count(plain(column)) > 1:
            raise InputError(f"{self.origin.name}: more than one column is called '{column}'. Rename all but one.")
        return names.index(plain(column))

    def read(self, columns: dict[str, str]) -> "pd.DataFrame":
        """Return the columns under our names, indexed by line or row number.

        `columns` maps our names to the file's. Parquet columns keep their types, and all others are text.
        """
        places = [self.position(name) for name in columns.values()]
        used = sorted({*places, *map(self.position, self.key)})
        rows: pd.DataFrame = self.source.read(used) if hasattr(self.source, "read") else self.read_text(used)
        return rows[places].set_axis(list(columns), axis=1)

    def read_text(self, used: list[int]) -> "pd.DataFrame":
        """Read the columns at the positions `used` from any format but Parquet, and check the rows' shape."""
        from recaudit.data.grid import gather

        rows, sizes = gather(self.source.rows(used), used, len(self.header.cells), self.origin)
        self.refuse_second_header(rows)
        if isinstance(self.source, Delimited):
            self.source.check_sizes(sizes)
        if self.header.titles:
            above = counted(self.header.titles, self.origin.unit)
            self.origin.ledger.note(f"the text in {above} above the header counted as a title.")
        return rows

    def refuse_second_header(self, rows: "pd.DataFrame") -> None:
        """Refuse a row that repeats the header.

        Files that were joined end to end have such a row, and their columns may differ from there on.
        """
        names = "|".join(re.escape(name) for name in {*self.header.names, *map(str.strip, self.header.cells)})
        keys = [self.position(name) for name in self.key]
        others = [place for place in rows if place not in keys]
        # One cell is too little to go by: a user may well be called "user".
        for place in [*keys, *others][:2]:
            rows = rows[rows[place].str.fullmatch(names, case=False)]
        if len(rows) and rows.shape[1] > 1:
            self.origin.refuse(
                rows.index[0],
                "this is another header. Remove it, after checking that the rows below it have the same columns.",
            )
