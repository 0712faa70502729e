"""Which runs a table or a figure for a paper shows."""

from collections.abc import Iterable

from recaudit.config.paper import Selection
from recaudit.errors import InputError, nearest
from recaudit.runs.naming import Name, matching


def selected(wanted: Selection, names: Iterable[Name]) -> list[Name]:
    """Return the wanted ones of a dataset's runs, model by model and in the order in which they are asked for."""
    names = list(dict.fromkeys(names))
    known = list(dict.fromkeys(model for model, _ in names))
    for model in (model for model in wanted.models if model not in known):
        raise InputError(f"no plain model '{model}'. {nearest(model, known)}")
    models = wanted.models or known
    names = [name for name in names if name[0] in models]
    found = [name for run in wanted.runs for name in matching(names, run)] if wanted.runs else names
    return sorted(dict.fromkeys(found), key=lambda name: models.index(name[0]))


def reference(against: str, row: Name, names: Iterable[Name]) -> Name:
    """Return the run that a row is tested against: the only one of this name, or else that of the row's model."""
    found = matching(names, against)
    own = found if len(found) == 1 else [name for name in found if name[0] == row[0]]
    if len(own) != 1:
        choices = ", ".join(f"'{model}: {label}'" for model, label in found)
        raise InputError(f"`against` must name one run for {row[0]}. Choose from: {choices}.")
    return own[0]
