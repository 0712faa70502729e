"""Minimize or rebalance the training rows."""

from recaudit.context import Known
from recaudit.interventions.effect import effect
from recaudit.interventions.period import Period
from recaudit.interventions.planned import kept_rows
from recaudit.job import Job
from recaudit.method import build
from recaudit.records import InterventionRecord
from recaudit.store import read_table, write_table


def main(job: Job) -> InterventionRecord:
    """Write the training rows after the intervention."""
    # Users' own classes are promised ids as plain text.
    rows = read_table(job.input["train"], compact=isinstance(build(**job.settings["method"]), Period))
    kept, events = kept_rows(rows, job.input, job.settings, Known.read(job.input))
    write_table(kept, job.output["kept"])
    write_table(events, job.output["events"])
    return effect(rows, kept, job.settings["positive_threshold"])
