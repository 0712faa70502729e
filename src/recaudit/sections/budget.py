"""How little data can be kept."""

from collections.abc import Callable, Iterator

import pandas as pd

from recaudit.analysis import budget
from recaudit.analysis.answers.budget import budget_answers, other_policies
from recaudit.analysis.arms import ROWS, advised_models
from recaudit.analysis.results import DatasetResults, StudyResults
from recaudit.analysis.verdicts.budget import budget_verdict, other_verdicts
from recaudit.answers import Verdict
from recaudit.report.cells import Row, change, labels, layout, number, text
from recaudit.report.table import Cell, Table, slug
from recaudit.report.view import Picture, View, split
from recaudit.sections.base import Section


class DataBudget(Section):
    """Judges every policy, and finds the one that deletes most while keeping enough accuracy."""

    title = "Data budget"
    files = ("budget", "policies", "cutoffs", "deleted", "deleted_groups", "harmed", "accuracy", "accuracy_seen_list")

    def compute(self, results: StudyResults) -> dict[str, pd.DataFrame]:
        """Return the verdict on every policy, and the budget of each strategy."""
        policies: list[Row] = []
        budgets: list[Row] = []
        cutoffs: list[Row] = []
        for dataset in results.datasets:
            policies += [budget.policy_row(own, results.plan.questions.user_loss) for own in dataset.policies]
            budgets += budget.budget_rows(dataset.policies, dataset.best, dataset.pop, results.plan.questions)
            cutoffs += [
                row for own in dataset.policies if own.scope == budget.OVERALL for row in budget.cutoff_rows(own)
            ]
        return {"policies": pd.DataFrame(policies), "budget": pd.DataFrame(budgets), "cutoffs": pd.DataFrame(cutoffs)}

    def answers(self, results: StudyResults, dataset: DatasetResults) -> Iterator[str]:
        """Word the budget of the best model."""
        yield from budget_answers(dataset.policies, dataset.pop, dataset.questions.keep, dataset.read.users)
        advised = advised_models(dataset.arms)
        yield from other_policies([arm for arm in dataset.arms if arm.baseline in advised])

    def verdicts(self, results: StudyResults, dataset: DatasetResults) -> Iterator[Verdict]:
        """Give the verdict on deleting data, and on any policy that has no size."""
        if dataset.policies:
            yield budget_verdict(dataset, results.plan.questions)
        advised = advised_models(dataset.arms)
        yield from other_verdicts([arm for arm in dataset.arms if arm.baseline in advised])

    def render(self, view: View) -> Iterator[Table | Picture]:
        """Draw accuracy against the budget, and list the verdicts."""
        from recaudit.report import figures
        from recaudit.report.policy_pictures import shared_axis

        summary, bands = view.tables["summary"], "Bands are 95% intervals; hollow points were decided by ties."
        yield from shared_axis(view)
        for dataset, unit, own in curves(summary):
            for place, way in enumerate(budget.WAYS[view.plan.datasets[dataset].protocol.exclude_seen]):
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


def policy_cell(row: Row) -> Cell:
    """Name a policy."""
    return Cell(f"{row['strategy']}, {row['size_setting']} = {row['at_n']:g}")


def budget_cell(row: Row) -> Cell:
    """Show a budget and whether it held on test, or else the nearest size."""
    if pd.isna(row["budget"]):
        return Cell("none", f"nearest: {row['at_n']:g}", order=1e12)
    return Cell(f"{row['budget']:g}", "confirmed" if row["confirmed"] else "not confirmed", order=row["budget"])


def verdict_cell(prefix: str) -> Callable[[Row], Cell]:
    """Show a verdict, and the group that decided it."""
    return lambda row: Cell(row[f"{prefix}verdict"], "" if row[f"{prefix}group"] == "all" else row[f"{prefix}group"])


def budget_tables(view: View) -> Iterator[Table]:
    """Lay out each model's budgets, and then all its policies."""
    questions = view.plan.questions
    verdicts = {
        "on validation": verdict_cell("valid_"),
        "kept on validation": number("valid_kept", ".1%"),
        "on test": verdict_cell(""),
        "kept on test": number("kept", ".1%"),
        "deleted": number("rows_deleted", ".0%"),
        "users harmed": number("users_harmed", ".0%"),
    }
    for metric in budget.RISKS:
        if metric in view.tables["policies"] and view.tables["policies"][metric].notna().any():
            verdicts[view.plan.metrics[metric].label] = number(metric, ".1%" if metric == "singled_out" else ".3f")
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
        f"{100 * questions.keep:g}%, and not enough if the estimate is lower. In between, the data cannot tell. "
        "Under history, 'deleted' means that the other rows are really gone, and 'seen list' that a list of every "
        "item that each user has seen is kept too. New users are left out. The share deleted is of the training "
        f"events, or without a cutoff of the training pairs. A harmed user loses more than {questions.user_loss:g} "
        "nDCG, which chance alone does to some. The measures of privacy are what one simple attacker achieves; with a "
        "seen list they are those of the full data."
    )
    chosen = (
        f"The smallest tried size that is enough on validation, or none. {meanings} The columns from that share "
        f"on are from test, and about all these users. "
        "The fairness changes are those of the study's own lists."
    )
    key = {"policy": policy_cell} | labels("history", "scope")
    for (dataset, model), own in view.by("budget", "dataset", "model"):
        columns = key | {"budget": budget_cell} | verdicts | costs
        title = f"Data budget: {dataset}, {model}"
        yield Table(slug("budget", dataset, model), title, chosen, *layout(own, columns), own, keys=3)
    for (dataset, model), own in view.by("policies", "dataset", "model"):
        columns = key | verdicts
        title = f"All policies: {dataset}, {model}"
        yield Table(slug("policies", dataset, model), title, meanings, *layout(own, columns), own, keys=3)
    columns = {"policy": policy_cell} | labels("history", "cutoff")
    columns |= {"deleted": number("rows_deleted", ".0%"), "kept on test": number("kept", ".1%")}
    caption = "The share of full nDCG that each policy keeps, at every cutoff at which it deletes something."
    for (dataset, model), own in view.by("cutoffs", "dataset", "model"):
        title = f"Each cutoff: {dataset}, {model}"
        yield Table(slug("cutoffs", dataset, model), title, caption, *layout(own, columns), own)
