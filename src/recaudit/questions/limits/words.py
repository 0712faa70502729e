"""Say whether the user's limits are met."""

from recaudit.answers import Status, Verdict
from recaudit.questions.limits.decide import LimitsAnswer
from recaudit.questions.wording import MORE, against


def verdict(found: LimitsAnswer) -> Verdict:
    """Word the answer, with the limits that decide it."""
    answer = {Status.HOLDS: "Yes.", Status.FELL_SHORT: "No."}.get(found.status, "The study cannot tell.")
    points = {
        "Size": " ".join(f"For {own.subject}, {against(own)}." for own in found.limits if own.status == found.status)
    }
    if found.status == Status.TOO_LITTLE:
        points[MORE] = "A gap or a leak needs two groups that each have `min_group_size` users who can be tested."
    return Verdict(question="Are your limits met?", answer=answer, points=points)
