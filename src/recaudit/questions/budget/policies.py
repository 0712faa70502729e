"""Judge each policy by the share of accuracy that it keeps, and choose the one that deletes most."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from itertools import product

import numpy as np

from recaudit.answers import Status
from recaudit.questions.budget.yardstick import Standing, known_users, standing_of
from recaudit.runs.plan import Budget
from recaudit.runs.results import DatasetResults
from recaudit.runs.run import NEXT_TO_NOTHING, Run, best_model, by_model
from recaudit.stats.intervals import Estimate, only, over_users, share_of

ENOUGH, CANNOT_TELL, NOT_ENOUGH = BEST_FIRST = ("enough", "cannot tell", "not enough")
OVERALL, EVERY_GROUP = "overall", "every group"
RISKS = ("leak_auc", "leak_auc_lists", "singled_out")


@dataclass(frozen=True)
class Way:
    """What becomes of the items whose rows a policy deletes."""

    name: str
    metric: str
    condition: str


DELETED = Way("deleted", "ndcg_kept", "when the other rows are really deleted")
SEEN_LIST = Way("seen list", "ndcg_history", "if you also keep a list of every item that each user has seen")
WAYS = {
    "kept": [DELETED, SEEN_LIST],
    "history": [DELETED, SEEN_LIST],
    "held": [Way("held", "ndcg", "when only the kept training rows are barred from the lists"), SEEN_LIST],
    "none": [
        Way("never excluded", "ndcg", "when the other rows are really deleted, and any item can be recommended again")
    ],
}
"""The ways for each value of `exclude_seen`, with the main answer first."""


@dataclass(frozen=True)
class Grade:
    """Whether a policy keeps enough on one part, and the group and figure that decided it."""

    word: str
    group: str
    share: Estimate


def word_for(share: Estimate, keep: float) -> str:
    """Grade one share. Only an interval that lies wholly on one side of the goal settles it."""
    return ENOUGH if share.low >= keep else NOT_ENOUGH if share.high < keep else CANNOT_TELL


def grade(shares: dict[str, Estimate], keep: float) -> Grade:
    """Judge by the group that does worst. One that has no accuracy to lose does not count."""
    grades = [
        Grade(word_for(share, keep), group, share) for group, share in shares.items() if not np.isnan(share.value)
    ]
    return max(
        grades or [Grade(CANNOT_TELL, "all", Estimate(np.nan))],
        key=lambda own: (BEST_FIRST.index(own.word), -np.nan_to_num(own.share.low, nan=-np.inf)),
    )


def status_of(valid: str, test: str) -> Status:
    """Put the grades of the two parts together."""
    if valid == test == ENOUGH:
        return Status.HOLDS
    return Status.FELL_SHORT if NOT_ENOUGH in (valid, test) and test != ENOUGH else Status.TOO_LITTLE


@dataclass
class Policy:
    """One strategy at one budget, judged in one way for one scope of users."""

    run: Run
    budget: Budget
    way: Way
    scope: str
    valid: Grade
    test: Grade
    standing: Standing

    @property
    def status(self) -> Status:
        """What the study found of it."""
        return (
            status_of(self.valid.word, self.test.word) if self.standing.status == Status.HOLDS else self.standing.status
        )


def share_kept(run: Run, way: Way, part: str, mask: np.ndarray | bool = True) -> Estimate:
    """Return the share of the full model's nDCG that the known users in `mask` keep."""
    counted = mask & run.informative(part)
    values, full = (only(known_users(one, way.metric, part), counted) for one in (run, run.baseline))
    return share_of(values, full)


def by_cutoff(run: Run, way: Way, part: str = "test") -> dict[str, Estimate]:
    """Return the share kept at each cutoff at which the run deletes something."""
    cutoffs = np.array(run.cutoffs)[:, None]
    shares = {cutoff: share_kept(run, way, part, cutoffs == cutoff) for cutoff in run.cutoffs}
    return {cutoff: share for cutoff, share in shares.items() if not np.isnan(share.value)}


def worst_cutoff(run: Run, way: Way) -> tuple[str | None, Estimate]:
    """Return the cutoff at which the run keeps least on test, and that share."""
    shares = by_cutoff(run, way)
    worst = min(shares, key=lambda cutoff: shares[cutoff].value, default=None)
    return worst, shares[worst] if worst else Estimate(np.nan)


def graded(run: Run, way: Way, scope: str, part: str, keep: float) -> Grade:
    """Judge one run on one part."""
    shares = {"all": share_kept(run, way, part)}
    for grouping in run.members if scope == EVERY_GROUP else ():
        for name, mask in run.compared(grouping, part).items():
            shares[f"{grouping}: {name}"] = share_kept(run, way, part, mask)
    found = grade(shares, keep)
    # Lists that the tie rule filled say nothing of the model, nor does a window that is longer than the history.
    flattered = found.word == ENOUGH and not (run.ranked and (deletes(run, part) or not run.budget))
    return replace(found, word=CANNOT_TELL) if flattered or run.thin(part) else found


@cache
def policies(dataset: DatasetResults) -> list[Policy]:
    """Judge every minimized run of one dataset."""
    ways, keep, found = WAYS[dataset.plan.protocol.exclude_seen], dataset.questions.keep, []
    for family in by_model(dataset.runs):
        standing = standing_of(family, ways[0].metric, dataset)
        for way, scope, run in product(ways, [OVERALL, EVERY_GROUP] if family[0].members else [OVERALL], family):
            if run.budget and run.minimized:
                valid, test = (graded(run, way, scope, part, keep) for part in ("valid", "test"))
                found.append(Policy(run, run.budget, way, scope, valid, test, standing))
    return found


def choose(options: Iterable[Policy]) -> Policy:
    """Choose the one that deletes most, of those that hold or else are enough on validation, or else the nearest.

    The order is that of validation. The test only strikes out, so a fine ladder of sizes does not end without advice
    because its first rung was lucky.
    """

    def preference(policy: Policy) -> tuple[bool, bool, bool, float, float, float]:
        enough = policy.valid.word == ENOUGH
        deleted, size = (rows_deleted(policy.run, "valid"), policy.budget.value) if enough else (0, 0)
        holds, idle = enough and policy.test.word == ENOUGH, not deletes(policy.run, "valid")
        return not holds, not enough, idle, -deleted, size, -np.nan_to_num(policy.valid.share.low)

    return min(options, key=preference)


def of_best_model(judged: list[Policy]) -> list[Policy]:
    """Return the policies of the best model that was minimized. Ready lists cannot be, however good they are."""
    validated = [baseline for baseline in dict.fromkeys(policy.run.baseline for policy in judged) if baseline.validated]
    return [policy for policy in judged if validated and policy.run.baseline is best_model(validated)]


def candidates(own: list[Policy], way: Way, scope: str = OVERALL) -> list[Policy]:
    """Return those of one model's policies among which a budget is chosen: the ones that delete something.

    One that cannot be applied is chosen only if there is no other.
    """
    found = [policy for policy in own if (policy.way, policy.scope) == (way, scope) and deletes(policy.run)]
    return [policy for policy in found if policy.run.plan.applies] or found


def rows_deleted(run: Run, part: str = "test") -> float:
    """Return the share of the minimizing users' training events that the run deletes."""
    return float(np.nan_to_num(run.seeds("deleted", part)[run.informative(part)[:, 0]].mean()))


def deletes(run: Run, part: str = "test") -> bool:
    """Say whether the run deletes enough for its results to be evidence."""
    return rows_deleted(run, part) >= NEXT_TO_NOTHING


def losers(run: Run) -> np.ndarray:
    """Mark, by seed, the evaluated users who lose at least one row."""
    return run.per_user("deleted_events") > 0


def users_harmed(run: Run, way: Way, user_loss: float) -> float:
    """Return the share of the known users who lose more nDCG than `user_loss` on test."""
    loss = run.baseline.per_user(way.metric) - known_users(run, way.metric)
    return over_users(only(loss > user_loss, ~np.isnan(loss) & run.informative())).value


def risk(policy: Policy, metric: str) -> Estimate:
    """Return a measure of privacy under a policy. A seen list holds all that the full data does."""
    return (policy.run.baseline if policy.way is SEEN_LIST else policy.run).estimate(metric)
