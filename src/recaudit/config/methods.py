"""Turn a study's entries for its methods into checked settings."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import prod
from typing import Any, Self, get_args

from pydantic import Field, model_validator

from recaudit import registry
from recaudit.config import limits
from recaudit.config.classes import find
from recaudit.config.mistakes import ConfigError, Mistakes, Place, validate
from recaudit.config.protocol import Protocol
from recaudit.data.conditions import as_list
from recaudit.method import Settings
from recaudit.models.base import Model
from recaudit.models.general import TRAINER, General, as_number, catalogue
from recaudit.models.tuning import Space, grid
from recaudit.splitters.base import Splitter

# RecBole's settings have no types, only defaults. These are real-valued, although their default is a whole number.
REAL_IN_RECBOLE = {"negative_weight", "resolution", "w_max"}


class Range(Settings):
    """The values of one setting that a search may try."""

    low: int | float
    high: int | float
    log: bool = False

    @model_validator(mode="after")
    def ordered(self) -> Self:
        """Refuse a range that holds no value."""
        if self.low >= self.high or (self.log and self.low <= 0):
            raise ValueError("a range needs low < high, and low > 0 with `log`")
        return self


class Trials(Settings):
    """The number of fits in a search."""

    trials: int | None = Field(None, ge=1, le=limits.TRIALS)


@dataclass(frozen=True)
class Matched:
    """A setting whose value a search finds, so that the method uses up one of the league's limits."""

    setting: str
    limit: float

    @property
    def shown(self) -> dict[str, str]:
        """What stands in the place of its value."""
        return {self.setting: f"match {100 * self.limit:g}%"}


def to_match(entry: dict[str, Any], kind: Any, losses: Sequence[float], place: Place) -> list[Matched]:
    """Return a search for each limit if a setting is `match`, and put its strongest value in the entry meanwhile."""
    if not (keys := [key for key, value in entry.items() if value == "match"]):
        return []
    if len(keys) > 1 or keys[0] not in kind.match_range:
        own = f"`match` is for one of: {', '.join(kind.match_range)}."
        declare = (
            "This method has no `match_range`, which a class declares as in `match_range = {'weight': (0.01, 2)}`."
        )
        raise ConfigError((*place, keys[-1]), own if kind.match_range else declare)
    mild, strong = kind.match_range[keys[0]]
    if not 0 < mild < strong:
        raise ConfigError((*place, keys[0]), "its `match_range` must rise from a value above 0.")
    if not (limits := sorted(set(losses) - {0})):
        raise ConfigError((*place, keys[0]), "`match` needs a limit above 0 under `questions: losses`.")
    entry[keys[0]] = strong
    return [Matched(keys[0], limit) for limit in limits]


@dataclass
class Choice:
    """One method, other than a model, with one value for each setting."""

    name: str
    path: str
    settings: dict[str, Any]
    """Those that the user gave."""
    method: Any
    match: Matched | None = None

    @property
    def shown(self) -> dict[str, Any]:
        """The settings that name its run."""
        return self.settings | (self.match.shown if self.match else {})

    def spec(self) -> dict[str, Any]:
        """Return the arguments from which a job builds the method."""
        return {"path": self.path, "settings": self.settings}


@dataclass
class Tuned:
    """One model with its search space."""

    name: str
    path: str
    space: Space
    trials: int | None
    candidates: list[Model]
    own: dict[str, Any] = field(default_factory=dict)
    """For a variant of another model, the settings that set it apart."""
    match: Matched | None = None

    @property
    def needs(self) -> set[str]:
        """What any of its candidates needs."""
        return {need for candidate in self.candidates for need in candidate.needs}

    @property
    def searches(self) -> bool:
        """Whether there is more than one combination of settings to choose from."""
        return len(self.candidates) > 1


def with_sweeps(entry: dict[str, Any], kind: Any) -> dict[str, Any]:
    """Put a method's default sweep in the place of the word `sweep`."""
    return {key: kind.default_sweep.get(key, value) if value == "sweep" else value for key, value in entry.items()}


def axes(entry: dict[str, Any], place: Place, mistakes: Mistakes) -> Space:
    """Return the values to try for each setting."""
    for key, value in entry.items():
        if value == []:
            mistakes.add((*place, key), "the list is empty.")
    return {key: value if isinstance(value, list) else [value] for key, value in entry.items()}


def combinations(kind: type[Settings], space: Space, limit: int, place: Place, mistakes: Mistakes) -> list[Any]:
    """Return the method with each combination of the values, or raise what is wrong with any of them."""
    count = prod(2 if isinstance(axis, dict) else len(axis) for axis in space.values())
    if count > limit:
        raise ConfigError(place, f"its values make {count:,} combinations, and the limit is {limit:,}.")
    methods = []
    for values in grid(space):
        with mistakes.noting():
            methods.append(validate(kind, values, place))
    mistakes.refuse()
    return methods


def given(method: Settings, keys: Any) -> dict[str, Any]:
    """Return the validated form of the given settings, in which `1e-3`, which YAML reads as text, is a number."""
    values = method.model_dump(mode="json")
    return {key: values[key] for key in keys}


def sweep(
    entries: dict[str, dict[str, Any]],
    builtin: dict[str, str],
    base: type,
    neutral: str,
    place: Place,
    losses: Sequence[float] | None = None,
) -> list[Choice]:
    """Return a choice for each combination of each entry's values. `neutral` names the run without any method.

    `losses` are the limits for `match`, if this kind of method can have it.
    """
    choices: list[Choice] = []
    for name, entry in entries.items():
        if name == neutral:
            if entry:
                raise ConfigError((*place, name), f"`{neutral}` is always run, and takes no settings.")
            continue
        entry, mistakes = dict(entry), Mistakes()
        path, kind = find(name, entry, builtin, base, (*place, name))
        for part in match_apart(entry):
            searches = [] if losses is None else to_match(part, kind, losses, (*place, name))
            space = axes(with_sweeps(part, kind), (*place, name), mistakes)
            space |= {key: [part[key]] for key in kind.unswept & part.keys()}
            for method in combinations(kind, space, limits.SWEEP, (*place, name), mistakes):
                plain = Choice(name, path, given(method, part), method)
                made = [replace(plain, match=one) for one in searches] or [plain]
                choices += [own for own in made if own not in choices]
    return choices


def match_apart(entry: dict[str, Any]) -> list[dict[str, Any]]:
    """Return an entry that has `match` within a list as two: one with the list's values, and one with the search."""
    for key, values in entry.items():
        if isinstance(values, list) and "match" in values:
            listed = [value for value in values if value != "match"]
            return [*([entry | {key: listed}] if listed else []), entry | {key: "match"}]
    return [entry]


def single(name: str, entry: dict[str, Any], builtin: dict[str, str], base: type, place: Place) -> Choice:
    """Return a method that is neither swept nor tuned, so that a list in its entry is one value."""
    entry = dict(entry)
    path, kind = find(name, entry, builtin, base, place)
    method = validate(kind, entry, place)
    return Choice(name, path, given(method, entry), method)


def splitter_of(protocol: Protocol, place: Place = ()) -> Choice:
    """Return the protocol's `splitter`, or the built-in one for which its `holdout` or `split` is short."""
    latest, (_, valid, test) = protocol.order == "time", protocol.split
    if protocol.splitter:
        name, entry = "shares", protocol.splitter
    elif protocol.holdout:
        name, entry = "holdout", {"rows": protocol.holdout, "latest": latest}
    else:
        name, entry = "shares", {"valid": valid, "test": test, "latest": latest}
    return single(name, entry, registry.SPLITTERS, Splitter, (*place, "splitter"))


def tuned(name: str, entry: dict[str, Any], place: Place) -> Tuned:
    """Return a model's entry as a checked search space."""
    entry, mistakes, trials = dict(entry), Mistakes(), None
    path, kind = find(name, entry, registry.MODELS, Model, place)
    if path == registry.COMMAND:
        # Neither is a list of values to try.
        entry |= {"command": [entry["command"]], "code": [as_list(entry.get("code", []))]}
    with mistakes.noting():
        trials = validate(Trials, {"trials": entry.pop("trials", None)}, place).trials
    space = axes(with_sweeps(entry, kind), place, mistakes)
    for key, value in entry.items():
        if isinstance(value, dict) and {"low", "high"} & set(value):
            # A faulty range leaves no value to check, and its mistake is the one to report.
            space[key] = []
            with mistakes.noting():
                space[key], trials = validate(Range, value, (*place, key)).model_dump(), trials or 15
    candidates = combinations(kind, space, limits.GRID, place, mistakes)
    for key, axis in space.items():
        values = []
        for candidate in candidates:
            if (value := given(candidate, [key])[key]) not in values:
                values.append(value)
        if isinstance(axis, list):
            space[key] = values
        else:
            # The search draws whole numbers if both ends are whole, and real numbers otherwise.
            low, high = map(float, values) if is_real(candidates[0], key) else values
            space[key] = axis | {"low": low, "high": high}
    return Tuned(name, path, space, trials if len(candidates) > 1 else None, candidates)


def is_real(model: Model, key: str) -> bool:
    """Say whether a setting takes fractions, however the ends of its range are written."""
    if isinstance(model, General) and key not in General.model_fields:
        default = (TRAINER | catalogue()[model.recbole])[key]
        return key in REAL_IN_RECBOLE or isinstance(as_number(default), float)
    declared = type(model).model_fields.get(key)
    return declared is not None and takes_floats(declared.annotation)


def takes_floats(annotation: Any) -> bool:
    """Say whether a type is `float`, or is built from it, as `int | float` is."""
    return annotation is float or any(map(takes_floats, get_args(annotation)))
