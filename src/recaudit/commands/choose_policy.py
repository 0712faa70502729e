"""Find the policy that `recaudit apply` is to carry out, and what the study found of it."""

from collections.abc import Iterator

import yaml

from recaudit import registry
from recaudit.answers import DatasetAnswers, PolicyAnswer, Status
from recaudit.config.classes import find
from recaudit.config.methods import Choice, single
from recaudit.config.schema import Study
from recaudit.errors import InputError
from recaudit.interventions.base import Intervention
from recaudit.plan.datasets import Source
from recaudit.questions.budget.words import flagged_groups, returning_users
from recaudit.questions.wording import percent

REMEDY = "To apply a policy all the same, name it with --policy."


def named(words: list[str], study: Study) -> Choice:
    """Return the policy that words such as `window days=60` name. It may be an entry of the study's."""
    name, *given = " ".join(words).split()
    if not all("=" in word for word in given):
        raise InputError("write a policy as its name and its settings, as in --policy window days=60.")
    entry = study.interventions.get(name, {}) | {
        key: yaml.safe_load(value) for key, value in (word.split("=", 1) for word in given)
    }
    kind = find(name, dict(entry), registry.INTERVENTIONS, Intervention, ("--policy", name))[1]
    # What the study sweeps must be given, and what it fixes need not be.
    for key, values in entry.items():
        if isinstance(values, list) and key not in {*kind.unswept, *(word.partition("=")[0] for word in given)}:
            if len(values) != 1:
                raise InputError(
                    f"the study tries several values of {key}. Name one, as in --policy {name} {key}=VALUE."
                )
            entry[key] = values[0]
    return single(name, dict(sorted(entry.items())), registry.INTERVENTIONS, Intervention, ("--policy", name))


def chosen(results: list[DatasetAnswers], study: str) -> Choice:
    """Return the policy that the study chose, if it held. Of those for several k, it is the one that deletes least."""
    policies: list[PolicyAnswer] = []
    for found in results:
        if not (policy := found.chosen) or policy.status != Status.HOLDS:
            said = "".join(f"{own.answer} [{own.status}] " for own in found.verdicts if own.topic == "budget")
            remedy = f"To apply the nearest all the same, give --policy {policy.label}." if policy else REMEDY
            raise InputError(f"'{study}' advises no policy at k = {found.k}. {said}{remedy}")
        policies.append(policy)
    policy = min(policies, key=lambda policy: policy.deleted)
    for found in results:
        if not any(own.status == Status.HOLDS and own.label == policy.label for own in found.policies):
            raise InputError(f"{policy.label} did not hold at k = {found.k}, though it did at another. {REMEDY}")
    return single(policy.name, policy.settings | {"class": policy.method}, {}, Intervention, ())


def evidence(
    tried: dict[int, PolicyAnswer], results: list[DatasetAnswers], source: Source, study: Study
) -> Iterator[str]:
    """Say what the study found of this policy at each k, and where that does not carry over."""
    for k, own in tried.items():
        yield f"In the study, at k = {k}, it kept {percent(own.kept)} of the quality on test. [{own.status}]"
        yield from filter(None, [returning_users(own), flagged_groups(own)])
    if tried and results[0].checksums != [file.md5 for file in source.rows.files.values()]:
        yield "The study ran on other data than this file."
    if tried and (protocol := study.protocol_for(source.name)).minimizing_share < 1 and protocol.background == "full":
        yield f"The study deleted for {protocol.minimizing_share:.0%} of the users only. Here it is for all."
