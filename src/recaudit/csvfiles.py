"""Write and read the CSV files of a results folder, in which users' text stays text."""

from pathlib import Path

import pandas as pd

FORMULA = r"([=+\-@\t\r])"
"""A spreadsheet takes a cell that starts with one of these for a formula."""


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Write a CSV file. A spreadsheet would run text that starts like a formula, so that gets an apostrophe."""
    text = [name for name in table if not pd.api.types.is_numeric_dtype(table[name])]
    safe = {name: table[name].astype("str").str.replace(f"^{FORMULA}", r"'\1", regex=True) for name in text}
    table.assign(**safe).to_csv(path, index=False, lineterminator="\n")


def read_csv(path: Path, labels: list[str]) -> pd.DataFrame:
    """Read a table as it was before it was written, with labels as text and without a spreadsheet's apostrophe."""
    table = pd.read_csv(path, dtype=dict.fromkeys(labels, "str"), keep_default_na=False, na_values=[""])
    for name in table.select_dtypes("str"):
        table[name] = table[name].str.replace(f"^'{FORMULA}", r"\1", regex=True)
    return table
