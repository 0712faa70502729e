"""How little data can we keep?"""

import math
from collections.abc import Iterator

import numpy as np

from recaudit.analysis.answers.privacy import privacy_answer
from recaudit.analysis.arms import Arm
from recaudit.analysis.budget import (
    CANNOT_TELL,
    ENOUGH,
    EVERY_GROUP,
    Policy,
    Verdict,
    by_cutoff,
    candidates,
    choose,
    deletes,
    known_users,
    losers,
    of_best_model,
    over_pop,
    rows_deleted,
    share_kept,
    worst_cutoff,
)
from recaudit.analysis.intervals import Estimate, only, share_of
from recaudit.analysis.wording import listing, span


def percent(share: Estimate) -> str:
    """Write a share with its interval."""
    return span(share, ".1%", (0, math.inf))


def keeps(verdict: Verdict) -> str:
    """Give the figure that decided a verdict."""
    if math.isnan(verdict.share.value):
        return "has no accuracy to compare with"
    return f"keeps {percent(verdict.share)}" + ("" if verdict.group == "all" else f" for the group {verdict.group}")


def name(policy: Policy) -> str:
    """Name a policy, as in `most_recent with n = 7`."""
    return f"{policy.arm.strategy} with {policy.budget.setting} = {policy.budget.value}"


def refusal(policy: Policy, goal: str) -> str:
    """Say why the policy that validation chose is no advice."""
    if policy.valid.word == ENOUGH:
        outcome = "the data cannot tell" if policy.test.word == CANNOT_TELL else "it is not enough"
        return (
            f"No policy is confirmed to keep {goal}. On validation {name(policy)} was enough, but on test {outcome}: "
            f"it {keeps(policy.test)}."
        )
    figures = f"The nearest, {name(policy)}, {keeps(policy.valid)} on validation"
    if policy.valid.word == CANNOT_TELL:
        cause = "its interval reaches below the goal" if policy.arm.ranked else "ties decided most of its lists"
        cause = cause if deletes(policy.arm, "valid") else "it deletes next to nothing there"
        more = " More cutoffs would narrow it." if policy.arm.cutoffs and "interval" in cause else ""
        return f"The data cannot tell whether any policy tried keeps {goal}. {figures}, but {cause}.{more}"
    return f"No policy tried keeps {goal}. {figures}, which is not enough."


def advice(policy: Policy, goal: str) -> str:
    """Advise a policy that held on test."""
    return (
        f"Keep {policy.budget}, chosen by {policy.arm.strategy}: that is enough to keep {goal}. "
        f"It held on test, where it {keeps(policy.test)}."
    )


def over_time(policy: Policy) -> str:
    """Give the worst cutoff beside the mean, or say that there is only one."""
    cutoff, share = worst_cutoff(policy.arm, policy.way)
    if cutoff is None:
        return ""
    if len(by_cutoff(policy.arm, policy.way)) == 1:
        return f"That rests on a single cutoff, {cutoff}, and another season may differ. "
    return f"At its worst cutoff, {cutoff}, it keeps {percent(share)}. "


def light_and_new(policy: Policy) -> str:
    """Say what the least active users keep, and the new ones, whose list of popular items a policy changes too."""
    groups, metric = policy.arm.members.get("activity", {}), policy.way.metric
    found = []
    for group, who in (("low", "the least active third of the users"), ("new", "new users")):
        if group in groups:
            counted = groups[group] & policy.arm.informative()
            share = share_of(*(only(arm.per_user(metric), counted) for arm in (policy.arm, policy.arm.baseline)))
            found += [] if math.isnan(share.value) else [f"{percent(share)} for {who}"]
    return f" It keeps {listing(found)}." if found else ""


def costs(policy: Policy, pop: Arm) -> str:
    """Say what a policy deletes, what those who lose rows keep, and whether it still beats `pop`."""
    arm, way = policy.arm, policy.way
    losing = losers(arm).sum() / (arm.per_user("train_rows") > 0).sum()
    what = "the events on file" if arm.cutoffs else "these users' training pairs"
    text = f"{over_time(policy)}It deletes {rows_deleted(arm):.0%} of {what}."
    if not policy.confirmed and policy.valid.word != ENOUGH:
        text = f"On test it {keeps(policy.test)}. {text}"
    among_losers = share_kept(arm, way, "test", losers(arm))
    if losing < 1 and not math.isnan(among_losers.value):
        text += f" The {losing:.0%} of the users who lose at least one row keep {percent(among_losers)}."
    text += light_and_new(policy) if arm.cutoffs else ""
    if not arm.floor and not (lead := over_pop(arm, way, pop)).low > 0:
        text += f" It is no better than pop on full data: the difference in nDCG is {span(lead, '+.3f')}."
    return text


def less_is_better(chosen: Policy, options: list[Policy]) -> list[str]:
    """Say so if the policy that was most accurate on validation measurably beats the full data on test."""
    best = max(options, key=lambda policy: np.nan_to_num(policy.valid.share.value))
    if not best.test.share.low > 1:
        return []
    if best is chosen:
        return ["So less data is measurably better here than all of it."]
    return [f"Less data is measurably better here than all of it: {name(best)} even {keeps(best.test)}."]


def for_every_group(overall: Policy, options: list[Policy], share: str) -> str:
    """Follow up a policy that is enough overall with what it takes for each group to keep as much."""
    same = next(policy for policy in options if policy.arm is overall.arm)
    if same.confirmed:
        return f"It is also enough for every group. Where that is least certain, it {keeps(same.test)}."
    chosen = choose(options)
    if chosen.confirmed:
        return f"For every group to keep {share}, it takes {name(chosen)}, which on test {keeps(chosen.test)}."
    return refusal(chosen, f"{share} in every group")


def basis(baseline: Arm, judged: list[Policy], dataset_users: int) -> str:
    """Say on whom the budgets rest, and which sizes were tried."""
    rows, seeds = baseline.per_user("train_rows"), len(baseline.runs)
    known, new = round((rows > 0).sum() / seeds), round((rows == 0).sum() / seeds)
    text = f"The budgets for {baseline.model} rest on {known:,} of the dataset's {dataset_users:,} users"
    if len(set(baseline.cutoffs)) > 1:
        text += f", on average, at each of the cutoffs {listing(baseline.cutoffs)}."
    else:
        text += f" in each of {seeds} seeds." if seeds > 1 else "."
    if new or (baseline.per_user("train_rows", "valid") == 0).any():
        text += f" New users ({new:,} on test) are left out: they have no rows that a policy could delete."
    tried = []
    for unit, setting in dict.fromkeys((policy.budget.unit, policy.budget.setting) for policy in judged):
        own = [policy for policy in judged if (policy.budget.unit, policy.budget.setting) == (unit, setting)]
        sizes = sorted({policy.budget.value for policy in own})
        deleting = {policy.budget.value for policy in own if deletes(policy.arm)}
        idle = [size for size in sizes if size not in deleting]
        unused = f" (nothing is deleted at {setting} = {listing(idle)})" if idle else ""
        tried.append(f"{setting} = {listing(sizes)}{unused}")
    return f"{text} The sizes that were tried are {'; and '.join(tried)}."


def budget_answers(judged: list[Policy], pop: Arm, keep: float, dataset_users: int) -> Iterator[str]:
    """Answer for the best of the models that were minimized."""
    if not (own := of_best_model(judged)):
        if judged:
            yield (
                "No budget is chosen, because no model has a validation score to choose it on. Give the split "
                "validation rows. The table of all policies has their results on test."
            )
        return
    baseline = own[0].arm.baseline
    yield basis(baseline, own, dataset_users)
    lead = over_pop(baseline, own[0].way, pop)
    if not baseline.floor and not lead.low > 0:
        yield (
            f"Personal histories show no measurable benefit: with all of them, {baseline.model}'s nDCG differs from "
            f"pop's by {span(lead, '+.3f')}. So these results give no reason to keep any number of rows for it."
        )
        return
    share = f"{100 * keep:g}%"
    for way in dict.fromkeys(policy.way for policy in own if deletes(policy.arm)):
        overall, by_group = candidates(own, way), candidates(own, way, EVERY_GROUP)
        chosen, goal = choose(overall), f"{share} of {baseline.model}'s nDCG"
        lead_in = way.condition[0].upper() + way.condition[1:]
        first = advice(chosen, goal) if chosen.confirmed else refusal(chosen, goal)
        sentences = [f"{lead_in}, {first[0].lower()}{first[1:]}", costs(chosen, pop), *less_is_better(chosen, overall)]
        if chosen.confirmed and by_group:
            sentences.append(for_every_group(chosen, by_group, share))
        yield " ".join([*sentences, privacy_answer(chosen)])


def other_policies(arms: list[Arm]) -> Iterator[str]:
    """Say what the policies cost that have no size, such as forgetting the ratings. `arms` are one model's."""
    for arm in arms:
        if arm.plan.keeps and arm.budget is None and arm.reranker == "none" and arm.plan.variant is None:
            share = share_of(known_users(arm, "ndcg"), known_users(arm.baseline, "ndcg"))
            yield f"Keeping {arm.plan.keeps} ({arm.label}) keeps {percent(share)} of {arm.model}'s nDCG on test."
