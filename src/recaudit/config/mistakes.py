"""Say where a config is wrong, and what was probably meant."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, ValidationError

from recaudit.errors import InputError, nearest

Place = tuple[str | int, ...]
T = TypeVar("T", bound=BaseModel)


class ConfigError(InputError):
    def __init__(self, place: Place, problem: str) -> None:
        super().__init__(f"{'.'.join(map(str, place))}: {problem}" if place else problem)
        self.place = place

    def located(self, files: Sequence[Path]) -> str:
        """The message, led by the file and line that hold most of its place."""
        depth, where = 0, ""
        for path in files:
            node = yaml.compose(Path(path).read_text(encoding="utf-8"))
            for level, part in enumerate(self.place, start=1):
                entries = node.value if isinstance(node, yaml.MappingNode) else []
                found = [(key, value) for key, value in entries if key.value == str(part)]
                if not found:
                    break
                key, node = found[-1]
                if level >= depth:
                    depth, where = level, f"{path}, line {key.start_mark.line + 1}: "
        return f"{where}{self}"


def classes(annotation: Any) -> Iterator[type[BaseModel]]:
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        yield annotation
    for argument in get_args(annotation):
        yield from classes(argument)


def owner(kind: type[BaseModel], place: Place) -> type[BaseModel]:
    """The settings class in which the last key of `place` was looked for."""
    for part in place[:-1]:
        if part in kind.model_fields:
            kind = next(classes(kind.model_fields[str(part)].annotation), kind)
    return kind


def validate(kind: type[T], values: Any, place: Place = ()) -> T:
    try:
        return kind.model_validate(values)
    except ValidationError as failure:
        # A misspelt key also shows as a missing one; the spelling is the cause.
        error = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
    inner = tuple(part for part in error["loc"] if not re.search(r"\[|^(str|int|float)$", str(part)))
    problem = error["msg"].removeprefix("Value error, ")
    problem += "" if problem.endswith((".", "?")) else "."
    if error["type"] == "extra_forbidden":
        problem = f"unknown key. {nearest(str(inner[-1]), owner(kind, inner).model_fields)}"
    elif error["type"] == "missing":
        problem = "this setting is required."
    elif error["type"] != "value_error":
        problem = f"{problem[:-1]}, not {error['input']!r}."
    raise ConfigError(place + inner, problem)
