"""Match the columns that the settings name against a file's header, before any job starts."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from recaudit.config.datasets import Dataset, ListColumns
from recaudit.data.header import plain
from recaudit.data.tables import InputTable
from recaudit.errors import InputError
from recaudit.plan.files import Input

PLAIN = {"user": "user", "item": "item"}
ATOMIC = {"user": "user_id", "item": "item_id"}


def readable(file: Input) -> bool:
    """Return whether the file's header can be checked now.

    A download may not be here yet, and a file with the wrong checksum gets a message of its own.
    """
    return file.path.exists() and file.pinned in (None, file.md5)


def usual_names(path: Path) -> list[dict[str, str]]:
    """Return the default names of the ids, likeliest first. RecBole's extensions suggest RecBole's names."""
    extension = Path(path.name.lower().removesuffix(".gz")).suffix
    return [ATOMIC, PLAIN] if extension in (".inter", ".user", ".item") else [PLAIN]


def interaction_columns(settings: Dataset, file: Input, tested: Sequence[str] = ()) -> dict[str, str]:
    """Return a map from our column names to those of a file of interactions, which must have the `tested` ones too.

    A download has only the columns that the config asks for, so that the plan is the same before it arrives.
    """
    given = settings.columns.model_dump(exclude_unset=True)
    namings = [names | {side: given[side] for side in names if side in given} for names in usual_names(file.path)]
    columns = settings.columns.model_dump() | namings[0]
    required = {"user", "item", *given}
    if settings.grades:
        (columns["rating"],) = settings.grades
        required.add("rating")
    elif settings.feedback == "implicit":
        columns["rating"] = None
    elif settings.feedback:
        columns["rating"] = columns["rating"] or "rating"
        required.add("rating")
    columns = {ours: theirs for ours, theirs in columns.items() if theirs}
    if len({plain(name) for name in columns.values()}) < len(columns):
        raise InputError(f"one column is named for two purposes: {columns}.")
    if file.url:
        columns, namings = {ours: theirs for ours, theirs in columns.items() if ours in required}, namings[:1]
    if not readable(file):
        return {ours: theirs for ours, theirs in columns.items() if ours in required}

    table = InputTable.with_any(file.path, [list(names.values()) for names in namings], **settings.dialect())
    columns |= dict(zip(PLAIN, table.key, strict=True))
    columns = {ours: theirs for ours, theirs in columns.items() if ours in required or table.has(theirs)}
    for name in [*columns.values(), *settings.where, *tested]:
        table.position(name)
    return columns


def table_columns(
    file: Input, side: str, given: str | None, inherited: str, dialect: dict[str, Any]
) -> tuple[str, list[str] | None]:
    """Return a user or item table's id column, and all its columns or None if it cannot be read yet.

    `side` is "user" or "item". `given` is the id column that the config names, if any, and `inherited` is the name of
    that id in the interactions.
    """
    keys = [given] if given else [names[side] for names in usual_names(file.path)]
    if not given:
        # The name in the interactions comes before the plain one, but after RecBole's in one of its files.
        keys.insert(len(keys) - 1, inherited)
    if not readable(file):
        return keys[0], None
    if file.url:
        # A download keeps the id column that was planned before it arrived.
        keys = keys[:1]
    table = InputTable.with_any(file.path, [[key] for key in keys], **dialect)
    table.position(table.key[0])
    return table.key[0], table.header.names


def attribute_names(wanted: list[str], header: list[str] | None, derived: str) -> list[str]:
    """List the attributes that a table offers, with the wanted ones in the config's own spelling.

    Without a `header`, the table is assumed to have all that are wanted but `derived`, which is the attribute that is
    computed from the interactions.
    """
    if header is None:
        return [name for name in wanted if name != derived]
    for name in wanted:
        if header.count(plain(name)) > 1:
            raise InputError(f"more than one column is called '{name}'. Rename all but one.")
    return [*(name for name in wanted if plain(name) in header), *filter(None, header)]


def list_namings(settings: ListColumns, inherited: dict[str, str], path: Path) -> list[dict[str, str | None]]:
    """List the namings to try for a lists file: its own `columns` over the dataset's, then over the plain ones."""
    given = settings.model_dump(exclude_unset=True)
    given = {ours: theirs for ours, theirs in given.items() if theirs or ours not in PLAIN}
    return [{**names, **given} for names in [inherited, *usual_names(path)]]
