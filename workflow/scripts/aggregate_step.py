"""Gather a study's runs, and compute its tables and answers."""

from recaudit.job import Job
from recaudit.method import build
from recaudit.runs.collect import Cached
from recaudit.runs.plan import RepeatPlan, StudyPlan, StudyRecord
from recaudit.store import write_parts, write_table
from recaudit.study.aggregate import aggregate


def main(job: Job) -> StudyRecord:
    """Write each table as a Parquet file."""
    study, runs = StudyPlan(**job.settings["study"]), [RepeatPlan(**run) for run in job.settings["runs"]]
    sections = [build(**spec) for spec in job.settings["sections"]]
    cached = Cached.of([path for paths in job.gathered.values() for path in paths])
    tables, per_user, record = aggregate(study, runs, sections, cached, job.settings["logs"], job.raw)
    job.output["tables"].mkdir()
    for name, table in tables.items():
        write_table(table, job.output["tables"] / f"{name}.parquet")
    write_parts(per_user, job.output["tables"] / "per_user.parquet")
    return record
