"""After a failed download, build each study's report for the datasets that did arrive.

Snakemake has gone on with their runs, but a report waits for all the datasets of its study. So each such study is run
once more without the missing ones. That happens under a name of its own, so that no rule of the user's takes it for
the whole.
"""

import os
import subprocess
import sys
import tempfile
from typing import Any

import yaml

from recaudit.paths import ROOT
from recaudit.plan.steps import Step, upstream_of
from recaudit.plan.studies import Plan
from recaudit.results.messages import since_start


def failed_downloads(plan: Plan) -> set[Step]:
    """Return the downloads that this run tried in vain."""
    planned = {step for source in plan.sources.values() for step in source.downloads.values()}
    tried = (step for step in planned if since_start(plan, plan.results_dir / "logs" / f"{step.id}.log"))
    return {step for step in tried if not os.path.exists(step.record)}


def smaller_studies(plan: Plan) -> dict[str, dict[str, Any]]:
    """Return a study of the other datasets for each one that lacks nothing but what a failed download holds back."""
    failed = failed_downloads(plan)
    found: dict[str, dict[str, Any]] = {}

    def held_back(step: Step) -> bool:
        return any(failed.intersection(own.after) for own in upstream_of([step]))

    for name, tables in plan.tables.items() if failed else ():
        datasets = plan.config.studies[name].datasets
        arrived = [own for own in datasets if failed.isdisjoint(plan.sources[own].downloads.values())]
        missing = (step for step in tables.inputs.values() if not os.path.exists(step.record))
        if 0 < len(arrived) < len(datasets) and all(map(held_back, missing)):
            found[f"{name}-on-{'-'.join(arrived)}"] = {"extends": name, "datasets": arrived, "sound": None, "paper": {}}
    return {name: study for name, study in found.items() if name not in plan.config.studies}


def run_smaller(user: dict[str, Any], studies: dict[str, dict[str, Any]]) -> None:
    """Run these studies beside those of the user's config. Only their tables and reports are left to make."""
    config = user | {"run": list(studies), "studies": studies | (user.get("studies") or {})}
    with tempfile.NamedTemporaryFile("w", suffix=".yaml", encoding="utf-8") as file:
        yaml.safe_dump(config, file, sort_keys=False)
        # The run that has just failed still holds Snakemake's lock.
        options = ["--snakefile", str(ROOT / "Snakefile"), "--cores", "1", "--nolock", "--logger", "recaudit"]
        subprocess.run([sys.executable, "-P", "-m", "snakemake", *options, "--configfile", file.name], check=False)
