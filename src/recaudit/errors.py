"""Mistakes that a user can mend. They are shown as a line or two, without a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(Exception):
    """Something is wrong with the config or the data; the message says what to do."""


def nearest(name: str, valid: Iterable[str]) -> str:
    """A hint that names the closest valid spelling, or else all of them."""
    choices = {choice.casefold(): choice for choice in valid}
    close = get_close_matches(name.casefold(), choices, n=1, cutoff=0.5)
    if close:
        return f"Did you mean '{choices[close[0]]}'?"
    return f"Choose from: {', '.join(choices.values())}." if choices else "There is none to choose."
