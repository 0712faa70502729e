"""Find out, from its values, whether a column holds times and how they are written."""

import re
import time
import warnings
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import product

import pandas as pd
from pandas.api.types import is_datetime64_any_dtype
from pandas.tseries.api import guess_datetime_format

from recaudit.data.origin import Origin
from recaudit.data.times import is_blank, is_date, parsed
from recaudit.data.values import NUMBER, as_text
from recaudit.errors import InputError
from recaudit.times import DAY, PER_SECOND, RECENT, check_format

ORDERS = ("%d %m %Y", "%m %d %Y", "%Y %m %d", "%d %m %y", "%m %d %y", "%y %m %d", "%d %b %Y", "%d %b %y")
CLOCKS = ("", " %H:%M", " %H:%M:%S", " %H:%M:%S.%f", " %I:%M %p", " %I:%M:%S %p")
FORMATS = [order.replace(" ", mark) + clock for order, mark, clock in product(ORDERS, "/-.", CLOCKS)]
COMPACT = {8: "%Y%m%d", 10: "%Y%m%d%H", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
SAMPLE = 2000


@dataclass(frozen=True)
class Reading:
    """One way to read a column of times, in the settings of a dataset."""

    date_format: str | None = None
    time_unit: str = "s"

    def seconds(self, column: pd.Series) -> pd.Series:
        """Return the column's times, with NaN where this way gives no date."""
        seconds = parsed(Origin(""), column, self.date_format, self.time_unit)
        return seconds.where(is_date(seconds))


def readings(column: pd.Series) -> list[Reading] | None:
    """Return the ways in which a whole column can be read as times, or None if it holds none.

    Several ways mean that it is ambiguous. No way means that its times are not all written alike.
    """
    if is_datetime64_any_dtype(column):
        return [Reading()]
    sample = as_text(column.sample(min(len(column), SAMPLE), random_state=0))
    if 2 * len(sample := sample[~is_blank(sample)]) <= min(column.count(), SAMPLE):
        return None
    if sample.str.fullmatch(NUMBER).mean() > 0.5:
        return as_numbers(sample)
    if not (likely := [way for way in candidates(sample) if unread(way, sample) <= len(sample) / 2]):
        return None
    values = as_text(column).drop_duplicates()
    fitting = [way for way in likely if not unread(way, values[~is_blank(values)])]
    if Reading() in fitting:
        return [Reading()]
    # Ways that agree on every value, as on 01/01/2024, are one.
    return list({way.seconds(values).to_numpy().tobytes(): way for way in fitting}.values())


def unread(way: Reading, values: pd.Series) -> int:
    """Count the values that cannot be read in this way."""
    return int(parsed(Origin(""), values, way.date_format, way.time_unit).isna().sum())


def candidates(sample: pd.Series) -> list[Reading]:
    """Return the ways that give a day for one of a few values."""
    found: dict[Reading, None] = {}
    for value in sample.head(5):
        with warnings.catch_warnings(action="ignore"):
            guessed = [guess_datetime_format(value, dayfirst=first) for first in (False, True)]
        # No country writes the year first, and then the day before the month.
        for date_format in [*FORMATS, *(own for own in guessed if own and not re.match("%Y.%d", own))]:
            with suppress(ValueError):
                check_format(date_format)
                datetime.strptime(value, date_format)
                found[Reading(date_format)] = None
    is_iso = sample.str.match(r"\d{4}[-/.]\d\d?[-/.]\d|\d{8}T").mean() > 0.5
    return [*([Reading()] if is_iso else []), *found]


def as_numbers(sample: pd.Series) -> list[Reading] | None:
    """Tell dates such as 202412301200 and epoch numbers from other numbers, by the years that they would give."""
    compact = COMPACT.get(int(sample.str.len().median()))
    ways = [Reading(compact)] if compact and not unread(Reading(compact), sample) else []
    for way in [*ways, *(Reading(None, unit) for unit in PER_SECOND)]:
        with suppress(InputError):
            earliest = 0 if way.date_format else RECENT
            if way.seconds(sample).between(earliest, time.time() + 3650 * DAY).mean() > 0.5:
                return [way]
    return None
