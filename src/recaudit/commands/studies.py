"""What the commands that act on a study share: its config, and its published answers."""

import os
import sys
from collections.abc import Collection
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from recaudit.answers import Answers
from recaudit.checksums import checksum
from recaudit.config.files import ConfigFile
from recaudit.config.load import load
from recaudit.config.mistakes import ConfigError
from recaudit.config.schema import Config
from recaudit.errors import InputError, nearest
from recaudit.plan.datasets import path_of
from recaudit.plan.provenance import portable, resolved
from recaudit.plan.startup import checked_plan
from recaudit.plan.studies import Plan
from recaudit.results.ownership import StudyFolder, stamps
from recaudit.retention.compliance import overdue
from recaudit.retention.policy_file import NAME, PolicyFile
from recaudit.study.provenance import Provenance
from recaudit.times import moment


def with_own_modules() -> None:
    """Make the user's modules importable. They come last, so that none hides the standard library or a package."""
    sys.path.append(os.getcwd())
    sys.dont_write_bytecode = True


def plan_of(configfile: Path) -> Plan:
    """Check a config as the workflow does."""
    with_own_modules()
    try:
        return checked_plan(yaml.full_load(ConfigFile(configfile).read()), [configfile])
    except SystemExit as stopped:
        raise InputError(str(stopped.code).removeprefix("Error: ")) from None


def one_of(given: str | None, valid: Collection[str], default: Collection[str], kind: str) -> str:
    """Return the name that was given, or else the only default."""
    if given is None and len(default) != 1:
        raise InputError(f"name the {kind}: {', '.join(default or valid)}.")
    if given is not None and given not in valid:
        raise InputError(f"no {kind} '{given}'. {nearest(given, valid)}")
    return given or next(iter(default))


def refuse_a_cut_log(plan: Plan, study: str) -> None:
    """Raise if ./policy.yaml has been carried out on a study's log, and the study does not know of it."""
    settings = plan.config.studies[study]
    files = [plan.config.datasets[name].interactions for name in settings.datasets]
    logs = [path_of(file, plan.config) for file in files if file]
    for log in logs if settings.interventions and not settings.questions.earlier_policy else ():
        try:
            stored = PolicyFile.read(Path(NAME))
            if not stored.applied.deleted or checksum(log) == stored.applied.checksum:
                continue
            late, selection = overdue(stored, log, moment(stored.as_of) if stored.as_of else None)
        except (InputError, FileNotFoundError):
            # There is no policy file, or it is about another log. Planning reports a log that is missing.
            continue
        if not late and len(selection.keep):
            raise InputError(
                f"{log} is already cut by {NAME}, so it has no older data to compare with. To prove that an export "
                f"follows the policy, run `recaudit verify {NAME} --input {log} --as-of DATE`. To review the policy, "
                f"give the study `questions: {{earlier_policy: {NAME}}}`, and a number of dates such as `cutoff: 8`."
            )


class NoAnswers(InputError):
    """A study has no published answers for the present config and data."""


def current_answers(plan: Plan, study: str) -> Answers:
    """Return a study's published answers, if they come from the config, the data and the user's code of today."""
    folder = StudyFolder(plan.results_dir / study)
    if not (stamps(folder.path) and (folder.path / "answers.json").exists()):
        raise NoAnswers(f"'{study}' has no results yet.")
    if not (folder.owns("answers.json") and folder.owns("config.resolved.yaml")):
        raise NoAnswers(f"The results of '{study}' were edited after it ran.")
    try:
        answers = Answers.model_validate_json((folder.path / "answers.json").read_bytes())
        earlier = load(yaml.safe_load((folder.path / "config.resolved.yaml").read_text(encoding="utf-8")))
    except (ValidationError, ConfigError):
        raise NoAnswers(f"The results of '{study}' are damaged, or from another release.") from None
    try:
        present = Provenance(**plan.report(study).settings["provenance"] | {"earlier": earlier.provenance})
    except ConfigError as mistake:
        raise NoAnswers(f"The results of '{study}' cannot be held against its config and data: {mistake}") from None
    if changed := [
        *changed_settings(study, earlier, plan.config),
        *present.changes(present.facts(), ("checksums", "code")),
    ]:
        raise NoAnswers(f"The results of '{study}' are outdated, since these have changed: {', '.join(changed)}.")
    return answers


def changed_settings(study: str, earlier: Config, present: Config) -> list[str]:
    """Name the settings that differ between two configs, and on which a study's answers depend."""

    def settings(config: Config) -> dict[str, Any]:
        own = portable(resolved(study, config))
        return own["studies"][study] | {f"the dataset {name}": value for name, value in own["datasets"].items()}

    if study not in earlier.studies:
        return ["its name"]
    before = settings(earlier)
    return [
        key for key, value in settings(present).items() if before.get(key) != value and key not in ("paper", "record")
    ]
