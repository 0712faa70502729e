"""What models, interventions and re-rankers share: typed settings and an import path."""

from pkgutil import resolve_name
from typing import Any

from pydantic import BaseModel, ConfigDict


class Settings(BaseModel):
    """Typed settings that refuse unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )


def build(path: str, settings: dict[str, Any]) -> Any:
    """The method at `package.module:Class`, with these settings."""
    return resolve_name(path)(**settings)
