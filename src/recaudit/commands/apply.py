"""`recaudit apply`: split the user's own log by a policy."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from recaudit.answers import PolicyAnswer, label_of
from recaudit.checksums import checksum
from recaudit.commands.choose_policy import REMEDY, chosen, evidence, named
from recaudit.commands.dates import date_of
from recaudit.commands.studies import NoAnswers, current_answers, one_of, plan_of, refuse_a_cut_log
from recaudit.config.datasets import File
from recaudit.config.methods import Choice
from recaudit.data.origin import counted
from recaudit.data.tables import is_parquet
from recaudit.errors import InputError
from recaudit.interventions.period import conditions_of
from recaudit.plan.datasets import Source
from recaudit.plan.studies import Plan
from recaudit.retention.export import export
from recaudit.retention.files import all_or_none, refuse_existing
from recaudit.retention.logs import read_log
from recaudit.retention.policy_file import NAME, Applied, Evidence, PolicyFile, entry_of, reading_of
from recaudit.retention.select import Selection, select
from recaudit.retention.sql import Database
from recaudit.times import written


def apply(
    study: str | None,
    configfile: Path,
    policy: list[str] | None,
    as_of: str | None,
    dataset: str | None,
    input: Path | None,
    out: Path,
    delete_up_to: float | None,
    sql: str | None = None,
    table: str | None = None,
) -> int:
    """Write the rows to keep, those to delete and the policy, and say what was deleted and on what evidence."""
    now, database, plan = date_of(as_of), Database.named(sql, table), plan_of(configfile)
    name = one_of(study, plan.config.studies, [own for own in plan.config.run if own != "claims"], "study")
    settings = plan.config.studies[name]
    dataset = one_of(dataset, settings.datasets, settings.datasets, "dataset (with --dataset)")
    try:
        results, lacking = [own for own in current_answers(plan, name).results if own.dataset == dataset], ""
    except NoAnswers as reason:
        if not policy:
            raise InputError(f"{reason} Run it with `recaudit run`. {REMEDY}") from None
        results, lacking = [], str(reason)
    if not policy:
        refuse_a_cut_log(plan, name)
    choice = named(policy, settings) if policy else chosen(results, name)
    method, label, source = choice.method, label_of(choice.name, choice.settings), source_of(plan, dataset, input)
    refuse_unfit(choice, now)
    tried = {
        found.k: own
        for found in results
        for own in found.policies
        if (own.method, own.settings) == (choice.path, choice.settings)
    }
    path, entry = source.rows.files["interactions"].path, entry_of(choice.path, choice.settings)
    keep, delete = (out / f"{rows}.{'parquet' if is_parquet(path) else 'csv'}" for rows in ("keep", "delete"))
    texts = dict.fromkeys(
        [out / NAME] * (not has_policy(out / NAME, entry)) + [out / "delete.sql"] * bool(database), ""
    )
    refuse_existing([delete, keep, *texts])

    before = checksum(path)
    with unchanged(path, before):
        how, files = source.whole_log("groups" in method.needs)
        located = {role: str(file.path) for role, file in files.items()}
        log, file = read_log(how, located, settings.protocol_for(dataset), settings.seeds[0], conditions_of(method))
        assert file
        if not database:
            file.forget_cells()
        selection = select(log, method, now)
        refuse_excess(tried, delete_up_to, selection)
    kept, rows = int(selection.keep.sum()), len(selection.keep)
    dated = now is not None and "timestamp" in source.has
    if database:
        texts[out / "delete.sql"] = database.script(method, now or 0, file, log, selection)
    if out / NAME in texts:
        answers = plan.results_dir / name / "answers.json"
        reading, private = reading_of(source.settings, file)
        texts[out / NAME] = PolicyFile(
            format="recaudit-policy",
            version=1,
            keeps=method.what_is_kept() or label,
            policy=entry,
            as_of=written(now or 0) if dated else None,
            reading=reading,
            left_out_of_where=private,
            applied=Applied(checksum=before, rows=rows, deleted=rows - kept),
            evidence=Evidence.of(name, results[0], tried[results[0].k], checksum(answers)) if tried else None,
        ).text()
    with all_or_none([keep, *texts, delete]) as (kept_rows, *streams, deleted_rows), unchanged(path, before):
        export(file.table, selection.keep, kept_rows, deleted_rows)
        for stream, text in zip(streams, texts.values(), strict=True):
            stream.write(text.encode())

    print(f"Policy: {label}" + (f", as of {written(now or 0)}." if dated else "."))
    print(f"Delete {rows - kept:,} of {rows:,} rows ({selection.deleted:.1%}): {delete}")
    print(f"Keep {kept:,}: {keep}")
    notes = [*spared(selection), *evidence(tried, results, source, settings)]
    if not tried:
        notes.append(f"{lacking or 'The study did not try this policy.'} So what the policy costs is not known.")
    if now is not None and not dated:
        notes.append("The log has no times, so --as-of had no effect.")
    if not method.settles:
        notes.append("Apply this policy only once to the same rows. On what it kept, it would delete more again.")
    if database:
        notes.append(f"{out / 'delete.sql'} deletes the same rows from the table. {database.caution}".strip())
    notes.append(
        f"{out / NAME} {'records the' if out / NAME in texts else 'already has this'} policy, for `recaudit verify`."
    )
    print(*notes, f"{path} was not changed.", sep="\n")
    return 0


def refuse_unfit(choice: Choice, now: float | None) -> None:
    """Raise unless the method can split a log as of this date."""
    if not (choice.method.deletes or choice.method.budget_setting):
        raise InputError(f"{choice.name} is no policy that deletes rows, so there is nothing to split the log by.")
    if choice.method.budget_setting and choice.method.budget_unit == "days" and now is None:
        raise InputError(f"{choice.name} counts back from a date. Give it, as in --as-of 2024-01-31.")


def has_policy(path: Path, entry: dict[str, Any]) -> bool:
    """Say whether this file records the same policy already, as it does when that is applied every month."""
    with suppress(InputError):
        return PolicyFile.read(path).policy == entry
    return False


@contextmanager
def unchanged(path: Path, before: str) -> Iterator[None]:
    """Raise if the log has changed by the end of the block. A half-written line would look like a mistake in it."""
    try:
        yield
    finally:
        if checksum(path) != before:
            raise InputError(f"{path} changed while it was read, so nothing was written. Split a copy with --input.")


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
