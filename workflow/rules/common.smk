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
from recaudit.warm import client
from recaudit.warm.start import start as start_warm

# A job reads its files and settings from standard input, as a study's would not fit on a command line.
RUN_SCRIPT = "printf '%s\\n' {params.files:q} {params.settings:q} | {params.script} {log:q}"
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


def upstream(role, file):
    """Name one file of the step that has this role for the job, or none if there is no such step."""

    @signed
    def path(wildcards):
        source = planned(wildcards.step).inputs.get(role)
        return f"{source.folder}/{file}" if source else []

    return path


def every(stage, file):
    """Name one file of each of the job's inputs from this stage, or with None from any."""
    return lambda wildcards: [
        f"{source.folder}/{file}" for source in planned(wildcards.step).inputs.values() if stage in (source.stage, None)
    ]


@signed
def training_rows(wildcards):
    """Name the split's parts, and the training rows after the intervention if the run has one."""
    files = {part: upstream("split", f"{part}.parquet") for part in ("train", "valid", "test")}
    files |= {"split": upstream("split", "step.json"), "kept": upstream("kept", "train.parquet")}
    return {name: path for name, find in files.items() if (path := find(wildcards))}


@signed
def context(wildcards):
    """Name the tables behind a method's context, which are those that its `needs` ask for."""
    files = {
        "user_groups": upstream("user_groups", "groups.parquet"),
        "item_groups": upstream("item_groups", "groups.parquet"),
        "categories": upstream("item_groups", "categories.parquet"),
        "valid_users": upstream("validation", "users.parquet"),
        "valid_lists": upstream("validation", "lists.parquet"),
    }
    return {name: path for name, find in files.items() if (path := find(wildcards))}


def raw_files(wildcards):
    """Name the files from outside the cache. Their content is in the step's name, so their times say nothing."""
    step = planned(wildcards.step)
    paths = [file.path for file in step.files.values() if not file.pinned]
    paths = [path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path for path in paths]
    # Snakemake has no way to name a path with braces or brackets. The job reads it all the same.
    nameable = [str(path) for path in paths if not has_braces(path) and "<" not in str(path)]
    return [ancient(path) for path in [*nameable, *(download.record for download in step.after)]]


@signed
def step_settings(wildcards):
    """Return the settings from the config that the job's script is given."""
    return json.dumps(planned(wildcards.step).settings)


@signed
def named_files(wildcards, input, output):
    """Return the rule's files by name, for its script."""
    step = planned(wildcards.step)
    raw = {} if step.stage == "download" else {name: str(file.path) for name, file in step.files.items()}
    inputs = {name: path if isinstance(path, str) else list(path) for name, path in input.items() if name != "raw"}
    return json.dumps({"input": inputs, "output": dict(output.items()), "raw": raw})


def python_script(stage):
    """Return the command that runs a stage's script.

    It is a function of the output, so that Snakemake neither takes braces in its paths for wildcards nor reruns the job
    when Python has moved.
    """
    command = f"{PYTHON} -I -S {shlex.join([client.__file__, str(script(stage))])}"
    return signed(lambda wildcards, output: command)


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
