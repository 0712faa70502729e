"""Every metric of one run on one part: overall, for each user and for each group."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from recaudit.context import Context, Known, needed
from recaudit.errors import InputError
from recaudit.metrics import groups
from recaudit.metrics.base import Metric
from recaudit.metrics.lists import Conventions, ScoredLists
from recaudit.pairs import distinct, encode, matrix
from recaudit.protocol.labels import is_positive
from recaudit.protocol.pool import Pool, Ranking
from recaudit.protocol.pooling import pooled
from recaudit.protocol.seen import ALWAYS_SCORED, Barring, Rows, Seen
from recaudit.records import Ties
from recaudit.stats.jackknife import divide, share


@dataclass
class Evaluation:
    """The results of one run on one part."""

    metrics: dict[str, float]
    users: pd.DataFrame
    """A row for each evaluated user, with their metrics and their numbers of rows."""
    groups: pd.DataFrame
    """A row for each group of users and of items."""
    replicates: pd.DataFrame
    """The nDCG and the overall metrics, with one block of users left out in each row."""
    chance: dict[str, float]
    """For each overall metric, how far noise alone moves it."""


@dataclass
class Evaluator:
    """Scores lists. They share one index of users, and one of items, with `seen` and `context`."""

    metrics: dict[str, Metric]
    seen: Seen
    context: Context
    conventions: Conventions
    events: pd.DataFrame
    """Each user's training `events`, and how many of them were `deleted`."""
    pools_groups: bool = True

    @classmethod
    def of(
        cls,
        listed: pd.DataFrame,
        rows: Rows,
        audience: pd.Index,
        known: Known,
        metrics: dict[str, Metric],
        conventions: Conventions,
        seed: int,
    ) -> "Evaluator":
        """Lay out the rows of one run. The rule `evaluate` and the notebook API both start here."""
        users = audience.union(distinct(rows.valid["user"], rows.test["user"]))
        facts = needed(known.items, "item_groups").facts
        # An item table can have a hundred times as many items as the study does.
        used = (frame["item"] for frame in (rows.train, rows.valid, rows.test, rows.kept, listed))
        items = distinct(facts.index[facts["in_catalogue"]], *used)
        seen, threshold = rows.seen(users, items), conventions.positive_threshold
        context = Context(
            users=users,
            items=items,
            seed=seed,
            known=known,
            stream="metric",
            audience=audience,
            threshold=threshold,
            kept=seen.kept,
        )
        return cls(metrics, seen, context, conventions, rows.events(users))

    @property
    def main_view(self) -> Barring:
        """The view whose lists are stored: that of the test, or in a cutoff's rehearsal that of the validation."""
        return self.conventions.exclude_seen, self.seen.parts[0]

    def top(self, listed: pd.DataFrame, k: int) -> tuple[dict[Barring, Pool], Ties]:
        """Return each view's lists from a ranking, and how much ties decided in the main one."""
        ranking = Ranking(listed, self.context.users, self.context.items)
        # One place more than a list has shows whether its end is a tie.
        deeper = self.seen.for_each_view(
            self.conventions.exclude_seen, lambda excluded, _: ranking.pool(k + 1, excluded)
        )
        return {view: pool.top(k) for view, pool in deeper.items()}, ties(deeper[self.main_view], k)

    def __call__(self, pools: dict[Barring, Pool], rows: pd.DataFrame, part: str) -> Evaluation | None:
        """Score the lists of every view against this part's rows. Return None if no user has a positive one."""
        rules, users, items = self.conventions, self.context.users, self.context.items
        positives = rows[is_positive(rows, rules.positive_threshold)]
        relevant = matrix(positives, users, items)
        who = np.flatnonzero(relevant.count_nonzero(axis=1))
        if not len(who):
            return None
        lists = ScoredLists(
            context=replace(self.context, part=part).of_users(who),
            conventions=rules,
            item_under={mode: pools[mode, part].item[who] for mode in (rules.exclude_seen, *ALWAYS_SCORED)},
            relevant=relevant[who],
            ratings=matrix(positives, users, items, "rating" if "rating" in rows else None)[who],
            history=self.seen.history(part)[who],
            excluded=self.seen.excluded(rules.exclude_seen, part)[who],
            user_code=np.full(len(who), -1),
            item_members=[],
        )
        sizes = pd.DataFrame(
            {
                "train_rows": self.seen.train.count_nonzero(axis=1)[who],
                "deleted_rows": (self.seen.train - self.seen.on_file).count_nonzero(axis=1)[who],
                "deleted_events": self.events["deleted"].to_numpy(int)[who],
                "held_out_rows": np.bincount(encode(rows["user"], users))[who],
                "relevant_rows": lists.relevant.count_nonzero(axis=1),
            },
            index=lists.context.users,
            dtype="int32",
        )
        by_user, by_item = self.grouped(lists, sizes["train_rows"].to_numpy() > 0)
        lists = replace(lists, user_code=by_user[0].codes(), item_members=by_item[0].measured)

        per_user, samples, chance = self.measure(lists)
        listed = lists.item >= 0
        metrics = {
            **samples.iloc[0].to_dict(),
            **per_user.mean().to_dict(),
            "seen": share(lists.within(lists.history, lists.item).sum(), listed.sum()),
            "deleted": share(self.events["deleted"].sum(), self.events["events"].sum()),
            "users": len(who),
            "users_without_list": int((~listed.any(axis=1)).sum()),
            "item_groups": len(lists.item_members),
        }
        shown = lists.shown[:, lists.in_catalogue]
        tables = [groups.user_results(own, per_user, shown, rules.coverage_gap) for own in by_user]
        for table, (_, labels) in zip(tables, needed(self.context.known.user_groups, "groups").items(), strict=True):
            # This is about all of a group's minimizing users, since those who come back have newer rows than most.
            totals = self.events.groupby(labels.reindex(users)).sum()
            table["deleted"] = table["group"].map(totals["deleted"] / totals["events"]).astype(float)
        by_group = pd.concat([*tables, *(own.table for own in by_item)], ignore_index=True)
        return Evaluation(metrics, per_user.join(sizes), by_group, samples.iloc[1:], chance)

    def grouped(self, lists: ScoredLists, has_rows: np.ndarray) -> tuple[list[groups.Grouped], list[groups.Grouped]]:
        """Return every grouping of the evaluated users, and of the catalogue's items."""
        known, smallest = self.context.known, self.conventions.min_group_size
        user_labels = needed(known.user_groups, "groups").reindex(lists.context.users)
        user_labels = pooled(user_labels, smallest) if self.pools_groups else user_labels
        item_labels = needed(known.items, "item_groups").groups.reindex(self.context.items)[lists.in_catalogue]
        shown, excluded = lists.shown[:, lists.in_catalogue], lists.excluded[:, lists.in_catalogue]
        rows = self.context.item_facts["popularity"].to_numpy()[lists.in_catalogue]
        return (
            [groups.user_groups(labels, has_rows, smallest) for _, labels in user_labels.items()],
            [groups.item_groups(labels, shown, excluded, rows, smallest) for _, labels in item_labels.items()],
        )

    def measure(self, lists: ScoredLists) -> tuple[pd.DataFrame, pd.DataFrame, dict[str, float]]:
        """Return the metrics of each user, the overall ones in each sample, and what chance does to those."""
        users, per_user, samples, chance = lists.context.users, {}, {}, {}
        for name, metric in self.metrics.items():
            if metric.level == "overall":
                values = samples[name] = metric.samples(lists)
                chance[name] = metric.chance(lists)
            else:
                values = np.asarray(metric.measure(lists), float)
                if values.shape != (len(users),):
                    raise InputError(
                        f"{type(metric).__name__}.measure must return a number for each user. For one number over all "
                        "lists, give the class `level = 'overall'`."
                    )
                per_user[name] = values
            if np.isinf(values).any():
                raise InputError(f"The metric '{name}' is infinite for some lists. Return NaN where it has no value.")
        # The summaries of several metrics need the nDCG of each sample too.
        samples["ndcg"] = divide(lists.weights @ per_user["ndcg"], lists.weights.sum(axis=1))
        return pd.DataFrame(per_user, users), pd.DataFrame(samples), chance


def ties(pool: Pool, k: int) -> Ties:
    """Measure how much the tie rule decided in the top `k` of a pool that is one place deeper."""
    listed = pool.item[:, 0] >= 0
    tied = (pool.score[:, :k] == pool.score[:, k : k + 1]) & (pool.item[:, k : k + 1] >= 0)
    return Ties(
        tied_lists=share(tied.any(axis=1).sum(), listed.sum()),
        tied_places=share(tied.sum(), (pool.item[:, :k] >= 0).sum()),
    )
