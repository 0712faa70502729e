"""Lay the user's config over the built-in one."""

import re
from collections.abc import Collection
from typing import Any

import yaml

from recaudit import registry
from recaudit.config.datasets import Dataset
from recaudit.config.mistakes import Mistakes, salvage
from recaudit.config.schema import Claim, Config, Study
from recaudit.data.builtin import FORMATS
from recaudit.errors import nearest
from recaudit.paths import ROOT, STAGES

RESERVED = {"all", "cache", "claims", "clean", "logs", "publish", "publish_claims", "result_file", *STAGES}


def load(user: dict[str, Any]) -> Config:
    """Return the checked config, or raise all the mistakes that show without planning it."""
    mistakes = Mistakes()
    config = draft(user, mistakes)
    mistakes.refuse()
    return config


def draft(user: dict[str, Any], mistakes: Mistakes) -> Config:
    """Note the config's mistakes, and return as much of it as can be checked further.

    A study or dataset that the user defines replaces the built-in one of that name whole.
    """
    builtin = yaml.safe_load((ROOT / "config/config.yaml").read_text(encoding="utf-8"))
    own_datasets, own_studies = (entries(user, section, mistakes) for section in ("datasets", "studies"))
    datasets = builtin["datasets"] | {name: {} for name in FORMATS} | own_datasets
    studies = builtin["studies"] | own_studies

    top = builtin | ({"run": list(own_studies)} if own_studies else {}) | user | {"datasets": {}, "studies": {}}
    config = salvage(Config, top, (), mistakes) or Config(run=[])
    typed_datasets = {name: typed_dataset(name, entry, mistakes) for name, entry in datasets.items()}
    typed_studies = {name: typed_study(name, studies, builtin["studies"], mistakes) for name in studies}
    for name, study in typed_studies.items():
        if study and "record" not in study.model_fields_set:
            typed_studies[name] = study.model_copy(update={"record": config.record})
    config = config.model_copy(
        update={
            "datasets": {name: dataset for name, dataset in typed_datasets.items() if dataset},
            "studies": {name: study for name, study in typed_studies.items() if study},
        }
    )
    check_names(config, datasets, studies, mistakes)
    return config


def entries(user: dict[str, Any], section: str, mistakes: Mistakes) -> dict[str, Any]:
    """Return the user's datasets or studies by name."""
    found = user.get(section) or {}
    if not isinstance(found, dict):
        mistakes.add((section,), "expected names, each with its settings below it.")
        return {}
    return {str(name): entry for name, entry in found.items()}


def typed_dataset(name: str, entry: Any, mistakes: Mistakes) -> Dataset | None:
    """Check one dataset. One with a built-in name takes from that format whatever it does not give."""
    if name in FORMATS and isinstance(entry, dict) and not {"interactions", "train"} & set(entry):
        entry = {"format": name} | entry
    return salvage(Dataset, entry, ("datasets", name), mistakes)


def typed_study(name: str, studies: dict[str, Any], builtin: dict[str, Any], mistakes: Mistakes) -> Study | None:
    """Check one study, laid over those that it extends. One that names itself extends the built-in study."""
    entry = last = studies[name]
    line, place = [name], ("studies", name, "extends")
    while isinstance(last, dict) and last.get("extends") is not None:
        parent = str(last["extends"])
        if parent not in studies:
            mistakes.add(place, f"no study '{parent}'. {nearest(parent, studies)}")
            return None
        if parent in line and parent not in builtin:
            mistakes.add(place, f"the studies extend each other in a circle: {', '.join([*line, parent])}.")
            return None
        last = builtin[parent] if parent in line else studies[parent]
        line.append(parent)
        entry = last | entry if isinstance(last, dict) else entry
    return salvage(Study, entry, ("studies", name), mistakes)


def check_names(config: Config, datasets: Collection[str], studies: Collection[str], mistakes: Mistakes) -> None:
    """Check each name that refers to another entry. `datasets` and `studies` name the faulty entries too."""

    def known(name: str, valid: Collection[str], kind: str, *place: str | int) -> None:
        if name not in valid:
            mistakes.add(place, f"no {kind} '{name}'. {nearest(name, valid)}")

    for name in config.run:
        known(name, [*studies, "claims"], "study", "run")
    for number, claim in enumerate(config.claims):
        for name in claim.studies:
            known(name, studies, "study", "claims", number, "studies")
        if set(claim.studies) <= set(config.studies):
            for name in claim.best:
                known(name, methods_of(claim, config), "method", "claims", number, "best")
    for name in studies:
        if name.casefold() in RESERVED or not name.strip() or re.search(r"[/\\{}\x00-\x1f]|^[.-]", name):
            mistakes.add(
                ("studies", name),
                "a study's name is also its folder and target: it cannot hold / \\ { }, start with . or -, "
                f"or be one of {', '.join(sorted(RESERVED))}.",
            )
    for name, study in config.studies.items():
        for dataset in study.datasets:
            known(dataset, datasets, "dataset", "studies", name, "datasets")
        for dataset in study.overrides:
            known(dataset, datasets, "dataset", "studies", name, "overrides", dataset)
        if study.sound:
            known(study.sound, studies, "study", "studies", name, "sound")


def methods_of(claim: Claim, config: Config) -> list[str]:
    """Return the names that a claim may put first."""
    methods = {"full", *registry.INTERVENTIONS, *registry.MODELS, *registry.RERANKERS}
    for study in (config.studies[name] for name in claim.studies):
        methods |= {*study.interventions, *study.models, *study.rerankers}
    return sorted(methods)
