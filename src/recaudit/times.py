"""Moments, which are seconds since 1970 in UTC, and how people write them."""

import re
from datetime import UTC, date, datetime
from typing import Any

DAY = 86_400
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
# Row numbers, day numbers and dates such as 20240131 fall before this range, and milliseconds after it.
PLAUSIBLE = (datetime(1972, 1, 1, tzinfo=UTC).timestamp(), datetime(2100, 1, 1, tzinfo=UTC).timestamp())
RECENT = datetime(1990, 1, 1, tzinfo=UTC).timestamp()
"""A number before this is more likely a count, or a date such as 202401311200 in disguise, than an epoch time."""


def moment(value: Any) -> float:
    """Return the moment of a date, a date and time, or either as ISO text. Without an offset it is in UTC."""
    try:
        parsed = datetime.fromisoformat(value.isoformat() if isinstance(value, date) else value)
    except (TypeError, ValueError):
        raise ValueError(f"expected a date such as 2024-01-31, not {value!r}") from None
    return (parsed if parsed.tzinfo else parsed.replace(tzinfo=UTC)).timestamp()


def written(seconds: float) -> str:
    """Write a moment as a date, with its time of day unless that is midnight."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%d %H:%M:%S").removesuffix(" 00:00:00")


def check_format(date_format: str) -> None:
    """Raise unless a date that is written in this format is read back as that date."""
    probe = datetime(2023, 11, 27, 14, 35, 46, tzinfo=UTC)
    try:
        read = datetime.strptime(probe.strftime(date_format), date_format)
    except (ValueError, re.error):
        read = None
    if date_format != "ISO8601" and (read is None or read.date() != probe.date()):
        raise ValueError(
            f"'{date_format}' cannot give a date. That takes a year (%Y or %y), a month (%m, %b or %B) and a day (%d), "
            "each of them once. %M is minutes"
        )
