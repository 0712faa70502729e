"""Find the class that an entry for a method or a section names."""

import inspect
import re
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from recaudit import registry
from recaudit.config.mistakes import ConfigError, Place
from recaudit.errors import nearest
from recaudit.method import NEEDS
from recaudit.models.base import Model
from recaudit.models.general import REFUSED, catalogue, recbole_folder


def find(name: str, entry: dict[str, Any], builtin: dict[str, str], base: type, place: Place) -> tuple[str, Any]:
    """Return the import path and the class that an entry names. The naming key is taken out of the entry."""
    if "class" in entry:
        path = str(entry.pop("class"))
        refuse_hidden(path, (*place, "class"))
    elif "recbole" in entry and base is Model:
        path = registry.RECBOLE
    elif "command" in entry and base is Model:
        path = registry.COMMAND
    elif (method := str(entry.pop("method", name))) in builtin:
        path = builtin[method]
    else:
        hint = (base is Model and in_recbole(method)) or f"{nearest(method, builtin)} Name your own with `class:`."
        raise ConfigError(place, f"no method '{method}'. {hint}")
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
    needs = getattr(kind, "needs", ())
    needs = () if isinstance(needs, property) else needs
    if isinstance(needs, str):
        raise ConfigError((*place, "class"), f"the `needs` of '{path}' must be a set, such as {{'{needs}'}}.")
    for need in sorted(set(needs) - set(NEEDS)):
        raise ConfigError((*place, "class"), f"'{path}' has the unknown need '{need}'. {nearest(need, NEEDS)}")
    return (path if ":" in path else f"{kind.__module__}:{kind.__qualname__}"), kind


def in_recbole(name: str) -> str | None:
    """Say how to get a model that is not built in, if RecBole has one of that name."""
    wanted = re.sub(r"[^a-z0-9]", "", name.casefold())
    for known in catalogue():
        if known.casefold() == wanted and known not in REFUSED:
            return f"RecBole has it: write `{name}: {{recbole: {known}}}`."
    if (recbole_folder() / "model/sequential_recommender" / f"{wanted}.py").exists():
        return "RecBole's sequential models cannot be used here. The built-in one is `sasrec`."
    return None


def refuse_hidden(path: str, place: Place) -> None:
    """Refuse a module of the working directory whose name Python gives to the standard library or a package."""
    module = path.partition(":")[0] if ":" in path else path.rpartition(".")[0]
    parts = module.split(".")
    if not all(part.isidentifier() for part in parts):
        return
    own = [file for file in (Path(*parts).with_suffix(".py"), Path(*parts, "__init__.py")) if file.is_file()]
    if not own or (spec := find_spec(parts[0])) is None:
        return
    locations = [Path(location) for location in spec.submodule_search_locations or [spec.origin or ""]]
    if not any(own[0].resolve().is_relative_to(location.resolve()) for location in locations):
        raise ConfigError(
            place,
            f"your {own[0]} is hidden: '{parts[0]}' is also the name of a module of Python or of an installed package, "
            "and those come first. Give yours another name.",
        )
