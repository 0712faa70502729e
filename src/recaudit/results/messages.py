"""What the workflow does when a run starts and ends: it takes the results folder, and says how things went."""

import fcntl
import os
import shutil
import sys
import textwrap
from contextlib import ExitStack
from pathlib import Path

from recaudit.errors import InputError
from recaudit.plan.startup import stop
from recaudit.plan.studies import Plan
from recaudit.results.ownership import OUTDATED, StudyFolder
from recaudit.results.publish import set_aside
from recaudit.results.stopping import STOPPED, stopped
from recaudit.runs.plan import ReportRecord

LOCK = ".lock"
HELD = ExitStack()
"""Closing this gives the results folder up before the process ends."""


def begin(plan: Plan) -> None:
    """Hold the results folder until this process ends. Snakemake's own lock covers just one working directory."""
    try:
        plan.steps.cache_dir.mkdir(parents=True, exist_ok=True)
        descriptor = os.open(plan.steps.cache_dir / LOCK, os.O_WRONLY | os.O_CREAT, 0o666)
    except OSError as error:
        stop([f"cannot write to {plan.results_dir}: {error.strerror}."])
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        stop([f"another run is using {plan.results_dir.absolute()}. Wait for it, or choose another `results_dir`."])
    except OSError:
        # Some clusters mount their file systems without locks, and must still be able to run.
        pass
    os.utime(descriptor)
    HELD.callback(os.close, descriptor)


def since_start(plan: Plan, path: Path) -> bool:
    """Say whether this run wrote the file. The lock's time marks the start, by the file system's own clock."""
    return path.exists() and path.stat().st_mtime >= (plan.steps.cache_dir / LOCK).stat().st_mtime


def indented(line: str) -> str:
    """Indent a line of a report's verdicts. On a terminal, it is wrapped so that it stays indented."""
    if not sys.stderr.isatty():
        return f"  {line}"
    margin, width = " " * (4 + len(line) - len(line.lstrip())), min(shutil.get_terminal_size().columns, 120)
    return textwrap.fill(line, width, initial_indent="  ", subsequent_indent=margin)


def headlines(plan: Plan) -> str:
    """Return the answers of each report that this run published."""
    lines = []
    for target, report in plan.reports.items():
        folder = StudyFolder(plan.results_dir / target)
        if since_start(plan, folder.stamp(report.name)):
            lines += ["", target, *(indented(line) for line in ReportRecord.read(Path(report.record)).headlines)]
            lines += [f"  Summary in plain words: {folder.path / 'summary.html'}"] if target != "claims" else []
            lines.append(f"  Report: {folder.path / 'report.html'}")
    return "\n".join(lines)


def failures(plan: Plan) -> str:
    """Say why jobs failed. A report of an earlier config is moved aside, so that it is not read as this one's."""
    causes: dict[str, list[str]] = {}
    for log in sorted((plan.results_dir / "logs").glob("*/*.log")):
        if since_start(plan, log) and not stopped.is_set():
            last = log.read_text(encoding="utf-8", errors="replace").strip().rpartition("\n")[2]
            if last.startswith("Error:"):
                causes.setdefault(last, []).append(f"{log.parent.name} {log.stem}")
    lines = [headlines(plan), ""]
    lines += [
        f"{cause} [{jobs[0]}{f' and {len(jobs) - 1} more' if jobs[1:] else ''}]" for cause, jobs in causes.items()
    ]
    for target, report in plan.reports.items():
        path, outdated = plan.results_dir / target, f"{target} is incomplete. Its earlier report no longer applies"
        try:
            folder = StudyFolder(path)
            if not (folder.stamp(report.name).exists() and os.path.exists(report.record)) and set_aside(folder):
                lines.append(f"{outdated}, and is now in {path / OUTDATED}.")
        except (OSError, InputError) as error:
            lines.append(f"{outdated}, but could not be moved out of {path}: {error}")
    lines.append(STOPPED if stopped.is_set() else "Finished steps are kept: the next run does only what is missing.")
    return "\n".join(lines)
