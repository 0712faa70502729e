"""Lay the user's config over the built-in one."""

import re
from pathlib import Path
from typing import Any

import yaml

from recaudit import registry
from recaudit.config.mistakes import ConfigError, validate
from recaudit.config.schema import Config
from recaudit.data.builtin import FORMATS
from recaudit.errors import nearest

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the workflow inside the package; a checkout has it two levels up.
ROOT = PACKAGE / "bundle" if (PACKAGE / "bundle").is_dir() else PACKAGE.parents[1]
STAGES = {path.stem.removesuffix("_step") for path in (ROOT / "workflow/scripts").glob("*_step.py")}
RESERVED = {"all", "cache", "claims", "clean", "logs", "publish", *STAGES}


def load(user: dict[str, Any]) -> Config:
    """A study or dataset that the user defines replaces the built-in one of that name whole."""
    builtin = yaml.safe_load((ROOT / "config/config.yaml").read_text(encoding="utf-8"))
    datasets, studies = (entries(user, section) for section in ("datasets", "studies"))
    for name, study in studies.items():
        if (parent := study.get("extends")) is not None:
            if str(parent) not in builtin["studies"]:
                hint = nearest(str(parent), builtin["studies"])
                raise ConfigError(("studies", name, "extends"), f"no built-in study '{parent}'. {hint}")
            studies[name] = builtin["studies"][parent] | study
    for name in FORMATS:
        given = datasets.get(name, {})
        datasets[name] = given if {"interactions", "train"} & set(given) else {"format": name} | given
    merged = builtin | ({"run": list(studies)} if studies else {}) | user
    merged |= {"datasets": builtin["datasets"] | datasets, "studies": builtin["studies"] | studies}
    config = validate(Config, merged)
    check_names(config)
    return config


def entries(user: dict[str, Any], section: str) -> dict[str, dict[str, Any]]:
    found = user.get(section) or {}
    if not isinstance(found, dict) or not all(isinstance(entry, dict) for entry in found.values()):
        raise ConfigError((section,), "expected names, each with its settings below it.")
    return {str(name): entry for name, entry in found.items()}


def check_names(config: Config) -> None:
    def known(name: str, valid: Any, kind: str, *place: str | int) -> None:
        if name not in valid:
            raise ConfigError(place, f"no {kind} '{name}'. {nearest(name, valid)}")

    for name in config.run:
        known(name, [*config.studies, "claims"], "study", "run")
    for number, claim in enumerate(config.claims):
        for name in claim.studies:
            known(name, config.studies, "study", "claims", number)
        methods = {"full", *registry.INTERVENTIONS, *registry.MODELS, *registry.RERANKERS}
        for study in (config.studies[name] for name in claim.studies):
            methods |= {*study.interventions, *study.models, *study.rerankers}
        for name in claim.best:
            known(name, sorted(methods), "method", "claims", number, "best")
    for name, study in config.studies.items():
        if name.casefold() in RESERVED or not name.strip() or re.search(r"[/\\{}\x00-\x1f]|^[.-]", name):
            raise ConfigError(
                ("studies", name),
                "a study's name is also its folder and target: it cannot hold / \\ { }, start with . or -, "
                f"or be one of {', '.join(sorted(RESERVED))}.",
            )
        for dataset in study.datasets:
            known(dataset, config.datasets, "dataset", "studies", name, "datasets")
        for dataset in study.overrides:
            known(dataset, config.datasets, "dataset", "studies", name, "overrides", dataset)
        if study.sound:
            known(study.sound, config.studies, "study", "studies", name, "sound")
