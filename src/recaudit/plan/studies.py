"""Plan every study of a config, from its downloads to its report."""

from collections.abc import Collection
from functools import cached_property
from hashlib import sha256
from importlib.metadata import version
from pathlib import Path
from typing import Any

from recaudit.config.load import PACKAGE, ROOT
from recaudit.config.mistakes import ConfigError
from recaudit.config.protocol import Protocol
from recaudit.config.schema import Config
from recaudit.plan.datasets import Source, blaming
from recaudit.plan.files import Input, inspect
from recaudit.plan.runs import Grid, Runs
from recaudit.plan.sources import LIBRARIES, library_version
from recaudit.plan.steps import Step, Steps, upstream_of

# Settings that a paper's own experiments chose differently from the sound default.
CONVENTIONS = (
    "duplicates",
    "train_on",
    "exclude_seen",
    "catalogue",
    "min_group_size",
    "tail_share",
    "mad_gain",
    "coverage_gap",
    "entropy_over",
    "hypervolume_reference",
)


class Plan:
    def __init__(self, config: Config, spare: Collection[str] = ()) -> None:
        """`spare` are built-in studies outside `run`. A dataset that takes a built-in name need not suit them."""
        self.config = config
        self.results_dir = Path(config.results_dir).expanduser()
        self.steps = Steps(self.results_dir / "cache")
        self.sources: dict[str, Source] = {}
        self.tables: dict[str, Step] = {}
        self.reports: dict[str, Step] = {}
        """The last step of each target."""
        self.refused: dict[str, ConfigError] = {}
        """Why a target cannot be built, to say if it is asked for."""
        for name in config.studies:
            try:
                self.reports[name] = self.study(name)
            except ConfigError as error:
                if name not in spare:
                    raise
                self.refused[name] = error
        asked = [name for claim in config.claims for name in claim.studies]
        if causes := [self.refused[name] for name in asked if name in self.refused]:
            self.refused["claims"] = causes[0]
        else:
            claims = {"claims": [claim.model_dump() for claim in config.claims]}
            tables: dict[str, Step | None] = {name: self.tables[name] for name in asked}
            self.reports["claims"] = self.steps.add("compare", "claims", claims, tables, self.templates())

    @cached_property
    def specs_file(self) -> Path:
        """Where jobs look their step up. Another config gets another file, so that two can run at once."""
        steps = self.steps.by_name.values()
        content = [ROOT, *self.steps.by_name, *(file.path for step in steps for file in step.files.values())]
        return self.steps.cache_dir / ".plans" / f"{sha256(repr(content).encode()).hexdigest()[:12]}.txt"

    def __getitem__(self, key: tuple[str, str]) -> Step:
        return self.steps.by_name[key]

    def source(self, name: str) -> Source:
        if name not in self.sources:
            self.sources[name] = Source(name, self.config, self.steps)
        return self.sources[name]

    def templates(self) -> dict[str, Input]:
        return {
            path.name: inspect(path, self.steps.cache_dir)
            for path in sorted((PACKAGE / "report/templates").glob("*.*"))
        }

    def study(self, name: str) -> Step:
        study, grid = self.config.studies[name], Grid.of(name, self.config)
        parts = [Runs(name, self.config, grid, self.source(dataset)) for dataset in study.datasets]
        if grid.interventions and not grid.rerankers and not any(part.interventions for part in parts):
            raise ConfigError(
                ("studies", name, "interventions"), f"nothing is left to run: {'; '.join(parts[0].left_out.values())}."
            )
        runs = [run for part in parts for run in part.plan()]
        inputs: dict[str, Step | None] = {f"read/{part.source.rows.name}": part.source.rows for part in parts}
        for run in runs:
            inputs |= {f"{step.stage}/{step.name}": step for step in run["steps"].values()}
            run["steps"] = {role: f"{step.stage}/{step.name}" for role, step in run["steps"].items()}
        params = {
            "runs": runs,
            "k": study.k,
            "questions": study.questions.model_dump(mode="json"),
            "datasets": {part.source.name: self.describe(part) for part in parts},
            "differences": study.printed.model_dump(mode="json")["differences"] if study.printed else [],
        }
        files = {}
        if study.printed:
            own = Path(study.printed.values)
            with blaming("studies", name, "printed", "values"):
                files["printed"] = inspect(
                    own if own.exists() else ROOT / "resources/printed" / own, self.steps.cache_dir
                )
        tables = self.tables[name] = self.steps.add("aggregate", name, params, inputs, files)
        upstream = upstream_of([tables])
        edges = {(source.stage, step.stage) for step in upstream for source in [*step.inputs.values(), *step.after]}
        about = {
            "name": name,
            "sound": study.sound,
            "edges": sorted(edges | {("aggregate", "report")}),
            "resolved": {
                "study": {name: study.model_dump(mode="json")},
                "datasets": {
                    key: self.config.datasets[key].model_dump(mode="json", exclude_defaults=True)
                    for key in study.datasets
                },
                "protocols": {part.source.name: part.protocol.model_dump(mode="json") for part in parts},
                "defaults": {choice.name: defaults(choice.method) for choice in [*grid.interventions, *grid.rerankers]}
                | {f"model {model.name}": defaults(model.candidates[0]) for model in grid.models},
                "device": self.config.device,
                "threads": self.config.threads,
                "checksums": dict(
                    sorted(
                        {
                            f"{file.path.parent.name}/{file.path.name}".lstrip("/"): file.md5
                            for step in upstream
                            for file in step.files.values()
                        }.items()
                    )
                ),
                "versions": {"recaudit": version("recaudit")}
                | {key: library_version(key) for key in sorted({"snakemake", *LIBRARIES})},
            },
        }
        return self.steps.add("report", name, about, {"tables": tables}, self.templates())

    def describe(self, part: Runs) -> dict[str, Any]:
        sound = Protocol().pick(*CONVENTIONS)
        return {
            "family": part.source.family,
            "read": f"read/{part.source.rows.name}",
            "notes": part.notes,
            "protocol": part.protocol.model_dump(mode="json"),
            "conventions": {
                key: [value, sound[key]]
                for key, value in part.protocol.pick(*CONVENTIONS).items()
                if value != sound[key]
            },
            "unverified": part.source.unverified(),
        }


def defaults(method: Any) -> dict[str, Any]:
    values: dict[str, Any] = method.model_dump(mode="json", exclude=method.model_fields_set)
    return values
