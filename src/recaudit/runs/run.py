"""A study's repeats, gathered over seeds. A run is a dataset × intervention × model × re-ranker."""

import json
import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
import pandas as pd

from recaudit.metrics.catalogue import Catalogue
from recaudit.protocol.pooling import POOLED, plain_name
from recaudit.records import Match
from recaudit.runs.naming import describe, label_of
from recaudit.runs.repeat import Repeat, averaged
from recaudit.stats.intervals import Estimate, jackknife_terms
from recaudit.stats.paired import Measured

MOST_TIES = 0.5
FEWEST_USERS = 20
NEXT_TO_NOTHING = 0.02
"""A policy that deletes less than this share of the events keeps the quality whatever they are worth."""
ROWS = "rows a user"


class Run:
    """One combination of methods on one dataset, with its repeat under each seed and cutoff.

    Arrays of results are repeats × `users`, with NaN where a user was not evaluated.
    """

    def __init__(self, repeats: list[Repeat], users: pd.Index, metrics: Catalogue) -> None:
        self.all_repeats, self.users, self.metrics = repeats, users, metrics
        cutoffs = dict.fromkeys(repeat.plan.cutoff for repeat in repeats)
        self.repeats = repeats
        """The independent repeats. With several cutoffs there is one for each, the mean over its seeds."""
        if 1 < len(cutoffs) < len(repeats):
            self.repeats = [
                averaged([repeat for repeat in repeats if repeat.plan.cutoff == cutoff]) for cutoff in cutoffs
            ]
        self.cutoffs = [repeat.cutoff for repeat in self.repeats if repeat.cutoff]
        """The cutoff of each repeat, if there are any."""
        self.plan = plan = repeats[0].plan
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
        """Return the columns that name this run in a table."""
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
    def name(self) -> str:
        """Its model and its label."""
        return self.model if self.baseline is self else f"{self.model} with {self.label}"

    @property
    def minimized(self) -> bool:
        """Whether an intervention with a budget is all that sets it apart from its baseline."""
        return self.budget is not None and self.reranker == "none" and self.plan.variant is None

    @property
    def n(self) -> int | None:
        """The rows kept for each user, if that is its budget."""
        return int(self.budget.value) if self.budget and self.budget.unit == ROWS else None

    @property
    def matches(self) -> list[Match]:
        """What the search for its strength found in each repeat, if there was one."""
        records = (repeat.records for repeat in self.all_repeats if self.plan.match and repeat.records)
        return [match for own in records if (match := (own.reranked and own.reranked.match) or own.ranking.match)]

    @cached_property
    def ranked(self) -> bool:
        """Whether the model, and not the tie rule, filled most of the lists."""
        return not np.mean([repeat.ties.tied_places for repeat in self.repeats]) > MOST_TIES

    @property
    def validated(self) -> bool:
        """Whether choices can be made on validation. Ready lists may have left those rows out."""
        return self.baseline.mean("ndcg", "valid") > 0

    def thin(self, part: str = "test") -> bool:
        """Say whether too few users were tested, or had a hit, for an interval to mean what it says."""
        known = (self.baseline.per_user("train_rows", part) > 0) & self.informative(part)
        hits = (self.baseline.per_user("ndcg", part) > 0) | (self.per_user("ndcg", part) > 0)
        return bool(known.any(axis=0).sum() < FEWEST_USERS or (known & hits).any(axis=0).sum() < FEWEST_USERS / 2)

    def is_like(self, pop: "Run") -> bool:
        """Tell whether this is that floor on full data itself, under whatever name."""
        return self.floor and self.baseline is self and np.array_equal(self.seeds("ndcg"), pop.seeds("ndcg"))

    def informative(self, part: str = "test") -> np.ndarray:
        """Mark, in a column, the repeats that are evidence. A cutoff is none if a policy deletes only at others."""
        deletes = np.array([[repeat.deleted(part) >= NEXT_TO_NOTHING] for repeat in self.repeats])
        return deletes if self.cutoffs and deletes.any() else np.ones_like(deletes)

    def seeds(self, metric: str, part: str = "test") -> np.ndarray:
        """Return the metric under each seed."""
        return np.array([repeat.metrics.get(part, {}).get(metric, np.nan) for repeat in self.repeats], float)

    def mean(self, metric: str, part: str = "test") -> float:
        """Return the metric's mean over the seeds."""
        values = self.seeds(metric, part)
        return np.nan if np.isnan(values).all() else float(np.nanmean(values))

    def per_user(self, metric: str, part: str = "test") -> np.ndarray:
        """Return a column of the users' table as a seeds × users array."""
        return by_user(self, metric, part)

    def terms(self, metric: str, part: str = "test") -> np.ndarray:
        """Return a row for each seed, whose mean is the metric: a term for each user, or for each block of them."""
        if metric in self.repeats[0].users:
            return self.per_user(metric, part)
        return np.array(
            [
                jackknife_terms(repeat.metrics[part][metric], repeat.replicates[part][metric])
                for repeat in self.repeats
                if part in repeat.metrics
            ]
        )

    def measured(self, metric: str, part: str = "test") -> Measured:
        """Return what the metric's interval and comparisons need."""
        terms, freedom = self.terms(metric, part), self.most_freedom(metric, part)
        if metric in self.repeats[0].users:
            return Measured(terms, freedom=freedom)
        return Measured(terms, self.seeds(metric, part), self.chance(metric, part), freedom)

    def estimate(self, metric: str) -> Estimate:
        """Return the metric on test, with an interval that covers the sampling of users and the seeds."""
        return replace(self.measured(metric).estimate(), value=self.mean(metric))

    def minus(self, other: "Run", metric: str, part: str = "test") -> Estimate:
        """Return the difference from another run, paired within a seed and within a user or block of users."""
        return self.measured(metric, part).minus(other.measured(metric, part))

    def chance(self, metric: str, part: str) -> float:
        """Return how far noise alone moves the metric, as a mean over the seeds."""
        return float(
            pd.Series([repeat.chance.get(part, {}).get(metric, 0) for repeat in self.repeats], dtype=float).mean()
        )

    def most_freedom(self, metric: str, part: str) -> float:
        """Return the degrees of freedom that the users allow. A gap is no surer than its smallest group."""
        if self.metrics[metric].between_groups and (groups := self.compared(self.main_grouping, part)):
            return min(int(mask.any(axis=0).sum()) for mask in groups.values()) - 1
        return self.mean("users", part) - 1 if metric not in self.repeats[0].users else math.inf

    @property
    def main_grouping(self) -> str:
        """The name of the users' grouping that the gaps are about."""
        return str(self.repeats[0].labels.columns[0])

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
        found = {name: self.group_masks(name, "test", measured_only=False) for name in self.repeats[0].labels}
        return {grouping: groups for grouping, groups in found.items() if groups}

    def group_masks(self, grouping: str, part: str, measured_only: bool) -> dict[str, np.ndarray]:
        """Return a mask of each named group's evaluated users."""
        evaluated = ~np.isnan(self.per_user("ndcg", part))
        found: dict[str, np.ndarray] = {}
        for seed, repeat in enumerate(self.repeats):
            table, labels = repeat.groups, repeat.labels_on(part)[grouping].reindex(self.users)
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
def by_user(run: Run, metric: str, part: str) -> np.ndarray:
    """Read a column of a run's results. Only the latest few are held, so that memory does not grow with the repeats."""
    return np.array([repeat.users.values(metric, part, run.users) for repeat in run.repeats])


def by_model(runs: Iterable[Run]) -> Iterator[list[Run]]:
    """Yield the runs of each dataset and plain model."""
    groups: dict[tuple[str, str, bool], list[Run]] = {}
    for run in runs:
        groups.setdefault((run.dataset, run.model, run.yardstick), []).append(run)
    yield from groups.values()


def contest(runs: Iterable[Run]) -> tuple[list[Run], str]:
    """Return one dataset's baselines and the part that decides among them, which is test only if it must be."""
    baselines = [run for run in runs if run.baseline is run]
    baselines = [run for run in baselines if not run.floor] or baselines
    return baselines, "valid" if all(run.validated for run in baselines) else "test"


def best_model(runs: Iterable[Run]) -> Run:
    """Return the baseline with the highest nDCG."""
    baselines, part = contest(runs)
    return max(baselines, key=lambda run: run.mean("ndcg", part))


def advised_models(runs: list[Run]) -> list[Run]:
    """Return the models that a dataset's advice is about: the best on validation, and the best trained one."""
    validated = [run for run in runs if run.baseline is run and run.validated]
    trained = [run for run in validated if not run.ready_lists]
    return [best_model(field) for field in (validated, trained) if field]


def best_first(runs: Iterable[Run], metric: str, part: str = "test") -> list[Run]:
    """Order the runs that can be ranked on this metric. Equal values keep the config's order."""
    rankable = [run for run in runs if run.ranked and not np.isnan(run.mean(metric, part))]
    higher = bool(rankable) and rankable[0].metrics[metric].higher_is_better
    return sorted(rankable, key=lambda run: run.mean(metric, part), reverse=higher)


def lead(against: Iterable[Estimate]) -> str:
    """Judge a lead, which is `real` if the leader differs from every rival at the 5% level."""
    rivals = list(against)
    if any(rival.value == 0 or rival.p >= 0.05 for rival in rivals):
        return "within noise"
    return "real" if rivals and all(rival.p < 0.05 for rival in rivals) else "untested"
