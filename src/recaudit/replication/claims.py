"""The papers' claims beside what each study found."""

from pathlib import Path

import pandas as pd

from recaudit.config.schema import Claim
from recaudit.report.cells import labels, layout
from recaudit.report.latex import write_tables
from recaudit.report.page import write_page
from recaudit.report.table import Table
from recaudit.runs.plan import Order, StudyRecord


def sentence(found: Order) -> str:
    """Put an order into words."""
    listed = ", ".join(f"{name} {value:.4f}" for name, value in found.order)
    return f"By {found.measure}, best first: {listed} ({found.lead})."


def write_claims(claims: list[Claim], studies: dict[str, StudyRecord], page: Path, tables: Path) -> None:
    """Write the page, and a table with a row for each claim and each order that bears on it."""
    frame = pd.DataFrame(
        {"source": claim.source, "claim": claim.text, "study": study}
        | {"dataset": outcome.answers.dataset, "k": outcome.answers.k, "result": sentence(found)}
        for claim in claims
        for study in claim.studies
        for outcome in studies[study].outcomes
        for found in outcome.orders.get(claim.question, [])
    )
    caption = "Each paper's conclusions, and what the runs of each study show."
    tables.mkdir()
    write_tables(
        [Table("claims", "Claims and results", caption, *layout(frame, labels(*frame)), frame, keys=1)], tables
    )
    write_page(page, "claims.html", claims=claims, studies=studies)
