"""Convert the notebook API's data frames into canonical tables, and their ids back into the type that was given."""

from collections.abc import Collection, Sequence

import pandas as pd

from recaudit.data import canonical
from recaudit.data.conditions import Conditions
from recaudit.data.header import plain
from recaudit.data.ids import ids
from recaudit.data.origin import Origin
from recaudit.data.times import read_times
from recaudit.data.where import marks
from recaudit.errors import InputError, nearest


def numbered(frame: pd.DataFrame, name: str, needed: Collection[str]) -> tuple[Origin, pd.DataFrame]:
    """Check a frame's columns, and return its origin and a copy whose rows are numbered from 0.

    The numbers match `iloc`, so that a message can name a row. `name` is what messages call the frame, and `needed`
    lists the columns besides `user` and `item` that must have a value in every row.
    """
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"`{name}` must be a pandas data frame, not {type(frame).__name__}.")
    if frame.columns.has_duplicates:
        raise InputError(f"`{name}` has two columns called '{frame.columns[frame.columns.duplicated()][0]}'.")
    for column in ("user", "item", *needed):
        if column not in frame or frame[column].isna().any():
            raise InputError(f"`{name}` needs a column '{column}' with a value in every row.")
    return Origin(f"`{name}`", "row"), frame.reset_index(drop=True)


def interactions(frame: pd.DataFrame, name: str, needed: Collection[str] = ()) -> pd.DataFrame:
    """Convert rows as a file's are converted. A rating or timestamp with gaps is ignored, unless it is `needed`."""
    origin, rows = numbered(frame, name, needed)
    unusable = [column for column in ("rating", "timestamp") if column in rows and rows[column].isna().any()]
    return canonical.interactions(origin, rows.drop(columns=unusable))


def log(
    frame: pd.DataFrame,
    needed: Collection[str],
    timed: bool,
    date_format: str | None,
    time_unit: str,
    missing_times: str,
) -> pd.DataFrame:
    """Convert the rows that a policy is applied to. If it is `timed`, their times are read as `recaudit apply` does."""
    origin, rows = numbered(frame, "rows", needed)
    if "timestamp" not in rows:
        return interactions(rows, "rows", [*needed, *(["timestamp"] if timed else [])])
    converted = interactions(rows.drop(columns="timestamp"), "rows", needed)
    if not timed and missing_times != "drop" and rows["timestamp"].isna().any():
        return converted
    return converted.assign(timestamp=read_times(origin, rows["timestamp"], date_format, time_unit, missing_times))


def marked(frame: pd.DataFrame, only: Sequence[Conditions], date_format: str | None) -> pd.DataFrame:
    """Mark the rows that meet each of a policy's sets of conditions, as `recaudit apply` does."""
    origin, rows = numbered(frame, "rows", [])
    spelled = {plain(str(name)): name for name in rows}
    for name in (name for conditions in only for name in conditions):
        if plain(name) not in spelled:
            raise InputError(f"`rows` has no column '{name}', which `only` tests. {nearest(name, spelled)}")
        rows[name] = rows[spelled[plain(name)]]
    return marks(origin, rows, only, None, date_format, must_occur=["not"])


def lists(frame: pd.DataFrame) -> pd.DataFrame:
    """Convert a frame of ready lists, which needs a `rank` or a `score` column."""
    order = [name for name in ("rank", "score") if name in frame]
    return canonical.lists(*numbered(frame, "lists", order or ["score"]))


def groups(labels: pd.Series, name: str, missing_labels: Sequence[str]) -> pd.DataFrame:
    """Convert a series of labels by id into a table with the one column `group`."""
    if not isinstance(labels, pd.Series):
        raise InputError(f"`{name}` must be a pandas series of labels indexed by id, not {type(labels).__name__}.")
    rows = labels.reset_index(drop=True).to_frame("group")
    return canonical.attributes(
        Origin(f"`{name}`", "row"), pd.Series(labels.index), rows, missing_labels=missing_labels
    )


def own_ids(text: pd.Series, originals: pd.Series) -> pd.Series:
    """Map the canonical ids in `text` back to the caller's own values, as they first appear in `originals`."""
    given = originals.drop_duplicates().reset_index(drop=True)
    spelled = ids(Origin(str(originals.name), "row"), given).drop_duplicates()
    places = spelled.index[pd.Index(spelled).get_indexer(text.astype("str"))]
    return given.iloc[places].set_axis(text.index)
