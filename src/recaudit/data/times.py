"""Read and check the times of events. A study, `recaudit apply`, `recaudit init` and the notebook API all come here."""

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_integer_dtype, is_numeric_dtype

from recaudit.data.origin import Origin, counted
from recaudit.data.values import NUMBER, as_text, numbers
from recaudit.errors import InputError
from recaudit.times import DAY, PER_SECOND, PLAUSIBLE, RECENT

DROP_ADVICE = "If such rows have no real time, set `missing_times: drop`: a study leaves them out, and none is deleted."
UNIT_ADVICE = (
    "Set `time_unit` (s, ms, us or ns) if they are epoch numbers, or `date_format` if they are dates such as 20240131."
)


def read_times(
    origin: Origin, column: pd.Series, date_format: str | None, unit: str, missing: str, used: pd.Series | bool = True
) -> pd.Series:
    """Return dates, or epoch numbers of this unit, as seconds since 1970.

    Args:
        origin: Where the column is from.
        column: The times as they are written or stored.
        date_format: How the dates are written, unless they are ISO.
        unit: The unit of epoch numbers.
        missing: With `drop`, an empty cell and a placeholder such as 0 or 9999-12-31 give NaN.
        used: The rows that a study uses. Whatever is no time in another row gives NaN, and is no mistake.
    """
    seconds = parsed(origin, column, date_format, unit)
    if (unread := seconds.isna() & used).any():
        blank = is_blank(column[unread]).reindex(column.index, fill_value=False)
        refuse_unread(origin, column, unread & ~blank, date_format)
        if missing != "drop":
            cell = as_text(column[blank]).iloc[0]
            origin.fail(
                blank, f"the {column.name} {'is empty' if pd.isna(cell) else f'{cell!r} is no time'}. {DROP_ADVICE}"
            )
    if (dated := is_date(seconds)).any():
        seconds = seconds.where(dated | (used & (missing != "drop")))
    elif missing == "drop" and seconds.notna().any():
        check_times(seconds.dropna(), as_dates=True)
    return whole(seconds)


def parsed(origin: Origin, column: pd.Series, date_format: str | None, unit: str) -> pd.Series:
    """Return the seconds since 1970, with NaN for whatever cannot be read."""
    epoch = None if date_format or is_datetime64_any_dtype(column) else epoch_numbers(origin, column)
    if epoch is None:
        return dates(column, date_format)
    if unit == "s":
        # Without a division, large whole numbers keep all their digits, and so their order.
        return epoch
    # Rounding must not carry a time into the next second, where a period may start.
    return (epoch / PER_SECOND[unit]).clip(upper=np.nextafter((epoch // PER_SECOND[unit] + 1).astype(float), 0))


def whole(seconds: pd.Series) -> pd.Series:
    """Return the seconds as integers if they all are."""
    is_whole = seconds.notna().all() and (
        is_integer_dtype(seconds) or ((seconds % 1 == 0) & (seconds.abs() < 2**63)).all()
    )
    return seconds.astype("int64" if is_whole else "float64")


def is_blank(column: pd.Series) -> pd.Series:
    """Mark the cells that are not even meant as a time, such as an empty one, NULL or 0000-00-00."""
    return ~as_text(column).str.contains("[1-9]")


def is_date(seconds: pd.Series) -> pd.Series:
    """Mark the times at which an event can have been logged."""
    return (seconds >= PLAUSIBLE[0]) & (seconds < PLAUSIBLE[1])


def epoch_numbers(origin: Origin, column: pd.Series) -> pd.Series | None:
    """Return the column as numbers, with NaN for any other cell, or None if it mostly holds something else."""
    if is_numeric_dtype(column):
        return column if is_integer_dtype(column) and column.notna().all() else numbers(origin, column, None)
    text = as_text(column)
    if text.str.fullmatch(r"-?\d{1,18}|1\d{18}").all():
        return text.astype("int64[pyarrow]").astype("int64")
    is_number, meant = text.str.fullmatch(NUMBER), ~is_blank(text)
    if 2 * (is_number & meant).sum() < meant.sum():
        return None
    refuse_rounded(origin, text.dropna())
    return text.where(is_number).str.replace(",", ".", regex=False).astype("float64[pyarrow]").astype("float64")


def dates(column: pd.Series, date_format: str | None) -> pd.Series:
    """Return seconds since 1970, with NaN for what is no date. A date is in UTC unless it names an offset."""
    if not is_datetime64_any_dtype(column):
        # pandas would take "now" and "today" for the present.
        column = as_text(column).mask(is_blank)
        # BigQuery ends its times so.
        column = column if date_format else column.str.removesuffix(" UTC")
    moments = pd.to_datetime(column, format=date_format or "ISO8601", errors="coerce", utc=True)
    seconds: pd.Series = (moments - pd.Timestamp(0, tz="UTC").as_unit("s")).dt.total_seconds()
    return seconds.astype("float64")


def refuse_unread(origin: Origin, column: pd.Series, unread: pd.Series, date_format: str | None) -> None:
    """Refuse the marked cells, which hold something that could not be read as a time."""
    if unread.any():
        expected = f"a date like {date_format}" if date_format else "an epoch number or an ISO date, like the others"
        origin.fail(
            unread,
            f"the {column.name} '{column[unread].iloc[0]}' is not {expected}. Say whether day or "
            'month comes first with `date_format:`, such as "%d/%m/%Y %H:%M".',
        )


def refuse_rounded(origin: Origin, text: pd.Series) -> None:
    """Refuse timestamps that have lost their last digits.

    A round time may be written as `1.7e+09`. Where most are, and they repeat, a spreadsheet has cut them.
    """
    short = text.str.fullmatch(r"\d([.,]\d{1,5})?[eE]\+?(0?9|1\d)")
    if short.mean() > 0.5 and text[short].duplicated().any():
        origin.fail(
            short,
            f"the {text.name} '{text[short].iloc[0]}' is in exponent notation and has lost its last digits. "
            "Export the column again as whole numbers or as dates.",
        )


def check_times(seconds: pd.Series, as_dates: bool) -> None:
    """Refuse times that would mislead whatever goes by them.

    Where only their order counts, any numbers will do, unless dates stand among them: a placeholder, or a time in
    another unit, would then pass for the oldest or the newest event.
    """
    if (odd := ~is_date(seconds)).all() and not as_dates:
        in_units = (seconds / scale for scale in PER_SECOND.values())
        odd = next((~is_date(own) for own in in_units if (is_date(own) & (own >= RECENT)).any()), ~odd)
    if not odd.any() or not (as_dates or seconds.max() >= RECENT):
        return
    found = f"{seconds[odd].iloc[0]:,.0f} seconds after 1970, which is no date between 1972 and 2099"
    if odd.all():
        raise InputError(f"A timestamp comes to {found}. {UNIT_ADVICE}")
    raise InputError(
        f"The timestamp of {counted(odd.sum(), 'row')} is unlike the others: one comes to {found}. {DROP_ADVICE} "
        "If they are in another unit, export them all in one."
    )


def span_of(seconds: pd.Series) -> tuple[float, float]:
    """Return the first and the last time of a log, without the stray ones that lie far from all the others.

    It starts from the middle of the log, and takes in one day after another until it meets a long gap.
    """
    times = seconds[is_date(seconds)].to_numpy(float)
    if len(times) < 20:
        return (times.min(), times.max()) if len(times) else (float(seconds.min()), float(seconds.max()))
    start = times.min() // DAY
    rows = np.bincount((times // DAY - start).astype(int))
    days, before = np.flatnonzero(rows), np.cumsum(rows[rows > 0])
    # Strays are few rows, or many on few days, as a default date is.
    few_rows, few_days = max(len(times) // 100, 1), len(days) // 50
    low = max(int(np.searchsorted(before, few_rows, side="right")), few_days)
    high = min(int(np.searchsorted(before, len(times) - few_rows)), len(days) - 1 - few_days)
    low, high = sorted([low, high])
    gaps = np.flatnonzero(np.diff(days) > max(30, (days[high] - days[low]) / 10))
    first, last = days[gaps[gaps < low].max(initial=-1) + 1], days[gaps[gaps >= high].min(initial=len(days) - 1)]
    inside = times[(times >= (start + first) * DAY) & (times < (start + last + 1) * DAY)]
    return inside.min(), inside.max()
