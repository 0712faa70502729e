"""Read the date from which a command counts back."""

import math
import time

from recaudit.errors import InputError
from recaudit.times import DAY, PLAUSIBLE, moment


def date_of(as_of: str | None) -> float | None:
    """Return the moment of `--as-of`. One in the future would mark rows that are not yet due."""
    if as_of is None:
        return None
    try:
        now = moment(as_of)
    except ValueError as error:
        raise InputError(f"--as-of: {error}.") from None
    # It is tomorrow already in some time zone.
    if not PLAUSIBLE[0] <= now <= time.time() + DAY:
        raise InputError(f"--as-of: {as_of} is {'too long ago' if now < PLAUSIBLE[0] else 'in the future'}.")
    return math.floor(now)
