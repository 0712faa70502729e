"""Turn a table's text into numbers and times, or say which line does not fit."""

import numpy as np
import pandas as pd

from recaudit.data.tables import Table


def required(table: Table, text: pd.Series, remedy: str = "Fill it in or remove the row.") -> pd.Series:
    if text.isna().any():
        table.fail(text.isna(), f"the {text.name} is empty. {remedy}")
    return text


def numbers(table: Table, text: pd.Series, decimal: str | None, whole: bool = False) -> pd.Series:
    """Decimal points and commas both work. `1,234` alone could be either, and so could a count `1.234`."""
    codes, found = pd.factorize(text)
    values = pd.Series(found, dtype="str")
    if decimal is None and not table.parquet:
        for mark in ",." if whole else ",":
            marked = values[values.str.contains(mark, regex=False)]
            if len(marked) and marked.str.fullmatch(rf"-?[1-9]\d{{0,2}}([{mark}]\d{{3}})+").all():
                table.fail(
                    text.isin(marked),
                    f"the '{mark}' in the {text.name} '{marked.iloc[0]}' may mark decimals or thousands. "
                    'Set `decimal: "."` or `decimal: ","`.',
                )
    if decimal:
        other = "." if decimal == "," else ","
        grouped = values.str.fullmatch(rf"-?\d{{1,3}}([{other}]\d{{3}})+([{decimal}]\d+)?")
        values = values.mask(grouped, values.str.replace(other, "", regex=False))
    if decimal != ".":
        values = values.str.replace(",", ".", regex=False)
    parsed = pd.to_numeric(values.replace({"true": "1", "false": "0"}), errors="coerce").to_numpy(float)
    result = pd.Series(np.append(parsed, np.nan)[codes], index=text.index, name=text.name)
    bad = text.notna() & ~np.isfinite(result)
    if bad.any():
        table.fail(bad, f"the {text.name} '{text[bad].iloc[0]}' is not a number. Correct it or remove the row.")
    return result


def times(table: Table, text: pd.Series, date_format: str | None) -> pd.Series:
    """Epoch numbers as they are; dates as seconds since 1970, in UTC unless they name an offset."""
    if date_format is None and text.str.fullmatch(r"-?\d{1,18}|1\d{18}").all():
        return text.astype("int64[pyarrow]").astype("int64")
    if date_format is None and text.str.fullmatch(r"-?\d+([.,]\d+)?").all():
        seconds = text.str.replace(",", ".", regex=False).astype("float64[pyarrow]").astype("float64")
    else:
        dates = pd.to_datetime(text, format=date_format or "ISO8601", errors="coerce", utc=True)
        if dates.isna().any():
            expected = f"a date like {date_format}" if date_format else "an epoch number or an ISO date"
            table.fail(
                dates.isna(),
                f"the timestamp '{text[dates.isna()].iloc[0]}' is not {expected}. Say whether day or "
                'month comes first with `date_format:`, such as "%d/%m/%Y %H:%M".',
            )
        seconds = (dates - pd.Timestamp(0, tz="UTC")).dt.total_seconds()
    return seconds.astype("int64") if (seconds % 1 == 0).all() else seconds
