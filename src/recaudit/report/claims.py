"""The papers' claims beside what each study found."""

from typing import Any

import pandas as pd

from recaudit.report.cells import layout, text
from recaudit.report.table import Table


def sentence(verdict: dict[str, Any]) -> str:
    listed = ", ".join(f"{name} {value:.4f}" for name, value in verdict["order"])
    return f"By {verdict['measure']}, best first: {listed} ({verdict['lead']})."


def claims_table(claims: list[dict[str, Any]], studies: dict[str, dict[str, Any]]) -> Table:
    frame = pd.DataFrame(
        {
            "source": claim["source"],
            "claim": claim["text"],
            "study": study,
            "dataset": dataset,
            "result": sentence(verdict),
        }
        for claim in claims
        for study in claim["studies"]
        for dataset, about in studies[study].items()
        for verdict in about["verdicts"].get(claim["question"], [])
    )
    caption = "Each paper's conclusions, and what the runs of each study show."
    return Table("claims", "Claims and results", caption, *layout(frame, {name: text(name) for name in frame}), frame)
