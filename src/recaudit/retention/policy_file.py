"""The format of `policy.yaml`: a policy as it was applied, with its evidence. docs/retention.md describes it."""

from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import BaseModel, ValidationError

from recaudit.answers import DatasetAnswers, PolicyAnswer, Share, Status
from recaudit.config.datasets import Dataset
from recaudit.config.methods import single
from recaudit.data.conditions import Conditions
from recaudit.data.header import plain
from recaudit.data.layout import NOBODY
from recaudit.errors import InputError
from recaudit.interventions.base import Intervention
from recaudit.registry import INTERVENTIONS
from recaudit.retention.logs import LogFile

NAME = "policy.yaml"
HEADING = "# A retention policy as `recaudit apply` carried it out. `recaudit verify` holds later exports against it.\n"
MOST_KINDS = 50
"""A column with more values than this may name people."""


class Applied(BaseModel):
    """What the policy did to the file that was split."""

    checksum: str
    rows: int
    deleted: int


class Evidence(BaseModel):
    """What a study found of the policy."""

    study: str
    k: int
    status: Status
    kept: Share
    kept_of_the_original: float | None
    """Its share of the quality that the log had before any policy."""
    windows: dict[int, float] = {}
    """The same for each plain window that was tried, by its days."""
    first_date: str | None
    last_date: str | None
    cutoffs: list[str]
    checksums: dict[str, list[str]]
    """Those of the study's `data`, and of its `answers`."""

    @classmethod
    def of(cls, study: str, found: DatasetAnswers, policy: PolicyAnswer, answers_checksum: str) -> Self:
        """Take the evidence from a study's answers."""

        def of_the_original(own: PolicyAnswer) -> float | None:
            return own.kept.value and round(own.kept.value * (found.share_of_the_original or 1), 6)

        windows = (own for own in found.policies if own.method == INTERVENTIONS["window"] and len(own.settings) == 1)
        return cls(
            study=study,
            status=policy.status,
            kept=Share(**{name: own and round(own, 6) for name, own in policy.kept}),
            kept_of_the_original=of_the_original(policy),
            windows={own.settings["days"]: share for own in windows if (share := of_the_original(own))},
            checksums={"data": found.checksums, "answers": [answers_checksum]},
            **found.model_dump(include={"k", "first_date", "last_date", "cutoffs"}),
        )


class PolicyFile(BaseModel):
    """The whole file. Within a version, fields are only ever added."""

    format: Literal["recaudit-policy"]
    version: Literal[1]
    keeps: str
    policy: dict[str, Any]
    """An entry as under a study's `interventions`."""
    as_of: str | None
    reading: dict[str, Any]
    """The keys of a dataset that say how the log is read."""
    left_out_of_where: list[str] = []
    """The columns under `where` whose values are not given here, since they could name people."""
    applied: Applied
    evidence: Evidence | None

    @classmethod
    def read(cls, path: Path) -> Self:
        """Read the file, or say why it is none."""
        try:
            return cls.model_validate(yaml.safe_load(path.read_bytes()))
        except OSError as error:
            raise InputError(f"{path} cannot be opened: {error.strerror}.") from None
        except ValidationError as error:
            first = error.errors()[0]
            cause = f"{'.'.join(map(str, first['loc'])) or 'its content'}: {first['msg']}"
        except yaml.YAMLError as error:
            cause = " ".join(str(error).split())
        raise InputError(f"{path} is no policy file as `recaudit apply` writes one ({cause}).")

    def text(self) -> str:
        """Write it as YAML."""
        return HEADING + str(yaml.safe_dump(self.model_dump(mode="json"), allow_unicode=True, sort_keys=False))

    def method(self) -> Intervention:
        """Build the policy."""
        method: Intervention = single("policy", self.policy, INTERVENTIONS, Intervention, (NAME, "policy")).method
        return method


def entry_of(path: str, settings: dict[str, Any]) -> dict[str, Any]:
    """Write a policy as a config has it. A built-in one goes by its name, which outlasts its import path."""
    builtin = [name for name, own in INTERVENTIONS.items() if own == path]
    return ({"method": builtin[0]} if builtin else {"class": path}) | settings


def reading_of(dataset: Dataset, file: LogFile) -> tuple[dict[str, Any], list[str]]:
    """Return the settings with which such a file is read, and the columns whose values under `where` they lack."""
    columns = file.reading["columns"]["interactions"]
    private = [
        name
        for name, condition in file.reading["where"].items()
        if {value.casefold() for key in ("in", "not") for value in condition.get(key, [])} - {"", *NOBODY}
        and (plain(name) == plain(columns["user"]) or file.tested[name].nunique() > MOST_KINDS)
    ]
    where: Conditions = {name: own for name, own in file.reading["where"].items() if name not in private}
    files = {"format", "path", "interactions", "train", "valid", "test", "users", "items"}
    reading = dataset.model_dump(mode="json", exclude_defaults=True, exclude={*files, "feedback", "grades", "where"})
    reading["columns"] = {name: columns.get(name) for name in ("user", "item", "timestamp")}
    return reading | ({"where": where} if where else {}), private
