"""Checks of the interventions, the models and the lists of one dataset."""

from collections import Counter

import pandas as pd

from recaudit.data.origin import counted
from recaudit.questions.audit.findings import Findings, naming, some
from recaudit.runs.repeat import Repeat
from recaudit.runs.run import MOST_TIES, Run


def list_checks(runs: list[Run]) -> Findings:
    """Look for lists that hold seen items, that ties decided, or that are missing."""
    run = max(runs, key=lambda run: run.mean("seen"))
    found = f"Up to {run.mean('seen'):.0%} of recommended items had been seen already ({run.name})."
    if run.budget is not None:
        found += " Once a row is deleted, nothing keeps its item out of that user's list, where it counts as a miss."
    # Where repeats count as a success, and so new items have a metric of their own, seen items are no fault.
    yield "recommended items already seen", found if run.mean("seen") > 0 and "ndcg_new" not in run.metrics else None

    plain = [run for run in runs if run.reranker == "none" and not run.floor]
    ending = [(repeat.ties.tied_lists, run) for run in plain for repeat in run.all_repeats]
    share, run = max(ending, key=lambda pair: pair[0], default=(0, runs[0]))
    found = f"Up to {share:.0%} of the lists end in a tie ({run.name})."
    if tied := some(run.name for run in plain if not run.ranked):
        found += f" Ties filled over {MOST_TIES:.0%} of the places in these, which no ranking includes: {tied}."
    yield "lists decided by ties", found if share >= 0.05 else None

    bare = ((repeat.records.ranking.users_without_rows, run) for run in runs for repeat in run.all_repeats)
    count, run = max(bare, key=lambda pair: pair[0])
    found = f"Users with no row to learn from got the list for strangers: at most {count:,}, under {run.label}."
    yield "users left with no positives", found if count else None

    run = max(runs, key=lambda run: run.seeds("users_without_list").max())
    count = int(run.seeds("users_without_list").max())
    yield (
        "users without a list",
        f"{count:,} evaluated users have no list, and score 0 ({run.name})." if count else None,
    )


def intervention_checks(runs: list[Run], train_on: str) -> Findings:
    """Look for interventions that changed none of the pairs that a model sees."""

    def changed(run: Run) -> bool:
        effects = (repeat.records.kept for repeat in run.all_repeats if repeat.records.kept)
        return any(effect.changed_all if train_on == "all" else effect.changed_positives for effect in effects)

    inert = (run.label for run in runs if run.intervention != "full" and run.reranker == "none" and not changed(run))
    yield (
        "interventions that changed nothing",
        naming("The pairs that the models learn from are unchanged by: {}.", inert),
    )


def reranker_checks(runs: list[Run]) -> Findings:
    """Look for re-rankers that changed no list, and for quotas that were out of reach."""

    def notes(repeat: Repeat) -> dict[str, float]:
        return repeat.records.reranked.notes if repeat.records.reranked else {}

    def most(run: Run, note: str) -> float:
        return max(notes(repeat).get(note, 0) for repeat in run.all_repeats)

    reranked = [run for run in runs if run.reranker != "none"]
    before = {
        repeat.plan.steps.ranking: repeat.lists_checksum
        for run in runs
        if run not in reranked
        for repeat in run.all_repeats
    }
    changed = {
        run.label
        for run in reranked
        for repeat in run.all_repeats
        if repeat.lists_checksum != before[repeat.plan.steps.ranking]
    }
    unable = [run.label for run in reranked if most(run, "inert")]
    guaranteeing = [run for run in reranked if any("guarantee" in notes(repeat) for repeat in run.all_repeats)]
    empty = [run.label for run in guaranteeing if not most(run, "guarantee")]
    same = [run.label for run in reranked if run.label not in {*changed, *unable, *empty}]
    found = [
        naming("These require no protected item at this k, so they can change nothing: {}.", unable),
        naming("With so few users for each item, these guarantee an item no place at all: {}.", empty),
        naming("No list was changed by: {}.", same),
    ]
    yield "re-rankers that changed nothing", " ".join(filter(None, found)) or None

    unmet = sorted((run for run in reranked if most(run, "quota_unmet")), key=lambda run: -most(run, "quota_unmet"))
    shares = (f"{most(run, 'quota_unmet'):.1%} of users in {run.name}" for run in unmet)
    yield "quotas that the pool could not meet", naming("The pool had too few protected items for {}.", shares)
    short = (run for run in guaranteeing if most(run, "guarantee_unmet"))
    shares = (f"{most(run, 'guarantee_unmet'):.0%} of the items in {run.name}" for run in short)
    template = "Too few users had them among their candidates, so the guarantee was not met for {}."
    yield "guarantees that the pool could not meet", naming(template, shares)


def exposure_checks(runs: list[Run]) -> Findings:
    """Find the groups of items that the plain model shows, and that a fairness method takes out of all lists."""

    def shown(run: Run) -> pd.Index:
        groups = pd.concat(repeat.groups for repeat in run.all_repeats)
        own = groups[(groups["part"] == "test") & (groups["side"] == "item") & (groups["exposure"] > 0)]
        return pd.MultiIndex.from_frame(own[["grouping", "group"]].dropna())

    before = {run: shown(run) for run in runs if run.baseline is run}
    removed = (
        f"{grouping} {group} under {run.name}"
        for run in runs
        if run.baseline is not run and not run.minimized
        for grouping, group in before[run.baseline].difference(shown(run))
    )
    yield "item groups that a method removes", naming("These are then in nobody's list: {}.", removed)


def model_checks(runs: list[Run], pop: Run) -> Findings:
    """Look for models that are weak, that diverged, or that have nothing to be chosen on."""
    plain = [run for run in runs if run.reranker == "none" and not run.floor]
    baselines = [run for run in plain if run.baseline is run]
    weak = (f"{run.model} ({run.mean('ndcg'):.4f})" for run in baselines if run.mean("ndcg") <= pop.mean("ndcg"))
    template = f"With full data, pop's nDCG of {pop.mean('ndcg'):.4f} is not beaten by {{}}."
    yield "models that do not beat pop", naming(template, weak)

    diverged = [
        run.name for run in plain for repeat in run.all_repeats for trial in repeat.tuning.trials if trial.diverged
    ]
    template = f"{len(diverged)} settings diverged and were passed over, in {{}}. See tuning.csv."
    yield "diverged settings", naming(template, diverged)
    yield from stopping_checks(plain)
    yield from edge_checks(plain)

    for run in plain:
        if counts := run.all_repeats[0].records.ranking.mismatches:
            problems = {
                "users of the split have no list": counts.users_without_list,
                "listed users are not in the split and were ignored": counts.unknown_users,
                "listed items are not in the split and count as misses": counts.unknown_items,
                "of the items in the top ten places are training rows of that user": counts.seen_in_top_ten,
            }
            found = "; ".join(f"{count:,} {what}" for what, count in problems.items() if count)
            yield "ready lists", f"{run.plan.variant or run.model}: {found}." if found else None
    for run in baselines:
        if not run.validated:
            found = f"{run.model} has no validation score, so no budget, front or recommendation is chosen for it."
            yield "validation", found


def edge_checks(runs: list[Run]) -> Findings:
    """Find the settings whose winner was at one edge of its range in most repeats of a run."""
    found: dict[tuple[str, str, str], list[str]] = {}
    for run in runs:
        edges = Counter(edge for repeat in run.all_repeats for edge in repeat.tuning.at_an_edge.items())
        for (setting, side), count in edges.items():
            if count > len(run.all_repeats) / 2:
                found.setdefault((run.plan.variant or run.model, setting, side), []).append(run.label)

    def where(labels: list[str]) -> str:
        first = "with full data" if labels[0] == "full" else f"under {labels[0]}"
        return first + f" and in {counted(len(labels) - 1, 'more run')}" * (len(labels) > 1)

    winners = (
        f"the {side} `{setting}` of {model}, {where(labels)}" for (model, setting, side), labels in found.items()
    )
    yield (
        "winners at the edge of their range",
        naming("A better value may lie beyond those tried, since these won: {}.", winners),
    )


def stopping_checks(runs: list[Run]) -> Findings:
    """Find the chosen fits whose best check on the validation rows was their first or their last."""
    winners = ((run, repeat.tuning.winner) for run in runs for repeat in run.all_repeats)
    checked = [(run, winner.notes) for run, winner in winners if winner and "best_check" in winner.notes]
    first = (run.name for run, notes in checked if notes["best_check"] == 1 < notes["checks"])
    last = (run.name for run, notes in checked if notes["best_check"] == notes["checks"])
    template = (
        "Training never improved on its first check in: {}. Their accuracy may be understated. Try a lower "
        "learning rate, a higher `patience` or a lower `min_steps`."
    )
    yield "fits that were best at their first check", naming(template, first)
    template = (
        "Training was still improving when its epochs ran out in: {}. Their accuracy may be understated. Raise "
        "`epochs` or the learning rate."
    )
    yield "fits that were best at their last check", naming(template, last)
