"""Load the user or item table that a plan describes, built in or plain."""

from pkgutil import resolve_name
from typing import Any

import pandas as pd

from recaudit.data import plain


def load(table: dict[str, Any] | None, files: dict[str, str]) -> pd.DataFrame | None:
    if table is None:
        return None
    if "reader" in table:
        frame: pd.DataFrame = resolve_name(table["reader"])(files)
        return frame[table["columns"]]
    return plain.attributes(files["table"], **table)
