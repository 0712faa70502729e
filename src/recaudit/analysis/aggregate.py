"""From a study's cached runs to its tables and answers."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from recaudit.analysis import comparisons, listings, rankings
from recaudit.analysis.answers.models import model_answer
from recaudit.analysis.arms import gather
from recaudit.analysis.collect import Cached, collect
from recaudit.analysis.decisions import decisions
from recaudit.analysis.orders import orders
from recaudit.analysis.results import DatasetResults, StudyResults
from recaudit.analysis.runs import Run
from recaudit.analysis.study import Outcome, RunPlan, StudyPlan, StudyRecord
from recaudit.analysis.verdicts.overview import overview
from recaudit.errors import InputError
from recaudit.records import ReadRecord
from recaudit.sections.base import Section

Tables = dict[str, pd.DataFrame]


def aggregate(
    study: StudyPlan, plans: list[RunPlan], sections: list[Section], cached: Cached, printed: Path | None
) -> tuple[Tables, Iterator[pd.DataFrame], StudyRecord]:
    """Analyse the runs of each k by themselves, and return the tables, the results by user in parts, and the record."""
    by_k: dict[str, list[pd.DataFrame]] = defaultdict(list)
    outcomes, everything = [], []
    for k in study.k:
        runs = collect([plan for plan in plans if plan.k == k], study, cached)
        results = StudyResults(study, k, by_dataset(runs, study, cached), printed)
        own = [run for run in runs if not run.plan.yardstick]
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
    tables["compute"] = listings.compute_table(everything)
    return tables, listings.per_user_tables(everything), StudyRecord(plan=study, outcomes=outcomes)


def by_dataset(runs: list[Run], study: StudyPlan, cached: Cached) -> list[DatasetResults]:
    """Gather the runs of one k into arms, and the arms by dataset."""
    arms = gather(runs, study.metrics)
    return [
        DatasetResults(
            name=pop.dataset,
            plan=study.datasets[pop.dataset],
            read=cached.record(study.datasets[pop.dataset].read, ReadRecord),
            arms=[arm for arm in arms if arm.dataset == pop.dataset and not arm.yardstick],
            pop=pop,
            questions=study.questions,
        )
        for pop in arms
        if pop.yardstick
    ]


def common_tables(results: StudyResults, runs: list[Run], cached: Cached) -> Tables:
    """Return the tables that are the same for every k."""
    took_part = (
        listings.participation_table(dataset.pop, dataset.plan.protocol.min_group_size, cached)
        for dataset in results.datasets
    )
    return {
        "datasets": listings.dataset_table({dataset.name: dataset.read for dataset in results.datasets}),
        "participation": pd.concat(took_part, ignore_index=True),
        "rows": listings.removal_table([dataset.arms[0] for dataset in results.datasets]),
        "tuning": listings.tuning_table(runs),
        "compute": listings.compute_table(runs),
    }


def run_tables(results: StudyResults, runs: list[Run]) -> Tables:
    """Return the tables of every run's results, on which the sections build."""
    arms = results.arms
    return {
        "metrics": listings.metrics_table(runs, "test", results.plan.metrics),
        "validation": listings.metrics_table(runs, "valid", results.plan.metrics),
        "per_group": listings.stacked(runs, [run.groups for run in runs]),
        "replicates": comparisons.replicate_table(arms),
        "summary": comparisons.summary_table(arms).merge(rankings.place_table(arms), how="left"),
    }


def outcome(results: StudyResults, dataset: DatasetResults, sections: list[Section]) -> Outcome:
    """Put one dataset's answers together."""
    answers = [model_answer(dataset.best, dataset.arms, dataset.pop)]
    answers += [answer for section in sections for answer in section.answers(results, dataset)]
    found = decisions(results, dataset, answers)
    found.overview = overview(found, dataset, len(results.plan.seeds))
    found.verdicts = [verdict for section in sections for verdict in section.verdicts(results, dataset)]
    return Outcome(
        answers=found,
        orders=orders(dataset.arms, results.tables),
        pop={metric: dataset.pop.mean(metric) for metric in ("ndcg", "ndcg_kept", "ndcg_history")},
    )
