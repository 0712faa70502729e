"""What deleting buys in privacy."""

from collections.abc import Iterator

from recaudit.analysis import budget
from recaudit.analysis.results import rows_where
from recaudit.report.table import slug
from recaudit.report.view import Picture, View
from recaudit.sections.base import Section


class Privacy(Section):
    """Sets the accuracy that each policy keeps against what an attacker can still learn."""

    title = "Privacy"
    files = ("privacy",)

    def render(self, view: View) -> Iterator[Picture]:
        """Draw a panel for each measure of privacy, for the model that the budget is about."""
        from recaudit.report import figures

        summary = view.tables["summary"]
        for (dataset,), own in view.by("policies", "dataset"):
            model = view.outcomes[dataset].answers.budget_model or own["model"].iloc[0]
            way = budget.WAYS[view.plan.datasets[dataset].protocol.exclude_seen][0]
            points = rows_where(own, model=model, scope=budget.OVERALL, history=way.name)
            full = rows_where(summary, dataset=dataset, model=model, run="full").set_index("metric")["value"]
            risks = full[list(budget.RISKS)].dropna().to_dict()
            caption = (
                f"On test, {way.condition}. Up and to the left is better, and bars are 95% intervals. This is what one "
                "simple attacker achieves. Where a list of seen items is kept too, the risk is that of the full data."
            )
            figure = figures.against_risk(points, risks, view.plan.metrics, figures.palette_of(summary))
            yield Picture(
                slug("privacy", dataset), f"Accuracy kept against leakage: {dataset}, {model}", caption, figure
            )
