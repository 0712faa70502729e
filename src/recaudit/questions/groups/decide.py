"""Decide whether the groups of users are served alike by the best model on full data."""

from collections.abc import Iterator
from typing import Literal

import pandas as pd

from recaudit.answers import Status
from recaudit.questions.base import Answer, Evidence
from recaudit.questions.groups.table import group_table
from recaudit.runs.people import LEFT_OUT, left_out
from recaudit.runs.results import DatasetResults, StudyResults
from recaudit.store import Record


class Gap(Record):
    """The clearest gap between a group and the largest one."""

    group: str
    largest: str
    levels: tuple[float, float]
    adjusted: tuple[float, float, float]
    """The gap among users with equally many test rows, and its interval."""
    worse: bool
    clear: bool
    """Whether that interval excludes zero."""
    p: float
    """The p-value of the test of all groups together."""


class GroupsAnswer(Answer):
    """Whether the groups of one grouping are served alike."""

    grouping: str
    model: str
    obstacle: Literal["one group", "test sizes"] | None = None
    gap: Gap | None = None
    missing: list[dict[str, int | str]] = []
    """The counts of the groups of which most users were never evaluated."""


def tables(results: StudyResults) -> dict[str, pd.DataFrame]:
    """Return a row for each run and group."""
    return {"group_results": group_table(results.runs)}


def decide(results: StudyResults, dataset: DatasetResults) -> Iterator[GroupsAnswer]:
    """Answer for the groupings that the config names, and for a built-in one if the study changes anything."""
    best, groupings = dataset.best, dataset.plan.named_groupings
    if best.main_grouping != "activity" and any(run.baseline is not run for run in dataset.runs):
        groupings = list(dict.fromkeys([best.main_grouping, *groupings]))
    for grouping in groupings:
        # After a cutoff, most users of any group may simply not come back. The audit counts them.
        lost = left_out(results.table("participation", dataset=dataset.name), grouping)
        missing = lost[lost["share"] == 1 if best.cutoffs else lost["share"] > 0.5].head(3)
        found = GroupsAnswer(
            status=Status.TOO_LITTLE,
            evidence=Evidence.of(best),
            grouping=grouping,
            model=best.model,
            missing=missing[["group", "users", *LEFT_OUT]].to_dict("records"),
        )
        groups = results.table(
            "group_results", dataset=dataset.name, model=best.model, run="full", grouping=grouping, compared=True
        )
        if len(groups) < 2:
            found.obstacle = "one group"
        elif groups["adjusted_gap"].isna().all():
            found.obstacle = "test sizes"
        else:
            found.status, found.gap = judged(groups, dataset.questions.negligible, found.evidence.thin)
        yield found


def judged(groups: pd.DataFrame, negligible: float, thin: bool) -> tuple[Status, Gap]:
    """Judge one model's rows of the groups that count in gaps."""
    is_largest = groups["group"] == groups["against"]
    largest, others = groups[is_largest].iloc[0], groups[~is_largest]
    low, high = others["adjusted_gap_low"], others["adjusted_gap_high"]
    row = others.loc[(others["adjusted_gap"].abs() / (high - low)).fillna(others["adjusted_gap"] * 0).idxmax()]
    gap = Gap(
        group=row["group"],
        largest=largest["group"],
        levels=(row["ndcg"], largest["ndcg"]),
        adjusted=tuple(row[["adjusted_gap", "adjusted_gap_low", "adjusted_gap_high"]]),
        worse=row["adjusted_gap"] < 0,
        clear=row["adjusted_gap_low"] * row["adjusted_gap_high"] > 0,
        # One question, fixed in advance: its answer must not depend on how many other runs the study has.
        p=row["gap_p"],
    )
    if not thin and gap.p < 0.05 and (gap.clear or len(others) > 1):
        return Status.DIFFERS, gap
    matters = negligible * largest["ndcg"]
    return Status.NO_DIFFERENCE if not thin and ((low > -matters) & (high < matters)).all() else Status.TOO_LITTLE, gap
