"""Read a user's table as text. DuckDB works out the dialect; we find the columns by name."""

import csv
import glob
import gzip
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import duckdb

from recaudit.errors import InputError, nearest

if TYPE_CHECKING:
    import pandas as pd

ATOMIC = {".inter", ".user", ".item"}
HEADER_WITHIN = 50


def extension(path: str | Path) -> str:
    return Path(str(path).lower().removesuffix(".gz")).suffix


def plain(name: str | None) -> str:
    """A header without case, outer spaces or RecBole's `:type`."""
    return re.sub(r":(token|float)(_seq)?$", "", (name or "").strip().casefold())


def connect() -> duckdb.DuckDBPyConnection:
    # No extension is fetched: a path that looks like a URL must not reach the network.
    return duckdb.connect(config={"threads": 1, "autoinstall_known_extensions": False})


@dataclass
class Table:
    """A delimited or Parquet file. Its header is the first row that names all of `key`."""

    path: str
    key: Sequence[str]
    delimiter: str | None = None
    encoding: str = "utf-8"
    names: Sequence[str] | None = None

    @property
    def parquet(self) -> bool:
        return extension(self.path) in (".parquet", ".pq")

    def query(self, select: str, rest: str = "", reader: str = "read_csv") -> duckdb.DuckDBPyRelation:
        values: dict[str, Any] = {"path": glob.escape(str(Path(self.path).absolute()))}
        source = "read_parquet($path, hive_partitioning = false)"
        if not self.parquet:
            values["encoding"] = self.encoding
            options = "header = false, all_varchar = true, null_padding = true, parallel = false"
            options += """, quote = '"', escape = '"', comment = '', encoding = $encoding"""
            # Without a header to find, a row that DuckDB took for a title would be lost unnoticed.
            options += ", hive_partitioning = false" + (", skip = 0" if self.names else "")
            delimiter = self.delimiter or ("::" if extension(self.path) == ".dat" else None)
            if extension(self.path) in ATOMIC:
                # Atomic files are never quoted, and titles in them hold bare quotes.
                options, delimiter = options.replace("'\"'", "''"), delimiter or "\t"
            if delimiter:
                values["delimiter"] = delimiter
                options += ", delim = $delimiter"
            source = f"{reader}($path, {options})"
        return connect().sql(f"select {select} from {source} {rest}", params=values)

    @contextmanager
    def explained(self) -> Iterator[None]:
        if not Path(self.path).is_file():
            raise InputError(f"{self.path}: no such file. Paths are relative to the working directory.")
        try:
            yield
        except duckdb.Error as error:
            text = str(error)
            line = re.search(r"Line: (\d+)", text)
            where = f"{self.path}, line {line[1]}" if line else self.path
            if "invalid unicode" in text.lower() or "encod" in text.splitlines()[0].lower():
                raise InputError(
                    f"{where}: the text is not {self.encoding}. Set `encoding:` (latin-1 or utf-16), "
                    "or save the file as UTF-8."
                ) from None
            cause = re.search(r"Expected Number of Columns.*|Value with unterminated quote", text)
            raise InputError(
                f"{where}: cannot be read as a table ({cause[0] if cause else text.splitlines()[0]}). "
                "Check for stray quotes or mixed line endings, or set `delimiter:` or `encoding:`."
            ) from None

    @cached_property
    def header(self) -> tuple[int, list[str]]:
        """How many rows precede the data, and the columns' names."""
        with self.explained():
            result = self.query("*", f"limit {HEADER_WITHIN}")
            stored = result.columns
            rows = [(0, stored)] if self.parquet else list(enumerate(result.fetchall(), start=1))
        if self.names and not self.parquet:
            if len(self.names) != len(stored):
                raise InputError(
                    f"{self.path}: `names:` lists {len(self.names)} columns, but the file has "
                    f"{len(stored)}. Name each of them, or set `delimiter:`."
                )
            rows = [(0, list(self.names))]
        if not rows:
            raise InputError(f"{self.path} is empty.")
        wanted = {plain(name) for name in self.key}
        # The best candidate: most key columns, then most cells, then first.
        skip, cells = max(rows, key=lambda row: (len(wanted & set(map(plain, row[1]))), -row[1].count(None)))
        names = [plain(cell) for cell in cells]
        for name in self.key:
            if plain(name) not in names:
                raise InputError(
                    f"{self.path}: no column '{name}'. {nearest(name, filter(None, names))} Name the columns "
                    "under `columns:` or `id:`; set `names:` if there is no header, `delimiter:` if it is unusual."
                )
        return skip, names

    def has(self, column: str) -> bool:
        return plain(column) in self.header[1]

    def position(self, column: str) -> int:
        names = self.header[1]
        if not self.has(column):
            raise InputError(f"{self.path}: no column '{column}'. {nearest(column, filter(None, names))}")
        if names.count(plain(column)) > 1:
            raise InputError(f"{self.path}: more than one column is called '{column}'. Rename all but one.")
        return names.index(plain(column))

    def read(self, columns: dict[str, str]) -> "pd.DataFrame":
        """The columns {our name: the file's} as trimmed text, indexed by row. Empty rows are no data."""
        skip, names = self.header
        width = max(position for position, name in enumerate(names, start=1) if name)
        cells = [f"nullif(trim(#{n + 1}::varchar, ' \t\u00a0'), '')" for n in range(len(names))]
        select = [cells[self.position(name)] for name in columns.values()]
        select += [f"coalesce({', '.join(part) or 'null'}) is not null" for part in (cells, cells[width:])]
        with self.explained():
            table = self.query(", ".join(f"{cell} as c{n}" for n, cell in enumerate(select))).to_arrow_table()
        frame: pd.DataFrame = table.rename_columns([*columns, "_filled", "_overflow"]).to_pandas().iloc[skip:]
        if frame["_overflow"].any():
            self.fail(frame["_overflow"], "more cells than the header has. Quote values that hold the delimiter.")
        return frame.loc[frame["_filled"], list(columns)]

    def fail(self, bad: "pd.Series", problem: str) -> NoReturn:
        """Raise for the first of the bad rows, with its line in the file."""
        row = int(bad.idxmax())
        where = f"row {row + 1}"
        if not self.parquet:
            # DuckDB passes over blank lines and does not number the others.
            found, skipped = self.query("Delimiter, SkipRows", reader="sniff_csv").fetchall()[0]
            opener: Any = gzip.open if self.path.endswith(".gz") else open
            with opener(self.path, "rt", encoding=self.encoding, newline="") as stream:
                reader = csv.reader(stream, delimiter=found[0])
                next(islice(filter(None, islice(reader, skipped, None)), row, None), None)
                where = f"line {reader.line_num}"
        more = f" ({bad.sum():,} rows are like this.)" if bad.sum() > 1 else ""
        raise InputError(f"{self.path}, {where}: {problem}{more}")
