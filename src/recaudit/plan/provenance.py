"""A study's resolved config, and the checksums and versions behind its steps."""

from importlib.metadata import version
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import urlsplit

from recaudit.config.methods import Tuned
from recaudit.config.schema import Config
from recaudit.plan import sources
from recaudit.plan.grid import paragraphs
from recaudit.plan.runs import Runs
from recaudit.plan.steps import Step, script
from recaudit.study.provenance import MethodInfo, Provenance

PATHS = {"interactions", "train", "valid", "test", "users", "items", "path", "lists", "values", "data_dir"}
PATHS |= {"earlier_policy"}


def provenance(name: str, config: Config, parts: list[Runs], steps: list[Step]) -> Provenance:
    """Gather what a study's report says about where it comes from. `steps` are all that lie behind its tables."""
    study, runnable, methods = config.studies[name], portable(resolved(name, config)), methods_of(parts)
    edges = {(source.stage, step.stage) for step in steps for source in [*step.inputs.values(), *step.after]}
    defaults = {
        " ".join(key): own.model_dump(mode="json", exclude=own.model_fields_set) for key, own in methods.items()
    }
    return Provenance(
        sound=study.sound,
        in_a_paper=bool(study.printed) or any(name in claim.studies for claim in config.claims),
        edges=sorted(edges | {("aggregate", "report")}),
        methods=[described(*key, method) for key, method in methods.items()],
        config=runnable,
        shown=without_folders(runnable | {"datasets": without_values(runnable["datasets"])}),
        defaults=without_folders(defaults),
        checksums=checksums(steps),
        versions=versions(steps),
        modules=sorted({module for step in steps for module in step.code.modules}),
        earlier=config.provenance,
    )


def resolved(name: str, config: Config) -> dict[str, Any]:
    """Return a config for this study alone, with the protocol's defaults written out."""
    study = config.studies[name]
    settings = study.model_dump(mode="json", exclude={"extends", "sound"})
    settings["questions"] = study.questions.model_dump(
        mode="json", exclude={"fronts"} - study.questions.model_fields_set
    )
    # What these leave out is inherited, so writing out their defaults would change their meaning.
    given: dict[str, Any] = {"mode": "json", "exclude_unset": True, "by_alias": True}
    settings["overrides"] = {
        key: own.model_dump(**given) for key, own in study.overrides.items() if key in study.datasets
    }
    datasets = {key: config.datasets[key].model_dump(**given) for key in study.datasets}
    top = config.model_dump(include={"data_dir", "device", "threads"})
    return {"run": [name], **top, "claims": [], "datasets": datasets, "studies": {name: settings}}


def methods_of(parts: list[Runs]) -> dict[tuple[str, str], Any]:
    """Return one instance of each of a study's methods, by its kind and name."""
    methods: dict[tuple[str, str], Any] = {}
    for grid in (part.grid for part in parts):
        models = [model for family in grid.families for model in family.members if isinstance(model, Tuned)]
        methods |= {("model", model.name): model.candidates[0] for model in models}
        methods |= {("intervention", choice.name): choice.method for choice in grid.interventions}
        methods |= {("re-ranker", choice.name): choice.method for choice in grid.rerankers}
    return methods


def described(kind: str, name: str, method: Any) -> MethodInfo:
    """Describe a method by its docstring, and a model also by the fairness settings that it uses."""
    meaning, *rest = paragraphs(method)
    fair = [key for key in method.default_sweep if kind == "model" and getattr(method, key)]
    meaning = " ".join([meaning, *(f"Here with {key}: {type(method).model_fields[key].description}" for key in fair)])
    return MethodInfo(kind=kind, name=name, meaning=meaning, details=" ".join(rest))


def portable(value: Any, key: str = "") -> Any:
    """Make the paths within the working directory relative, and take any password or token out of an address."""
    if isinstance(value, dict):
        return {name: portable(inner, name) for name, inner in value.items()}
    if isinstance(value, str) and key == "url":
        parts = urlsplit(value)
        return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()
    if isinstance(value, str) and key in PATHS and Path(value).is_relative_to(Path.cwd()):
        return str(Path(value).relative_to(Path.cwd()))
    return value


def without_folders(value: Any, key: str = "") -> Any:
    """Cut each path to its name, and drop addresses. Any setting of a user's own method can be an absolute path."""
    if isinstance(value, dict):
        return {name: without_folders(inner, name) for name, inner in value.items() if name != "url"}
    if isinstance(value, list):
        return [without_folders(inner, key) for inner in value]
    if key == "command":
        # It can hold paths, and even a password.
        return "(not shown)"
    if isinstance(value, str) and (key in PATHS or value.startswith(("/", "~/"))):
        return PurePath(value).name or value
    return value


def without_values(datasets: dict[str, Any]) -> dict[str, Any]:
    """Name only the columns that `where` tests. Its values can be the ids or addresses of people."""
    return {
        name: own | ({"where": dict.fromkeys(own["where"], "(not shown)")} if "where" in own else {})
        for name, own in datasets.items()
    }


def checksums(steps: list[Step]) -> dict[str, str]:
    """Return each input file's checksum by its name. Different files of one name are numbered in order of use."""
    by_name: dict[str, dict[str, None]] = {}
    for step in steps:
        for file in step.files.values():
            by_name.setdefault(file.path.name, {})[file.md5] = None
    return {
        name if len(md5s) == 1 else f"{name} ({number})": md5
        for name, md5s in sorted(by_name.items())
        for number, md5 in enumerate(md5s, start=1)
    }


def versions(steps: list[Step]) -> dict[str, str]:
    """Return the version of each library that the steps or their report import."""
    libraries = {"snakemake": version("snakemake"), **sources.code(script("report")).libraries}
    for step in steps:
        libraries |= step.code.libraries
    return {"recaudit": version("recaudit")} | {name: libraries[name] for name in sorted(libraries, key=str.lower)}
