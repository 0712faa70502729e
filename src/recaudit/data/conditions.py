"""The conditions under a dataset's `where` and a window's `only`."""

import json
from contextlib import suppress
from datetime import date, datetime
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, model_validator

from recaudit.data.spelling import text_of
from recaudit.errors import nearest
from recaudit.method import Settings


def as_list(value: Any) -> Any:
    """Wrap a value in a list, unless it is one already."""
    return value if isinstance(value, list) else [value]


Names = Annotated[list[str], BeforeValidator(as_list)]


def as_cells(values: Any) -> list[str]:
    """Write YAML's values as cells would hold them. `null` is an empty cell."""
    if any(isinstance(value, dict | list) for value in as_list(values)):
        raise ValueError("give a value or a list of values")
    return [text_of(value) for value in as_list(values)]


def as_bound(value: Any) -> float | str:
    """Return a number, or a date as ISO text."""
    if isinstance(value, date):
        return value.isoformat()
    with suppress(TypeError, ValueError):
        return float(value)
    with suppress(TypeError, ValueError):
        return datetime.fromisoformat(value).isoformat()
    raise ValueError(f"a bound is a number or a date such as 2024-01-31, not {value!r}")


Cells = Annotated[list[str], BeforeValidator(as_cells), Field(min_length=1)]
Bound = Annotated[float | str, BeforeValidator(as_bound)]


class Condition(Settings):
    """A condition says what `where` asks of one column. A value or a list by itself stands for `in`."""

    in_: Cells | None = Field(None, alias="in", description="The values to keep. Case does not matter.")
    not_: Cells | None = Field(None, alias="not", description="The values to leave out; `[null]` is an empty cell.")
    above: Bound | None = Field(None, description="A number or a date. An empty cell meets no bound.")
    below: Bound | None = Field(None, description="A number or a date.")
    at_least: Bound | None = Field(None, description="A number or a date.")
    at_most: Bound | None = Field(None, description="A number or a date.")

    @model_validator(mode="before")
    @classmethod
    def from_values(cls, value: Any) -> Any:
        """Read a bare value or list as `in`, and `null` under `in` or `not` as an empty cell. Refuse unknown keys."""
        if not isinstance(value, dict):
            value = {"in": value}
        keys = [field.alias or name for name, field in cls.model_fields.items()]
        for key in value:
            if key not in keys:
                raise ValueError(f"no condition '{key}'. {nearest(str(key), keys)}")
        return {key: [None] if given is None and key in ("in", "not") else given for key, given in value.items()}

    @model_validator(mode="after")
    def asks_something(self) -> Self:
        """Refuse a condition that sets nothing."""
        if not self.model_dump(exclude_none=True):
            raise ValueError("give a value, a list of values, or a bound such as `above: 0`")
        return self

    def asked(self) -> dict[str, Any]:
        """Return what it sets, as a config has it."""
        return self.model_dump(by_alias=True, exclude_none=True)


Conditions = dict[str, dict[str, Any]]
"""What is asked of each column."""


def asked_of(conditions: dict[str, Condition]) -> Conditions:
    """Return conditions in the form in which a step is given them."""
    return {column: condition.asked() for column, condition in conditions.items()}


def as_written(conditions: dict[str, Condition]) -> dict[str, Any]:
    """Return conditions in their shortest form, in which a list by itself stands for `in`."""
    return {column: own["in"] if list(own) == ["in"] else own for column, own in asked_of(conditions).items()}


def mark_of(conditions: Conditions) -> str:
    """Name the column that says of each row whether it meets these conditions."""
    return f"only {json.dumps(conditions, sort_keys=True)}"
