"""Write a study's report: its CSV files, its LaTeX tables, its figures and its page."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd
import yaml

from recaudit.answers import Answers, DatasetAnswers
from recaudit.config.paper import Paper
from recaudit.config.schema import NecessityRecord
from recaudit.csvfiles import write_csv
from recaudit.errors import InputError
from recaudit.report import figures
from recaudit.report.columns import parts_of
from recaudit.report.latex import write_tables
from recaudit.report.page import glossary, table_library, write_page
from recaudit.report.table import Table
from recaudit.report.view import Picture, View
from recaudit.runs.plan import ReportRecord, StudyRecord
from recaudit.runs.published import StoredStudy
from recaudit.runs.results import rows_where
from recaudit.sections.base import Section
from recaudit.store import Files
from recaudit.study.provenance import Provenance
from recaudit.study.summary import write_summary
from recaudit.study.words import worded

RERUN = "# To repeat this study, run this from the same working directory: recaudit run --configfile THIS_FILE\n"
TOP_LEVEL = ("metrics", "validation", "per_group")
# With gaps in them, these come back from Parquet as floats.
WHOLE_NUMBERS = ("n", "place", "budget", "users")


@dataclass
class Rendered:
    """What one section shows, for every k."""

    title: str
    in_appendix: bool
    tables: list[Table] = field(default_factory=list)
    pictures: list[tuple[Picture, Path]] = field(default_factory=list)


def write_report(
    study: StudyRecord,
    provenance: Provenance,
    paper: Paper,
    record: NecessityRecord,
    tables: dict[str, pd.DataFrame],
    sections: list[Section],
    out: Files,
) -> ReportRecord:
    """Write the rule's output files beside the two Parquet files, and return the lines for the terminal."""
    tables = {name: with_whole_numbers(table) for name, table in tables.items()}
    out["tables"].mkdir()
    out["figures"].mkdir()
    for name, table in tables.items():
        if len(table):
            write_csv(table, out[name] if name in TOP_LEVEL else out["tables"] / f"{name}.csv")
    facts = provenance.facts()
    out["config"].write_text(RERUN + as_yaml(provenance.config | {"provenance": facts}), encoding="utf-8")

    figures.theme()
    stored = StoredStudy(out["per_user"].parent, tables["metrics"])
    views = [view_at(k, study, provenance, tables, paper, stored) for k in study.plan.k]
    parts = [render(section, views, out["figures"], provenance.in_a_paper) for section in sections]
    write_tables([table for part in parts for table in part.tables], out["tables"])

    findings = tables["audit"][~tables["audit"]["passed"]].drop_duplicates(["dataset", "check", "finding"])
    answers, changes = [worded(outcome, len(study.plan.seeds)) for outcome in study.outcomes], provenance.changes(facts)
    document = Answers(study=study.plan.name, results=answers)
    out["answers"].write_text(document.model_dump_json(indent=1), encoding="utf-8")
    write_summary(study.plan.name, answers, record, out["summary"])
    write_page(
        out["page"],
        "study.html",
        study=study,
        provenance=provenance,
        facts=facts,
        changes=changes,
        subjects=[(subject(found, study), found) for found in answers],
        runs=len(tables["metrics"]),
        findings=findings.to_dict("records"),
        sections=[part for part in parts if part.tables or part.pictures],
        resolved=as_yaml(provenance.shown | {"provenance": facts}),
        glossary=glossary(),
        library=table_library(),
        folder=out["tables"],
        parts_of=parts_of,
        legend_of=figures.legend_of,
    )
    return ReportRecord(headlines=headlines(study, answers, changes))


def as_yaml(config: dict[str, Any]) -> str:
    """Write a config in its own order."""
    return str(yaml.safe_dump(config, allow_unicode=True, sort_keys=False))


def headlines(study: StudyRecord, answers: list[DatasetAnswers], changes: list[str]) -> list[str]:
    """Return the verdicts as lines for the terminal."""
    lines = []
    for found in answers:
        for verdict in filter(None, [*found.verdicts, found.audit]):
            status = f" [{verdict.status}]" if verdict.status else ""
            lines += [f"{subject(found, study)}: {verdict.question}{status}", f"  {verdict.answer}"]
            lines += [f"  {heading}: {text}" for heading, text in verdict.points.items()]
    return lines + ([f"These differ from the run that is repeated here: {', '.join(changes)}."] if changes else [])


def with_whole_numbers(table: pd.DataFrame) -> pd.DataFrame:
    """Return the table with its counts written without a decimal point."""
    floats = table.select_dtypes(float)
    whole = [name for name in WHOLE_NUMBERS if name in floats and (floats[name].dropna() % 1 == 0).all()]
    return table.astype(dict.fromkeys(whole, "Int64"))


def subject(found: DatasetAnswers, study: StudyRecord) -> str:
    """Name what some answers are about."""
    return f"{found.dataset}, k = {found.k}" if len(study.plan.k) > 1 else found.dataset


def view_at(
    k: int,
    study: StudyRecord,
    provenance: Provenance,
    tables: dict[str, pd.DataFrame],
    paper: Paper,
    stored: StoredStudy,
) -> View:
    """Return what the sections see of one length of list."""
    own = {name: rows_where(table, k=k) if "k" in table else table for name, table in tables.items()}
    outcomes = {outcome.answers.dataset: outcome for outcome in study.outcomes if outcome.answers.k == k}
    return View(study.plan, k, own, outcomes, provenance.edges, tables, paper, stored)


def render(section: Section, views: list[View], folder: Path, in_a_paper: bool) -> Rendered:
    """Render a section for each k, and save its figures. With several k, every name and title says which."""
    rendered = Rendered(section.title, section.from_the_papers and not in_a_paper)
    for view in views:
        for shown in section.render(view):
            if not re.fullmatch(r"\w[\w.+-]*", shown.name):
                raise InputError(f"{type(section).__name__} cannot name a file '{shown.name}'. Use `slug` for labels.")
            if len(views) > 1 and not shown.any_k:
                shown.name, shown.title = f"{shown.name}+k{view.k}", f"{shown.title}, k = {view.k}"
            if isinstance(shown, Picture):
                rendered.pictures.append((shown, figures.save(shown.figure, folder / shown.name)))
            elif shown.rows:
                rendered.tables.append(shown)
    return rendered
