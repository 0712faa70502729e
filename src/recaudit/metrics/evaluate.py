"""Every metric of one run on one part, overall, per user and per group."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.metrics import exposure, fairness
from recaudit.metrics.accuracy import accuracy, graded_ndcg
from recaudit.pairs import lookup, matrix
from recaudit.protocol.categories import mix, weights
from recaudit.protocol.items import Items
from recaudit.protocol.labels import is_positive
from recaudit.protocol.pool import Pool
from recaudit.protocol.seen import Seen

MEANS = ["precision", "recall", "hit", "map", "ndcg", "ndcg_held", "miscalibration", "popularity"]


@dataclass
class Evaluation:
    metrics: dict[str, float]
    users: pd.DataFrame
    groups: pd.DataFrame


@dataclass
class Evaluator:
    """`seen`, `user_groups` and the pools share one index of users, and one of items."""

    seen: Seen
    user_groups: pd.DataFrame
    items: Items
    positive_threshold: float | None
    exclude_seen: str
    min_group_size: int
    mad_gain: str
    coverage_gap: str
    entropy_over: str

    def __call__(self, lists: Pool, held_lists: Pool, rows: pd.DataFrame, part: str) -> Evaluation | None:
        """None if no user has a positive row in this part."""
        rows = rows[is_positive(rows, self.positive_threshold)]
        relevant = matrix(rows, lists.users, lists.items)
        who = np.flatnonzero(relevant.count_nonzero(axis=1))
        if not len(who):
            return None
        item, held_item, sizes = lists.item[who], held_lists.item[who], relevant.count_nonzero(axis=1)[who]
        real = item >= 0
        shown = csr_array(
            (np.ones(real.sum(), int), (np.nonzero(real)[0], item[real])), shape=(len(who), len(lists.items))
        )
        facts = self.items.facts.reindex(lists.items)
        catalogue = facts["in_catalogue"].eq(True).to_numpy()
        categories = weights(self.items.categories, lists.items)

        users = pd.DataFrame(accuracy(lookup(relevant, who[:, None], item) > 0, sizes), index=lists.users[who])
        users["ndcg_held"] = accuracy(lookup(relevant, who[:, None], held_item) > 0, sizes)["ndcg"]
        users["mad_ndcg"] = users["ndcg"]
        if self.mad_gain == "exponential":
            users["mad_ndcg"] = graded_ndcg(item, matrix(rows, lists.users, lists.items, "rating")[who])
        users["miscalibration"] = fairness.miscalibration(mix(self.seen.held[who], categories), mix(shown, categories))
        users["popularity"] = (
            shown @ facts["popularity"].fillna(0).to_numpy() / np.where(real.any(axis=1), real.sum(axis=1), np.nan)
        )

        counts = shown.sum(axis=0)
        eligible = len(who) - self.seen.excluded(self.exclude_seen, part)[who].count_nonzero(axis=0)
        by_user = [
            self.user_table(users, shown[:, catalogue], labels.iloc[who]) for _, labels in self.user_groups.items()
        ]
        by_item = [
            self.item_table(counts[catalogue], eligible[catalogue], labels.reindex(lists.items)[catalogue])
            for _, labels in self.items.groups.items()
        ]
        main, providers = (tables[0][tables[0]["measured"]] for tables in (by_user, by_item))
        history = self.seen.excluded("history", part)
        metrics = {
            **users[MEANS].mean().to_dict(),
            "repeats": share(lookup(history, who[:, None], held_item).sum(), (held_item >= 0).sum()),
            "ugf_ndcg": fairness.gap(main["ndcg"].to_numpy()),
            "ugf_coverage": fairness.gap(main["coverage_compared"].to_numpy()),
            "ndcg_ratio": fairness.ratio(main["ndcg"].to_numpy()),
            "mad": fairness.mad(main["mad_ndcg"].to_numpy()),
            "rsp": exposure.rsp(providers["rate"].to_numpy()),
            "coverage": float((counts[catalogue] > 0).mean()),
            "gini": exposure.gini(counts[catalogue]),
            "entropy": exposure.entropy(counts[catalogue], self.entropy_over),
            "tail": share(counts[(facts["popularity_group"] != "head").to_numpy()].sum(), counts.sum()),
            "seen": share(lookup(history, who[:, None], item).sum(), real.sum()),
            "users": len(who),
            "users_without_list": int((~real.any(axis=1)).sum()),
            "item_groups": len(providers),
        }
        return Evaluation(metrics, users.drop(columns="mad_ndcg"), pd.concat(by_user + by_item, ignore_index=True))

    def user_table(self, users: pd.DataFrame, shown: csr_array, labels: pd.Series) -> pd.DataFrame:
        table, members = self.groups("user", labels)
        table = table.join(pd.DataFrame([users.iloc[rows].mean() for rows in members]))
        counts = [shown[rows].sum(axis=0) for rows in members]
        table["coverage"] = table["coverage_compared"] = [(count > 0).mean() for count in counts]
        if self.coverage_gap == "equal_size":
            smallest = table["size"][table["measured"]].min()
            table["coverage_compared"] = [
                exposure.expected_coverage(count, size, smallest) if measured else np.nan
                for count, size, measured in zip(counts, table["size"], table["measured"], strict=True)
            ]
        return table

    def item_table(self, counts: np.ndarray, eligible: np.ndarray, labels: pd.Series) -> pd.DataFrame:
        table, members = self.groups("item", labels)
        table["coverage"] = [(counts[rows] > 0).mean() for rows in members]
        table["exposure"] = [share(counts[rows].sum(), counts.sum()) for rows in members]
        table["rate"] = [share(counts[rows].sum(), eligible[rows].sum()) for rows in members]
        table["measured"] &= table["rate"].notna()
        return table

    def groups(self, side: str, labels: pd.Series) -> tuple[pd.DataFrame, list[np.ndarray]]:
        """A row for each group, the one without a label included, and its members' positions."""
        codes, names = pd.factorize(labels, sort=True, use_na_sentinel=False)
        members = [np.flatnonzero(codes == code) for code in range(len(names))]
        table = pd.DataFrame(
            {"side": side, "grouping": labels.name, "group": names.astype("str"), "size": np.bincount(codes)}
        )
        return table.assign(measured=table["group"].notna() & (table["size"] >= self.min_group_size)), members


def share(part: Any, whole: Any) -> float:
    return float(part) / float(whole) if whole else np.nan


def ties(pool: Pool, k: int) -> dict[str, float]:
    """How much the tie rule decided: the shares of lists, and of places, in a tie across the cut."""
    listed = pool.item[:, 0] >= 0
    tied = (pool.score[:, :k] == pool.score[:, k : k + 1]) & (pool.item[:, k : k + 1] >= 0)
    return {
        "tied_lists": share(tied.any(axis=1).sum(), listed.sum()),
        "tied_places": share(tied.sum(), (pool.item[:, :k] >= 0).sum()),
    }
