"""Draw and list the policies."""

from collections.abc import Callable, Iterator

import pandas as pd

from recaudit.questions.budget.figures import shared_axis
from recaudit.questions.budget.policies import WAYS
from recaudit.report import figures
from recaudit.report.cells import Row, change, labels, layout, number, text
from recaudit.report.table import Cell, Table, slug
from recaudit.report.view import Picture, View, split
from recaudit.runs.run import ROWS


def show(view: View) -> Iterator[Table | Picture]:
    """Draw accuracy against the budget, and list the policies."""
    summary, bands = view.tables["summary"], "Bands are 95% intervals; hollow points were decided by ties."
    yield from shared_axis(view)
    for dataset, unit, own in curves(summary):
        for place, way in enumerate(WAYS[view.plan.datasets[dataset].protocol.exclude_seen]):
            pop = view.outcomes[dataset].pop[way.metric]
            figure = figures.against_budget(own, way.metric, view.plan.metrics, figures.palette_of(summary), pop)
            name = slug("accuracy_seen_list" if place else "accuracy", dataset, *([] if unit == ROWS else [unit]))
            yield Picture(name, f"Accuracy against the {unit} kept, {way.condition}: {dataset}", bands, figure)
    yield from budget_tables(view)


def curves(summary: pd.DataFrame) -> Iterator[tuple[str, str, pd.DataFrame]]:
    """Yield each dataset and unit with its minimized runs and their baselines. Floors are shown only if alone."""
    for (dataset, unit), minimized in split(summary[summary["minimized"]], "dataset", "unit"):
        full = (summary["dataset"] == dataset) & (summary["run"] == "full") & summary["model"].isin(minimized["model"])
        own = pd.concat([summary[full], minimized]).sort_index()
        yield dataset, unit, own if own["floor"].all() else own[~own["floor"]]


def budget_cell(row: Row) -> Cell:
    """Show a budget, or else the nearest size."""
    if pd.isna(row["budget"]):
        return Cell("none", f"nearest: {row['at_n']:g}")
    return Cell(f"{row['budget']:g}", order=row["budget"])


def verdict_cell(prefix: str) -> Callable[[Row], Cell]:
    """Show a verdict, and the group that decided it."""
    return lambda row: Cell(row[f"{prefix}verdict"], "" if row[f"{prefix}group"] == "all" else row[f"{prefix}group"])


def budget_tables(view: View) -> Iterator[Table]:
    """Lay out each model's budgets, and then all its policies."""
    questions = view.plan.questions
    goals = " or ".join(dict.fromkeys(f"{100 * own.answers.keep:g}%" for own in view.outcomes.values()))
    verdicts = {
        "status": text("status"),
        "on validation": verdict_cell("valid_"),
        "kept on validation": number("valid_kept", ".1%"),
        "on test": verdict_cell(""),
        "kept on test": number("kept", ".1%"),
        "deleted": number("rows_deleted", ".0%"),
        "users harmed": number("users_harmed", ".0%"),
    }
    if "worst_cutoff" in view.tables["policies"]:
        verdicts |= {"worst cutoff": text("worst_cutoff"), "kept there": number("worst_kept", ".1%")}
    costs = {
        "kept by users who lose rows": number("kept_if_losing_rows", ".1%"),
        "nDCG": number("ndcg", ".3f"),
        "minus pop": change("over_pop", "+.3f"),
        "of best full model": number("share_of_best", ".0%"),
        "group ratio change": change("ndcg_ratio_change", "+.3f"),
        "Gini change": change("gini_change", "+.3f"),
    }
    meanings = (
        f"A policy is enough if the whole interval of the share of full nDCG that it keeps is at least "
        f"{goals}, and not enough if the whole interval is lower. Otherwise the data cannot tell. "
        "Under history, 'deleted' means that the other rows are really gone, and 'seen list' that a list of every "
        "item that each user has seen is kept too. New users are left out. The share deleted is of the training "
        f"events, or without a cutoff of the training pairs. A harmed user loses more than {questions.user_loss:g} "
        "nDCG, which chance alone does to some."
    )
    chosen = (
        f"The smallest tried size that holds, or else that is enough on validation, or none. {meanings} "
        "The columns from that share on are from test, and about all these users. "
        "The fairness changes are those of the study's own lists."
    )
    key = {"policy": text("run")} | labels("history", "scope")
    for (dataset, model), own in view.by("budget", "dataset", "model"):
        columns = key | {"budget": budget_cell} | verdicts | costs
        title = f"Data budget: {dataset}, {model}"
        main = model == view.outcomes[dataset].answers.budget_model
        yield Table(slug("budget", dataset, model), title, chosen, *layout(own, columns), own, keys=3, open=main)
    for (dataset, model), own in view.by("policies", "dataset", "model"):
        columns = key | verdicts
        if "returning_kept" in own and own["returning_kept"].notna().any():
            columns |= {"kept by users who return with nothing on file": number("returning_kept", ".0%")}
        title = f"All policies: {dataset}, {model}"
        yield Table(slug("policies", dataset, model), title, meanings, *layout(own, columns), own, keys=3)
    columns = {"policy": text("run")} | labels("history", "cutoff")
    columns |= {"deleted": number("rows_deleted", ".0%"), "kept on test": number("kept", ".1%")}
    caption = "The share of full nDCG that each policy keeps, at every cutoff at which it deletes something."
    for (dataset, model), own in view.by("cutoffs", "dataset", "model"):
        title = f"Each cutoff: {dataset}, {model}"
        yield Table(slug("cutoffs", dataset, model), title, caption, *layout(own, columns), own, keys=3)
