"""A section that is a folder, so that deciding, wording and showing each have a module and a cache key of their own."""

from collections.abc import Callable, Iterable
from importlib import import_module
from importlib.util import find_spec
from typing import Any

import pandas as pd

from recaudit.method import Settings
from recaudit.report.table import Table
from recaudit.report.view import Picture, View
from recaudit.runs.results import DatasetResults, StudyResults
from recaudit.store import Record


class Folder(Settings):
    """Calls the modules of a package as a `Section`'s methods are called. docs/code.md describes each module."""

    package: str

    def __getattr__(self, name: str) -> Any:
        if name not in ("title", "files", "from_the_papers"):
            raise AttributeError(name)
        return getattr(import_module(self.package), name.upper(), False)

    def function(self, module: str, name: str) -> Callable[..., Any]:
        """Return one of the folder's functions, or else one that finds nothing."""
        found = find_spec(path := f"{self.package}.{module}") and getattr(import_module(path), name, None)
        return found or (lambda *arguments: {})

    def compute(self, results: StudyResults) -> dict[str, pd.DataFrame]:
        """Return its tables."""
        return dict(self.function("decide", "tables")(results))

    def verdicts(self, results: StudyResults, dataset: DatasetResults) -> Iterable[Record]:
        """Return its typed answers, which are put into words only for the report."""
        return list(self.function("decide", "decide")(results, dataset))

    def render(self, view: View) -> Iterable[Table | Picture]:
        """Return what it shows."""
        return list(self.function("show", "show")(view))
