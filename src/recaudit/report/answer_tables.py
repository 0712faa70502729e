"""The tables behind the answers: budgets, fronts, groups, the audit and the cost."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from recaudit.report.cells import Columns, Row, layout, metric_name, number, text
from recaudit.report.table import Cell, Table, slug


def labels(*names: str) -> Columns:
    return {name: text(name) for name in names}


def split(table: pd.DataFrame, *keys: str) -> Iterator[tuple[Any, pd.DataFrame]]:
    if len(table):
        yield from table.groupby(list(keys), sort=False)


def budget_cell(row: Row) -> Cell:
    if pd.isna(row["budget"]):
        return Cell("none", f"shown: n = {row['at_n']}", order=1e12)
    return Cell(str(row["budget"]), "confirmed" if row["confirmed"] else "not confirmed", order=row["budget"])


def budget_tables(budget: pd.DataFrame, questions: dict[str, Any]) -> Iterator[Table]:
    columns = labels("strategy", "history", "scope") | {"budget": budget_cell, "weakest group": text("group")}
    columns |= {
        "share kept": number("kept", ".0%"),
        "nDCG": number("ndcg", ".3f"),
        "of best full model": number("share_of_best", ".0%"),
    }
    columns |= {"rows deleted": number("rows_deleted", ".0%"), "users harmed": number("users_harmed", ".0%")}
    columns |= {"group ratio change": number("ndcg_ratio_change", "+.3f"), "Gini change": number("gini_change", "+.3f")}
    caption = (
        f"The smallest tried n whose validation interval lies above {questions['keep']:.0%} of the same model's "
        "full nDCG, "
        "or none; the figures are from test. The history of deleted items is either still excluded from the lists, or "
        f"forgotten. A harmed user loses more than {questions['user_loss']:g} nDCG. The fairness changes are those "
        "of the study's own lists."
    )
    for (dataset, model), own in split(budget, "dataset", "model"):
        yield Table(
            slug("budget", dataset, model), f"Data budget: {dataset}, {model}", caption, *layout(own, columns), own
        )


def front_tables(tables: dict[str, pd.DataFrame], questions: dict[str, Any]) -> Iterator[Table]:
    axes = {"accuracy": metric_name("accuracy"), "fairness": metric_name("fairness")}
    columns = labels("dataset", "model") | axes | labels("run") | {"holds on test": text("holds_on_test")}
    for role in ("accuracy", "fairness"):
        columns |= {f"{role} of full": number(f"{role}_full"), f"{role} change": number(f"{role}_change", "+.4f")}
    caption = (
        f"The fairest run on validation that loses at most {100 * questions['max_loss']:g}% of accuracy and meets "
        "any other limits; figures from test."
    )
    yield Table("recommendations", "Recommended runs", caption, *layout(tables["recommendations"], columns), open=True)

    for (dataset,), own in split(tables["fronts"], "dataset"):
        columns = (
            labels("model") | axes | labels("run") | {"accuracy on test": number("x"), "fairness on test": number("y")}
        )
        caption, own = "The runs that no other beats on both axes on validation.", own[own["on_front"]]
        yield Table(slug("fronts", dataset), f"Non-dominated runs: {dataset}", caption, *layout(own, columns), own)
    columns = (
        labels("dataset", "model")
        | axes
        | labels("method")
        | {"runs": number("runs", "d"), "hypervolume": number("hypervolume")}
    )
    caption = (
        "The area that a front's runs dominate on test, within the unit square. Each method's own front includes full."
    )
    yield Table("front_volumes", "Hypervolume of the fronts", caption, *layout(tables["front_volumes"], columns))


def group_tables(results: pd.DataFrame) -> Iterator[Table]:
    columns = labels("run", "grouping", "group") | {"users": number("users", ",d"), "nDCG": number("ndcg")}
    columns |= {
        "change from full": number("change", "+.4f"),
        "minus largest group": number("gap", "+.4f"),
        "gap p": number("gap_p_holm", ".3f"),
    }
    caption = (
        "With 95% intervals. The p-value is Holm-adjusted, and tests the gap between the best and worst group by "
        "permuting labels."
    )
    for (dataset, model), own in split(results, "dataset", "model"):
        yield Table(
            slug("groups", dataset, model), f"User groups: {dataset}, {model}", caption, *layout(own, columns), own
        )


def audit_tables(tables: dict[str, pd.DataFrame]) -> Iterator[Table]:
    yield Table(
        "audit",
        "Every check",
        "The protocol audit.",
        *layout(tables["audit"], labels("dataset", "check", "passed", "finding")),
    )
    columns = labels("dataset", "seed", "step") | {"rows": number("rows", ",d")}
    yield Table(
        "rows",
        "Where the rows went",
        "Every row that was read is counted once for each seed.",
        *layout(tables["rows"], columns),
    )


def compute_table(compute: pd.DataFrame) -> Table:
    columns = labels("dataset", "stage", "model") | {"jobs": number("jobs", "d")}
    columns |= {"CPU seconds": number("cpu_seconds", ",.0f"), "peak MB": number("peak_mb", ",d")}
    caption = (
        f"{compute['cpu_seconds'].sum() / 60:,.1f} CPU minutes from the split to the evaluation, measured when each "
        "job ran."
    )
    return Table("compute", "Compute time", caption, *layout(compute, columns))
