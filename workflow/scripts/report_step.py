"""Render a study's tables, figures and page."""

import shutil

from recaudit.config.paper import Paper
from recaudit.config.schema import NecessityRecord
from recaudit.job import Job
from recaudit.method import build
from recaudit.runs.plan import ReportRecord, StudyRecord
from recaudit.store import read_table
from recaudit.study.provenance import Provenance
from recaudit.study.report import write_report


def main(job: Job) -> ReportRecord:
    """Write every file of the study's folder."""
    paths = {path.stem: path for path in sorted(job.input["tables"].glob("*.parquet"))}
    for name in ("per_user", "replicates"):
        shutil.copyfile(paths.pop(name), job.output[name])
    tables = {name: read_table(path) for name, path in paths.items()}
    sections = [build(**spec) for spec in job.settings["sections"]]
    study, provenance = StudyRecord.read(job.input["study"]), Provenance(**job.settings["provenance"])
    paper, record = Paper(**job.settings["paper"]), NecessityRecord(**job.settings["record"])
    return write_report(study, provenance, paper, record, tables, sections, job.output)
