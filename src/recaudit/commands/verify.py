"""`recaudit verify`: prove that an export follows a policy, for a CI job or an officer."""

import math
from pathlib import Path

from recaudit.commands.dates import date_of
from recaudit.commands.studies import with_own_modules
from recaudit.data.origin import counted
from recaudit.errors import InputError
from recaudit.interventions.period import Period
from recaudit.retention.compliance import overdue
from recaudit.retention.policy_file import PolicyFile
from recaudit.times import DAY, written


def verify(policy: Path, input: Path, as_of: str | None, grace_days: float) -> int:
    """Say which rows are overdue by more than the grace, and return 1 if any is."""
    with_own_modules()
    now, stored = date_of(as_of), PolicyFile.read(policy)
    if now is None and (isinstance(stored.method(), Period) or grace_days):
        raise InputError("the policy counts back from a date. Give that of the export, as in --as-of 2024-01-31.")
    found, selection = overdue(stored, input, now and now - grace_days * DAY)
    grace = f" by more than {grace_days:g} day{'s' * (grace_days != 1)}" if grace_days else ""
    print(f"Policy: keep {stored.keeps}." + (f" The export is held against it as of {written(now)}." if now else ""))
    for own in found:
        oldest = "" if own.oldest is None else f" The oldest is from {written(own.oldest)[:10]}"
        oldest += oldest and (f", and {math.floor((now - (own.oldest or 0)) / DAY):,} days old." if now else ".")
        print(f"OVERDUE {counted(own.rows, 'row')}, under the rule that {own.rule}.{oldest}")
    if selection.undated.any():
        print(f"Not verified: {counted(selection.undated.sum(), 'row')} without a real time, which may be of any age.")
    if selection.later.any() and not grace_days:
        print(f"Not verified: {counted(selection.later.sum(), 'row')} from after that moment.")
    if found and stored.left_out_of_where and not isinstance(stored.method(), Period):
        print(f"The count includes the rows that the study left out by {', '.join(stored.left_out_of_where)}.")
    print(f"{sum(own.rows for own in found):,} of {len(selection.keep):,} rows are overdue{grace}.")
    return int(bool(found))
