# The functions through which a rule finds the inputs, settings and resources of its job.
# The wildcard `step` is a label and a hash of all that made the job's files, such as ease-full-seed1-3f9c0a1b2d4e.

import inspect
import json
import re
from functools import cache

from recaudit.job import PLANNED
from recaudit.plan import resources as sizing
from recaudit.plan.files import has_braces
from recaudit.plan.startup import explained
from recaudit.plan.state import condition, overlooked
from recaudit.plan.steps import script, upstream_of
from recaudit.results import messages
from recaudit.results.clean import clean
from recaudit.results.ownership import StudyFolder, inner_files
from recaudit.results.smaller import run_smaller, smaller_studies
from recaudit.warm import client
from recaudit.warm.start import start as start_warm

RUN_SCRIPT = "{params.job} {log:q}"
# The split's parts, and the training rows after the intervention if the run has one.
TRAINING_ROWS = {part: f"split/{part}.parquet" for part in ("train", "valid", "test")}
TRAINING_ROWS |= {"split": "split/step.json", "kept": "kept/train.parquet"}
# The tables behind a method's context, of which a job gets those that its `needs` ask for.
CONTEXT = {
    "user_groups": "user_groups/groups.parquet",
    "item_groups": "item_groups/groups.parquet",
    "categories": "item_groups/categories.parquet",
    "valid_users": "validation/users.parquet",
    "valid_lists": "validation/lists.parquet",
}
CHECKSUMS = {}


def signed(function):
    """Store a function's signature. Snakemake asks for it at every call, which adds seconds to a large dry run."""
    function.__signature__ = inspect.signature(function)
    return function


@cache
def planned(name):
    """Return the step of this name, and see to it that Snakemake repairs what is missing or damaged around it."""
    step = PLAN.step(name)
    internals.force(workflow, [stale.record for stale in overlooked(step)])
    found = step.code.checksums | {str(file.path): file.md5 for file in step.files.values()}
    if not found.items() <= CHECKSUMS.items():
        CHECKSUMS.update(found)
        os.environ.update({PLANNED: json.dumps(CHECKSUMS)})
    return step


def upstream(**files):
    """Name input files, each given as `role/file`. One is left out if no step has that role for the job."""
    wanted = [(name, *path.split("/")) for name, path in files.items()]

    @signed
    def paths(wildcards):
        sources = planned(wildcards.step).inputs
        return {name: f"{sources[role].folder}/{file}" for name, role, file in wanted if role in sources}

    return unpack(paths)


def every(stage, file):
    """Name one file of each of the job's inputs from this stage, or with None from any."""
    return lambda wildcards: [
        f"{source.folder}/{file}" for source in planned(wildcards.step).inputs.values() if stage in (source.stage, None)
    ]


@signed
def raw_files(wildcards):
    """Name the files from outside the cache. Their content is in the step's name, so their times say nothing."""
    step = planned(wildcards.step)
    paths = [file.path for file in step.files.values() if not file.pinned]
    paths = [path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path for path in paths]
    # Snakemake has no way to name a path with braces or brackets. The job reads it all the same.
    nameable = [str(path) for path in paths if not has_braces(path) and "<" not in str(path)]
    # A finished step waits for no new download, as from a mirror. Snakemake would rerun it, and all that follows.
    waits = [own.record for own in step.after if condition(step) != "whole" or condition(own) != "absent"]
    return [ancient(path) for path in [*nameable, *waits]]


@cache
def runner(stage):
    """Return the command that runs a stage's script."""
    return f"{PYTHON} -I -S {shlex.join([client.__file__, str(script(stage))])}"


@signed
def job_command(wildcards, input, output):
    """Return the command of a job. It reads its files and settings from standard input, which has no limit of size.

    As a function of the output, this is neither searched for wildcards nor a reason to rerun when Python has moved.
    """
    step = planned(wildcards.step)
    raw = {} if step.stage == "download" else {name: str(file.path) for name, file in step.files.items()}
    inputs = {name: path if isinstance(path, str) else list(path) for name, path in input.items() if name != "raw"}
    files = {"input": inputs, "output": dict(output.items()), "raw": raw}
    lines = shlex.join(map(json.dumps, [files, step.settings]))
    return f"printf '%s\\n' {lines} | {runner(step.stage)}"


@signed
def memory(wildcards, input, attempt):
    """Size the job's memory, and double it on each retry. Taking `input` makes Snakemake ask once that exists."""
    return sizing.memory_mb(planned(wildcards.step)) * 2 ** (attempt - 1)


@signed
def training_minutes(wildcards, input, attempt):
    """Size the time limit of a training job."""
    return sizing.minutes(planned(wildcards.step)) * attempt


def gpus(wildcards):
    """Ask for a GPU if the model uses one."""
    return int(planned(wildcards.step).settings["device"] == "cuda")


GPU = {"gpu": gpus} if PLAN.config.device == "cuda" else {}
INNER_FILES = inner_files(name for section in PLAN.sections() for name in section.method.files)


@cache
def report_of(study):
    """Return the step of a study's report, and see to it that it is published unless its folder shows it."""
    with explained(CONFIG_FILES):
        step, folder = PLAN.report(study), StudyFolder(RESULTS / study)
        # This comes before any job, and before --delete-all-output.
        folder.refuse_collisions(inner=INNER_FILES)
    if folder.published and not is_published(study):
        internals.force(workflow, [str(folder.path / name) for name in ["report.html", *folder.published]])
        internals.force(workflow, [step.record] if condition(step) == "absent" else [])
    return step


@cache
def is_published(study):
    """Say whether a study's folder shows the report of this config, and the cache still has that too."""
    step = PLAN.report(study)
    return StudyFolder(RESULTS / study).shows(step.name) and condition(step) != "absent"


def cached_report(file):
    """Name one file of the report that is to be published."""
    return lambda wildcards: f"{report_of(wildcards.get('study', 'claims')).folder}/{file}"


def publication(wildcards, output):
    """Return the command that copies a report into its folder."""
    study = wildcards.get("study", "claims")
    return f"{PYTHON} -m recaudit.results.publish {shlex.join([report_of(study).folder, str(RESULTS/ study)])}"


def steps_behind(wildcards):
    """List the steps behind a report, a line for each."""
    return "\n".join(step.id for step in upstream_of([report_of(wildcards.get("study", "claims"))]))


def results_of(targets):
    """Name the pages of these targets. Of those that are published, name the tables and figures too."""

    def files(wildcards):
        with explained(CONFIG_FILES):
            PLAN.prepare(targets)
        found = []
        for study in targets:
            report_of(study)
            inner = StudyFolder(RESULTS / study).published if is_published(study) else []
            names = ["report.html", *(name for name in inner if re.fullmatch(INNER_FILES, name))]
            found += [str(RESULTS / study / name) for name in names]
        return found

    return files


def one_of(names):
    """Return a wildcard's pattern for exactly these names."""
    # Snakemake would take <b> for a path variable.
    return "|".join(map(re.escape, names)).replace("<", r"\x3c")
