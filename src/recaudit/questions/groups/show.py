"""Draw and list how each group of users is served."""

from collections.abc import Iterator

import pandas as pd
from matplotlib.figure import Figure

from recaudit.report import figures
from recaudit.report.cells import change, labels, layout, number
from recaudit.report.table import Table, slug
from recaudit.report.view import Picture, View
from recaudit.runs.people import FATES

MOST_RUNS = 5


def show(view: View) -> Iterator[Table | Picture]:
    """Draw the groups' accuracy on full data, and list it for every run."""

    caption = (
        "With 95% intervals. These are raw levels, which also rise with a group's number of test rows. Unless the "
        "protocol sets holdout, that is what the panel on activity mostly shows."
    )
    for (dataset,), own in view.by("group_results", "dataset"):
        figure = figures.by_group(own[own["run"] == "full"], "model", "ndcg", view.plan.metrics["ndcg"].heading)[0]
        yield Picture(slug("groups", dataset), f"User groups on full data: {dataset}", caption, figure)
        model, advised = view.advised(dataset)
        changed = own[(own["model"] == model) & (own["run"] != "full")].dropna(subset="kept")
        if len(shown := changed[changed["run"].isin(advised or changed["run"].unique()[:MOST_RUNS])]):
            which = "the runs that validation chose" if advised else "the first runs"
            title = f"The share that each group keeps: {dataset}, {model}"
            about = f"For {which}, with 95% intervals. The table of user groups has every run."
            yield Picture(slug("groups_kept", dataset), title, about, groups_kept(shown))
    yield from result_tables(view)
    if view.last:
        yield participation_table(view.tables["participation"])


def result_tables(view: View) -> Iterator[Table]:
    """Lay out each model's results by group."""
    columns = labels("run", "grouping", "group") | {"users": number("users", ",d"), "nDCG": number("ndcg")}
    columns |= {
        "change from full": change("change"),
        "share deleted": number("deleted", ".0%"),
        "share kept": number("kept", ".1%"),
        "minus largest group": change("gap"),
        "the same, at equal test rows": change("adjusted_gap"),
        "gap p": number("gap_p_holm", ".3f"),
    }
    caption = (
        "With 95% intervals. More test rows raise nDCG whatever the model, so the gap is also given among users with "
        "equally many. Activity groups have none such unless the protocol sets holdout. The p-value is Holm-adjusted, "
        "and tests all groups together by permuting labels among such users."
    )
    for (dataset, model), own in view.by("group_results", "dataset", "model"):
        yield Table(
            slug("groups", dataset, model), f"User groups: {dataset}, {model}", caption, *layout(own, columns), own
        )


def participation_table(participation: pd.DataFrame) -> Table:
    """Lay out what became of each group's users."""
    columns = labels(*(name for name in ("dataset", "seed", "cutoff", "grouping", "group") if name in participation))
    columns |= {name.replace("_", " "): number(name, ",d") for name in ("users", *FATES)}
    caption = (
        "What became of each group's users. Filtered users had too few rows for min_user_rows or min_item_rows. Those "
        "not drawn were left out at random, by sample_users or minimizing_share."
    )
    return Table("participation", "Who was evaluated", caption, *layout(participation, columns), any_k=True)


def groups_kept(results: pd.DataFrame) -> Figure:
    """Draw the share of its nDCG that each group of users keeps under each run."""
    figure, axes = figures.by_group(results, "run", "kept", "share of nDCG kept")
    for ax in axes:
        ax.axvline(1, color="black", linewidth=1, linestyle="--")
        figures.as_percent(ax.xaxis)
    return figure
