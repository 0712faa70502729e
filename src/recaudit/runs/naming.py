"""How runs are named, and how a user picks some by name."""

import re
from collections.abc import Iterable
from typing import Any

from recaudit.errors import InputError, nearest

Used = list[tuple[str, dict[str, Any]]]
"""The methods that set a run apart from its model on full data, each with its settings."""
Name = tuple[str, str]
"""A run's plain model, and its label."""


def describe(name: str, settings: dict[str, Any]) -> str:
    """Write a method with its settings, as in `equity (weight 0.1)`. A schedule goes by its name alone."""
    shown = [
        f"{key} {in_short(value) if key == 'only' else value}"
        for key, value in settings.items()
        if not (key == "rules" and isinstance(value, list))
    ]
    return f"{name} ({', '.join(shown)})" if shown else name


def in_short(value: Any) -> str:
    """Write conditions without their brackets, as in `event view/click`."""
    if isinstance(value, dict):
        return " ".join(f"{key} {in_short(inner)}" for key, inner in value.items())
    return "/".join(map(str, value)) if isinstance(value, list) else str(value)


def label_of(used: Used) -> str:
    """Write a run's label, which is `full` if it uses no method."""
    return " + ".join(describe(name, settings) for name, settings in used) or "full"


def method_of(label: str) -> str:
    """Return a label without its settings."""
    return re.sub(r" \([^()]*\)", "", label)


def matching(names: Iterable[Name], wanted: str) -> list[Name]:
    """Return the runs that have this label, or else this method. `ease: full` names the model too."""
    names = list(dict.fromkeys(names))
    for written in (str, method_of):
        if found := [
            (model, label) for model, label in names if wanted in (written(label), f"{model}: {written(label)}")
        ]:
            return found
    raise InputError(f"no run '{wanted}'. {nearest(wanted, [label for _, label in names])}")
