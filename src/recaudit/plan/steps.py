"""A step is one cached job, named by a label and a hash of everything that made it."""

import hashlib
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from recaudit.paths import SCRIPTS
from recaudit.plan import sources
from recaudit.plan.files import Input
from recaudit.store import RECORD


def script(stage: str) -> Path:
    """Return the script of a stage's rule."""
    return SCRIPTS / f"{stage}_step.py"


@dataclass(eq=False)
class Step:
    """All that a rule looks up about one of its jobs."""

    stage: str
    label: str
    name: str
    folder: str
    settings: dict[str, Any]
    inputs: dict[str, "Step"]
    """The steps that it reads from, by their role."""
    files: dict[str, Input]
    """The files from outside the cache that it reads."""
    code: sources.Code
    after: list["Step"] = field(default_factory=list)
    """The downloads to wait for. Their files are in the key already."""
    sized_by: list[Any] = field(default_factory=list)
    """The intervention, or the model's candidates, whose use of memory sizes the job."""

    @property
    def id(self) -> str:
        """Its folder, relative to the cache."""
        return f"{self.stage}/{self.name}"

    @property
    def record(self) -> str:
        """The path of its record, which is the last file that its job writes."""
        return f"{self.folder}/{RECORD}"


class Steps:
    """The steps that have been planned, by name. Asking twice for the same work gives the same step."""

    def __init__(self, cache_dir: Path) -> None:
        self.cache_dir = cache_dir
        self.by_name: dict[str, Step] = {}

    def add(
        self,
        stage: str,
        label: str,
        settings: dict[str, Any],
        inputs: Mapping[str, Step | None] | None = None,
        files: dict[str, Input] | None = None,
        methods: Sequence[str] = (),
        repeat: str = "",
        **rest: Any,
    ) -> Step:
        """Plan a step, unless it is known already.

        Args:
            stage: The name of its rule.
            label: What its name should say about it.
            settings: All that its script is told.
            inputs: The steps that it reads from. Those that are None are left out.
            files: The files from outside the cache that it reads.
            methods: The import paths of what its script loads by name, whose code is part of its key.
            repeat: Such as `seed1`. It follows the label, and is never cut short.
            **rest: Other fields of `Step`.
        """
        upstream = {role: step for role, step in (inputs or {}).items() if step}
        code = sources.code(script(stage), *methods)
        contents = {name: [file.md5, file.path.suffixes] for name, file in (files or {}).items()}
        made_from = [settings, {role: step.name for role, step in upstream.items()}, contents, code.digest]
        # Nothing is sorted for the hash: a job sees its settings in order, so the order counts.
        key = hashlib.sha256(json.dumps(made_from).encode()).hexdigest()[:12]
        label = re.sub(r"[^A-Za-z0-9_.]+", "-", label).strip("-.")[:80] or "step"
        name = "-".join(filter(None, [label, repeat, key]))
        step = Step(
            stage, label, name, f"{self.cache_dir}/{stage}/{name}", settings, upstream, files or {}, code, **rest
        )
        known = self.by_name.setdefault(name, step)
        if known.after and not all(file.path.exists() for file in known.files.values()):
            # Two datasets can name the same content. Read the copy that is here, and download nothing.
            known.files, known.after = step.files, step.after
        return known


def label_of(path: str, settings: dict[str, Any]) -> str:
    """Return a label such as `most_favorite-n7`. It comes from the method, so that renaming an entry reruns nothing."""
    module, _, name = path.partition(":")
    own_name = module.rpartition(".")[2] if module.startswith("recaudit.") else name
    return "-".join([own_name, *(f"{key}{value}" for key, value in sorted(settings.items()))])


def upstream_of(steps: Iterable[Step]) -> list[Step]:
    """Return the steps and all that they come from, downloads aside."""
    found = dict.fromkeys(steps)
    waiting = list(found)
    while waiting:
        for step in waiting.pop().inputs.values():
            if step not in found:
                found[step] = None
                waiting.append(step)
    return list(found)
