"""What a report says about where it comes from, and what a reviewer needs to repeat its study."""

import platform
from collections.abc import Iterable
from datetime import UTC, datetime
from importlib.util import find_spec
from typing import Any

from recaudit.checksums import checksum
from recaudit.store import Record


class MethodInfo(Record):
    """One method of a study, as the configuration reference describes it."""

    kind: str
    name: str
    meaning: str
    """The first paragraph of its docstring."""
    details: str


class Provenance(Record):
    """The facts that the plan gives the report."""

    sound: str | None
    """The study with the sound protocol, if this one departs from it."""
    in_a_paper: bool
    """Whether the study repeats a paper's, so that the papers' tables are its main ones."""
    edges: list[tuple[str, str]]
    methods: list[MethodInfo]
    config: dict[str, Any]
    """A config that runs this study again."""
    shown: dict[str, Any]
    """The same with only the name of each file, since a report is passed on."""
    defaults: dict[str, Any]
    checksums: dict[str, str]
    versions: dict[str, str]
    modules: list[str]
    """The user's own code. It is not here by its checksums, so that a new comment reruns nothing."""
    earlier: dict[str, Any]
    """The `provenance` of the resolved config that is being run again, if this is such a run."""

    def facts(self) -> dict[str, Any]:
        """Return the `provenance` of the resolved config."""
        sources = {name: spec.origin for name in self.modules if (spec := find_spec(name)) and spec.origin}
        return {
            "date": datetime.now(UTC).date().isoformat(),
            "checksums": self.checksums,
            "code": {name: checksum(path) for name, path in sources.items()},
            "versions": {"Python": platform.python_version()} | self.versions,
            "defaults": self.defaults,
        }

    def changes(self, facts: dict[str, Any], kinds: Iterable[str] = ("checksums", "code", "versions")) -> list[str]:
        """Name the files, modules and libraries that are not those of the run that is being repeated."""
        kinds = [kind for kind in kinds if isinstance(self.earlier.get(kind), dict)]
        return [name for kind in kinds for name, was in self.earlier[kind].items() if facts[kind].get(name) != was]
