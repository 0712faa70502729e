"""Write the configuration, glossary and API pages from the source: python docs/reference.py"""

import inspect
import json
import re
from pathlib import Path
from pkgutil import resolve_name
from typing import Literal, get_args, get_origin

import yaml
from pydantic import BaseModel

from recaudit import api, registry
from recaudit.config.datasets import Columns, Dataset, File, Items, ListColumns, ReadyLists, Users
from recaudit.config.paper import Entrants, Paper, PaperFigure, PaperTable
from recaudit.config.protocol import Protocol
from recaudit.config.schema import Claim, Config, Departure, NecessityRecord, Printed, Questions, Study
from recaudit.data.conditions import Condition
from recaudit.metrics.base import Metric
from recaudit.models.general import REFUSED
from recaudit.models.general import catalogue as in_recbole
from recaudit.plan.grid import built_in, catalogue
from recaudit.report.page import glossary
from recaudit.runs import published
from recaudit.runs.summaries import SUMMARIES

MARK = "<!-- Below this line, docs/reference.py writes the page from the source. -->\n"
SETTINGS = {"Top level": Config, "Study": Study, "Protocol": Protocol, "Questions": Questions, "Dataset": Dataset}
SETTINGS |= {
    "Record": NecessityRecord,
    "Columns": Columns,
    "Condition": Condition,
    "Users": Users,
    "Items": Items,
    "File": File,
}
SETTINGS |= {"Ready lists": ReadyLists, "Ready lists: columns": ListColumns}
SETTINGS |= {"Paper": Paper, "Paper: tables": PaperTable, "Paper: figures": PaperFigure, "Paper: league": Entrants}
SETTINGS |= {"Printed": Printed, "Printed: differences": Departure, "Claim": Claim}


def choices(annotation):
    if get_origin(annotation) is Literal:
        return list(get_args(annotation))
    return list(dict.fromkeys(choice for argument in get_args(annotation) for choice in choices(argument)))


def code(value):
    return f"`{value if isinstance(value, str) else json.dumps(value)}`".replace("|", "\\|")


def section(title, kind, inherited=()):
    lines = [f"### {title}", "", inspect.getdoc(kind), ""]
    rows = []
    for name, field in kind.model_fields.items():
        if name not in inherited:
            empty = isinstance(field.default, BaseModel) or field.default in (None, [], {})
            default = (
                "required"
                if field.is_required() and name != "run"
                else ""
                if empty or name == "run"
                else code(field.default)
            )
            allowed = ", ".join(map(code, choices(field.annotation)))
            meaning = f"{field.description} Choices: {allowed}." if allowed else field.description
            rows.append(f"| `{field.alias or name}` | {default} | {meaning} |")
    sweeps = [f"`{key}: {json.dumps(values)}`" for key, values in getattr(kind, "default_sweep", {}).items()]
    lines += [f"Its default sweep is {', or '.join(sweeps)}.", ""] if sweeps else []
    ranges = [f"`{key}` from {low:g} to {high:g}" for key, (low, high) in getattr(kind, "match_range", {}).items()]
    lines += [f"`match` searches {', or '.join(ranges)}.", ""] if ranges else []
    if searched := getattr(kind, "default_range", None):
        lines += [f"`tune` stands for `{yaml.safe_dump(searched, default_flow_style=True, width=999).strip()}`.", ""]
    return lines + (["| key | default | meaning |", "|---|---|---|", *rows, ""] if rows else [])


def reference():
    lines = ["", "## Settings", ""]
    for title, kind in SETTINGS.items():
        lines += section(title, kind, Users.model_fields if kind is Items else ())
    models = registry.MODELS | {"recbole": registry.RECBOLE}
    for title, methods in (
        ("Splitters", registry.SPLITTERS),
        ("Interventions", registry.INTERVENTIONS),
        ("Models", models),
        ("Re-rankers", registry.RERANKERS),
    ):
        lines += [f"## {title}", ""]
        for name, path in methods.items():
            lines += section(f"`{name}`", resolve_name(path))
        if methods is models:
            lines += [f"The names are {', '.join(f'`{name}`' for name in in_recbole() if name not in REFUSED)}.", ""]
    return "\n".join(lines)


def terms():
    metrics = catalogue([built_in(name, Metric) for name in registry.METRICS]) | SUMMARIES
    lines = ["", "## Words", "", "| term | meaning |", "|---|---|"]
    lines += [f"| {term} | {meaning} |" for term, meaning in glossary().items()]
    lines += [
        "",
        "## Metrics",
        "",
        "An arrow points the better way.",
        "",
        "| column | name | meaning |",
        "|---|---|---|",
    ]
    return "\n".join(
        [*lines, *(f"| `{name}` | {info.heading} | {info.meaning} |" for name, info in metrics.items()), ""]
    )


def function(name, own):
    parameters = [one.replace(annotation=one.empty) for one in inspect.signature(own).parameters.values()]
    signature = inspect.Signature([one for one in parameters if one.name != "self"])
    text = re.sub(r"\n {8}", " ", inspect.getdoc(own)).replace("Args:\n", "")
    return [f"### `{name}`", "", f"`{name}{signature}`", "", re.sub(r"(?m)^ {4}([\w*]+):", r"- `\1`:", text), ""]


def functions():
    lines = ["", "## Functions", ""]
    for name in ("minimize", "rerank", "evaluate", "load", "compare"):
        lines += function(name, getattr(api, name))
    lines += ["## Methods of a loaded study and of its runs", ""]
    lines += function("study.run", published.StoredStudy.run) + function("study.table", published.StoredStudy.table)
    return "\n".join(lines + function("run.lists", published.StoredRun.lists))


def pages():
    """Each page's path and its text, of which the part above the mark is written by hand."""
    for name, write in {"configuration": reference, "glossary": terms, "api": functions}.items():
        path = Path(__file__).with_name(f"{name}.md")
        yield path, path.read_text(encoding="utf-8").partition(MARK)[0] + MARK + write()


if __name__ == "__main__":
    for path, text in pages():
        path.write_text(text, encoding="utf-8")
