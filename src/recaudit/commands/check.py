"""`recaudit check`: hold studies against their limits, for a CI job."""

import subprocess
from pathlib import Path

from recaudit.commands.run import snakemake
from recaudit.commands.studies import current_answers, one_of, plan_of, refuse_a_cut_log
from recaudit.errors import InputError


def check(studies: list[str], configfile: Path, cores: str) -> int:
    """Print each question's status and every limit with its figure, and return 1 if one is broken."""
    plan = plan_of(configfile)
    names = [one_of(name, plan.config.studies, [], "study") for name in studies]
    names = names or [name for name in plan.config.run if name in plan.config.studies]
    for name in names:
        refuse_a_cut_log(plan, name)
    # Results of an earlier config, or of earlier data, must never pass for these.
    if subprocess.run(snakemake([*names, "--cores", cores, "--configfile", str(configfile)]), check=False).returncode:
        raise InputError("the studies did not finish, so nothing was checked.")

    results = [
        (f"{name}, {own.dataset}, k = {own.k}", own) for name in names for own in current_answers(plan, name).results
    ]
    checks = [(subject, one) for subject, own in results for one in own.checks]
    for subject, own in results:
        for verdict in (verdict for verdict in [*own.verdicts, own.audit] if verdict and verdict.status):
            print(f"       {subject}: {verdict.question} [{verdict.status}]")
    if not checks:
        raise InputError("there is nothing to check. Give the study a policy that deletes, or `questions: limits`.")
    for subject, one in sorted(checks, key=lambda pair: not pair[1].passed):
        print(f"{'ok    ' if one.passed else 'BROKEN'} {subject}: {one.subject}: {one.message}.")
    broken = sum(not one.passed for _, one in checks)
    print(f"{broken} of {len(checks)} limits broken.")
    return int(broken > 0)
