"""Tables in LaTeX that fit an ordinary article's page. They need only booktabs and longtable."""

import re
from itertools import groupby
from pathlib import Path

from recaudit.csvfiles import write_csv
from recaudit.report.columns import Column, parts_of
from recaudit.report.table import Cell, Table

ESCAPES = str.maketrans(
    {char: f"\\{char}" for char in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "*": "{*}", "\n": " ", "\N{NBSP}": "~"}
    | {"×": r"$\times$", "−": "$-$", "†": r"\dag{}", "‡": r"\ddag{}", "↑": r"$\uparrow$", "↓": r"$\downarrow$"}
    | {"÷": r"$\div$", "₂": "$_2$"}
)
MARKS = {"winner": "textbf", "top": "underline"}
SIGNS = {"*": r"\rlap{$^{*}$}", "†": r"\rlap{$^{\dagger}$}", "": ""}
WIDTHS = {None: 345, "column": 229, "page": 469}
"""The widths of the text in LaTeX's `article` at 10 points, with one column and with two. Few classes have less."""
MOST_LINES = 48
"""A table with more lines than this runs over several pages."""
SMALL = r"\footnotesize\setlength{\tabcolsep}{4pt}"
DOCUMENT = r"""% Every table of the study: run pdflatex on this file, or xelatex for labels outside Latin-1.
\documentclass{article}
\usepackage{booktabs,longtable}
\begin{document}
INPUTS
\end{document}
"""


def escape(text: str) -> str:
    """Return LaTeX that prints this text as it is."""
    return text.translate(ESCAPES).replace("--", "-{}-")


def breakable(text: str) -> str:
    """Escape a text, and let it break after an underscore or a slash, and within a very long word."""
    pieces = re.sub(r"([^\s_/]{18}|[_/])(?=\S)", "\\1\0", text).split("\0")
    return r"\allowbreak{}".join(map(escape, pieces))


def cell_in(column: Column, cell: Cell) -> str:
    """Set one cell, with its note below it."""
    written = breakable if column.wraps else escape
    text = (f"\\{MARKS[cell.mark]}{{{written(cell.text)}}}" if cell.mark else written(cell.text)) + SIGNS[cell.sign]
    if column.wraps:
        return rf"\raggedright {text}" + (rf"\newline{{\scriptsize {written(cell.note)}}}" if cell.note else "")
    return stacked([text, rf"\scriptsize {escape(cell.note)}"], column, "t") if cell.note else text


def stacked(lines: list[str], column: Column, anchor: str) -> str:
    """Set several lines in one cell, lined up with its neighbours at the top or the bottom."""
    align, body = "r" if column.numeric else "l", r"\\".join(lines)
    return body if len(lines) == 1 else rf"\begin{{tabular}}[{anchor}]{{@{{}}{align}@{{}}}}{body}\end{{tabular}}"


def shared_headings(columns: list[Column]) -> list[str]:
    """Return the line of headings that span several columns, with a rule below each, if there are any."""
    cells, rules, first = [], [], 1
    for heading, own in groupby(columns, lambda column: column.above):
        count = len(list(own))
        cells.append(rf"\multicolumn{{{count}}}{{c}}{{{escape(heading)}}}")
        rules += [rf"\cmidrule(lr){{{first}-{first + count - 1}}}"] if heading else []
        first += count
    return [" & ".join(cells) + r" \tabularnewline", "".join(rules)] if rules else []


def layout(columns: list[Column]) -> tuple[str, list[str], list[str]]:
    """Return the column specification, the head and the body of one part of a table."""
    spec = "".join(f"p{{{own.width:.0f}pt}}" if own.wraps else "r" if own.numeric else "l" for own in columns)
    head = " & ".join(stacked([escape(line) for line in own.lines], own, "b") for own in columns)
    rows = zip(*([cell_in(own, cell) for cell in own.cells] for own in columns), strict=True)
    body = [" & ".join(row) + r" \tabularnewline" for row in rows]
    return (
        spec,
        [r"\toprule", *shared_headings(columns), head + r" \tabularnewline", r"\midrule"],
        [*body, r"\bottomrule"],
    )


def latex(table: Table) -> str:
    """Return the table, in parts below each other if it is wide, and over several pages if it is long."""
    parts, kind = parts_of(table, WIDTHS[table.width]), "table*" if table.width == "page" else "table"
    caption = rf"\caption{{{breakable(table.title)}. {escape(table.caption)}}}\label{{tab:{table.label or table.name}}}"
    height = sum(4 + sum(max(own.height(row) for own in part) for row in range(len(table.rows))) for part in parts)
    # A longtable cannot stand in an article of two columns.
    if table.width or height + len(table.caption) / 55 <= MOST_LINES:
        lines = [rf"\begin{{{kind}}}[htbp]", r"\centering", caption, SMALL]
        for spec, head, body in map(layout, parts):
            lines += [r"\par\medskip", rf"\begin{{tabular}}{{{spec}}}", *head, *body, r"\end{tabular}"]
        return "\n".join([*lines, rf"\end{{{kind}}}", ""])
    lines = [r"\begingroup", SMALL]
    for number, (spec, head, body) in enumerate(map(layout, parts)):
        # Every longtable takes a number, and the later parts belong to the first one's.
        first = [r"\addtocounter{table}{-1}"] if number else []
        title = r"\caption[]{(continued)}" if number else caption
        lines += [
            *first,
            rf"\begin{{longtable}}{{{spec}}}",
            title + r" \\",
            *head,
            r"\endfirsthead",
            *head,
            r"\endhead",
        ]
        lines += [*body, r"\end{longtable}"]
    return "\n".join([*lines, r"\endgroup", ""])


def write_tables(tables: list[Table], folder: Path) -> None:
    """Write each table's LaTeX and CSV, and one document that holds them all."""
    tables = [table for table in tables if table.rows]
    for table in tables:
        (folder / f"{table.name}.tex").write_text(latex(table), encoding="utf-8")
        if table.data is not None:
            write_csv(table.data, folder / f"{table.name}.csv")
    inputs = "\n".join(f"\\input{{{table.name}.tex}}\\clearpage" for table in tables)
    (folder / "all.tex").write_text(DOCUMENT.replace("INPUTS", inputs or "No tables."), encoding="utf-8")
