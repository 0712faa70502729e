"""`recaudit check`: hold studies against their limits, for a CI job."""

import subprocess
from pathlib import Path

from recaudit.commands.run import snakemake
from recaudit.commands.studies import current_answers, one_of, plan_of
from recaudit.errors import InputError


def check(studies: list[str], configfile: Path, cores: str) -> int:
    """Print every limit with its figure, and return 1 if one is broken."""
    plan = plan_of(configfile)
    names = [one_of(name, plan.config.studies, [], "study") for name in studies]
    names = names or [name for name in plan.config.run if name in plan.config.studies]
    # Results of an earlier config, or of earlier data, must never pass for these.
    if subprocess.run(snakemake([*names, "--cores", cores, "--configfile", str(configfile)]), check=False).returncode:
        raise InputError("the studies did not finish, so nothing was checked.")

    found = [
        (f"{name}, {own.dataset}, k = {own.k}: {one.subject}: {one.message}.", one.passed)
        for name in names
        for own in current_answers(plan, name).results
        for one in own.checks
    ]
    if not found:
        raise InputError("there is nothing to check. Give the study a policy that deletes, or `questions: limits`.")
    for line, passed in sorted(found, key=lambda pair: not pair[1]):
        print(f"{'ok    ' if passed else 'BROKEN'} {line}")
    broken = sum(not passed for _, passed in found)
    print(f"{broken} of {len(found)} limits broken.")
    return int(broken > 0)
