"""A metric, a splitter, a section and two methods with needs, written outside the package. my_audit.yaml runs them."""

import numpy as np
import pandas as pd

from recaudit.interventions.base import Intervention
from recaudit.metrics.base import Metric
from recaudit.report.cells import labels, layout, number
from recaudit.report.table import Table
from recaudit.rerankers.base import Reranker
from recaudit.sections.base import Section
from recaudit.splitters.base import Splitter


class FirstHit(Metric):
    """Whether the first item of a list is relevant."""

    label = "hit at the top"
    bounds = (0, 1)

    def measure(self, lists):
        return lists.hits[:, 0]


class TopProvider(Metric):
    """The share of all places that the most recommended provider gets."""

    level = "overall"
    topic = "providers"
    higher_is_better = False
    bounds = (0, 1)

    def measure(self, lists):
        exposure = pd.Series(lists.shown.sum(axis=0), index=lists.context.items)
        return exposure.groupby(lists.context.provider).sum().max() / exposure.sum()


class LastFew(Splitter):
    """Tests on each user's latest rows, and validates on as many before them."""

    needs = {"timestamp"}
    rows: int = 2

    def assign(self, rows, context):
        from_end = rows.groupby("user")["timestamp"].rank(method="first", ascending=False)
        return np.select([from_end <= self.rows, from_end <= 2 * self.rows], ["test", "valid"], "train")


class LatestShare(Intervention):
    """Keeps the latest part of each minimizing user's rows."""

    needs = {"timestamp"}
    budget_setting = "percent"
    budget_unit = "percent of the rows"
    percent: int

    def apply(self, rows, context):
        place = rows.groupby("user")["timestamp"].rank(method="first", ascending=False, pct=True)
        return rows[(place <= self.percent / 100) | ~rows["user"].isin(context.audience)]


class SpareTheWorst(Reranker):
    """Moves tail items up, except for the user group that did worst on validation."""

    needs = {"validation"}
    places: int = 10

    def choose(self, pool, k, context):
        worst = context.validation.users["ndcg"].groupby(context.user_group).mean().idxmin()
        moved = self.places * (context.user_group != worst).to_numpy()[:, None] * context.tail[pool.item]
        position = np.where(pool.item < 0, np.inf, np.arange(pool.item.shape[1]) - moved)
        return np.argsort(position, axis=1, kind="stable")[:, :k]


class Losers(Section):
    """Counts the users whom each run serves worse than the model on full data does."""

    title = "Who loses"
    files = ("losers",)

    def compute(self, results):
        rows = [
            run.key() | {"users": (run.per_user("ndcg") < run.baseline.per_user("ndcg")).sum(axis=1).mean()}
            for run in results.runs
        ]
        return {"losers": pd.DataFrame(rows)}

    def render(self, view):
        columns = labels("dataset", "model", "run") | {"users": number("users", ",.0f")}
        yield Table("losers", "Users who lose", "The mean over the seeds.", *layout(view.tables["losers"], columns))
