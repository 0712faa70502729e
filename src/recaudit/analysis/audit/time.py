"""Checks of how time enters the split and the policies."""

from itertools import product

from recaudit.analysis.arms import NEXT_TO_NOTHING, Arm
from recaudit.analysis.audit.findings import Findings, naming
from recaudit.analysis.runs import Run

MANY = 0.05


def split_checks(runs: list[Run]) -> Findings:
    """Check a split that holds out each user's latest rows."""
    if not (timings := [run.records.split.timing for run in runs if run.records.split.timing]):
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


def cutoff_checks(runs: list[Run]) -> Findings:
    """Check that a study's cutoffs are several, and independent of each other."""
    tests = {run.cutoff: run.records.split.period for run in runs if run.records.split.period}
    if not tests:
        return
    found = "Every result rests on one cutoff. What a policy costs can change with the season, so give several."
    yield "a single cutoff", found if len(tests) == 1 else None
    rehearsed = [run.rehearsal.split.period for run in runs if run.rehearsal and run.rehearsal.split.period]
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


def policy_checks(arms: list[Arm]) -> Findings:
    """Check the policies that keep the latest rows."""
    if not (timed := [arm for arm in arms if arm.plan.uses_time and arm.minimized]):
        return

    def most(arm: Arm) -> float:
        return max(run.records.kept.tied_users for run in arm.all_runs if run.records.kept)

    tied = (f"{most(arm):.0%} of them under {arm.label}" for arm in timed if most(arm) >= MANY)
    template = "Of the users who lose rows, some keep one and lose another of the same time, so chance decided: {}."
    yield "policies that ties in time decided", naming(template, tied)
    stale = (
        f"{arm.mean('older_than_kept'):.0%} under {arm.label}" for arm in timed if arm.mean("older_than_kept") > 0.5
    )
    template = (
        "The split is not by time, so many test rows are older than all that their user keeps: {}. That measures how "
        "well recent rows predict the past. Use `cutoff` to judge such a policy."
    )
    yield "recent rows tested on older ones", naming(template, stale)
    idle = (
        f"{arm.label} at {run.cutoff}"
        for arm in timed
        for run in arm.runs
        if run.cutoff and run.deleted("test") < NEXT_TO_NOTHING
    )
    yield "policies that delete next to nothing", naming("These are no evidence, and count in no verdict: {}.", idle)
