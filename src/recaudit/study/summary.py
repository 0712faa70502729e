"""The record of a necessity test, for a reader who knows no terms of recommender systems."""

from pathlib import Path

from recaudit.answers import DatasetAnswers, GroupCost, PolicyAnswer, Status
from recaudit.config.schema import NecessityRecord
from recaudit.questions.budget.policies import ENOUGH, NOT_ENOUGH
from recaudit.questions.budget.words import LISTS, who
from recaudit.questions.wording import listing, percent
from recaudit.report.page import write_page
from recaudit.runs.run import NEXT_TO_NOTHING

# More would not fit on two pages. The full report has them all.
MOST_POLICIES, MOST_GROUPS = 16, 12
LEFT_OUT = {
    "no_test_row": "who did not come back, or had no record to be tested on",
    "no_positive_test_row": "who liked nothing that they chose",
    "filtered": "who had too few records",
    "not_drawn": "who were left out by a random draw",
}


def shown_policies(found: DatasetAnswers) -> list[PolicyAnswer]:
    """Return the policies, the one that deletes most first. Of many, they are the chosen one and its nearest rivals."""
    chosen = found.chosen.deleted if found.chosen else 0
    nearest = sorted(found.policies, key=lambda own: (not own.chosen, own.deleted < chosen, -(own.kept.value or 0)))
    return sorted(nearest[:MOST_POLICIES], key=lambda policy: -policy.deleted)


def outcome(policy: PolicyAnswer) -> str:
    """Say why a policy passed or failed."""
    trials = {"first": policy.validation, "second": policy.test}

    def in_those(wanted: set[str]) -> str:
        names = [name for name, word in trials.items() if word in wanted]
        return "both trials" if len(names) == 2 else f"the {names[0]} trial"

    if policy.status == Status.HOLDS:
        return "met the goal" + (
            "" if policy.chosen else ", but deletes less" if policy.applies else ", but deletes nothing"
        )
    if policy.deleted < NEXT_TO_NOTHING:
        return "deletes next to nothing"
    if NOT_ENOUGH in trials.values():
        return f"lost too much in {in_those({NOT_ENOUGH})}"
    return f"too close to call in {in_those(set(trials.values()) - {ENOUGH})}"


def shown_groups(policy: PolicyAnswer) -> list[GroupCost]:
    """Return the groups that keep least."""
    measured = [own for own in [*policy.groups, policy.returning] if own and own.kept.value is not None]
    return sorted(measured, key=lambda own: own.kept.value or 0)[:MOST_GROUPS]


def about_the_groups(found: DatasetAnswers, policy: PolicyAnswer) -> str:
    """Say which groups the table lacks, and who could not be evaluated."""
    hidden = [own for own in policy.groups if own.kept.value is not None and own not in shown_groups(policy)]
    text = (
        f"Another {len(hidden)} groups keep more, and {sum(own.flagged for own in hidden)} of them miss the goal. "
        * bool(hidden)
    )
    if unmeasured := [who(own) for own in policy.groups if own.kept.value is None]:
        names = listing(unmeasured) if len(unmeasured) <= 5 else f"{len(unmeasured)} groups"
        text += f"There were too few successes to give a figure for {names}. "
    if reasons := [f"{count:,} {why}" for fate, why in LEFT_OUT.items() if (count := found.participation.get(fate))]:
        each = " at an average date" if len(found.cutoffs) > 1 else ""
        text += f"Of {sum(found.participation.values()):,} users{each}, the test says nothing of {listing(reasons)}. "
    return f"{text}Very small groups are not named."


def success(found: DatasetAnswers) -> str:
    """Say what a recommendation had to do, and what the goal was."""
    when = f"in the following {found.horizon_days:.0f} days" if found.horizon_days else "in the hidden records"
    again = "whether or not they had had it before" if found.repeats_count else "and had not had before"
    return (
        f"A recommendation was a success if it named an item that the user chose {when}, {again}. A policy meets the "
        f"goal if it keeps at least {100 * found.keep:g}% of the quality that all the data gives."
    )


def need(found: DatasetAnswers) -> str:
    """Say whether personal data is needed at all, if the study got as far as a policy."""
    common = LISTS[found.best_list or "pop"]
    if found.needs_personal_data:
        return f"Yes. With personal histories, the recommender does measurably better than {common}."
    return f"That is not shown. The recommender does not measurably beat {common}, which needs no personal history."


def write_summary(study: str, answers: list[DatasetAnswers], record: NecessityRecord, path: Path) -> None:
    """Write a record for each dataset and length of list."""
    helpers = (percent, shown_policies, outcome, shown_groups, about_the_groups, who, success, need)
    write_page(
        path, "summary.html", study=study, answers=answers, record=record, **{own.__name__: own for own in helpers}
    )
