"""Turn a column, of text or of any other type, into text or numbers, or say which line does not fit."""

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from recaudit.data.header import BLANKS
from recaudit.data.origin import Origin
from recaudit.data.spelling import text_of

EXPONENT = r"-?\d(?:[.,]\d+)?[eE]\+\d{1,2}"
NUMBER = r"-?\d+([.,]\d+)?([eE][-+]?\d{1,2})?"


def distinct_values(column: pd.Series) -> tuple[np.ndarray, pd.Series]:
    """Return each row's code, which is -1 where it is missing, and the distinct values as trimmed text.

    Working on these and then calling `spread` is much faster than working on every row.
    """
    if column.dtype == object:
        # These cells may be lists, or of mixed types that compare as equal.
        column = column.map(text_of, na_action="ignore").astype("str")
    codes, found = pd.factorize(column)
    if found.dtype.kind in "iu":
        found = found.astype("int64[pyarrow]" if found.dtype.kind == "i" else "uint64[pyarrow]").astype(
            "string[pyarrow]"
        )
    elif not isinstance(found.dtype, pd.StringDtype):
        found = [text_of(value) for value in found.tolist()]
    values = pd.Series(found, dtype="str").str.strip(BLANKS)
    return codes.astype(np.int32), values.mask(values == "")


def spread(values: pd.Series, codes: np.ndarray, like: pd.Series) -> pd.Series:
    """Undo `distinct_values`: give each row the value that its code picks, with the index and name of `like`."""
    return pd.Series(values.array.take(codes, allow_fill=True), index=like.index, name=like.name)


def as_text(column: pd.Series) -> pd.Series:
    """Return the column as trimmed text, with a missing value for an empty cell."""
    if isinstance(column.dtype, pd.StringDtype):
        text = column.astype("str").str.strip(BLANKS)
        return text.mask(empty) if (empty := text == "").any() else text
    codes, values = distinct_values(column)
    return spread(values, codes, column)


def required(origin: Origin, column: pd.Series, remedy: str = "Fill it in or remove the row.") -> pd.Series:
    """Return the column as it is, or refuse its first missing value with `remedy` as the advice."""
    if column.isna().any():
        origin.fail(column.isna(), f"the {column.name} is empty. {remedy}")
    return column


def is_single_precision(column: pd.Series) -> bool:
    """Return whether the column holds floats of 32 bits or fewer."""
    return bool(is_float_dtype(column) and column.dtype.itemsize <= 4)


def numbers(origin: Origin, column: pd.Series, decimal: str | None, whole: bool = False) -> pd.Series:
    """Return the column as finite floats, with NaN for an empty cell, and refuse anything else.

    `decimal` is the decimal mark, if it is known. `whole` says that the column holds counts.
    """
    # Single precision goes by way of its text: widened directly, 4.1 would fall below a threshold of 4.1.
    if is_single_precision(column):
        codes, found = pd.factorize(column)
        widened = pd.Series(found.to_numpy(np.float32).astype(str).astype(np.float64))
        result, given = spread(widened, codes, column), column.notna()
    elif is_numeric_dtype(column):
        result, given = column.astype("float64"), column.notna()
    else:
        codes, values = distinct_values(column)
        if decimal is None:
            refuse_ambiguous(origin, column, codes, values, whole)
        result = spread(parse_numbers(values, decimal), codes, column)
        # The code of an empty cell is -1, which picks the added False.
        given = np.append(values.notna(), False)[codes]
    bad = ~np.isfinite(result) & given
    if bad.any():
        what = "a finite number" if np.isinf(result[bad].iloc[0]) else "a number"
        origin.fail(bad, f"the {column.name} '{column[bad].iloc[0]}' is not {what}. Correct it or remove the row.")
    return result


def refuse_ambiguous(origin: Origin, column: pd.Series, codes: np.ndarray, values: pd.Series, whole: bool) -> None:
    """Refuse a column in which a mark could separate either decimals or thousands.

    Decimal points and commas both work, but `1,234` alone could be either, and so could a count `1.234`.
    """
    for mark in ",." if whole else ",":
        marked = values[values.str.contains(mark, regex=False)]
        if len(marked) and marked.str.fullmatch(rf"-?[1-9]\d{{0,2}}([{mark}]\d{{3}})+").all():
            origin.fail(
                pd.Series(np.isin(codes, marked.index), index=column.index),
                f"the '{mark}' in the {column.name} '{marked.iloc[0]}' may mark decimals or thousands. "
                'Set `decimal: "."` or `decimal: ","`.',
            )


def parse_numbers(values: pd.Series, decimal: str | None) -> pd.Series:
    """Parse text as floats, with NaN for what is not a number. `true` and `false` count as 1 and 0.

    If `decimal` is given, the other mark may separate thousands.
    """
    if decimal:
        other = "." if decimal == "," else ","
        grouped = values.str.fullmatch(rf"-?[1-9]\d{{0,2}}([{other}]\d{{3}})+([{decimal}]\d+)?")
        values = values.mask(grouped, values.str.replace(other, "", regex=False))
    if decimal != ".":
        values = values.str.replace(",", ".", regex=False)
    values = values.str.lower().replace({"true": "1", "false": "0"})
    return pd.to_numeric(values, errors="coerce").astype("float64")
