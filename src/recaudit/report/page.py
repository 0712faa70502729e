"""The HTML pages: one file each, with nothing to fetch."""

from base64 import b64encode
from pathlib import Path
from typing import Any

import pandas as pd
from jinja2 import Environment, FileSystemLoader, StrictUndefined

# A browser takes seconds to lay out many thousand rows, and the CSV has them all.
MOST_ROWS = 600


def render(template: str, **values: Any) -> str:
    loader = FileSystemLoader(Path(__file__).parent / "templates")
    pages = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    pages.filters["embedded"] = lambda path: "data:image/png;base64," + b64encode(path.read_bytes()).decode()
    return pages.get_template(template).render(values)


def study_page(study: dict[str, Any], tables: dict[str, pd.DataFrame], sections: list[Any], resolved: str) -> str:
    findings = tables["audit"][~tables["audit"]["passed"]].to_dict("records")
    conventions = {name: about["conventions"] for name, about in study["datasets"].items() if about["conventions"]}
    return render(
        "study.html",
        study=study,
        runs=len(tables["metrics"]),
        findings=findings,
        conventions=conventions,
        sections=sections,
        resolved=resolved,
        most_rows=MOST_ROWS,
    )


def claims_page(claims: list[dict[str, Any]], studies: dict[str, dict[str, Any]]) -> str:
    return render("claims.html", claims=claims, studies=studies)
