"""The plan, and the functions through which rules look their step up in it."""

import os
import shlex
import sys
from pathlib import Path

# This checkout's package is the one that runs, and the user's own modules are importable.
SEARCH_PATH = [path for path in (Path(workflow.basedir, "src"), Path.cwd()) if path.is_dir()]
sys.path[:0] = map(str, SEARCH_PATH)

from recaudit.plan import resources as sizing
from recaudit.plan import upkeep
from recaudit.plan.startup import checked_plan
from recaudit.plan.steps import script, upstream_of
from recaudit.plan.upkeep import stamp

plan = checked_plan(config, workflow.configfiles)
CONDA = any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)
PYTHON = "PYTHONPATH={} {} -P".format(
    shlex.quote(os.pathsep.join(filter(None, [*map(str, SEARCH_PATH), os.environ.get("PYTHONPATH")]))),
    "python" if CONDA else shlex.quote(sys.executable),
)


wildcard_constraints:
    name=r"[\w.-]+",


def marker(stage):
    return f"{plan.steps.cache_dir}/{stage}/{{name}}/step.json"


def logfile(stage):
    return f"{plan.results_dir}/logs/{stage}/{{name}}.log"


def needs(stage):
    """A name holds a hash of all that made the file, so modification times say nothing."""

    def markers(wildcards):
        step = plan[stage, wildcards.name]
        return [ancient(source.marker) for source in [*step.inputs.values(), *step.after]]

    return markers


def command(stage):
    def line(wildcards):
        spec = upkeep.spec_argument(plan, plan[stage, wildcards.name])
        return f"{PYTHON} -m recaudit.job {shlex.join([str(script(stage)), spec])}"

    return line


def memory(stage):
    """Doubled on each retry. Taking `input` makes Snakemake ask again once the inputs exist."""
    return lambda wildcards, input, attempt: sizing.memory_mb(plan[stage, wildcards.name]) * 2 ** (attempt - 1)


def minutes(stage):
    return lambda wildcards, input, attempt: sizing.minutes(plan[stage, wildcards.name]) * attempt


def gpus(wildcards):
    return int(plan["train", wildcards.name].params["device"] == "cuda")


def everything_behind(target):
    """Not just the report: metrics.csv points into the cache."""
    return lambda wildcards: [ancient(step.marker) for step in upstream_of([plan.reports[target]])]


def publication(target):
    arguments = shlex.join([plan.reports[target].folder, stamp(plan, target), str(upkeep.manifest(plan, target))])
    return lambda wildcards: f"{PYTHON} -m recaudit.plan.publish {arguments}"
