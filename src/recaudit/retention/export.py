"""Copy a log's rows, with all their columns and every value as it is, to the files of kept and of deleted rows."""

import codecs
import csv
import gzip
import json
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from recaudit.data.delimited import Delimited
from recaudit.data.jsonlines import JsonLines
from recaudit.data.parquet import Parquet, opened
from recaudit.data.spelling import text_of
from recaudit.data.tables import InputTable
from recaudit.data.text import GZIP, signature


def export(table: InputTable, keep: pd.Series, kept: BinaryIO, deleted: BinaryIO) -> None:
    """Write each row to one of the two files."""
    # In this order, a row's mark is the position of its file.
    files, source = [deleted, kept], table.source
    if isinstance(source, Delimited):
        copy_lines(table, keep, files)
    elif isinstance(source, Parquet):
        write_parquet(source, keep.to_numpy(), files)
    elif isinstance(source, JsonLines):
        # A key may first occur further down than the header was taken from.
        names = list(dict.fromkeys(name for _, record in source.objects() for name in record))
        exact = json.JSONDecoder(parse_float=Written, parse_int=Written, parse_constant=Written).decode
        rows = ((line, [cell_of(record.get(name)) for name in names]) for line, record in source.objects(exact))
        write_rows(names, rows, keep, files)
    else:
        names = table.header.cells
        write_rows(names, ((line, cells[: len(names)]) for line, cells in source.rows([])), keep, files)


def copy_lines(table: InputTable, keep: pd.Series, files: list[BinaryIO]) -> None:
    """Copy the lines of a delimited file as they are. Those above the first row go into both files."""
    opener = gzip.open if signature(table.origin.name).startswith(GZIP) else open
    writers = [codecs.getwriter(table.layout.encoding)(file) for file in files]
    starts, marks = keep.index.to_numpy(), keep.to_numpy()
    with opener(table.origin.name, "rt", encoding=table.layout.encoding, newline="") as lines:
        header = "".join(islice(lines, int(starts[0]) - 1 if len(starts) else None))
        for writer in writers:
            writer.write(header)
        # A row runs up to the start of the next, so a stretch of rows with one mark is copied in one go.
        changes = np.flatnonzero(np.diff(marks, prepend=~marks[:1]))
        lengths = [*np.diff(starts[changes]).tolist(), None]
        for mark, length in zip(marks[changes].tolist(), lengths, strict=False):
            stretch = islice(lines, length)
            while text := "".join(islice(stretch, 10_000)):
                writers[mark].write(text)


def write_rows(names: list[str], rows: Iterable[tuple[int, list[str]]], keep: pd.Series, files: list[BinaryIO]) -> None:
    """Write numbered rows as CSV. Its usual line ending makes the writer quote a cell with either character of it."""
    writers = [csv.writer(codecs.getwriter("utf-8")(file, "backslashreplace")) for file in files]
    for writer in writers:
        writer.writerow(names)
    # A row in which all the cells of the header's columns are empty has no mark, and stays.
    deleted = set(keep.index[~keep].tolist())
    for line, cells in rows:
        if any(cells):
            writers[line not in deleted].writerow(cells)


class Written(str):
    """A number of a JSON file, as it is written there."""


def cell_of(value: Any) -> str:
    """Write a value as a cell. Bytes become hexadecimal, and a list or an object JSON."""
    if isinstance(value, list | dict):
        return json_of(value)
    return value.hex() if isinstance(value, bytes) else text_of(value)


def json_of(value: Any) -> str:
    """Write a value as JSON, in which a number keeps its digits."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json_of(key)}: {json_of(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(json_of, value)) + "]"
    return value if isinstance(value, Written) else json.dumps(value, ensure_ascii=False, default=cell_of)


def write_parquet(source: Parquet, keep: np.ndarray, files: list[BinaryIO]) -> None:
    """Write the rows of a Parquet file or folder as CSV, a batch at a time."""
    schema = pa.schema([(name, pa.large_string()) for name in source.header.cells])
    writers, done = [pyarrow.csv.CSVWriter(file, schema) for file in files], 0
    for columns in batches(source):
        batch = pa.record_batch(columns, schema=schema)
        marks, done = keep[done : done + len(batch)], done + len(batch)
        for mark, writer in enumerate(writers):
            writer.write(batch.filter(marks == mark))


def batches(source: Parquet) -> Iterator[list[pa.Array]]:
    """Yield the columns of each batch of rows as text, in the order of the header."""
    for path in source.columns:
        with opened(path) as file, opened(path, "ns") as finer:
            names = [column.path for column in file.schema if column.physical_type == "INT96"]
            names = [name for name in names if name in file.schema_arrow.names]
            in_nanoseconds = finer.iter_batches(columns=names)
            for batch in file.iter_batches():
                columns = {name: as_strings(batch[name]) for name in batch.schema.names}
                for name, fine in zip(names, next(in_nanoseconds).columns if names else [], strict=True):
                    # Nanoseconds have every digit of an INT96 time, unless its year makes them wrap around.
                    fits = pc.equal(pc.floor_temporal(fine, unit="microsecond").cast(batch[name].type), batch[name])
                    columns[name] = pc.if_else(fits, as_strings(fine), columns[name])
                for name in source.header.cells:
                    if name not in columns:
                        columns[name] = pa.repeat(
                            pa.scalar(source.partition(path).get(name), pa.large_string()), len(batch)
                        )
                yield [columns[name] for name in source.header.cells]


def as_strings(column: pa.Array) -> pa.Array:
    """Return a column as text from which each value can be read back."""
    column = column.dictionary_decode() if pa.types.is_dictionary(column.type) else column
    if "binary" in str(column.type) or column.type.num_fields or isinstance(column.type, pa.BaseExtensionType):
        return pa.array([None if value is None else cell_of(value) for value in column.to_pylist()], pa.large_string())
    if pa.types.is_duration(column.type):
        column = pa.array([None if pd.isna(value) else value.isoformat() for value in column.to_pandas()], pa.string())
    return column.cast(pa.large_string())
