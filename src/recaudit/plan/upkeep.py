"""What the workflow does around its jobs: notes at the start, messages at the end, and `clean`."""

import re
import shutil
from pathlib import Path

from recaudit.job import read_info
from recaudit.plan.publish import own_files
from recaudit.plan.steps import Step, upstream_of
from recaudit.plan.studies import Plan

KEYED = re.compile(r"[\w.-]+-[0-9a-f]{12}")


def stamp(plan: Plan, target: str) -> str:
    return f"{plan.results_dir}/{target}/.stamp-{plan.reports[target].name}"


def receipt(plan: Plan, target: str) -> str:
    """The publishing rule's output. It is not in the study's folder, whose name Snakemake might expand."""
    path = plan.steps.cache_dir / ".published" / plan.reports[target].name
    published = Path(stamp(plan, target))
    if not (published.exists() and published.with_name("report.html").exists()):
        # The folder has since been emptied, or shows another config.
        path.unlink(missing_ok=True)
    return str(path)


def manifest(plan: Plan, target: str) -> Path:
    """The list of steps behind a report. It becomes the stamp's content, which `clean` honours."""
    return plan.steps.cache_dir / ".plans" / f"{plan.reports[target].name}.txt"


def log_of(plan: Plan, step: Step) -> Path:
    return plan.results_dir / "logs" / step.stage / f"{step.name}.log"


def begin(plan: Plan) -> None:
    (plan.steps.cache_dir / ".plans").mkdir(parents=True, exist_ok=True)
    notes = {plan.specs_file: "".join(f"{step.name} {step.spec()}\n" for step in plan.steps.by_name.values())}
    for target, report in plan.reports.items():
        notes[manifest(plan, target)] = "\n".join(f"{step.stage}/{step.name}" for step in upstream_of([report]))
    for path, text in notes.items():
        # Renamed into place, since a job of another workflow may be reading it.
        path.with_suffix(".new").write_text(text, encoding="utf-8")
        path.with_suffix(".new").replace(path)
    (plan.steps.cache_dir / ".plans/started").touch()


def since_start(plan: Plan, path: Path) -> bool:
    return path.exists() and path.stat().st_mtime >= (plan.steps.cache_dir / ".plans/started").stat().st_mtime


def headlines(plan: Plan) -> str:
    lines = []
    for target, report in plan.reports.items():
        if since_start(plan, Path(stamp(plan, target))):
            lines += ["", target, *(f"  {line}" for line in read_info(Path(report.folder))["headlines"])]
            lines.append(f"  Report: {plan.results_dir / target / 'report.html'}")
    return "\n".join(lines)


def failures(plan: Plan) -> str:
    """Why jobs failed. A report of an earlier config is moved aside, so that it is not read as this one's."""
    causes: dict[str, list[str]] = {}
    for step in plan.steps.by_name.values():
        if since_start(plan, log := log_of(plan, step)):
            last = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
            if last.startswith("Error:"):
                causes.setdefault(last, []).append(f"{step.stage} {step.name}")
    lines = [headlines(plan), ""]
    lines += [
        f"{cause} [{steps[0]}{f' and {len(steps) - 1} more' if steps[1:] else ''}]" for cause, steps in causes.items()
    ]
    for target in plan.reports:
        folder = plan.results_dir / target
        if not Path(stamp(plan, target)).exists() and (files := own_files(folder)):
            for path in files:
                aside = folder / ".outdated" / path.relative_to(folder)
                aside.parent.mkdir(parents=True, exist_ok=True)
                path.replace(aside)
            lines.append(
                f"{target} is incomplete. Its earlier report no longer applies, and is now in {folder / '.outdated'}."
            )
    lines.append("Finished steps are kept: the next run does only what is missing.")
    return "\n".join(lines)


def clean(plan: Plan) -> str:
    needed = {f"{stage}/{name}" for stage, name in plan.steps.by_name}
    for path in plan.results_dir.glob("*/.stamp-*"):
        needed.update(path.read_text(encoding="utf-8").splitlines())
    removed = 0
    for folder in plan.steps.cache_dir.glob("*/*/"):
        if not KEYED.fullmatch(folder.name) or folder.is_symlink():
            continue
        for scratch in folder.glob(".partial-*"):
            shutil.rmtree(scratch)
        if f"{folder.parent.name}/{folder.name}" not in needed:
            # The marker goes first, so that an interrupted removal leaves no step that looks done.
            (folder / "step.json").unlink(missing_ok=True)
            shutil.rmtree(folder)
            (plan.results_dir / "logs" / folder.parent.name / f"{folder.name}.log").unlink(missing_ok=True)
            removed += 1
    for note in (plan.steps.cache_dir / ".plans").glob("*.*"):
        note.unlink()
    return f"Removed {removed} cached steps that no study needs."
