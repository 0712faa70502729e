"""One finished repeat, as the analysis holds it."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from recaudit.records import GroupsRecord, InterventionRecord, RankingRecord, RerankRecord, SplitRecord, Ties
from recaudit.runs.by_user import ByUser
from recaudit.runs.people import GROUP_KEY
from recaudit.runs.plan import RepeatPlan
from recaudit.store import StepRecord
from recaudit.times import written


@dataclass
class RepeatRecords:
    """What each step of a repeat recorded. The fields are those of `RepeatSteps`."""

    split: SplitRecord
    kept: InterventionRecord | None
    ranking: RankingRecord
    reranked: RerankRecord | None
    user_groups: GroupsRecord
    item_groups: GroupsRecord
    evaluation: StepRecord
    attack: StepRecord | None


@dataclass
class Repeat:
    """A repeat's plan and results."""

    plan: RepeatPlan
    records: RepeatRecords
    metrics: dict[str, dict[str, float]]
    """The values, by part and then by metric."""
    users: ByUser
    groups: pd.DataFrame
    """A row for each part and group of users or of items."""
    labels: pd.DataFrame
    """The groups of the users of the test part, with a column for each grouping."""
    ties: Ties
    lists_checksum: str = ""
    replicates: dict[str, dict[str, np.ndarray]] = field(default_factory=dict)
    """By part and overall metric, its value with each block of users left out."""
    chance: dict[str, dict[str, float]] = field(default_factory=dict)
    """By part and overall metric, how far noise alone moves it."""
    rehearsal: RepeatRecords | None = None
    """Under a cutoff, the records of the experiment from which the validation results come."""
    valid_labels: pd.DataFrame | None = None
    """The same as `labels`, for the users of the validation part."""

    @property
    def cutoff(self) -> str | None:
        """The repeat's cutoff as a date, if it has one."""
        period = self.records and self.records.split.period
        return written(period.start) if period else None

    @property
    def tuning(self) -> RankingRecord:
        """The record of the step in which the model's settings were chosen."""
        return (self.rehearsal or self.records).ranking

    def labels_on(self, part: str) -> pd.DataFrame:
        """Return the users' groups as of this part."""
        return self.valid_labels if part == "valid" and self.valid_labels is not None else self.labels

    def deleted(self, part: str) -> float:
        """Return the share of the minimizing users' training events that were deleted."""
        return self.metrics.get(part, {}).get("deleted", 0)


def averaged(repeats: list[Repeat]) -> Repeat:
    """Return the mean of one cutoff's repeats under several seeds, which are not independent repeats as cutoffs are."""

    def mean(values: list[dict[str, dict[str, Any]]]) -> dict[str, dict[str, Any]]:
        return {
            part: {name: np.mean([own[part][name] for own in values], axis=0) for name in found}
            for part, found in values[0].items()
        }

    def labels(part: str) -> pd.DataFrame:
        return pd.concat(repeat.labels_on(part) for repeat in repeats).groupby(level=0).first()

    groups = (
        pd.concat(repeat.groups for repeat in repeats)
        .groupby(GROUP_KEY, dropna=False, sort=False, as_index=False)
        .mean()
    )
    return replace(
        repeats[0],
        metrics=mean([repeat.metrics for repeat in repeats]),
        replicates=mean([repeat.replicates for repeat in repeats]),
        chance=mean([repeat.chance for repeat in repeats]),
        users=ByUser([table for repeat in repeats for table in repeat.users.tables]),
        groups=groups.assign(measured=groups["measured"] == 1),
        labels=labels("test"),
        valid_labels=labels("valid"),
    )
