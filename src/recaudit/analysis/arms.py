"""A study's runs, gathered over seeds. An arm is a dataset × intervention × model × re-ranker."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from recaudit.analysis.intervals import Estimate, jackknife_terms
from recaudit.analysis.naming import describe, label_of
from recaudit.analysis.paired import Measured
from recaudit.analysis.runs import Run, averaged
from recaudit.metrics.catalogue import Catalogue
from recaudit.pairs import distinct
from recaudit.protocol.pooling import POOLED, plain_name

MOST_TIES = 0.5
NEXT_TO_NOTHING = 0.02
"""A policy that deletes less than this share of the events keeps the quality whatever they are worth."""
ROWS = "rows a user"


class Arm:
    """One combination of methods on one dataset, with its run under each seed and cutoff.

    Arrays of results are repeats × `users`, with NaN where a user was not evaluated.
    """

    def __init__(self, runs: list[Run], users: pd.Index, metrics: Catalogue) -> None:
        self.all_runs, self.users, self.metrics = runs, users, metrics
        cutoffs = dict.fromkeys(run.plan.cutoff for run in runs)
        self.runs = runs
        """The independent repeats. With several cutoffs there is one for each, the mean over its seeds."""
        if 1 < len(cutoffs) < len(runs):
            self.runs = [averaged([run for run in runs if run.plan.cutoff == cutoff]) for cutoff in cutoffs]
        self.cutoffs = [run.cutoff for run in self.runs if run.cutoff]
        """The cutoff of each repeat, if there are any."""
        self.plan = plan = runs[0].plan
        self.dataset, self.model, self.intervention, self.reranker = (
            plan.dataset,
            plan.model,
            plan.intervention,
            plan.reranker,
        )
        self.budget, self.floor, self.yardstick = plan.budget, plan.floor, plan.yardstick
        self.ready_lists = plan.steps.ranking.startswith("lists/")
        self.baseline = self
        """The plain model on full data, without re-ranking."""
        self.method, self.label = " + ".join(name for name, _ in plan.used) or "full", label_of(plan.used)
        self.settings = {f"{name} {key}": value for name, own in plan.used for key, value in own.items()}
        self.step, self.setting = 0, ""
        """Its place in its method's sweep, and the values that tell it from the others there."""
        size = plan.budget and plan.budget.setting
        self.strategy = describe(plan.intervention, {k: v for k, v in plan.intervention_params.items() if k != size})
        """The intervention with all its settings but its budget."""
        self.masks: dict[tuple[str, str], dict[str, np.ndarray]] = {}

    def key(self) -> dict[str, Any]:
        """Return the columns that name this arm in a table."""
        return {
            "dataset": self.dataset,
            "model": self.model,
            "run": self.label,
            "intervention": self.intervention,
            "intervention_params": json.dumps(self.plan.intervention_params, ensure_ascii=False),
            "reranker": self.reranker,
            "reranker_params": json.dumps(self.plan.reranker_params, ensure_ascii=False),
        }

    @property
    def minimized(self) -> bool:
        """Whether an intervention with a budget is all that sets it apart from its baseline."""
        return self.budget is not None and self.reranker == "none" and self.plan.variant is None

    @property
    def n(self) -> int | None:
        """The rows kept for each user, if that is its budget."""
        return int(self.budget.value) if self.budget and self.budget.unit == ROWS else None

    @cached_property
    def ranked(self) -> bool:
        """Whether the model, and not the tie rule, filled most of the lists."""
        return not np.mean([run.ties.tied_places for run in self.runs]) > MOST_TIES

    @property
    def validated(self) -> bool:
        """Whether choices can be made on validation. Ready lists may have left those rows out."""
        return self.baseline.mean("ndcg", "valid") > 0

    def is_like(self, pop: "Arm") -> bool:
        """Tell whether this is `pop` on full data itself, under whatever name."""
        return self.floor and self.baseline is self and np.array_equal(self.seeds("ndcg"), pop.seeds("ndcg"))

    def informative(self, part: str = "test") -> np.ndarray:
        """Mark, in a column, the repeats that are evidence. A cutoff is none if a policy deletes only at others."""
        deletes = np.array([[run.deleted(part) >= NEXT_TO_NOTHING] for run in self.runs])
        return deletes if self.cutoffs and deletes.any() else np.ones_like(deletes)

    def seeds(self, metric: str, part: str = "test") -> np.ndarray:
        """Return the metric under each seed."""
        return np.array([run.metrics.get(part, {}).get(metric, np.nan) for run in self.runs], float)

    def mean(self, metric: str, part: str = "test") -> float:
        """Return the metric's mean over the seeds."""
        values = self.seeds(metric, part)
        return np.nan if np.isnan(values).all() else float(np.nanmean(values))

    def per_user(self, metric: str, part: str = "test") -> np.ndarray:
        """Return a column of the users' table as a seeds × users array."""
        return by_user(self, metric, part)

    def terms(self, metric: str, part: str = "test") -> np.ndarray:
        """Return a row for each seed, whose mean is the metric: a term for each user, or for each block of them."""
        if metric in self.runs[0].users:
            return self.per_user(metric, part)
        return np.array(
            [
                jackknife_terms(run.metrics[part][metric], run.replicates[part][metric])
                for run in self.runs
                if part in run.metrics
            ]
        )

    def measured(self, metric: str, part: str = "test") -> Measured:
        """Return what the metric's interval and comparisons need."""
        terms, freedom = self.terms(metric, part), self.most_freedom(metric, part)
        if metric in self.runs[0].users:
            return Measured(terms, freedom=freedom)
        return Measured(terms, self.seeds(metric, part), self.chance(metric, part), freedom)

    def estimate(self, metric: str) -> Estimate:
        """Return the metric on test, with an interval that covers the sampling of users and the seeds."""
        return replace(self.measured(metric).estimate(), value=self.mean(metric))

    def minus(self, other: "Arm", metric: str, part: str = "test") -> Estimate:
        """Return the difference from another arm, paired within a seed and within a user or block of users."""
        return self.measured(metric, part).minus(other.measured(metric, part))

    def chance(self, metric: str, part: str) -> float:
        """Return how far noise alone moves the metric, as a mean over the seeds."""
        return float(pd.Series([run.chance.get(part, {}).get(metric, 0) for run in self.runs], dtype=float).mean())

    def most_freedom(self, metric: str, part: str) -> float:
        """Return the degrees of freedom that the users allow. A gap is no surer than its smallest group."""
        if self.metrics[metric].between_groups and (groups := self.compared(self.main_grouping, part)):
            return min(int(mask.any(axis=0).sum()) for mask in groups.values()) - 1
        return self.mean("users", part) - 1 if metric not in self.runs[0].users else math.inf

    @property
    def main_grouping(self) -> str:
        """The name of the users' grouping that the gaps are about."""
        return str(self.runs[0].labels.columns[0])

    def compared(self, grouping: str, part: str = "test") -> dict[str, np.ndarray]:
        """Return, for each group that counts in gaps, a seeds × users mask of its evaluated users."""
        masks = self.baseline.masks
        if (grouping, part) not in masks:
            masks[grouping, part] = self.baseline.group_masks(grouping, part, measured_only=True)
        return masks[grouping, part]

    @cached_property
    def members(self) -> dict[str, dict[str, np.ndarray]]:
        """The masks on test, by grouping, of the groups that can be named: those in gaps, and the new users."""
        if self.baseline is not self:
            return self.baseline.members
        found = {name: self.group_masks(name, "test", measured_only=False) for name in self.runs[0].labels}
        return {grouping: groups for grouping, groups in found.items() if groups}

    def group_masks(self, grouping: str, part: str, measured_only: bool) -> dict[str, np.ndarray]:
        """Return a mask of each named group's evaluated users."""
        evaluated = ~np.isnan(self.per_user("ndcg", part))
        found: dict[str, np.ndarray] = {}
        for seed, run in enumerate(self.runs):
            table, labels = run.groups, run.labels_on(part)[grouping].reindex(self.users)
            own = table[(table["part"] == part) & (table["side"] == "user") & (table["grouping"] == grouping)]
            wanted = own["measured"] if measured_only else own["group"].notna() & (own["group"] != POOLED)
            for group in own.loc[wanted, "group"]:
                mask = found.setdefault(group, np.zeros(evaluated.shape, bool))
                mask[seed] = evaluated[seed] & (labels == group)
        return found

    def confounded(self, grouping: str) -> bool:
        """Tell whether a grouping goes by activity while more active users have more test rows."""
        thirds = {part for name in self.members.get(grouping, {}) for part in plain_name(name).split(" × ")}
        by_activity = "activity" in grouping.split(" × ") and bool(thirds & {"low", "medium", "high"})
        sizes = self.baseline.per_user("held_out_rows")[self.baseline.per_user("train_rows") > 0]
        return by_activity and len(np.unique(sizes)) > 1


@lru_cache(maxsize=256)
def by_user(arm: Arm, metric: str, part: str) -> np.ndarray:
    """Read a column of an arm's results. Only the latest few are held, so that memory does not grow with the runs."""
    return np.array([run.users.values(metric, part, arm.users) for run in arm.runs])


def gather(runs: list[Run], metrics: Catalogue) -> list[Arm]:
    """Return the arms in the config's order, each linked to its baseline."""
    arms: list[Arm] = []
    for dataset in dict.fromkeys(run.plan.dataset for run in runs):
        own = [run for run in runs if run.plan.dataset == dataset]
        users = distinct(*(one.rows["user"] for one in {table.evaluated for run in own for table in run.users.tables}))
        together: dict[str, list[Run]] = {}
        for run in own:
            together.setdefault(run.plan.arm, []).append(run)
        arms += [Arm(seeds, users, metrics) for seeds in together.values()]
    for group in by_model(arms):
        for arm in group:
            arm.baseline = group[0]
        for method in {arm.method for arm in group}:
            number_sweep([arm for arm in group if arm.method == method])
    return arms


def number_sweep(sweep: list[Arm]) -> None:
    """Give each of one method's arms its `setting`, and its `step` in the order of those values."""
    varying = [key for key, value in sweep[0].settings.items() if any(arm.settings[key] != value for arm in sweep)]

    def order(arm: Arm) -> list[tuple[float, str]]:
        values = (arm.settings[key] for key in varying)
        return [(value, "") if isinstance(value, int | float) else (0, str(value)) for value in values]

    for step, arm in enumerate(sorted(sweep, key=order)):
        arm.step, arm.setting = step, ", ".join(str(arm.settings[key]) for key in varying)


def by_model(arms: Iterable[Arm]) -> Iterator[list[Arm]]:
    """Yield the arms of each dataset and plain model."""
    groups: dict[tuple[str, str, bool], list[Arm]] = {}
    for arm in arms:
        groups.setdefault((arm.dataset, arm.model, arm.yardstick), []).append(arm)
    yield from groups.values()


def contest(arms: Iterable[Arm]) -> tuple[list[Arm], str]:
    """Return one dataset's baselines and the part that decides among them, which is test only if it must be."""
    baselines = [arm for arm in arms if arm.baseline is arm]
    baselines = [arm for arm in baselines if not arm.floor] or baselines
    return baselines, "valid" if all(arm.validated for arm in baselines) else "test"


def best_model(arms: Iterable[Arm]) -> Arm:
    """Return the baseline with the highest nDCG."""
    baselines, part = contest(arms)
    return max(baselines, key=lambda arm: arm.mean("ndcg", part))


def advised_models(arms: list[Arm]) -> list[Arm]:
    """Return the models that a dataset's advice is about: the best on validation, and the best trained one."""
    validated = [arm for arm in arms if arm.baseline is arm and arm.validated]
    trained = [arm for arm in validated if not arm.ready_lists]
    return [best_model(field) for field in (validated, trained) if field]


def best_first(arms: Iterable[Arm], metric: str, part: str = "test") -> list[Arm]:
    """Order the arms that can be ranked on this metric. Equal values keep the config's order."""
    rankable = [arm for arm in arms if arm.ranked and not np.isnan(arm.mean(metric, part))]
    higher = bool(rankable) and rankable[0].metrics[metric].higher_is_better
    return sorted(rankable, key=lambda arm: arm.mean(metric, part), reverse=higher)


def lead(against: Iterable[Estimate]) -> str:
    """Judge a lead, which is `real` if the leader differs from every rival at the 5% level."""
    rivals = list(against)
    if any(rival.value == 0 or rival.p >= 0.05 for rival in rivals):
        return "within noise"
    return "real" if rivals and all(rival.p < 0.05 for rival in rivals) else "untested"
