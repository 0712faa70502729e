"""List the checks, where the rows went, and what the study cost."""

from collections.abc import Iterator

import pandas as pd

from recaudit.questions.audit.rule_graph import rule_graph
from recaudit.report.cells import labels, layout, number
from recaudit.report.table import Cell, Table
from recaudit.report.view import Picture, View


def show(view: View) -> Iterator[Table | Picture]:
    """List the checks, the rows and the cost, and draw the rules."""

    columns = labels("dataset", "check", "passed", "finding")
    yield Table("audit", "Every check", "The protocol audit.", *layout(view.tables["audit"], columns), keys=2)
    if not view.last:
        return
    columns = labels(*view.tables["rows"].columns.drop("rows")) | {"rows": number("rows", ",d")}
    caption = "Every row that was read is counted once for each seed and cutoff."
    yield Table("rows", "Where the rows went", caption, *layout(view.tables["rows"], columns), any_k=True)

    yield winners_table(view.tables["tuning"])
    compute = view.tables["compute"]
    columns = labels("dataset", "stage", "model") | {"jobs": number("jobs", "d")}
    columns |= {"CPU seconds": number("cpu_seconds", ",.0f"), "peak MB": number("peak_mb", ",d")}
    minutes = compute["cpu_seconds"].sum() / 60
    caption = f"{minutes:,.1f} CPU minutes from the split to the evaluation, measured when each job ran."
    yield Table("compute", "Compute time", caption, *layout(compute, columns), any_k=True)
    rows = [[Cell(name), Cell(info.heading), Cell(info.meaning)] for name, info in view.plan.metrics.items()]
    header, caption = ["column", "metric", "meaning"], "An arrow points the better way."
    data = pd.DataFrame([[cell.text for cell in row] for row in rows], columns=header)
    yield Table("meanings", "What the metrics mean", caption, header, rows, data, any_k=True)
    caption = "Each box is a rule, and each arrow a cached file."
    yield Picture("rule_graph", "The rule graph", caption, rule_graph(view.edges), any_k=True)


def winners_table(tuning: pd.DataFrame) -> Table:
    """Lay out the settings that won each model's tuning."""
    winners = tuning[tuning["chosen"]] if len(tuning) else tuning
    columns = labels(*(name for name in ("dataset", "model", "run", "seed", "cutoff") if name in winners))
    keys = len(columns)
    columns |= labels("settings") | {
        "tuning score": number("valid_ndcg"),
        "best epoch": number("best_epoch", "g"),
    }
    caption = "The settings with which each model was trained. Those that are not named had their defaults. "
    caption += (
        "The tuning score is the nDCG@10 by which they were chosen. It is lower than the nDCG in validation.csv, since "
        "tuning cannot know the test pairs, and so cannot leave them out of its lists."
    )
    return Table("winners", "The winning settings", caption, *layout(winners, columns), winners, any_k=True, keys=keys)
