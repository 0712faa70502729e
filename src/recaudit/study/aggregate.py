"""From a study's cached repeats to its tables and answers."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd

from recaudit.answers import DatasetAnswers, Verdict
from recaudit.errors import InputError
from recaudit.interventions.period import conditions_of
from recaudit.method import build
from recaudit.questions.base import Answer
from recaudit.questions.budget.policies import WAYS
from recaudit.records import ReadRecord
from recaudit.replication.orders import orders
from recaudit.retention.logs import read_log
from recaudit.retention.select import select
from recaudit.runs import comparisons, listings
from recaudit.runs.collect import Cached, collect
from recaudit.runs.gather import gather
from recaudit.runs.people import FATES
from recaudit.runs.plan import Outcome, RepeatPlan, StudyPlan, StudyRecord
from recaudit.runs.repeat import Repeat
from recaudit.runs.results import DatasetResults, StudyResults
from recaudit.sections.base import Section
from recaudit.times import DAY, written

Tables = dict[str, pd.DataFrame]


def aggregate(
    study: StudyPlan,
    plans: list[RepeatPlan],
    sections: list[Section],
    cached: Cached,
    logs: dict[str, Any],
    files: dict[str, str],
) -> tuple[Tables, Iterator[pd.DataFrame], StudyRecord]:
    """Analyse the repeats of each k by themselves, and return the tables, the results by user in parts, and the record.

    `logs` says how to read each dataset's whole log, and `files` has those files and any of printed values.
    """

    @cache
    def deleted_from_log(name: str, method: str, settings: str) -> float | None:
        own = {role.rpartition("/")[2]: path for role, path in files.items() if role.rpartition("/")[0] == name}
        # A policy that can be studied but not applied has no such share.
        with suppress(InputError):
            policy = build(method, json.loads(settings))
            log = read_log(logs[name], own, study.datasets[name].protocol, study.seeds[0], conditions_of(policy))[0]
            return select(log, policy, None).deleted
        return None

    printed = Path(files["printed"]) if "printed" in files else None
    by_k: dict[str, list[pd.DataFrame]] = defaultdict(list)
    outcomes, everything = [], []
    for k in study.k:
        repeats = collect([plan for plan in plans if plan.k == k], study, cached)
        results = StudyResults(study, k, by_dataset(repeats, study, cached), printed)
        for dataset in results.datasets:
            dataset.deleted_from_log = lambda run: deleted_from_log(
                run.dataset, run.plan.intervention_class, run.key()["intervention_params"]
            )
        own = [repeat for repeat in repeats if not repeat.plan.yardstick]
        common = common_tables(results, own, cached)
        results.tables = common | run_tables(results, own)
        for section in sections:
            for name, table in section.compute(results).items():
                if name in (*results.tables, "per_user") or not name.isidentifier():
                    raise InputError(f"{type(section).__name__} cannot call a table '{name}'. Give it another name.")
                results.tables[name] = table
        outcomes += [outcome(results, dataset, sections) for dataset in results.datasets]
        everything += own
        for name, table in results.tables.items():
            if name not in common:
                by_k[name].append(table.assign(k=k) if len(table) else table)
    tables = common | {name: pd.concat(parts, ignore_index=True) for name, parts in by_k.items()}
    tables["compute"] = listings.compute_table(everything, cached)
    return tables, listings.per_user_tables(everything), StudyRecord(plan=study, outcomes=outcomes)


def by_dataset(repeats: list[Repeat], study: StudyPlan, cached: Cached) -> list[DatasetResults]:
    """Gather the repeats of one k into runs, and the runs by dataset."""
    runs = gather(repeats, study.metrics)
    return [
        DatasetResults(
            name=pop.dataset,
            plan=study.datasets[pop.dataset],
            read=cached.record(study.datasets[pop.dataset].read, ReadRecord),
            runs=[run for run in runs if run.dataset == pop.dataset and not run.yardstick],
            pop=pop,
            yardsticks=[run for run in runs if run.dataset == pop.dataset and run.yardstick],
            questions=study.questions,
        ).held_to_the_original()
        for pop in runs
        if pop.yardstick and pop.model == "pop"
    ]


def common_tables(results: StudyResults, repeats: list[Repeat], cached: Cached) -> Tables:
    """Return the tables that are the same for every k."""
    took_part = (
        listings.participation_table(dataset.pop, dataset.plan.protocol.min_group_size, cached)
        for dataset in results.datasets
    )
    return {
        "datasets": listings.dataset_table({dataset.name: dataset.read for dataset in results.datasets}),
        "participation": pd.concat(took_part, ignore_index=True),
        "rows": listings.removal_table([dataset.runs[0] for dataset in results.datasets]),
        "tuning": listings.tuning_table(repeats),
        "compute": listings.compute_table(repeats, cached),
    }


def run_tables(results: StudyResults, repeats: list[Repeat]) -> Tables:
    """Return the tables of every repeat's results, on which the sections build."""
    runs = results.runs
    return {
        "metrics": listings.metrics_table(repeats, "test", results.plan.metrics),
        "validation": listings.metrics_table(repeats, "valid", results.plan.metrics),
        "per_group": listings.stacked(repeats, [repeat.groups for repeat in repeats]),
        "replicates": comparisons.replicate_table(runs),
        "summary": comparisons.summary_table(runs).merge(comparisons.place_table(runs), how="left"),
    }


def outcome(results: StudyResults, dataset: DatasetResults, sections: list[Section]) -> Outcome:
    """Decide each question on one dataset."""
    for section in sections:
        dataset.answers += section.verdicts(results, dataset)
    pop = {metric: dataset.pop.mean(metric) for metric in ("ndcg", "ndcg_kept", "ndcg_history")}
    bare = Outcome(answers=facts(results, dataset), orders=orders(dataset.runs, results.tables), pop=pop)
    bare.trending = next((run.mean("ndcg") for run in dataset.yardsticks if run.model == "trending"), None)
    return with_answers(bare, dataset.answers)


def with_answers(outcome: Outcome, answers: list[Answer | Verdict]) -> Outcome:
    """Add the decided answers, and the fields that they give answers.json."""
    found = outcome.answers.model_copy()
    for answer in (answer for answer in answers if isinstance(answer, Answer)):
        for name, value in answer.published().items():
            setattr(found, name, getattr(found, name) + value if isinstance(value, list) else value)
    decided = [(f"{type(own).__module__}:{type(own).__name__}", own.model_dump_json()) for own in answers]
    return outcome.model_copy(update={"answers": found, "decided": decided})


def facts(results: StudyResults, dataset: DatasetResults) -> DatasetAnswers:
    """Describe the data and the test."""
    span, period, best = dataset.read.span, dataset.pop.repeats[0].records.split.period, dataset.best
    first, last = (written(moment)[:10] for moment in span) if span and dataset.history_days else (None, None)
    took_part = results.table("participation", dataset=dataset.name, grouping="activity")
    return DatasetAnswers(
        dataset=dataset.name,
        k=results.k,
        checksums=dataset.plan.checksums,
        users=dataset.read.users,
        items=dataset.read.items,
        rows=dataset.read.rows,
        first_date=first,
        last_date=last,
        cutoffs=list(dict.fromkeys(best.cutoffs)),
        horizon_days=(period.end - period.start) / DAY if period else None,
        evaluated_users=round((best.per_user("train_rows") > 0).sum(axis=1).mean()),
        best_model=best.model,
        best_ndcg=best.mean("ndcg"),
        keep=dataset.questions.keep,
        condition=WAYS[dataset.plan.protocol.exclude_seen][0].condition,
        grouping=best.main_grouping,
        history_days=dataset.history_days,
        share_of_the_original=dataset.share_of_the_original,
        participation=took_part[FATES].sum().div(len(dataset.pop.all_repeats)).round().astype(int).to_dict(),
    )
