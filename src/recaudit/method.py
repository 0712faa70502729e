"""What every kind of method shares: typed settings, declared needs and an import path."""

from pkgutil import resolve_name
from typing import Any, ClassVar

from pydantic import BaseModel, ConfigDict

OF_THE_DATA = {"rating": "ratings", "timestamp": "timestamps", "threshold": "a `positive_threshold`"}
"""The needs that a dataset may not meet, each as a message names it."""
OF_THE_ITEMS = {"item_groups", "categories", "providers"}
NEEDS = sorted({*OF_THE_DATA, "groups", *OF_THE_ITEMS, "validation", "exclude_seen"})


class Settings(BaseModel):
    """Typed settings that refuse unknown keys."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, coerce_numbers_to_str=True, defer_build=True
    )


class Method(Settings):
    """The base of splitters, interventions, models, re-rankers and metrics. Its fields are its settings."""

    needs: ClassVar[frozenset[str]] = frozenset()
    """What the method must have.

    With `rating`, `timestamp` or `threshold`, it is left out for a dataset that lacks them. `groups`, `item_groups`,
    `categories`, `providers`, `validation` and `exclude_seen` are put into its context, and a change in them reruns it.
    If that depends on a setting, make it a property.
    """
    default_sweep: ClassVar[dict[str, list[Any]]] = {}
    """For each setting that trades accuracy for fairness, what `sweep` in a config means, from mild to strong."""
    match_range: ClassVar[dict[str, tuple[float, float]]] = {}
    """For each such setting, the mildest and the strongest value that `match` may choose. Both are above 0."""
    unswept: ClassVar[frozenset[str]] = frozenset()
    """The settings whose list is one value, and no sweep."""

    def is_strongest(self) -> bool:
        """Say whether a fairness method can be made no stronger, so that a league need not wait for more of it."""
        return any((getattr(self, key) or 0) >= strong for key, (_, strong) in self.match_range.items())


def build(path: str, settings: dict[str, Any]) -> Any:
    """Return the method at `package.module:Class`, with these settings."""
    return resolve_name(path)(**settings)
