"""A study's models, each with the variants that name it as their `baseline`."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

from recaudit import registry
from recaudit.config import limits
from recaudit.config.classes import find
from recaudit.config.datasets import ReadyLists
from recaudit.config.methods import Tuned, given, to_match, tuned, with_sweeps
from recaudit.config.mistakes import ConfigError, Mistakes, Place, validate
from recaudit.errors import nearest
from recaudit.models.base import Model
from recaudit.models.tuning import grid

NAMING = {"class", "method", "recbole"}


@dataclass
class Imported:
    """Ready lists under `models`."""

    name: str
    settings: ReadyLists
    own: dict[str, Any] = field(default_factory=dict)


@dataclass
class Family:
    """A plain model, and the variants that count as fairness methods of it."""

    plain: Tuned | Imported
    variants: list[Tuned | Imported] = field(default_factory=list)

    @property
    def members(self) -> list[Tuned | Imported]:
        """The plain model, and then its variants."""
        return [self.plain, *self.variants]


def families(
    entries: dict[str, dict[str, Any]], place: Place, mistakes: Mistakes, losses: Sequence[float] = ()
) -> list[Family]:
    """Check each entry under `models` by itself. One that has a mistake is noted and left out."""
    plain = {name: entry for name, entry in entries.items() if not is_variant(name, entry)}
    found = {}
    # Ready lists come last in every table.
    for name, entry in sorted(plain.items(), key=lambda pair: "lists" in pair[1]):
        with mistakes.noting():
            entry = plain[name] = with_default_range(name, entry, (*place, name))
            found[name] = Family(ranker(name, entry, (*place, name)))
            if isinstance(model := found[name].plain, Tuned) and "validation" in model.candidates[0].needs:
                raise ConfigError(
                    (*place, name), "it needs the validation results of another model: name its `baseline`."
                )
    for name in (name for name in entries if name not in plain):
        entry = dict(entries[name])
        if (baseline := str(entry.pop("baseline"))) not in plain:
            problem = f"no model '{baseline}' without a `baseline` of its own. {nearest(baseline, plain)}"
            mistakes.add((*place, name, "baseline"), problem)
        elif baseline in found:
            with mistakes.noting():
                found[baseline].variants += variants(name, entry, baseline, plain[baseline], (*place, name), losses)
    return list(found.values())


def with_default_range(name: str, entry: dict[str, Any], place: Place) -> dict[str, Any]:
    """Put a model's default range in the place of `tune`, for the settings that the entry leaves open."""
    if (
        "tune" not in entry
        or "tune" in (kind := find(name, dict(entry), registry.MODELS, Model, place)[1]).model_fields
    ):
        return entry
    own = {key: value for key, value in entry.items() if key != "tune"}
    if not isinstance(entry["tune"], bool):
        raise ConfigError((*place, "tune"), "it must be true or false.")
    if entry["tune"] and kind.default_range is None:
        raise ConfigError(place, "this model has no default range. Give lists or ranges of its settings instead.")
    merged = (kind.default_range if entry["tune"] else {}) | own
    if "trials" not in own and not any(isinstance(value, dict) for value in merged.values()):
        merged.pop("trials", None)
    return dict(sorted(merged.items()))


def is_variant(name: str, entry: dict[str, Any]) -> bool:
    """Say whether an entry names its baseline. A user's class may have a setting of that name instead."""
    if "baseline" in entry and "class" in entry:
        with suppress(ConfigError):
            return "baseline" not in find(name, dict(entry), registry.MODELS, Model, ())[1].model_fields
    return "baseline" in entry


def ranker(name: str, entry: dict[str, Any], place: Place) -> Tuned | Imported:
    """Return an entry as a model to train, or as ready lists."""
    return Imported(name, validate(ReadyLists, entry, place)) if "lists" in entry else tuned(name, entry, place)


def variants(
    name: str, entry: dict[str, Any], baseline: str, plain: dict[str, Any], place: Place, losses: Sequence[float]
) -> list[Tuned | Imported]:
    """Return a variant for each combination of its own settings. Those that its baseline has too are tuned."""
    if "lists" in entry or ("command" in entry and "class" not in entry):
        return [ranker(name, entry, place)]
    entry = inherited(name, entry, baseline, plain, place) | entry
    _, kind = find(name, dict(entry), registry.MODELS, Model, place)
    searches = to_match(entry, kind, losses, place)
    # A setting for fairness would be tuned away for accuracy, so it is swept even if the baseline has it too.
    entry, shared = with_sweeps(entry, kind), plain.keys() - {*kind.default_sweep, *kind.match_range}
    own = {
        key: value if isinstance(value, list) else [value]
        for key, value in entry.items()
        if key not in {*shared, *NAMING, "trials"} and not isinstance(value, dict)
    }
    if not 0 < (count := len(grid(own))) <= limits.SWEEP:
        raise ConfigError(place, f"its own values make {count:,} combinations, and 1 to {limits.SWEEP:,} are allowed.")
    found: list[Tuned | Imported] = []
    for values in grid(own):
        model = tuned(name, dict(sorted((entry | {key: [value] for key, value in values.items()}).items())), place)
        model.own = given(model.candidates[0], values)
        matched = [replace(model, own=model.own | one.shown, match=one) for one in searches]
        found += [own for own in matched or [model] if own not in found]
    return found


def inherited(name: str, entry: dict[str, Any], baseline: str, plain: dict[str, Any], place: Place) -> dict[str, Any]:
    """Return what a variant takes from its baseline's entry: the settings, if it is of that class or of a subclass."""
    if "lists" in plain or "recbole" in entry:
        return {}
    if not NAMING & set(entry) and name not in registry.MODELS:
        return plain if NAMING & set(plain) else plain | {"method": baseline}
    _, kind = find(name, dict(entry), registry.MODELS, Model, place)
    _, plain_kind = find(baseline, dict(plain), registry.MODELS, Model, place)
    return {key: value for key, value in plain.items() if key not in NAMING} if issubclass(kind, plain_kind) else {}
