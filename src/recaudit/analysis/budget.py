"""The data budget: of the policies tried, the one that deletes most and still keeps enough accuracy."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from recaudit.analysis.arms import NEXT_TO_NOTHING, Arm, best_model, by_model
from recaudit.analysis.intervals import Estimate, only, over_users, share_of
from recaudit.analysis.study import Budget
from recaudit.config.schema import Questions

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
    "none": [Way("never excluded", "ndcg", "when no seen item is barred from the lists")],
}
"""The ways for each value of `exclude_seen`, with the main answer first."""


@dataclass(frozen=True)
class Verdict:
    """Whether a policy keeps enough on one part, and the group and figure that decided it."""

    word: str
    group: str
    share: Estimate


def verdict(shares: dict[str, Estimate], keep: float) -> Verdict:
    """Judge by the group that does worst. One that has no accuracy to lose does not count."""
    known = {group: share for group, share in shares.items() if not np.isnan(share.value)}
    if not known:
        return Verdict(CANNOT_TELL, "all", Estimate(np.nan))
    least = min(known, key=lambda group: known[group].value)
    if known[least].value < keep:
        return Verdict(NOT_ENOUGH, least, known[least])
    least_sure = min(known, key=lambda group: np.nan_to_num(known[group].low, nan=-np.inf))
    return Verdict(ENOUGH if known[least_sure].low >= keep else CANNOT_TELL, least_sure, known[least_sure])


@dataclass
class Policy:
    """One strategy at one budget, judged in one way for one scope of users."""

    arm: Arm
    budget: Budget
    way: Way
    scope: str
    valid: Verdict
    test: Verdict

    @property
    def confirmed(self) -> bool:
        """Whether it is enough on both parts."""
        return self.valid.word == self.test.word == ENOUGH


def known_users(arm: Arm, metric: str, part: str = "test") -> np.ndarray:
    """Return a metric by seed and user, without the new users: no policy has a row of theirs to delete."""
    return only(arm.per_user(metric, part), arm.baseline.per_user("train_rows", part) > 0)


def share_kept(arm: Arm, way: Way, part: str, mask: np.ndarray | bool = True) -> Estimate:
    """Return the share of the full model's nDCG that the known users in `mask` keep."""
    counted = mask & arm.informative(part)
    values, full = (only(known_users(one, way.metric, part), counted) for one in (arm, arm.baseline))
    return share_of(values, full)


def by_cutoff(arm: Arm, way: Way, part: str = "test") -> dict[str, Estimate]:
    """Return the share kept at each cutoff at which the arm deletes something."""
    cutoffs = np.array(arm.cutoffs)[:, None]
    shares = {cutoff: share_kept(arm, way, part, cutoffs == cutoff) for cutoff in arm.cutoffs}
    return {cutoff: share for cutoff, share in shares.items() if not np.isnan(share.value)}


def worst_cutoff(arm: Arm, way: Way) -> tuple[str | None, Estimate]:
    """Return the cutoff at which the arm keeps least on test, and that share."""
    shares = by_cutoff(arm, way)
    worst = min(shares, key=lambda cutoff: shares[cutoff].value, default=None)
    return worst, shares[worst] if worst else Estimate(np.nan)


def judge(arm: Arm, budget: Budget, way: Way, scope: str, keep: float) -> Policy:
    """Judge one minimized arm on both parts."""

    def on(part: str) -> Verdict:
        shares = {"all": share_kept(arm, way, part)}
        for grouping in arm.members if scope == EVERY_GROUP else ():
            for name, mask in arm.compared(grouping, part).items():
                shares[f"{grouping}: {name}"] = share_kept(arm, way, part, mask)
        found = verdict(shares, keep)
        # Lists that the tie rule filled say nothing of the model, nor does a window that is longer than the history.
        telling = arm.ranked and (deletes(arm, part) or not arm.cutoffs)
        return found if telling or found.word != ENOUGH else Verdict(CANNOT_TELL, found.group, found.share)

    return Policy(arm, budget, way, scope, on("valid"), on("test"))


def policies(arms: list[Arm], exclude_seen: str, keep: float) -> list[Policy]:
    """Judge every minimized arm of one dataset."""
    return [
        judge(arm, arm.budget, way, scope, keep)
        for family in by_model(arms)
        for way in WAYS[exclude_seen]
        for scope in ([OVERALL, EVERY_GROUP] if family[0].members else [OVERALL])
        for arm in family
        if arm.budget and arm.minimized
    ]


def choose(options: Iterable[Policy]) -> Policy:
    """Choose on validation alone: of those that are enough the one that deletes most, or else the nearest."""

    def preference(policy: Policy) -> tuple[int, float, float, float]:
        enough = policy.valid.word == ENOUGH
        deleted, size = (rows_deleted(policy.arm, "valid"), policy.budget.value) if enough else (0, 0)
        return BEST_FIRST.index(policy.valid.word), -deleted, size, -np.nan_to_num(policy.valid.share.low)

    return min(options, key=preference)


def of_best_model(judged: list[Policy]) -> list[Policy]:
    """Return the policies of the best model that was minimized. Ready lists cannot be, however good they are."""
    validated = [baseline for baseline in dict.fromkeys(policy.arm.baseline for policy in judged) if baseline.validated]
    return [policy for policy in judged if validated and policy.arm.baseline is best_model(validated)]


def candidates(own: list[Policy], way: Way, scope: str = OVERALL) -> list[Policy]:
    """Return those of one model's policies among which a budget is chosen: the ones that delete something."""
    return [policy for policy in own if (policy.way, policy.scope) == (way, scope) and deletes(policy.arm)]


def rows_deleted(arm: Arm, part: str = "test") -> float:
    """Return the share of the minimizing users' training events that the arm deletes."""
    return float(np.nan_to_num(arm.seeds("deleted", part)[arm.informative(part)[:, 0]].mean()))


def deletes(arm: Arm, part: str = "test") -> bool:
    """Say whether the arm deletes enough for its results to be evidence."""
    return rows_deleted(arm, part) >= NEXT_TO_NOTHING


def losers(arm: Arm) -> np.ndarray:
    """Mark, by seed, the evaluated users who lose at least one row."""
    return arm.per_user("deleted_events") > 0


def over_pop(arm: Arm, way: Way, pop: Arm) -> Estimate:
    """Return the arm's nDCG minus that of `pop` on full data, paired within the known users."""
    return over_users(known_users(arm, way.metric) - pop.per_user(way.metric))


def users_harmed(arm: Arm, way: Way, user_loss: float) -> float:
    """Return the share of the known users who lose more nDCG than `user_loss` on test."""
    loss = arm.baseline.per_user(way.metric) - known_users(arm, way.metric)
    return over_users(only(loss > user_loss, ~np.isnan(loss) & arm.informative())).value


def risk(policy: Policy, metric: str) -> Estimate:
    """Return a measure of privacy under a policy. A seen list holds all that the full data does."""
    return (policy.arm.baseline if policy.way is SEEN_LIST else policy.arm).estimate(metric)


def policy_key(policy: Policy) -> dict[str, Any]:
    """Return the columns that name a policy in a table."""
    arm, size = policy.arm, {"at_n": policy.budget.value, "unit": policy.budget.unit}
    size["size_setting"] = policy.budget.setting
    return {"dataset": arm.dataset, "model": arm.model, "strategy": arm.strategy, "history": policy.way.name} | size


def policy_row(policy: Policy, user_loss: float) -> dict[str, Any]:
    """Return a policy's verdicts as a row of a table."""
    arm = policy.arm
    cutoff, worst = worst_cutoff(arm, policy.way)
    return (
        policy_key(policy)
        | {"scope": policy.scope}
        | {"valid_verdict": policy.valid.word, "valid_group": policy.valid.group}
        | policy.valid.share.columns("valid_kept", (0, np.inf))
        | {"verdict": policy.test.word, "group": policy.test.group}
        | policy.test.share.columns("kept", (0, np.inf))
        | {"rows_deleted": rows_deleted(arm), "users_harmed": users_harmed(arm, policy.way, user_loss)}
        | {name: value for metric in RISKS for name, value in risk(policy, metric).columns(metric, (0, 1)).items()}
        | ({"worst_cutoff": cutoff} | worst.columns("worst_kept", (0, np.inf)) if cutoff else {})
    )


def cutoff_rows(policy: Policy) -> list[dict[str, Any]]:
    """Return a row for each cutoff at which a policy deletes something."""
    arm, named = policy.arm, policy_key(policy)
    deleted = dict(zip(arm.cutoffs, arm.seeds("deleted"), strict=False))
    return [
        named | {"cutoff": cutoff, "rows_deleted": deleted[cutoff]} | share.columns("kept", (0, np.inf))
        for cutoff, share in by_cutoff(arm, policy.way).items()
    ]


def cost_columns(policy: Policy, best: Arm, pop: Arm) -> dict[str, Any]:
    """Describe on test what a policy does to all known users."""
    arm, way = policy.arm, policy.way
    values = known_users(arm, way.metric)
    known = ~np.isnan(values)
    columns = (
        {"users": round(known.sum() / len(known)), "users_losing_rows": losers(arm).sum() / max(known.sum(), 1)}
        | share_kept(arm, way, "test", losers(arm)).columns("kept_if_losing_rows", (0, np.inf))
        | over_users(values).columns("ndcg", (0, 1))
        | over_pop(arm, way, pop).columns("over_pop")
        | {"share_of_best": share_of(values, only(best.per_user(way.metric), known)).value}
    )
    for metric in ("ndcg_ratio", "mad", "gini", "rsp"):
        columns |= arm.minus(arm.baseline, metric).columns(f"{metric}_change")
    return columns


def budget_rows(judged: list[Policy], best: Arm, pop: Arm, questions: Questions) -> list[dict[str, Any]]:
    """Return a row for each model, strategy, way and scope, about the budget that validation chooses."""
    sweeps: dict[tuple[str, str, Way, str], list[Policy]] = {}
    for policy in judged:
        if policy.arm.validated:
            sweeps.setdefault((policy.arm.model, policy.arm.strategy, policy.way, policy.scope), []).append(policy)
    rows = []
    for sweep in sweeps.values():
        chosen = choose(sweep)
        enough = chosen.valid.word == ENOUGH
        rows.append(
            policy_row(chosen, questions.user_loss)
            | {"budget": chosen.budget.value if enough else None, "confirmed": chosen.confirmed if enough else None}
            | {"sizes_tried": ", ".join(map(str, sorted(policy.budget.value for policy in sweep)))}
            | cost_columns(chosen, best, pop)
        )
    return rows
