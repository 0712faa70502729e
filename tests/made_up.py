"""Runs with the results that a test gives them, for checking the analysis without a model."""

from types import SimpleNamespace

import numpy as np
import pandas as pd

from recaudit import registry
from recaudit.config.protocol import Protocol
from recaudit.config.schema import Questions
from recaudit.metrics.base import Metric
from recaudit.plan.grid import built_in, catalogue
from recaudit.records import Ties
from recaudit.runs.by_user import ByUser, Evaluated, UserTable
from recaudit.runs.gather import gather as gather_runs
from recaudit.runs.people import participation
from recaudit.runs.plan import Budget, RepeatPlan, RepeatSteps
from recaudit.runs.repeat import Repeat
from recaudit.runs.results import DatasetResults, StudyResults
from recaudit.runs.summaries import SUMMARIES
from recaudit.sections.folder import Folder
from recaudit.stats.jackknife import BLOCKS
from recaudit.study.words import verdict_of

METRICS = catalogue([built_in(name, Metric) for name in registry.METRICS]) | SUMMARIES
PER_USER = ["ndcg", "ndcg_kept", "ndcg_history"]
SIZES = {"train_rows": 10, "deleted_events": 0, "deleted_rows": 0, "held_out_rows": 2, "relevant_rows": 2}


def gather(runs):
    return gather_runs(runs, METRICS)


def decided(repeats, *topics, pop=0.1, exclude_seen="kept", named=(), **questions):
    """The results after these questions were decided in turn, with their `answers` and their `verdicts`."""
    users = len(repeats[0].labels)
    has_pop = any(own.plan.yardstick and own.plan.model == "pop" for own in repeats)
    every = gather(repeats if has_pop else [*repeats, run(np.resize(pop, users), model="pop", yardstick=True)])
    runs, yardsticks = [own for own in every if not own.yardstick], [own for own in every if own.yardstick]
    floor = next(own for own in yardsticks if own.model == "pop")
    plan = SimpleNamespace(protocol=Protocol(exclude_seen=exclude_seen), has_providers=False, named_groupings=named)
    plan.earlier = None
    dataset = DatasetResults("shop", plan, SimpleNamespace(span=None), runs, floor, Questions(**questions), yardsticks)
    results, labels = StudyResults(SimpleNamespace(questions=dataset.questions), 10, [dataset]), repeats[0].labels
    counts = participation(labels, pd.Series("tested", labels.index), labels.index.to_series(), 1, False)
    results.tables["participation"] = counts.assign(dataset="shop")
    for folder in (Folder(package=registry.SECTIONS[topic]) for topic in topics):
        results.tables |= folder.compute(results)
        dataset.answers += folder.verdicts(results, dataset)
    results.answers, results.verdicts = dataset.answers, list(map(verdict_of, dataset.answers))
    return results


def by_user(frame):
    return ByUser([UserTable(Evaluated(frame[["part", "user"]]), list(frame), lambda columns: frame)])


def plan_of(ranking="train/x", **fields):
    steps = RepeatSteps(split="", ranking=ranking, user_groups="", item_groups="", evaluation="", attack="")
    return RepeatPlan(**{"dataset": "shop", "k": 10, "model": "ease"} | fields, steps=steps)


def run(
    ndcg,
    valid=None,
    *,
    model="ease",
    intervention="full",
    n=None,
    unit="rows a user",
    reranker="none",
    weight=None,
    seed=1,
    tied=0.0,
    labels=None,
    metrics=None,
    valid_metrics=None,
    noise=0.001,
    ready_lists=False,
    yardstick=False,
    plan=None,
    **columns,
):
    """`ndcg` is each user's on test, and `valid` on validation, where by default all is as on test.

    `metrics` are those of all lists together. Those of a re-ranked run have the standard error `noise`. Other
    keywords are columns of the users' table, and `plan` changes the run's plan.
    """
    plan = plan_of(
        "lists/x" if ready_lists else "train/x",
        seed=seed,
        model=model,
        floor=model == "pop",
        yardstick=yardstick,
        intervention=intervention,
        intervention_class=registry.INTERVENTIONS.get(intervention),
        intervention_params={"n": n} if n else {},
        budget=Budget(value=n, unit=unit, setting="n") if n else None,
        reranker=reranker,
        reranker_params={} if weight is None else {"weight": weight},
    ).model_copy(update=plan)
    ids = [f"u{user}" for user in range(len(ndcg))]
    labels = pd.DataFrame(labels or {"gender": "F"}, index=ids)
    scores = {"test": ndcg, "valid": ndcg if valid is None else valid}
    together = {"test": metrics or {}, "valid": valid_metrics or metrics or {}}
    sizes = SIZES | {"deleted_events": max(10 - n, 0) if n else 0}
    users = pd.concat(
        pd.DataFrame({"part": part, "user": ids, **dict.fromkeys(PER_USER, values), **sizes, **columns})
        for part, values in scores.items()
    ).dropna(subset="ndcg")
    groups = pd.DataFrame(
        {"part": part, "side": "user", "grouping": grouping, "group": group, "measured": group != "new", "deleted": 0.0}
        for part in scores
        for grouping in labels
        for group in sorted(set(labels[grouping]))
    )
    found = {
        part: dict.fromkeys(METRICS, np.nan)
        | own[PER_USER].mean().to_dict()
        | {"users": len(ids), "deleted": own["deleted_events"].sum() / own["train_rows"].sum()}
        | together[part]
        for part, own in users.groupby("part")
    }
    wobble = np.resize([1, -1], BLOCKS) * noise * (reranker != "none" or noise > 0.1) / np.sqrt(BLOCKS - 1)
    replicates = {part: {name: value + wobble for name, value in own.items()} for part, own in found.items()}
    return Repeat(
        plan,
        None,
        found,
        by_user(users),
        groups,
        labels,
        Ties(tied_lists=tied, tied_places=tied),
        replicates=replicates,
    )
