"""Say how little data can be kept."""

from recaudit.answers import GroupCost, PolicyAnswer, Status, Verdict
from recaudit.questions.budget.decide import BudgetAnswer, SizelessAnswer
from recaudit.questions.budget.policies import ENOUGH, NOT_ENOUGH
from recaudit.questions.wording import MORE, listing, percent, span
from recaudit.runs.naming import describe

QUESTION = "How little data can we keep?"
GROUPS = {
    ("activity", "low"): "the least active third",
    ("activity", "medium"): "the middle third by activity",
    ("activity", "high"): "the most active third",
    ("activity", "new"): "new users",
    ("history", "none left"): "users who come back after all their records are gone",
}
LISTS = {"pop": "showing everyone the most popular items", "trending": "showing everyone what is trending"}
YARDSTICKS = LISTS | {"again": "showing each user what they had before"}
SUCCESS = {
    True: " Having an item again counted as a success.",
    False: " Only new items counted as a success.",
    None: "",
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
        points["Basis"] = basis(found)
        return Verdict(question=QUESTION, answer=answer + SUCCESS[found.repeats_count], points=points)
    chosen = found.chosen
    answer = f"Keep {kept(chosen)}, and delete the rest."
    if found.status != Status.HOLDS:
        outcome = "it fell short" if found.status == Status.FELL_SHORT else "the evidence on it is too weak"
        answer = (
            f"No policy that was tried is shown to keep {goal} of the quality. The nearest keeps {kept(chosen)}, and "
            f"{outcome}."
        )
    if found.review and found.keep >= 1 and found.status != Status.HOLDS:
        answer = (
            f"Delete no more, since the earlier policy has used up what may be lost. The nearest keeps {kept(chosen)}."
        )
    points = {"Cost": cost(found), "Groups": groups(found, goal), "Certainty": certainty(found, goal)}
    points |= {"Personal data": personal_data(found), "Baskets": baskets(found), "Basis": basis(found)}
    points["Conditions"] = conditions(found)
    if found.doubt and found.status == Status.TOO_LITTLE:
        points[MORE] = DOUBTS[found.doubt]
    return Verdict(
        question=QUESTION, answer=answer + SUCCESS[found.repeats_count], points=points, methods=[chosen.name]
    )


def without_a_policy(found: BudgetAnswer) -> tuple[str, dict[str, str]]:
    """Return the answer and the points of a study that did not get as far as a policy."""
    if found.ends_at == "validation":
        remedy = "Give the split validation rows. The report has every policy's results on test."
        return "The study cannot tell, since it had no first trial in which to choose a policy.", {MORE: remedy}
    if found.ends_at == "deletion":
        answer = "The study cannot tell, since every policy that was tried deletes next to nothing."
        cut = "If a policy has already cut this log, `recaudit verify` checks it."
        return answer, {MORE: f"Try shorter periods or smaller sizes. {cut}"}
    if found.ends_at == "weak model":
        answer = (
            f"The study advises nothing, since “{found.model}” makes too little use of the age of events or of repeats."
        )
        signs = [
            f"It is beaten by {YARDSTICKS[name]}, by {span(lead, '.3f')}."
            for name, lead in filter(None, [found.beaten_by])
        ]
        signs += [
            f"With only {keeps}, it keeps {percent(kept)} of its quality."
            for keeps, kept in filter(None, [found.gains_from])
        ]
        remedy = (
            f"Add `blend: {{}}` under `models`. If “{found.model}” is the recommender that you really run, name it "
            f"with `questions: {{model: {found.model}}}`."
        )
        return answer, {
            "Why": f"{' '.join(signs)} Deleting looks cheaper with such a recommender than it is.",
            MORE: remedy,
        }
    common = LISTS[found.best_list]
    points = {"Size": personal_data(found)}
    if found.status == Status.NO_DIFFERENCE:
        points["Conditions"] = "Another recommender may make better use of personal histories."
        points["Conditions"] += " The list still leaves out the items that are on file for a user." * (
            not found.repeats_count
        )
        return f"No personal history is needed, since {common} does about as well as “{found.model}”.", points
    answer = f"The study cannot tell whether personal history helps. “{found.model}” may or may not beat {common}."
    return answer, points


def personal_data(found: BudgetAnswer) -> str:
    """Set the model beside the best list that is the same for everybody."""
    text = (
        f"For the users with a history, the quality of “{found.model}” with all the data differs from that of "
        f"{LISTS[found.best_list]} by {span(found.over_the_list, '+.3f')}."
    )
    if found.beats_the_list and found.ends_at == "policy":
        text += f" The policy keeps {percent(found.chosen.kept_of_the_gain, '.0%')} of that gain."
        return text + " Under it, no measurable gain is left." * found.no_better_than_the_list
    if found.days_of_counts:
        period = "day" if found.days_of_counts == 1 else f"{found.days_of_counts} days"
        text += f" For that list, each item's count of users in the last {period} was enough in the first trial."
    return text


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
    text = f"{text} {returning_users(chosen)}".strip()
    if found.repeats_count:
        text += f" For new items alone, it keeps {percent(chosen.kept_for_new_items)}."
    if found.best_model:
        text += f" The best recommender, “{found.best_model[0]}”, would keep {percent(found.best_model[1])} of its own."
    return text


def returning_users(policy: PolicyAnswer) -> str:
    """Say what it costs those who lose everything, whom the average hides."""
    if not (own := policy.returning) or own.kept.value is None:
        return ""
    return (
        f"For the users who come back after all their records are gone, about {own.users:,} at each date, it keeps "
        f"{percent(own.kept, '.0%')}."
    )


def baskets(found: BudgetAnswer) -> str:
    """Say what taking the user off older events would keep, and what it does not achieve."""
    if not (own := found.in_baskets):
        return ""
    text = "" if own.chosen else f"Keeping {own.keeps} keeps {percent(own.kept)} of the quality ({own.status}). "
    return text + (
        "Such baskets can still be personal data, since other columns or the basket itself may give the person away. "
        "Their risk was not measured, and recaudit cannot apply such a policy."
    )


def basis(found: BudgetAnswer) -> str:
    """Say what 100% stands for, and in a review what that is of the original quality."""
    text = "100% is the quality with all the records of this log"
    if found.history_days:
        days = " to ".join(f"{own:,}" for own in dict.fromkeys(found.history_days))
        text += f", which went back {days} days" + " at the dates tested" * (found.repeats_count is not None)
    if not (review := found.review):
        return f"{text}."
    before, now = review.earlier.kept, found.chosen.kept.value if found.ends_at == "policy" else None
    text += (
        f". The log had already been cut to {review.earlier.keeps}, which kept {before:.1%} of the original quality."
    )
    text += f" Together the two policies keep at most {before:.1%} × {now:.1%} = {before * now:.1%}." if now else ""
    if review.left < min(before, 1) - 0.0005:
        text += f" With the shorter history of the dates tested, 100% here is only {review.left:.1%} of the original."
    return text + f" To keep {100 * review.goal:g}% of the original, a policy must keep {100 * found.keep:g}% here."


def who(group: GroupCost) -> str:
    """Name a group."""
    return GROUPS.get((group.grouping, group.group)) or f"{group.grouping} {group.group}"


def flagged_groups(policy: PolicyAnswer) -> str:
    """Name the groups that keep less than the goal."""
    flagged = [f"{percent(group.kept)} for {who(group)}" for group in policy.groups if group.flagged]
    misses = "misses" if any(group.test == NOT_ENOUGH for group in policy.groups) else "may miss"
    return f"It {misses} the goal for some users: it keeps {listing(flagged)}." if flagged else ""


def groups(found: BudgetAnswer, goal: str) -> str:
    """Say whether each group keeps as much as the whole does, and what that would take."""
    chosen, safe = found.chosen, found.for_every_group
    if found.status != Status.HOLDS or not chosen.groups:
        return flagged_groups(chosen)
    if safe and safe.chosen:
        return f"Every group of returning users keeps at least {goal} too. {flagged_groups(chosen)}".strip()
    text = flagged_groups(chosen) or f"It is not shown to keep {goal} for every group of users."
    return text + (
        f" For every group of returning users to keep {goal}, keep {kept(safe)}."
        if safe
        else " No policy tried is shown to suit them all."
    )


def certainty(found: BudgetAnswer, goal: str) -> str:
    """Say how the policy did in the trial that chose it, and in the one that checked it."""
    chosen = found.chosen
    outcomes = {ENOUGH: f"its whole range met the goal of {goal}", NOT_ENOUGH: f"its whole range was under {goal}"}
    first, second = (outcomes.get(word, "the outcome was unsure") for word in (chosen.validation, chosen.test))
    text = (
        f"In a first trial, which chose it, it kept {percent(chosen.kept_on_validation)}, and {first}. In the second "
        f"trial, shown here, {'it did so again' if found.status == Status.HOLDS else second}."
    )
    text += f" Keeping {found.passed_over} passed the first trial only." if found.passed_over else ""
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
