"""Read a Parquet file, or a folder of them as Spark, Polars and pandas write one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet as pq

from recaudit.data.header import Header, require
from recaudit.data.origin import Origin
from recaudit.data.text import signature
from recaudit.errors import InputError

if TYPE_CHECKING:
    import pandas as pd


class Parquet:
    """Read a Parquet file or folder as one table.

    In a folder, a subfolder such as `event=cart` adds a column to the files below it.
    """

    def __init__(self, origin: Origin, key: Sequence[str]) -> None:
        self.root = Path(origin.name)
        self.columns = {}
        for path in parts(self.root) if self.root.is_dir() else [self.root]:
            with opened(path) as file:
                self.columns[path] = [*file.schema_arrow.names, *self.partition(path)]
        self.header = Header(list(dict.fromkeys(name for names in self.columns.values() for name in names)))
        require(self.header.cells, key, origin)

    def partition(self, path: Path) -> dict[str, str | None]:
        """Return the columns and values that a file gets from the `name=value` folders above it."""
        pairs = [folder.split("=", 1) for folder in path.relative_to(self.root).parts[:-1] if "=" in folder]
        return {name: None if value == "__HIVE_DEFAULT_PARTITION__" else unquote(value) for name, value in pairs}

    def read(self, used: Sequence[int]) -> "pd.DataFrame":
        """Return the columns at the positions `used` in their stored types, with the rows numbered from 1."""
        import pandas as pd

        names, frames = {place: self.header.cells[place] for place in used}, []
        for path, present in self.columns.items():
            if lacking := [name for name in names.values() if name not in present]:
                raise InputError(f"{path} has no column '{lacking[0]}', but other files in its folder do.")
            with opened(path) as file:
                stored = file.read([name for name in names.values() if name in file.schema_arrow.names])
                # Without `integer_object_nulls`, one empty cell would turn long ids into rounded floats.
                frame = stored.to_pandas(ignore_metadata=True, integer_object_nulls=True)
            frame = frame.assign(**{name: value for name, value in self.partition(path).items() if name not in frame})
            frames.append(frame[list(names.values())].set_axis(list(names), axis=1))
        rows = pd.concat([frame for frame in frames if len(frame)] or frames)
        return rows.set_axis(pd.RangeIndex(1, len(rows) + 1))


def parts(folder: Path) -> list[Path]:
    """List a folder's Parquet files. Names that start with `.` or `_` are a writer's own bookkeeping."""
    if (folder / "_delta_log").exists():
        raise InputError(f"{folder} is a Delta table, whose files include deleted rows. Export it as plain Parquet.")
    found = []
    for path in sorted(folder.rglob("*")):
        if not path.is_file() or any(part.startswith((".", "_")) for part in path.relative_to(folder).parts):
            continue
        if path.suffix == ".parquet":
            found.append(path)
        elif signature(str(path)) == b"PAR1":
            raise InputError(f"{path} would be left out: in a folder, each Parquet file's name must end in .parquet.")
    if not found:
        raise InputError(f"{folder} is a folder without .parquet files. Name a file, or a folder of Parquet files.")
    return found


@contextmanager
def opened(path: Path, int96_unit: str = "us") -> Iterator[pq.ParquetFile]:
    """Open one Parquet file, and turn a failure to read it into an `InputError`."""
    try:
        # Given a stream, pyarrow cannot take the path for a URL.
        with open(path, "rb") as stream:
            # In nanoseconds, Spark's times beyond the year 2262 would wrap around.
            yield pq.ParquetFile(stream, coerce_int96_timestamp_unit=int96_unit)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"{path} cannot be read as Parquet ({error}). Copy or export it again.") from None
