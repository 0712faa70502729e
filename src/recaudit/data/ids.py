"""Turn ids into text, in one spelling wherever they come from, so that the files of a dataset match."""

from decimal import Decimal

import numpy as np
import pandas as pd

from recaudit.data.layout import MISSING_LABELS
from recaudit.data.origin import Origin, counted
from recaudit.data.values import EXPONENT, distinct_values, is_single_precision, spread

NO_ID = " "
"""Stands for an empty id in a whole log. No real one is a space, since ids are trimmed."""
# Spreadsheets write numbers from this size on as 1.23457E+11, without their last digits.
ROUNDED_FROM = 10**11


def without_decimals(values: pd.Series) -> pd.Series:
    """Write `12.0` and R's `1e+05` as whole numbers. `007`, `1.10` and a code such as `1e5` stay as they are."""
    values = values.str.replace(r"^(-?(?:0|[1-9]\d*))(?:\.0+|,0)$", r"\1", regex=True)
    whole = {}
    for text in values[values.str.fullmatch(EXPONENT)]:
        number = Decimal(text.replace(",", "."))
        shown = len(number.as_tuple().digits)
        has_every_digit = abs(number) < ROUNDED_FROM or (shown > number.adjusted() and abs(number) < 2**53)
        if has_every_digit and number == int(number):
            whole[text] = str(int(number))
    return values.mask(values.isin(whole), values.map(whole)) if whole else values


def composed(values: pd.Series) -> pd.Series:
    """Join accents to their letters, since macOS stores them apart."""
    return values if values.dropna().str.isascii().all() else values.str.normalize("NFC")


def ids(origin: Origin, column: pd.Series) -> pd.Series:
    """Return the ids as text, with a missing value for an empty cell. Refuse ids that have lost digits."""
    codes, written = distinct_values(column)
    values, side = without_decimals(written), column.name

    def rows_with(chosen: pd.Series) -> pd.Series:
        # The code of an empty cell is -1, which picks the added False.
        return pd.Series(np.append(chosen, False)[codes], index=column.index)

    # Whatever `without_decimals` left with an exponent from 10 to 39 no longer has all its digits.
    rounded = values.str.fullmatch(r"-?\d(?:[.,]\d+)?[eE]\+[1-3]\d")
    if is_single_precision(column):
        # From 2**24 on, single precision cannot hold every whole number.
        rounded |= pd.to_numeric(values).abs() >= 2**24
    if rounded.any():
        origin.fail(
            rows_with(rounded),
            f"the {side} '{values[rounded].iloc[0]}' is a long id that was stored as a decimal number and has lost "
            "digits, so different ids may have become one. Export the column again as text.",
        )
    if (changed := (values != written) & written.notna()).any():
        origin.ledger.note(
            f"the {side} is written as a decimal number in {counted(rows_with(changed).sum(), 'row')}, "
            "and was read as a whole one: 12.0 and 12 are one id."
        )
    if (markers := values.isin(MISSING_LABELS)).any():
        origin.ledger.note(
            f"the {side} of {counted(rows_with(markers).sum(), 'row')} is a word that often means a missing value. "
            "It counts as an id like any other."
        )
    values = composed(values)
    if twins := values.dropna().drop_duplicates().str.lower().duplicated().sum():
        origin.ledger.note(f"{side}s that differ only in case were kept apart ({twins:,} of them).")
    return spread(values, codes, column)
