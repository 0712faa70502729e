"""The summary, for a reader who knows no terms of recommender systems."""

from pathlib import Path

from recaudit.answers import DatasetAnswers, GroupCost, PolicyAnswer
from recaudit.questions.budget.words import who
from recaudit.questions.wording import percent
from recaudit.report.page import write_page

# More would not fit on the page. The full report has them all.
MOST_POLICIES, MOST_GROUPS = 9, 6


def shown_policies(found: DatasetAnswers) -> list[PolicyAnswer]:
    """Return the policies by what they delete. Of many, they are the chosen one and the best for each size."""
    policies = found.policies
    if len(policies) > MOST_POLICIES:
        best_first = sorted(policies, key=lambda policy: (not policy.chosen, -(policy.kept.value or 0)))
        by_size = {(policy.size, policy.unit): policy for policy in reversed(best_first)}
        policies = [policy for policy in best_first if policy in by_size.values()][:MOST_POLICIES]
    return sorted(policies, key=lambda policy: policy.deleted)


def shown_groups(policy: PolicyAnswer) -> list[GroupCost]:
    """Return the groups that keep least, and among them all that are flagged."""
    measured = sorted((own for own in policy.groups if own.kept.value is not None), key=lambda own: own.kept.value or 0)
    return [group for place, group in enumerate(measured) if group.flagged or place < MOST_GROUPS]


def write_summary(study: str, answers: list[DatasetAnswers], path: Path) -> None:
    """Write a page for each dataset and length of list."""
    helpers = {function.__name__: function for function in (percent, shown_policies, shown_groups, who)}
    write_page(path, "summary.html", study=study, answers=answers, **helpers)
