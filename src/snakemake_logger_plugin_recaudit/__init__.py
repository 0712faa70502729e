"""A Snakemake logger plugin that shows progress in place of a paragraph for each job: `--logger recaudit`.

Snakemake finds a plugin by its package's name, which is why this one lies beside `recaudit` and not within it.
"""

import logging
import sys
import time
from typing import Any

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

PLAIN_LINES = 5
PASSED_ON = ("Nothing to be done", "Unlock", "Report created")
# These only repeat that a job failed, with its whole command. The workflow ends by giving each cause.
REPEATS = ("RuleException", "Exiting because a job", "At least one job did not", "Job failed, going on")


def duration(seconds: float) -> str:
    """Write a time roughly."""
    if seconds < 90:
        return f"{seconds:.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


class LogHandler(LogHandlerBase):
    """Draws a bar on a terminal, and otherwise writes a line for each fifth of the jobs."""

    writes_to_stream, writes_to_file, needs_rulegraph = True, False, False
    has_filter, has_formatter = True, True

    def __post_init__(self) -> None:
        """Start without a bar, which appears with the first job."""
        self.stage, self.started, self.lines = "starting", time.monotonic(), 0
        self.bar: Any = None

    def emit(self, record: logging.LogRecord) -> None:
        """Follow the progress, and pass on only what a user needs to read."""
        fields, message = vars(record), record.getMessage().strip()
        event = fields.get("event")
        # An import here would load the installed recaudit before the workflow has put its own checkout first.
        if (stopping := sys.modules.get("recaudit.results.stopping")) and stopping.stopped.is_set():
            return
        if event == LogEvent.RUN_INFO:
            self.started = time.monotonic()
            self.show(0, fields["stats"]["total"])
        elif event == LogEvent.JOB_INFO:
            self.stage = fields["rule_name"]
        elif event == LogEvent.PROGRESS:
            self.show(fields["done"], fields["total"])
        elif event == LogEvent.JOB_ERROR:
            print(f"A job of {fields['rule_name']} failed. Its log is {', '.join(fields['log'])}.", file=sys.stderr)
        elif message.startswith(PASSED_ON) or (
            record.levelno >= logging.WARNING and not any(own in message for own in REPEATS)
        ):
            print(message, file=sys.stderr)

    def show(self, done: int, total: int) -> None:
        """Show the stage, the count and the time left, which assumes that the other jobs take as long as these."""
        elapsed = time.monotonic() - self.started
        left = f", about {duration(elapsed * (total - done) / done)} left" if done else ""
        status = f"{done} of {total} jobs done{left}"
        if not sys.stderr.isatty():
            if done < total and done * PLAIN_LINES >= self.lines * total:
                self.lines = done * PLAIN_LINES // total + 1
                print(f"{self.stage}: {status}", file=sys.stderr)
            return
        if self.bar is None:
            from rich.console import Console
            from rich.progress import BarColumn, Progress

            columns = "{task.description:<16}", BarColumn(), "{task.fields[status]}"
            self.bar = Progress(
                *columns, console=Console(stderr=True, soft_wrap=True), transient=True, redirect_stdout=False
            )
            self.bar.add_task(self.stage, status=status)
            self.bar.start()
        self.bar.update(self.bar.task_ids[0], description=self.stage, completed=done, total=total, status=status)
        if done == total:
            self.bar.stop()

    def close(self) -> None:
        """Take the bar away, also after a failure."""
        if self.bar:
            self.bar.stop()
        super().close()
