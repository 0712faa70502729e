"""A study's runs, gathered over seeds. An arm is a dataset × intervention × model × re-ranker."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from recaudit.analysis.intervals import Estimate, over_seeds, over_users

# For each metric, whether more is better.
HIGHER = {
    **dict.fromkeys(["precision", "recall", "hit", "map", "ndcg", "ndcg_held"], True),
    **{"repeats": False, "ugf_ndcg": False, "ugf_coverage": False, "ndcg_ratio": True},
    **{"miscalibration": False, "mad": False, "rsp": False, "coverage": True, "gini": False},
    **{"popularity": False, "entropy": True, "tail": True},
    **{"distance": False, "distance_relative": False, "hypervolume": True},
}
UNBOUNDED = {"popularity", "miscalibration", "rsp", "hypervolume"}
MOST_TIES = 0.5


@dataclass
class Run:
    plan: dict[str, Any]
    info: dict[str, dict[str, Any]]
    """What each of its steps recorded, by role."""
    metrics: dict[str, dict[str, float]]
    """By part."""
    users: pd.DataFrame
    groups: pd.DataFrame
    labels: pd.DataFrame
    """The users' groups, one column a grouping."""
    lists_checksum: str = ""
    ties: dict[str, float] = field(default_factory=dict)


def describe(name: str, settings: dict[str, Any]) -> str:
    return f"{name} ({', '.join(f'{key} {value}' for key, value in settings.items())})" if settings else name


class Arm:
    def __init__(self, runs: list[Run], users: pd.Index) -> None:
        self.runs, self.users, plan = runs, users, runs[0].plan
        self.dataset: str = plan["dataset"]
        self.model: str = plan["model"]
        self.intervention: str = plan["intervention"]
        self.reranker: str = plan["reranker"]
        self.n: int | None = plan["n"]
        self.floor: bool = plan["floor"]
        self.baseline = self
        """The same model on full data, without re-ranking."""
        used = [role for role, neutral in (("intervention", "full"), ("reranker", "none")) if plan[role] != neutral]
        self.method = " + ".join(plan[role] for role in used) or "full"
        self.label = " + ".join(describe(plan[role], plan[f"{role}_params"]) for role in used) or "full"
        self.strategy = describe(self.intervention, {k: v for k, v in plan["intervention_params"].items() if k != "n"})
        self.arrays: dict[tuple[str, str], np.ndarray] = {}

    def key(self) -> dict[str, Any]:
        return {"dataset": self.dataset, "model": self.model, "run": self.label} | {
            name: json.dumps(value, ensure_ascii=False) if isinstance(value := self.runs[0].plan[name], dict) else value
            for name in ("intervention", "intervention_params", "reranker", "reranker_params")
        }

    @property
    def minimized(self) -> bool:
        """By a strategy alone."""
        return self.n is not None and self.reranker == "none"

    @cached_property
    def ranked(self) -> bool:
        """False if the tie rule, not the model, filled most of the lists."""
        return not np.mean([run.ties["tied_places"] for run in self.runs]) > MOST_TIES

    @property
    def validated(self) -> bool:
        """Whether choices can be made on validation. Ready lists may have left those rows out."""
        return self.baseline.mean("ndcg", "valid") > 0

    def seeds(self, metric: str, part: str = "test") -> np.ndarray:
        return np.array([run.metrics.get(part, {}).get(metric, np.nan) for run in self.runs], float)

    def mean(self, metric: str, part: str = "test") -> float:
        return over_seeds(self.seeds(metric, part)).value

    def per_user(self, metric: str, part: str = "test") -> np.ndarray:
        if (metric, part) not in self.arrays:
            values = self.arrays[metric, part] = np.full((len(self.runs), len(self.users)), np.nan)
            for row, run in zip(values, self.runs, strict=True):
                own = run.users["part"].to_numpy() == part
                row[run.users["code"].to_numpy()[own]] = run.users[metric].to_numpy()[own]
        return self.arrays[metric, part]

    def estimate(self, metric: str) -> Estimate:
        return over_users(self.per_user(metric)) if metric in self.runs[0].users else over_seeds(self.seeds(metric))

    def minus(self, other: "Arm", metric: str) -> Estimate:
        """Paired within a seed, and within a user where the metric is a mean over users."""
        if metric in self.runs[0].users:
            return over_users(self.per_user(metric) - other.per_user(metric))
        return over_seeds(self.seeds(metric) - other.seeds(metric))

    @cached_property
    def members(self) -> dict[str, dict[str, np.ndarray]]:
        """By grouping and group, a seeds × users mask. Groups too small to measure are left out."""
        if self.baseline is not self:
            return self.baseline.members
        found: dict[str, dict[str, np.ndarray]] = {}
        for seed, run in enumerate(self.runs):
            table, labels = run.groups, run.labels.reindex(self.users)
            measured = table[(table["part"] == "test") & (table["side"] == "user") & table["measured"]]
            for grouping, group in zip(measured["grouping"], measured["group"], strict=True):
                mask = found.setdefault(grouping, {}).setdefault(
                    group, np.zeros((len(self.runs), len(self.users)), bool)
                )
                mask[seed] = labels[grouping] == group
        return found


def gather(runs: list[Run]) -> list[Arm]:
    """Arms in the config's order, each linked to its baseline."""
    arms: list[Arm] = []
    for dataset in dict.fromkeys(run.plan["dataset"] for run in runs):
        own = [run for run in runs if run.plan["dataset"] == dataset]
        users = pd.Index(sorted({user for run in own for user in run.users["user"].unique().tolist()}), dtype="str")
        together: dict[str, list[Run]] = {}
        for run in own:
            run.users["code"] = users.get_indexer(run.users["user"])
            together.setdefault(
                json.dumps({k: v for k, v in run.plan.items() if k not in ("seed", "steps")}), []
            ).append(run)
        arms += [Arm(seeds, users) for seeds in together.values()]
    for group in by_model(arms):
        for arm in group:
            arm.baseline = group[0]
    return arms


def by_model(arms: Iterable[Arm]) -> Iterator[list[Arm]]:
    groups: dict[tuple[str, str], list[Arm]] = {}
    for arm in arms:
        groups.setdefault((arm.dataset, arm.model), []).append(arm)
    yield from groups.values()


def contest(arms: Iterable[Arm]) -> tuple[list[Arm], str]:
    """One dataset's baselines, and the part that decides among them: test only if some have no validation score."""
    baselines = [arm for arm in arms if arm.baseline is arm]
    baselines = [arm for arm in baselines if not arm.floor] or baselines
    return baselines, "valid" if all(arm.validated for arm in baselines) else "test"


def best_model(arms: Iterable[Arm]) -> Arm:
    baselines, part = contest(arms)
    return max(baselines, key=lambda arm: arm.mean("ndcg", part))


def best_first(arms: Iterable[Arm], metric: str, part: str = "test") -> list[Arm]:
    """Those that can be ranked on this metric. Equal values keep the config's order."""
    rankable = [arm for arm in arms if arm.ranked and not np.isnan(arm.mean(metric, part))]
    return sorted(rankable, key=lambda arm: arm.mean(metric, part) * (-1 if HIGHER[metric] else 1))


def lead(against: Iterable[Estimate]) -> str:
    """A lead is `real` if the leader differs from every rival at the 5% level."""
    rivals = list(against)
    if any(rival.value == 0 or rival.p >= 0.05 for rival in rivals):
        return "within noise"
    return "real" if rivals and all(rival.p < 0.05 for rival in rivals) else "untested"
