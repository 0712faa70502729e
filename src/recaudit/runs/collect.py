"""Read a study's cached repeats."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from recaudit.protocol.groups import read_labels
from recaudit.protocol.pooling import AND_POOLED, plain_name, pooled
from recaudit.records import (
    AttackRecord,
    EvaluationRecord,
    GroupsRecord,
    InterventionRecord,
    RankingRecord,
    RerankRecord,
    SplitRecord,
    Ties,
)
from recaudit.runs.by_user import ByUser, Evaluated, UserTable
from recaudit.runs.plan import RepeatPlan, RepeatSteps, StudyPlan
from recaudit.runs.repeat import Repeat, RepeatRecords
from recaudit.runs.summaries import summaries
from recaudit.stats.jackknife import BLOCKS
from recaudit.store import RECORD, StepRecord, read_table

R = TypeVar("R", bound=StepRecord)
SMALL = 5000
"""Opening a table of so few rows takes longer than reading all its columns, so the latest ones are kept."""
small_table = lru_cache(maxsize=256)(read_table)


@dataclass
class Cached:
    """The cached files that the analysis was given. What several repeats share is read once."""

    paths: dict[tuple[str, str], Path]
    """Each file, by its step's `stage/name` and its own name."""
    read: dict[object, Any] = field(default_factory=dict)

    @classmethod
    def of(cls, paths: list[Path]) -> "Cached":
        """Index the files by the folders that they are in."""
        return cls({("/".join(path.parts[-3:-1]), path.name): path for path in paths})

    def table(self, step: str, name: str) -> pd.DataFrame:
        """Return one of a step's tables."""
        return read_table(self.paths[step, f"{name}.parquet"])

    def record(self, step: str, kind: type[R]) -> R:
        """Return a step's record."""
        if (path := self.paths[step, RECORD]) not in self.read:
            self.read[path] = kind.read(path)
        found: R = self.read[path]
        return found

    def by_user(self, dataset: str, steps: RepeatSteps) -> ByUser:
        """Return an evaluation's results by user, of which only the first on each split is read now."""
        path, key = self.paths[steps.evaluation, "users.parquet"], (dataset, steps.split)
        if key not in self.read:
            first = read_table(path)
            self.read[key] = Evaluated(first[["part", "user"]]), list(first)
        evaluated, columns = self.read[key]

        def read(wanted: list[str] | None) -> pd.DataFrame:
            small = len(evaluated.rows) <= SMALL
            return small_table(path) if small else read_table(path, columns=wanted)

        return ByUser([UserTable(evaluated, columns, read)])

    def labels(self, step: str) -> pd.DataFrame:
        """Return the groups of every user of a dataset."""
        if (path := self.paths[step, "groups.parquet"]) not in self.read:
            self.read[path] = read_labels(path)
        return self.read[path]

    def published(self, dataset: str, steps: RepeatSteps, part: str, min_group_size: int) -> pd.DataFrame:
        """Return the groups of the users who were evaluated on a part, with the small ones pooled as in the results."""
        if (key := (dataset, steps.user_groups, part)) not in self.read:
            rows = self.by_user(dataset, steps).tables[0].evaluated.rows
            labels = self.labels(steps.user_groups).reindex(rows.loc[rows["part"] == part, "user"])
            self.read[key] = pooled(labels, min_group_size)
        return self.read[key]


def collect(plans: list[RepeatPlan], study: StudyPlan, cached: Cached) -> list[Repeat]:
    """Read these repeats, which have one k, and add the summaries that set each beside its `full` repeat."""
    repeats: list[Repeat] = []
    # The plan lists a ranking before its re-rankings, and `full` before the other interventions.
    ties: dict[str, Ties] = {}
    full: dict[tuple[str, int, str | None, str, bool], Repeat] = {}
    for plan in plans:
        protocol = study.datasets[plan.dataset].protocol
        repeat = experiment(plan, plan.steps, protocol.min_group_size, cached, ties)
        if plan.rehearsal:
            earlier = experiment(plan, plan.rehearsal, protocol.min_group_size, cached, ties)
            repeat.rehearsal, repeat.valid_labels = earlier.records, earlier.valid_labels
            repeat.users = ByUser([*earlier.users.tables, *repeat.users.tables])
            repeat.groups = pd.concat([earlier.groups, repeat.groups], ignore_index=True)
            repeat.metrics, repeat.chance = earlier.metrics | repeat.metrics, earlier.chance | repeat.chance
            repeat.replicates |= earlier.replicates
        origin = full.setdefault((plan.dataset, plan.seed, plan.cutoff, plan.model, plan.yardstick), repeat)
        for part, values in repeat.metrics.items():
            how = values["item_groups"], protocol.hypervolume_reference
            values |= {name: float(value) for name, value in summaries(values, origin.metrics[part], *how).items()}
            repeat.replicates[part] |= summaries(repeat.replicates[part], origin.replicates[part], *how)
        repeats.append(repeat)
    for dataset in study.datasets:
        name_alike([repeat for repeat in repeats if repeat.plan.dataset == dataset])
    return repeats


def name_alike(repeats: list[Repeat]) -> None:
    """Give a group one name in all repeats of a dataset, if small groups are counted with it in some."""
    groups = pd.concat(repeat.groups.loc[repeat.groups["side"] == "user", ["grouping", "group"]] for repeat in repeats)
    hosts = groups[groups["group"].str.endswith(AND_POOLED)].drop_duplicates()
    for grouping, group in hosts.itertuples(index=False):
        renamed: dict[int, pd.DataFrame] = {}
        for repeat in repeats:
            own = (repeat.groups["side"] == "user") & (repeat.groups["grouping"] == grouping)
            repeat.groups.loc[own & (repeat.groups["group"] == plain_name(group)), "group"] = group
            renamed |= {id(labels): labels for labels in (repeat.labels, repeat.labels_on("valid"))}
        for labels in renamed.values():
            labels[grouping] = labels[grouping].replace(plain_name(group), group)


def experiment(
    plan: RepeatPlan, steps: RepeatSteps, min_group_size: int, cached: Cached, ties: dict[str, Ties]
) -> Repeat:
    """Read the results of one set of steps. A re-ranked repeat takes its ties from those of its ranking."""
    evaluation = cached.record(steps.evaluation, EvaluationRecord)
    if evaluation.ties:
        ties[steps.ranking] = evaluation.ties
    attack = cached.record(steps.attack, AttackRecord) if steps.attack else None
    unmeasured = {name: [np.nan] * (BLOCKS + 1) for name in ("leak_auc", "singled_out", "leak_auc_lists")}
    repeat = Repeat(
        plan=plan,
        records=RepeatRecords(
            split=cached.record(steps.split, SplitRecord),
            kept=cached.record(steps.kept, InterventionRecord) if steps.kept else None,
            ranking=cached.record(steps.ranking, RankingRecord),
            reranked=cached.record(steps.reranked, RerankRecord) if steps.reranked else None,
            user_groups=cached.record(steps.user_groups, GroupsRecord),
            item_groups=cached.record(steps.item_groups, GroupsRecord),
            evaluation=evaluation,
            attack=attack,
        ),
        metrics={part: dict(values) for part, values in evaluation.metrics.items()},
        users=cached.by_user(plan.dataset, steps),
        groups=cached.table(steps.evaluation, "groups"),
        labels=cached.published(plan.dataset, steps, "test", min_group_size),
        valid_labels=cached.published(plan.dataset, steps, "valid", min_group_size),
        ties=ties[steps.ranking],
        lists_checksum=evaluation.lists_checksum,
        replicates={
            str(part): {str(metric): values.to_numpy() for metric, values in own.drop(columns="part").items()}
            for part, own in cached.table(steps.evaluation, "replicates").groupby("part")
        },
        chance=evaluation.chance,
    )
    for part, values in repeat.metrics.items():
        for name, (value, *replicates) in (attack.measures() if attack else unmeasured).items():
            values[name], repeat.replicates[part][name] = value, np.array(replicates)
    return repeat
