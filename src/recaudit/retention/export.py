"""Copy a log's rows, with all their columns and every value as it is, to the files of kept and of deleted rows."""

import codecs
import csv
import gzip
import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import islice
from typing import Any, BinaryIO

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from recaudit.data.delimited import Delimited
from recaudit.data.jsonlines import JsonLines
from recaudit.data.parquet import Parquet, opened
from recaudit.data.spelling import text_of
from recaudit.data.tables import InputTable
from recaudit.data.text import GZIP, signature
from recaudit.errors import InputError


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
    """Write a value as a cell. A list or an object becomes JSON."""
    if isinstance(value, list | dict):
        return json_of(value)
    return text_of(value)


def json_of(value: Any) -> str:
    """Write a value as JSON, in which a number keeps its digits."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json_of(key)}: {json_of(inner)}" for key, inner in value.items()) + "}"
    if isinstance(value, list | tuple):
        return "[" + ", ".join(map(json_of, value)) + "]"
    return value if isinstance(value, Written) else json.dumps(value, ensure_ascii=False, default=cell_of)


def write_parquet(source: Parquet, keep: np.ndarray, files: list[BinaryIO]) -> None:
    """Write the rows of a Parquet file or folder with its own schema, a batch at a time."""
    units, done = int96_units(source), 0
    schema = common_schema(source, units)
    # Spark's old kind of time can be written only for all times of a file together.
    as_int96 = bool(units) and all(field.name in units for field in schema if pa.types.is_timestamp(field.type))
    with ExitStack() as stack:
        writers = [
            stack.enter_context(pq.ParquetWriter(file, schema, use_deprecated_int96_timestamps=as_int96))
            for file in files
        ]
        for batch in batches(source, schema, [name for name, unit in units.items() if unit == "ns"]):
            marks, done = keep[done : done + len(batch)], done + len(batch)
            for mark, writer in enumerate(writers):
                if (marks == mark).any():
                    writer.write(batch.filter(marks == mark))


def int96_units(source: Parquet) -> dict[str, str]:
    """Return the unit in which each INT96 column keeps its values. Nanoseconds wrap around beyond the year 2262."""
    units: dict[str, str] = {}
    for path in source.columns:
        with opened(path) as file, opened(path, "ns") as finer:
            stored = (column.path for column in file.schema if column.physical_type == "INT96")
            for name in (name for name in stored if name in file.schema_arrow.names):
                coarse, fine = (own.read([name])[name] for own in (file, finer))
                fits = pc.floor_temporal(fine, unit="microsecond").cast(coarse.type).equals(coarse)
                units[name] = units.get(name, "ns") if fits else "us"
    return units


def common_schema(source: Parquet, units: dict[str, str]) -> pa.Schema:
    """Return the schema that holds every file's rows. A folder's name, such as `event=cart`, becomes a text column."""
    schemas = []
    for path in source.columns:
        with opened(path) as file:
            own = file.schema_arrow
        fields = [
            field.with_type(pa.timestamp(units[field.name], field.type.tz)) if field.name in units else field
            for field in own
        ]
        fields += [pa.field(name, pa.string()) for name in source.partition(path) if name not in own.names]
        schemas.append(pa.schema(fields, own.metadata))
    try:
        return pa.unify_schemas(schemas, promote_options="permissive")
    except pa.ArrowException as error:
        raise InputError(f"the files of {source.root} disagree on a column's type ({error}).") from None


def batches(source: Parquet, schema: pa.Schema, in_nanoseconds: list[str]) -> Iterator[pa.RecordBatch]:
    """Yield the rows of every file in that schema."""
    for path in source.columns:
        with opened(path) as file, opened(path, "ns") as finer:
            names = [name for name in in_nanoseconds if name in file.schema_arrow.names]
            fine = finer.iter_batches(columns=names)
            for batch in file.iter_batches():
                columns = {name: pa.repeat(source.partition(path).get(name), len(batch)) for name in schema.names}
                for part in (batch, next(fine)) if names else (batch,):
                    columns |= dict(zip(part.schema.names, part.columns, strict=True))
                yield pa.record_batch([columns[field.name].cast(field.type) for field in schema], schema=schema)
