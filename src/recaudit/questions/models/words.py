"""Say which model is best, and by how much."""

from recaudit.answers import Status, Verdict
from recaudit.questions.models.decide import ModelAnswer
from recaudit.questions.wording import span


def verdict(found: ModelAnswer) -> Verdict:
    """Word the answer."""
    model, rival = f"“{found.model}”", f"“{found.rival}”"
    answer = {
        Status.DIFFERS: f"{model} is the best, measurably ahead of {'every other' if found.others else rival}.",
        Status.NO_DIFFERENCE: f"{model} and {rival} are about equally good.",
        Status.FELL_SHORT: f"{rival} does measurably better than {model}, which the first trial chose.",
        Status.TOO_LITTLE: f"The study cannot tell whether {model} is better than {rival}.",
    }[found.status]
    size = (
        f"The quality of {model} is {span(found.quality, '.3f', (0, 1))}, and that of {rival} is "
        f"{found.rival_quality:.3f}. The difference is {span(found.lead, '+.3f')}."
    )
    return Verdict(question="Which recommender is best?", answer=answer, points={"Size": size})
