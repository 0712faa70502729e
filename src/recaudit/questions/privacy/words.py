"""Say what the chosen policy buys in privacy."""

from recaudit.answers import Risk, Status, Verdict
from recaudit.questions.privacy.decide import PrivacyAnswer
from recaudit.questions.wording import percent


def changed(risk: Risk) -> str:
    """Say what became of a risk."""
    if risk.status == Status.DIFFERS:
        return "is lower" if risk.lower else "is higher"
    return "stays about as it was" if risk.status == Status.NO_DIFFERENCE else "could not be judged"


def verdict(found: PrivacyAnswer) -> Verdict:
    """Word the answer."""
    names = {"singled_out": "picking a user out", "leak_auc": f"inferring a user's {found.grouping}"}
    outcomes = {names[name]: changed(found.risks[name]) for name in names if name in found.risks}
    if len(set(outcomes.values())) == 1:
        outcomes = {" or ".join(outcomes): next(iter(outcomes.values()))}
    answer = "The risk of " + ", and that of ".join(f"{risk} {outcome}" for risk, outcome in outcomes.items())
    linked = found.risks["singled_out"]
    size = (
        f"Someone who holds the old records can pick out {percent(linked.after, '.0%')} of the users by what is kept, "
        f"against {linked.before:.1%} with nothing deleted."
    )
    if leak := found.risks.get("leak_auc"):
        size += (
            f" At telling their {found.grouping}, the attacker scores {percent(leak.after, '.2f')}, against "
            f"{leak.before:.2f} with nothing deleted, where 0.5 is guessing and 1 is certain."
        )
    conditions = "This is one simple attacker. A better one may learn more, and what is kept is still personal data."
    question = f"What does keeping {found.keeps} buy in privacy?"
    return Verdict(
        question=question,
        answer=f"{answer}.",
        points={"Size": size, "Conditions": conditions},
    )
