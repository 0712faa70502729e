"""Say which method leads the league."""

from recaudit.answers import Status, Verdict
from recaudit.questions.league.decide import LeagueAnswer
from recaudit.questions.wording import MORE, span


def verdict(found: LeagueAnswer) -> Verdict:
    """Word the answer."""
    question = f"Which method does most for {found.goal} within a loss of {100 * found.max_loss:g}%?"
    leader, rival = (name and f"“{name}”" for name in (found.leader, found.rival))
    if not leader:
        return Verdict(question=question, answer="None, since no setting of any method stays within that loss.")
    size = f"{leader} changes “{found.label}” by {span(found.change, '+.3f')}."
    if rival:
        size += f" Its difference from {rival} is {span(found.lead, '+.3f')}."
        answers = {
            Status.DIFFERS: f"{leader} is measurably ahead of every other method, at the settings that were tried.",
            Status.NO_DIFFERENCE: f"{leader} and {rival} do about equally much.",
            Status.FELL_SHORT: f"{leader} led the first trial, but {rival} is measurably ahead in the second.",
            Status.TOO_LITTLE: f"The study cannot tell whether {leader} is ahead of {rival}.",
        }
    else:
        answers = {
            Status.DIFFERS: f"{leader} is the only method that stays within that loss.",
            Status.NO_DIFFERENCE: f"None does enough to matter, not even the leader, {leader}.",
            Status.FELL_SHORT: f"{leader} led the first trial, but lost more than that in the second.",
            Status.TOO_LITTLE: f"The study cannot tell whether even the leader, {leader}, helps.",
        }
    more = ""
    if found.settings_may_decide and found.status == Status.TOO_LITTLE:
        more = (
            "One of the two may do better at a strength that was not tried. Write `match` in place of their values, "
            "and if a stronger one does worse, add milder ones, as in `weight: [0.01, match]`."
        )
    return Verdict(question=question, answer=answers[found.status], points={"Size": size, MORE: more})
