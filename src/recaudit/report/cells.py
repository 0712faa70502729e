"""How numbers are shown in tables."""

from collections.abc import Callable
from typing import Any

import pandas as pd

from recaudit.digits import with_interval
from recaudit.metrics.catalogue import Catalogue
from recaudit.report.table import Cell

Row = dict[str, Any]
Columns = dict[str, Callable[[Row], Cell]]


def shown(value: Any, spec: str) -> str:
    """Format a number with a real minus sign, or leave it empty if it is missing."""
    return "" if pd.isna(value) else format(value, spec).replace("-", "−")


def text(name: str) -> Callable[[Row], Cell]:
    """Show a column as text."""
    words = {True: "yes", False: "no"}
    return lambda row: Cell(
        "" if pd.isna(row.get(name)) else words[row[name]] if isinstance(row[name], bool) else str(row[name])
    )


def labels(*names: str) -> Columns:
    """Show these columns as text, under their own names."""
    return {name: text(name) for name in names}


def metric_name(name: str, metrics: Catalogue) -> Callable[[Row], Cell]:
    """Show the label of the metric that a column names."""
    return lambda row: Cell(metrics[row[name]].label)


def number(name: str, spec: str = ".4f") -> Callable[[Row], Cell]:
    """Show a column as a number, with its interval if the row has `<name>_low` and `<name>_high`."""

    def cell(row: Row) -> Cell:
        value, low = row.get(name), row.get(f"{name}_low")
        if pd.isna(low):
            return Cell(shown(value, spec), order=None if pd.isna(value) else float(row[name]))
        ends = float(row[f"{name}_low"]), float(row[f"{name}_high"])
        middle, first, last = (own.replace("-", "−") for own in with_interval(row[name], *ends, spec))
        return Cell(middle, f"{first} to {last}", order=float(row[name]), interval=ends)

    return cell


def change(name: str, spec: str = "+.4f") -> Callable[[Row], Cell]:
    """Show a change with its interval, or say that it has none."""

    def cell(row: Row) -> Cell:
        found = number(name, spec)(row)
        found.note = found.note or ("untested" if found.text else "")
        return found

    return cell


def mark(row: Row) -> str:
    """Return how a first or second place is marked."""
    return "" if pd.isna(row["place"]) else "winner" if row["lead"] == "real" else "top"


def compared(row: Row) -> Cell:
    """Show a row of the summary: the value, its change from `full`, and its marks."""
    cell = number("value", ".1f" if row["metric"] == "popularity" else ".4f")(row)
    if not pd.isna(row["change"]):
        size = shown(row["change"], "+.4f") if pd.isna(row["percent"]) else f"{shown(row['percent'], '+.1f')}%"
        doubt = " untested" if pd.isna(row["p_holm"]) else " n.s." if row["p_holm"] >= 0.05 else ""
        cell.note = f"({size}){doubt}"
        cell.interval = None
    cell.mark = mark(row)
    return cell


def layout(frame: pd.DataFrame, columns: Columns) -> tuple[list[str], list[list[Cell]]]:
    """Return the header and the rows of a `Table` that shows these columns of the frame."""
    return list(columns), [[cell(row) for cell in columns.values()] for row in frame.to_dict("records")]
