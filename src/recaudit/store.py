"""The files in the cache: tables in Parquet, numpy arrays, and typed records in JSON."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from recaudit.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

RECORD = "step.json"
Files = Mapping[str, Path]
"""A step's input or output files, by the names that its rule gives them."""


def damaged(path: Path) -> InputError:
    """Return the error for a cached file that cannot be read."""
    return InputError(f"{path} is damaged. Delete it and run again, and it is made anew.")


def read_table(path: Path, compact: bool = False, columns: list[str] | None = None) -> "pd.DataFrame":
    """Read a cached table. With `compact`, the ids come as categories, which takes much less memory."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        ids = ["user", "item"] if compact else None
        table = pq.ParquetFile(path, read_dictionary=ids, page_checksum_verification=True).read(columns)
    except (pa.ArrowInvalid, OSError) as error:
        raise damaged(path) from error
    frame: pd.DataFrame = table.to_pandas(self_destruct=True)
    return frame


def read_arrays(path: Path) -> dict[str, Any]:
    """Read a cached file of numpy arrays."""
    from zipfile import BadZipFile

    import numpy as np

    try:
        return dict(np.load(path))
    except (BadZipFile, OSError, ValueError) as error:
        raise damaged(path) from error


def write_table(frame: "pd.DataFrame", path: Path) -> None:
    """Write a table without its index."""
    import numpy as np
    import pyarrow as pa
    import pyarrow.parquet as pq

    from recaudit.pairs import as_text, distinct, encode

    sides = [side for side in ("user", "item") if side in frame and len(frame)]
    table = pa.Table.from_pandas(frame.assign(**dict.fromkeys(sides, np.int8(0))), preserve_index=False)
    for side in sides:
        # With one sorted dictionary of the ids that occur, no reader has to hash or sort them again.
        names = distinct(frame[side])
        ids = pa.DictionaryArray.from_arrays(encode(frame[side], names), as_text(names))
        table = table.set_column(table.column_names.index(side), side, ids)
    whole = {"row_group_size": 2**26, "dictionary_pagesize_limit": 2**30, "use_dictionary": sides or True}
    # Without the Arrow schema, the ids read back as plain text.
    pq.write_table(table, path, store_schema=False, compression="zstd", write_page_checksum=True, **whole)


def write_parts(frames: "Iterator[pd.DataFrame]", path: Path) -> None:
    """Write tables with the same columns into one file, holding only one at a time."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    tables = (pa.Table.from_pandas(frame, preserve_index=False) for frame in frames)
    first = next(tables)
    with pq.ParquetWriter(path, first.schema, store_schema=False, compression="zstd", write_page_checksum=True) as file:
        file.write_table(first)
        for table in tables:
            file.write_table(table.cast(first.schema))


class Record(BaseModel):
    """Typed facts that pass from one step to another as JSON."""

    model_config = ConfigDict(ser_json_inf_nan="constants", defer_build=True)


class StepRecord(Record):
    """What a finished step says about itself, in its `step.json`."""

    written: dict[str, int] = {}
    """The size of each file that it wrote, by which a damaged one is noticed."""
    # Snakemake's benchmark only samples these two, and misses much of a short job.
    cpu_seconds: float = 0
    peak_mb: int = 0

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read the record in this file."""
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            raise damaged(path) from error
