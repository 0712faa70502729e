"""A recommender in any language or environment, which is run as a command."""

import re
import shlex
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
from pydantic import Field, field_validator

from recaudit.data import plain
from recaudit.data.origin import Ledger
from recaudit.errors import InputError
from recaudit.models.base import Model, Scorer, Training
from recaudit.models.lists import check, in_order
from recaudit.pairs import among
from recaudit.records import RankingRecord

LAST_LINES = 8


class Command(Model):
    """Runs a program of yours, which learns from the kept events and writes each user's list."""

    command: str = Field(
        description="A shell command. It reads the files `{train}` and `{users}`, and writes `{k}` items for each user "
        "to `{lists}`. It can also be given `{as_of}` and `{seed}`."
    )
    code: list[str] = Field([], description="The files that it runs or reads. A change in one of them reruns it.")

    @field_validator("command")
    @classmethod
    def names_its_files(cls, command: str) -> str:
        """Refuse a command that could not know what the policy kept, or where to write."""
        if "{train}" not in command or "{lists}" not in command:
            raise ValueError("the command must be given {train} to learn from, and {lists} to write to")
        return command

    def files(self) -> list[str]:
        """Return its code."""
        return self.code

    def fit(self, data: Training) -> Scorer:
        """Refuse, since a command gives lists and no scores."""
        raise InputError("A command writes lists, and cannot be fitted as other models are.")

    def rank(
        self, events: pd.DataFrame, data: Training, depth: int, folder: Path
    ) -> tuple[pd.DataFrame, RankingRecord]:
        """Run the command on these events, and check its lists as ready lists are checked."""
        audience, ledger = data.context.audience, Ledger("the command's lists")
        with tempfile.TemporaryDirectory(dir=folder) as scratch:
            files = {name: Path(scratch, f"{name}.csv").absolute() for name in ("train", "users", "lists")}
            events = events.sort_values("timestamp", kind="stable") if "timestamp" in events else events
            events.drop(columns="events", errors="ignore").to_csv(files["train"], index=False)
            audience.to_frame(name="user").to_csv(files["users"], index=False)
            self.run(files | {"k": depth, "seed": data.context.seed, "as_of": round(data.context.as_of or 0)})
            if not files["lists"].exists():
                raise InputError(f"The command `{self.command}` wrote no file to {{lists}}.")
            lists = plain.lists(str(files["lists"]), {}, ledger=ledger)
        mismatches = check(lists, audience, data.items, f"The lists of `{self.command}`")
        ranking = in_order(lists[among(lists["user"], audience)], data.context.seed)
        return ranking, RankingRecord(mismatches=mismatches, notes=ledger.notes)

    def run(self, values: dict[str, object]) -> None:
        """Fill in the command and run it. Its output goes to the job's log, and its last lines into any error."""
        # Other braces stay as they are, as awk and the shell need them. Quotes around a name give way to ours.
        names = rf"""(["']?)\{{({"|".join(values)})\}}\1"""
        line = re.sub(names, lambda found: shlex.quote(str(values[found[2]])), self.command)
        done = subprocess.run(
            ["bash", "-o", "pipefail", "-ec", line],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            check=False,
        )
        print(done.stdout)
        if done.returncode:
            last = " | ".join(done.stdout.strip().splitlines()[-LAST_LINES:]) or "(none)"
            raise InputError(
                f"The command `{self.command}` failed with status {done.returncode}. Its last lines: {last}"
            )
