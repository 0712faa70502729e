"""Turn a study's entries for interventions, models and re-rankers into checked settings."""

import inspect
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Any, Self

from pydantic import Field, model_validator

from recaudit import registry
from recaudit.config.mistakes import ConfigError, Place, validate
from recaudit.errors import nearest
from recaudit.method import Settings
from recaudit.models.base import Model
from recaudit.models.tuning import Space, grid


class Range(Settings):
    low: int | float
    high: int | float
    log: bool = False

    @model_validator(mode="after")
    def ordered(self) -> Self:
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("a range needs low < high, and low > 0 with `log`")
        return self


class Trials(Settings):
    trials: int | None = Field(None, ge=1)


@dataclass
class Choice:
    """One intervention or re-ranker with one value for each setting."""

    name: str
    path: str
    settings: dict[str, Any]
    """Those that the user gave."""
    method: Any


@dataclass
class Tuned:
    """One model with its search space."""

    name: str
    path: str
    space: Space
    trials: int | None
    candidates: list[Model]

    @property
    def searches(self) -> bool:
        return len(self.candidates) > 1


def find(name: str, entry: dict[str, Any], builtin: dict[str, str], base: type, place: Place) -> tuple[str, Any]:
    """The import path and class that an entry names. The naming key is taken out of the entry."""
    if "class" in entry:
        path = str(entry.pop("class"))
    elif "recbole" in entry and base is Model:
        path = registry.RECBOLE
    elif (method := str(entry.pop("method", name))) in builtin:
        path = builtin[method]
    else:
        raise ConfigError(place, f"no method '{method}'. {nearest(method, builtin)} Name your own with `class:`.")
    try:
        kind = resolve_name(path)
    except Exception as error:
        raise ConfigError(
            (*place, "class"),
            f"cannot import '{path}' ({type(error).__name__}: {error}). Write it as module:Class, with the "
            "module installed or in the working directory.",
        ) from None
    if not (isinstance(kind, type) and issubclass(kind, base)) or inspect.isabstract(kind):
        needed = ", ".join(sorted(getattr(base, "__abstractmethods__", [])))
        raise ConfigError(
            (*place, "class"), f"'{path}' must subclass {base.__module__}.{base.__name__} and define {needed}."
        )
    return (path if ":" in path else f"{kind.__module__}:{kind.__qualname__}"), kind


def axes(entry: dict[str, Any], place: Place) -> Space:
    for key, value in entry.items():
        if value == []:
            raise ConfigError((*place, key), "the list is empty.")
    return {key: value if isinstance(value, list) else [value] for key, value in entry.items()}


def given(method: Settings, keys: Any) -> dict[str, Any]:
    """The validated form of the given settings: `1e-3`, which YAML reads as text, is a number here."""
    values = method.model_dump(mode="json")
    return {key: values[key] for key in keys}


def sweep(
    entries: dict[str, dict[str, Any]], builtin: dict[str, str], base: type, neutral: str, place: Place
) -> list[Choice]:
    choices: list[Choice] = []
    for name, entry in entries.items():
        if name == neutral:
            if entry:
                raise ConfigError((*place, name), f"`{neutral}` is always run, and takes no settings.")
            continue
        entry = dict(entry)
        path, kind = find(name, entry, builtin, base, (*place, name))
        for values in grid(axes(entry, (*place, name))):
            method = validate(kind, values, (*place, name))
            choice = Choice(name, path, given(method, values), method)
            if choice not in choices:
                choices.append(choice)
    return choices


def tuned(name: str, entry: dict[str, Any], place: Place) -> Tuned:
    entry = dict(entry)
    path, kind = find(name, entry, registry.MODELS, Model, place)
    trials = validate(Trials, {"trials": entry.pop("trials", None)}, place).trials
    space = axes(entry, place)
    for key, value in entry.items():
        if isinstance(value, dict) and {"low", "high"} & set(value):
            space[key], trials = validate(Range, value, (*place, key)).model_dump(), trials or 15
    candidates = [validate(kind, values, place) for values in grid(space)]
    for key, axis in space.items():
        values = []
        for candidate in candidates:
            if (value := given(candidate, [key])[key]) not in values:
                values.append(value)
        space[key] = values if isinstance(axis, list) else axis | {"low": values[0], "high": values[1]}
    return Tuned(name, path, space, trials if len(candidates) > 1 else None, candidates)
