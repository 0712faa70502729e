"""Describe how a file is written, as far as its dataset's settings say."""

from collections.abc import Sequence
from dataclasses import dataclass

MISSING_LABELS = ("NA", "NULL", "N/A", "#N/A", "\\N", "nan")


@dataclass(frozen=True)
class Layout:
    """A layout gives the readers the settings of `config.dialect.Dialect`, which describes each of them."""

    delimiter: str | None = None
    quote: str | None = None
    escape: str | None = None
    multiline: bool = False
    encoding: str = "utf-8"
    decimal: str | None = None
    names: Sequence[str] | None = None
    header: bool | None = None
    sheet: str | None = None


NOBODY = {word.casefold() for word in (*MISSING_LABELS, "None", "undefined", "unknown", "anonymous", "guest", "-", "?")}
"""The ids that stand for no user or no item."""
