"""`recaudit apply`: split the user's own log by a policy."""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import yaml

from recaudit import registry
from recaudit.answers import DatasetAnswers, PolicyAnswer, Status
from recaudit.checksums import checksum
from recaudit.commands.studies import NoAnswers, current_answers, one_of, plan_of
from recaudit.config.datasets import File
from recaudit.config.methods import Choice, single
from recaudit.config.schema import Study
from recaudit.data.origin import counted
from recaudit.errors import InputError
from recaudit.interventions.base import Intervention
from recaudit.plan.datasets import Source
from recaudit.plan.studies import Plan
from recaudit.questions.budget.words import flagged_groups
from recaudit.questions.wording import percent
from recaudit.retention.export import export
from recaudit.retention.files import all_or_none, refuse_existing
from recaudit.retention.logs import read_log
from recaudit.retention.select import Selection, select
from recaudit.times import DAY, PLAUSIBLE, moment, written

REMEDY = "To apply a policy all the same, name it with --policy."


def apply(
    study: str | None,
    configfile: Path,
    policy: list[str] | None,
    as_of: str | None,
    dataset: str | None,
    input: Path | None,
    out: Path,
    delete_up_to: float | None,
) -> int:
    """Write keep.csv and delete.csv, and say what was deleted and on what evidence."""
    now, plan = date_of(as_of), plan_of(configfile)
    name = one_of(study, plan.config.studies, [own for own in plan.config.run if own != "claims"], "study")
    settings = plan.config.studies[name]
    dataset = one_of(dataset, settings.datasets, settings.datasets, "dataset (with --dataset)")
    try:
        results, lacking = [own for own in current_answers(plan, name).results if own.dataset == dataset], ""
    except NoAnswers as reason:
        if not policy:
            raise InputError(f"{reason} Run it with `recaudit run`. {REMEDY}") from None
        results, lacking = [], str(reason)
    choice = named(policy, settings) if policy else chosen(results, name)
    label = " ".join([choice.name, *(f"{key}={value}" for key, value in choice.settings.items())])
    if not (choice.method.deletes or choice.method.budget_setting):
        raise InputError(f"{choice.name} is no policy that deletes rows, so there is nothing to split the log by.")
    if choice.method.budget_setting and choice.method.budget_unit == "days" and now is None:
        raise InputError(f"{label} counts back from a date. Give it, as in --as-of 2024-01-31.")
    paths, source = [out / "keep.csv", out / "delete.csv"], source_of(plan, dataset, input)
    refuse_existing(paths[::-1])
    tried = {
        found.k: own
        for found in results
        for own in found.policies
        if (own.method, own.settings) == (choice.path, choice.settings)
    }
    selection = split(source, settings, choice.method, now, paths, partial(refuse_excess, tried, delete_up_to))

    kept, rows = int(selection.keep.sum()), len(selection.keep)
    dated = now is not None and "timestamp" in source.has
    print(f"Policy: {label}" + (f", as of {written(now or 0)}." if dated else "."))
    print(f"Delete {rows - kept:,} of {rows:,} rows ({selection.deleted:.1%}): {paths[1]}")
    print(f"Keep {kept:,}: {paths[0]}")
    notes = [*spared(selection), *evidence(tried, results, source, settings)]
    if not tried:
        notes.append(f"{lacking or 'The study did not try this policy.'} So what the policy costs is not known.")
    if now is not None and not dated:
        notes.append("The log has no times, so --as-of had no effect.")
    if not choice.method.settles:
        notes.append("Apply this policy only once to the same rows. On what it kept, it would delete more again.")
    print(*notes, f"{source.rows.files['interactions'].path} was not changed.", sep="\n")
    return 0


def date_of(as_of: str | None) -> float | None:
    """Return the moment of `--as-of`. One in the future would mark rows that are not yet due."""
    if as_of is None:
        return None
    try:
        now = moment(as_of)
    except ValueError as error:
        raise InputError(f"--as-of: {error}.") from None
    # It is tomorrow already in some time zone.
    if not PLAUSIBLE[0] <= now <= time.time() + DAY:
        raise InputError(f"--as-of: {as_of} is {'too long ago' if now < PLAUSIBLE[0] else 'in the future'}.")
    return now


def split(
    source: Source,
    study: Study,
    method: Intervention,
    now: float | None,
    paths: list[Path],
    approve: Callable[[Selection], None],
) -> Selection:
    """Read the log, choose its rows, and write the two files if `approve` lets that pass and the log is unchanged."""
    path = source.rows.files["interactions"].path
    before = checksum(path)

    def refuse_change() -> None:
        if checksum(path) != before:
            raise InputError(f"{path} changed while it was read, so nothing was written. Split a copy with --input.")

    try:
        settings, files = source.whole_log("groups" in method.needs)
        located = {name: str(file.path) for name, file in files.items()}
        log, table = read_log(settings, located, study.protocol_for(source.name), study.seeds[0])
        assert table
        approve(selection := select(log, method, now))
    except InputError:
        # A line that was being written would look like a mistake in the file.
        refuse_change()
        raise
    with all_or_none(paths) as (kept, deleted):
        try:
            export(table, selection.keep, kept, deleted)
        finally:
            refuse_change()
    return selection


def refuse_excess(tried: dict[int, PolicyAnswer], allowed: float | None, selection: Selection) -> None:
    """Refuse a split that deletes far more than the study did, as a wrong date or a wrong file would."""
    deleted, due = selection.deleted, selection.keep[~(selection.later | selection.undated)]
    measured = max((max(own.deleted, own.most_deleted or 0) for own in tried.values()), default=None)
    if allowed is not None:
        excess, cause = deleted > allowed / 100, f"and --delete-up-to allows {allowed:g}%"
    elif len(due) and not due.any():
        excess, cause = True, "which is every row up to the date"
    else:
        excess = measured is not None and (deleted > measured + 0.25 or 1 - deleted < (1 - measured) / 2)
        cause = f"where the study deleted at most {measured or 0:.1%}, so its verdict may not carry over"
    if excess:
        raise InputError(
            f"this would delete {deleted:.1%} of the rows, {cause}. Check --as-of, the file, and how its times are "
            f"read. If you mean it, give --delete-up-to {math.ceil(100 * deleted)}."
        )


def spared(selection: Selection) -> Iterator[str]:
    """Count the kept rows that the policy did not judge."""
    reasons = {
        "after the date": selection.later,
        "without a real time, which may be of any age": selection.undated,
        "whose pairs the study leaves out, by `where` or for a missing id. Only a policy in days reaches those": (
            selection.unjudged
        ),
    }
    for reason, rows in reasons.items():
        if rows.any():
            yield f"Among the kept: {counted(rows.sum(), 'row')} {reason}."


def named(words: list[str], study: Study) -> Choice:
    """Return the policy that words such as `window days=60` name. It may be an entry of the study's."""
    name, *given = " ".join(words).split()
    if not all("=" in word for word in given):
        raise InputError("write a policy as its name and its settings, as in --policy window days=60.")
    # What the study sweeps must be given, and what it fixes need not be.
    entry = {key: value for key, value in study.interventions.get(name, {}).items() if not isinstance(value, list)}
    entry |= {key: yaml.safe_load(value) for key, value in (word.split("=", 1) for word in given)}
    return single(name, dict(sorted(entry.items())), registry.INTERVENTIONS, Intervention, ("--policy", name))


def chosen(results: list[DatasetAnswers], study: str) -> Choice:
    """Return the policy that the study chose, if it held. Of those for several k, it is the one that deletes least."""
    policies: list[PolicyAnswer] = []
    for found in results:
        if not (policy := found.chosen) or policy.status != Status.HOLDS:
            said = "".join(f"{own.answer} [{own.status}] " for own in found.verdicts if own.topic == "budget")
            remedy = f"To apply the nearest all the same, give --policy {policy.label}." if policy else REMEDY
            raise InputError(f"'{study}' advises no policy at k = {found.k}. {said}{remedy}")
        policies.append(policy)
    policy = min(policies, key=lambda policy: policy.deleted)
    for found in results:
        if not any(own.status == Status.HOLDS and own.label == policy.label for own in found.policies):
            raise InputError(f"{policy.label} did not hold at k = {found.k}, though it did at another. {REMEDY}")
    return single(policy.name, policy.settings | {"class": policy.method}, {}, Intervention, ())


def source_of(plan: Plan, dataset: str, other: Path | None) -> Source:
    """Return the dataset, with another file in place of its own if one is given."""
    settings = plan.config.datasets[dataset]
    if other:
        settings = settings.model_copy(
            update={"interactions": File(path=str(other)), "train": None, "valid": None, "test": None}
        )
    if settings.interactions is None:
        raise InputError(f"'{dataset}' is no single log of yours. Name the file to split with --input.")
    return Source(dataset, plan.config.model_copy(update={"datasets": {dataset: settings}}), plan.steps)


def evidence(
    tried: dict[int, PolicyAnswer], results: list[DatasetAnswers], source: Source, study: Study
) -> Iterator[str]:
    """Say what the study found of this policy at each k, and where that does not carry over."""
    for k, own in tried.items():
        yield f"In the study, at k = {k}, it kept {percent(own.kept)} of the quality on test. [{own.status}]"
        yield from filter(None, [flagged_groups(own)])
    if tried and results[0].checksums != [file.md5 for file in source.rows.files.values()]:
        yield "The study ran on other data than this file."
    if tried and (protocol := study.protocol_for(source.name)).minimizing_share < 1 and protocol.background == "full":
        yield f"The study deleted for {protocol.minimizing_share:.0%} of the users only. Here it is for all."
