"""`recaudit init`: write a config to start from."""

import json
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import yaml
from jinja2 import Environment, StrictUndefined

from recaudit.cli import CONFIG
from recaudit.commands.survey import Survey, survey
from recaudit.data.origin import counted
from recaudit.errors import InputError
from recaudit.paths import ROOT
from recaudit.splitters.cutoff import AUTO


def init(folder: Path, data: Path | None) -> int:
    """Write a commented config into the folder, unless it has one."""
    target = folder / CONFIG
    if os.path.lexists(target):
        raise InputError(f"{target} exists already, and was left as it is.")
    found = survey(data) if data else None
    text = (
        config_for(data, found, folder) if data and found else (ROOT / "config/demo.yaml").read_text(encoding="utf-8")
    )
    try:
        folder.mkdir(parents=True, exist_ok=True)
        target.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {target}: {error.strerror}.") from None
    for line in [*columns_chosen(found), *times_read(found), *rows_left_out(found)] if found else []:
        print(line)
    where = "" if folder == Path() else f" in {folder}"
    first = "Replace each FILL_IN in it" if ": FILL_IN" in text else "Read it through"
    print(f"Wrote {target}. {first}, and then run `recaudit run`{where}.")
    if found and ": FILL_IN" not in text:
        cores = os.cpu_count() or 1
        minutes = cpu_seconds(yaml.safe_load(text)["studies"]["retention"], found.rows) / 60 / cores
        print(f"On {counted(cores, 'core')}, that will take roughly {counted(max(round(minutes), 1), 'minute')}.")
    return 0


def cpu_seconds(study: dict[str, Any], rows: int) -> float:
    """Estimate what a study costs. docs/performance.md has the runs that this was fitted to."""
    policies = sum(len(entry.get("days") or entry["n"]) for entry in study["interventions"].values())
    cutoffs = study["protocol"].get("cutoff")
    repeats = len(study["seeds"]) if cutoffs is None else 2 * (AUTO if cutoffs == "auto" else len(cutoffs))
    # The full data and the yardsticks cost about as much as two policies.
    return 25 + repeats * (policies + 2) * (0.25 + rows / 480_000)


def config_for(data: Path, found: Survey, folder: Path) -> str:
    """Return a config that suits this file."""
    path = data.absolute()
    path = path.relative_to(folder.absolute()) if path.is_relative_to(folder.absolute()) else path
    pages = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True, keep_trailing_newline=True)
    # JSON is YAML, and keeps a user's text as text.
    pages.filters["text"] = lambda value: "FILL_IN" if value is None else json.dumps(value, ensure_ascii=False)
    template = Path(__file__).with_name("config.yaml.jinja").read_text(encoding="utf-8")
    return pages.from_string(template).render(path=str(path), found=found)


def columns_chosen(found: Survey) -> Iterator[str]:
    """Say which column was taken for what, and which compete."""
    words = {"user": "user", "item": "item", "timestamp": "time", "rating": "rating", "count": "count"}
    taken = [f"the {word} is {name!r}" for purpose, word in words.items() if (name := found.columns.get(purpose))]
    yield f"Read {counted(found.rows, 'row')}" + (f", in which {', '.join(taken)}." if taken else ".")
    for purpose in (purpose for purpose, name in found.columns.items() if name is None):
        rivals = " or ".join(map(repr, found.rivals[purpose]))
        yield f"The {words[purpose]} could be {rivals}." if rivals else f"No column is clearly the {words[purpose]}."
    for other in found.other_times:
        why = f"is the same in all rows of one {other.belongs_to}" if other.belongs_to else "seems to be another time"
        yield f"{other.name!r} {why}, so it was not taken for the time of the event."
    if "timestamp" not in found.columns:
        yield "No column holds the time of the events, so no retention period can be tried."


def times_read(found: Survey) -> Iterator[str]:
    """Say how the times were read, and which of them are odd."""

    def such_as(cells: pd.Series) -> str:
        return f"{counted(len(cells), 'row')}, such as {cells.iloc[0]!r} in {found.unit} {cells.index[0]}"

    if found.ambiguous is not None:
        fits = f"can be read as {' or as '.join(found.ambiguous)}" if found.ambiguous else "are not all written alike"
        yield f"Times such as {found.example!r} {fits}."
    if not (times := found.times):
        return
    how = f", read as {times.reading.date_format}," if times.reading.date_format else ""
    yield f"The times{how} run from {times.first} to {times.last} (UTC)."
    if len(times.missing):
        yield f"There is no real time in {such_as(times.missing)}. The study leaves such rows out."
    if len(times.stray):
        yield f"The time is far from all others in {such_as(times.stray)}. Such a time sets no date."
    if times.cutoffs:
        yield (
            f"The study goes back to {counted(len(times.cutoffs), 'date')} from {times.cutoffs[0]} to "
            f"{times.cutoffs[-1]}, and tests on the {counted(times.horizon or 0, 'day')} after each."
        )
    else:
        yield "Too few users come back over that time to test a retention period."
    if times.cutoffs and times.repeats is not None:
        choice = "having an item again counts" if times.repeats_count else "only new items count"
        yield f"Of what returning users chose then, they had had {times.repeats:.0%} before, so {choice} as a success."


def rows_left_out(found: Survey) -> Iterator[str]:
    """Say which rows the config leaves out, and which accounts the user should look at."""
    for side, counts in found.nobody.items():
        names = " or ".join(counts)
        rows = f"{sum(counts.values()):,} of {found.rows:,} rows"
        yield f"{rows} have the {side} {names}, which stands for none. They are left out."
    if found.without_ids:
        yield f"{found.without_ids:,} of {found.rows:,} rows have no user or no item. They are left out."
    if found.returns:
        yield f"{found.returns:,} of {found.rows:,} rows have a quantity of 0 or less. They are left out."
    for user, share in found.crawlers.items():
        yield f"The user {user!r} holds {share:.1%} of the rows. If that is no person, leave it out with `where`."
