"""Checks of how time enters the split and the policies."""

from itertools import product

from recaudit.questions.audit.findings import Findings, naming
from recaudit.runs.repeat import Repeat
from recaudit.runs.run import NEXT_TO_NOTHING, Run

MANY = 0.05


def split_checks(repeats: list[Repeat]) -> Findings:
    """Check a split that holds out each user's latest rows."""
    if not (timings := [repeat.records.split.timing for repeat in repeats if repeat.records.split.timing]):
        return
    future, ties = max(own.test_before_training for own in timings), max(own.tied_users for own in timings)
    found = (
        f"The split is by time for each user, not for all together: {future:.1%} of the test rows are older than some "
        "training row of another user. The model thus knows the future, which can flatter it. Use `cutoff` to rule "
        "that out."
    )
    yield "training rows from the future", found if future else None
    found = (
        f"For {ties:.0%} of the users, the first test row has the same timestamp as their last other row. For them "
        "ties, and so chance, decided the split."
    )
    yield "a split that ties in time decided", found if ties >= MANY else None


def cutoff_checks(repeats: list[Repeat]) -> Findings:
    """Check that a study's cutoffs are several, and independent of each other."""
    tests = {repeat.cutoff: repeat.records.split.period for repeat in repeats if repeat.records.split.period}
    if not tests:
        return
    found = "Every result rests on one cutoff. What a policy costs can change with the season, so give several."
    yield "a single cutoff", found if len(tests) == 1 else None
    rehearsed = [
        repeat.rehearsal.split.period for repeat in repeats if repeat.rehearsal and repeat.rehearsal.split.period
    ]
    shared = (
        str(cutoff)
        for (cutoff, test), valid in product(tests.items(), rehearsed)
        if min(test.end, valid.end) - max(test.start, valid.start) > MANY * (test.end - test.start)
    )
    template = (
        "The test rows after {} are also validation rows of a later cutoff. Each model's test is sound, but the test "
        "is less of an independent check on the chosen policy. Set the cutoffs two horizons apart."
    )
    yield "cutoffs that share their rows", naming(template, shared)


def policy_checks(runs: list[Run]) -> Findings:
    """Check the policies that keep the latest rows."""
    if not (timed := [run for run in runs if run.plan.uses_time and run.minimized]):
        return

    def most(run: Run) -> float:
        return max(repeat.records.kept.tied_users for repeat in run.all_repeats if repeat.records.kept)

    tied = (f"{most(run):.0%} of them under {run.label}" for run in timed if most(run) >= MANY)
    template = "Of the users who lose rows, some keep one and lose another of the same time, so chance decided: {}."
    yield "policies that ties in time decided", naming(template, tied)
    stale = (
        f"{run.mean('older_than_kept'):.0%} under {run.label}" for run in timed if run.mean("older_than_kept") > 0.5
    )
    template = (
        "The split is not by time, so many test rows are older than all that their user keeps: {}. That measures how "
        "well recent rows predict the past. Use `cutoff` to judge such a policy."
    )
    yield "recent rows tested on older ones", naming(template, stale)
    idle = (
        f"{run.label} at {repeat.cutoff}"
        for run in timed
        for repeat in run.repeats
        if repeat.cutoff and repeat.deleted("test") < NEXT_TO_NOTHING
    )
    yield "policies that delete next to nothing", naming("These are no evidence, and count in no verdict: {}.", idle)
