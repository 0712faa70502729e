"""Say how little data can be kept."""

from recaudit.answers import GroupCost, PolicyAnswer, Status, Verdict
from recaudit.questions.budget.decide import BudgetAnswer, SizelessAnswer
from recaudit.questions.budget.policies import ENOUGH
from recaudit.questions.wording import MORE, listing, percent, span
from recaudit.runs.naming import describe

QUESTION = "How little data can we keep?"
ACTIVITY = {
    "low": "the least active third",
    "medium": "the middle third by activity",
    "high": "the most active third",
    "new": "new users",
}
DOUBTS = {
    "ties": "Equal scores, and so chance, decided most of its lists. Try policies that keep more.",
    "nothing deleted": "It deleted next to nothing in the first trial. Try shorter periods, or later dates.",
}


def verdict(found: BudgetAnswer | SizelessAnswer) -> Verdict:
    """Word the answer."""
    goal = f"{100 * found.keep:g}%"
    if isinstance(found, SizelessAnswer):
        enough = {Status.HOLDS: "meets", Status.FELL_SHORT: "falls short of"}.get(found.status, "may or may not meet")
        answer = f"“{found.model}” then keeps {percent(found.kept)} of its quality, which {enough} the goal of {goal}."
        return Verdict(question=f"What if we keep {found.keeps}?", answer=answer, methods=[found.name])
    if found.ends_at != "policy":
        answer, points = without_a_policy(found)
        return Verdict(question=QUESTION, answer=answer, points=points)
    chosen = found.chosen
    answer = f"Keep {kept(chosen)}, and delete the rest."
    if found.status != Status.HOLDS:
        outcome = "it fell short" if found.status == Status.FELL_SHORT else "the evidence on it is too weak"
        answer = (
            f"No policy that was tried is shown to keep {goal} of the quality. The nearest keeps {kept(chosen)}, and "
            f"{outcome}."
        )
    points = {"Cost": cost(found), "Groups": groups(found, goal), "Certainty": certainty(found, goal)}
    points["Conditions"] = conditions(found)
    if found.doubt and found.status == Status.TOO_LITTLE:
        points[MORE] = DOUBTS[found.doubt]
    return Verdict(question=QUESTION, answer=answer, points=points, methods=[chosen.name])


def without_a_policy(found: BudgetAnswer) -> tuple[str, dict[str, str]]:
    """Return the answer and the points of a study that did not get as far as a policy."""
    if found.ends_at == "validation":
        remedy = "Give the split validation rows. The report has every policy's results on test."
        return "The study cannot tell, since it had no first trial in which to choose a policy.", {MORE: remedy}
    if found.ends_at == "deletion":
        answer = "The study cannot tell, since every policy that was tried deletes next to nothing."
        return answer, {MORE: "Try shorter periods or smaller sizes."}
    size = (
        f"With all the data, the quality of “{found.model}” differs from that of showing everyone the most popular "
        f"items by {span(found.over_pop, '+.3f')}."
    )
    if found.status == Status.NO_DIFFERENCE:
        answer = f"“{found.model}” gains nothing that matters from personal histories, so it justifies keeping none."
        return answer, {"Size": size, "Conditions": "Another recommender may make better use of them."}
    return "The study cannot tell whether personal histories help at all, so it advises no policy.", {"Size": size}


def kept(policy: PolicyAnswer) -> str:
    """Say what a policy keeps, and give its label."""
    return f"{policy.keeps}, which is {describe(policy.name, policy.settings)}"


def cost(found: BudgetAnswer) -> str:
    """Say what the policy deletes, and what it keeps overall and at its worst date."""
    chosen = found.chosen
    deletes = f"{chosen.deleted:.0%} of the records that the recommender learns from"
    if chosen.deleted_from_log is not None:
        deletes = f"{chosen.deleted_from_log:.1%} of all records"
    text = f"It deletes {deletes}, and keeps {percent(chosen.kept)} of the quality."
    text += " With less data, the recommendations were measurably better." if found.less_is_better else ""
    if found.dates > 1:
        text += f" At the worst date, {str(chosen.worst_cutoff)[:10]}, it keeps {percent(chosen.kept_at_worst_cutoff)}."
    return text + (
        " It is not shown to beat showing everyone the most popular items." if found.no_better_than_pop else ""
    )


def who(group: GroupCost) -> str:
    """Name a group."""
    own = ACTIVITY.get(group.group) if group.grouping == "activity" else None
    return own or f"{group.grouping} {group.group}"


def flagged_groups(policy: PolicyAnswer) -> str:
    """Name the groups that keep less than the goal."""
    flagged = [f"{percent(group.kept)} for {who(group)}" for group in policy.groups if group.flagged]
    return f"It misses the goal for some users: it keeps {listing(flagged)}." if flagged else ""


def groups(found: BudgetAnswer, goal: str) -> str:
    """Say whether each group keeps as much as the whole does, and what that would take."""
    chosen, safe = found.chosen, found.for_every_group
    if found.status != Status.HOLDS or not chosen.groups:
        return flagged_groups(chosen)
    if safe and safe.chosen:
        return f"Every group of returning users keeps at least {goal} too. {flagged_groups(chosen)}".strip()
    text = flagged_groups(chosen) or f"It is not shown to keep {goal} for every group of users."
    return text + (
        f" For every group to keep {goal}, keep {kept(safe)}."
        if safe
        else " No policy tried is shown to suit them all."
    )


def certainty(found: BudgetAnswer, goal: str) -> str:
    """Say how the policy did in the trial that chose it, and in the one that checked it."""
    chosen = found.chosen
    outcomes = {ENOUGH: f"its whole range met the goal of {goal}", "not enough": f"its whole range was under {goal}"}
    first, second = (outcomes.get(word, "the outcome was unsure") for word in (chosen.validation, chosen.test))
    text = (
        f"In a first trial, which chose it, it kept {percent(chosen.kept_on_validation)}, and {first}. In the second "
        f"trial, shown here, {'it did so again' if found.status == Status.HOLDS else second}."
    )
    text += " Try policies that keep more." if found.status == Status.FELL_SHORT else ""
    return text + (" It rests on a single date." if found.dates == 1 else "")


def conditions(found: BudgetAnswer) -> str:
    """Say for which recommender, and under which handling of deleted items, the verdict holds."""
    text = f"This is for the recommender “{found.model}”, {found.condition.replace('rows', 'records')}."
    if found.minimizing_share:
        share = f"{100 * found.minimizing_share:g}%"
        text += f" Only {share} of the users had records deleted, and deleting everybody's may cost more."
    if found.with_seen_list:
        text += (
            " A deleted item can be recommended to its user again. Only if you prevent that with a list of every item "
            f"that each user has seen, which reveals as much as the full data, is it enough to keep "
            f"{kept(found.with_seen_list)}."
        )
    return text
