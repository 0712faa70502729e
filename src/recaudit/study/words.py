"""Put a dataset's decided answers into words, once for the report, the summary, the terminal and answers.json."""

import math
from importlib import import_module
from pkgutil import resolve_name

from recaudit.answers import Check, DatasetAnswers, Status, Verdict
from recaudit.data.origin import counted
from recaudit.questions.base import Answer, Limit
from recaudit.questions.wording import MORE, against, more_evidence
from recaudit.runs.plan import Outcome


def worded(outcome: Outcome, seeds: int) -> DatasetAnswers:
    """Return the answers with their overview, verdicts and checks."""
    found = outcome.answers.model_copy(deep=True)
    found.overview = overview(found, outcome, seeds)
    for path, text in outcome.decided:
        answer = resolve_name(path).model_validate_json(text)
        # A user's own section gives its verdicts in words.
        verdict = verdict_of(answer) if isinstance(answer, Answer) else answer
        found.checks += [check_of(limit, verdict) for limit in getattr(answer, "limits", ())]
        if verdict.topic == "audit":
            found.audit = verdict
        else:
            found.verdicts.append(verdict)
    found.checks = list({(check.subject, check.limit, check.message): check for check in found.checks}.values())
    found.sentences = [verdict.text for verdict in found.verdicts]
    return found


def verdict_of(answer: Answer) -> Verdict:
    """Have an answer worded by the `words.py` of its folder."""
    folder = type(answer).__module__.rpartition(".")[0]
    verdict: Verdict = import_module(f"{folder}.words").verdict(answer)
    verdict.topic, verdict.status = folder.rpartition(".")[2], answer.status
    verdict.points = {heading: text for heading, text in verdict.points.items() if text}
    if answer.status == Status.TOO_LITTLE:
        verdict.points.setdefault(MORE, more_evidence(answer.evidence))
    return verdict


def check_of(limit: Limit, verdict: Verdict) -> Check:
    """Word one limit. That on `keep` takes more than its figure, so a failure quotes the verdict."""
    passed = limit.status == Status.HOLDS
    why = "" if passed or limit.name != "keep" else f". {verdict.answer.removesuffix('.')}"
    return Check(
        subject=limit.subject,
        limit=limit.name,
        bound=limit.bound,
        value=None if math.isnan(limit.value) else limit.value,
        passed=passed,
        status=limit.status,
        message=against(limit) + why,
    )


def overview(found: DatasetAnswers, outcome: Outcome, seeds: int) -> str:
    """Describe the data, the test and the model that the verdicts are about."""
    dates = f", from {found.first_date} to {found.last_date}" if found.first_date else ""
    text = (
        f"The data has {found.rows:,} records of {found.users:,} users and {found.items:,} items{dates}. A record says "
        "that a user rated, bought or played an item. The study "
    )
    days, each = [cutoff[:10] for cutoff in found.cutoffs], " on average in each repeat" * (seeds > 1)
    if days:
        text += f"went back to {f'{len(days)} dates from {days[0]} to {days[-1]}' if days[1:] else days[0]}, "
        compared = f"what the user chose in the next {found.horizon_days:.0f} days"
        each = " on average at each date" if days[1:] else each
    else:
        text, compared = f"{text}hid some of each user's records, ", "the hidden ones"
    text += f"recommended {found.k} items to each user, and compared them with {compared}. "
    text += f"The results rest on {counted(found.evaluated_users, 'user')}{each}. "
    text += f"The study was repeated {seeds} times with other random draws. " if seeds > 1 else ""
    common = f"the most popular items {outcome.pop['ndcg']:.3f}"
    common += "" if outcome.trending is None else f", or what is trending {outcome.trending:.3f}"
    return text + (
        "Quality is how often, and how high in the list, the right items appeared, on a scale from 0 to 1. With all "
        f"the data, the recommender “{found.best_model}” reaches {found.best_ndcg:.3f}, and showing everyone "
        f"{common}. Brackets give the range in which the true figure probably lies (95%)."
    )
