"""The tables that list a study's runs and steps as they are, without judging them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from recaudit.analysis.arms import Arm
from recaudit.analysis.collect import Cached
from recaudit.analysis.naming import label_of
from recaudit.analysis.people import participation
from recaudit.analysis.runs import Run
from recaudit.records import ReadRecord


def repeat_of(run: Run) -> dict[str, Any]:
    """Return the columns that name a run's dataset, its seed and, if it has one, its cutoff."""
    return {"dataset": run.plan.dataset, "seed": run.plan.seed} | ({"cutoff": run.cutoff} if run.cutoff else {})


def key_of(run: Run) -> dict[str, Any]:
    """Return the columns that tell a run from every other."""
    plan = run.plan

    def text(settings: dict[str, Any]) -> str:
        return json.dumps(settings, ensure_ascii=False)

    return repeat_of(run) | {
        "intervention": plan.intervention,
        "intervention_params": text(plan.intervention_params),
        "model": plan.variant or plan.model,
        "model_params": text(run.records.ranking.settings),
        "reranker": plan.reranker,
        "reranker_params": text(plan.reranker_params),
        "k": plan.k,
        "baseline": plan.model,
        "run": label_of(plan.used),
    }


def metrics_table(runs: list[Run], part: str, metrics: Iterable[str]) -> pd.DataFrame:
    """Return a row for each run, with its results on this part."""
    rows = []
    for run in runs:
        steps, values = run.plan.steps, run.metrics.get(part, {})
        row = key_of(run) | {name: values.get(name) for name in [*metrics, "users"]}
        if part == "test":
            row |= run.ties.model_dump() | {
                "split_dir": f"../cache/{steps.split}",
                "train_file": f"../cache/{steps.kept or steps.split}/train.parquet",
                "lists_file": f"../cache/{steps.evaluation}/lists.parquet",
            }
        rows.append(row)
    return pd.DataFrame(rows).astype({"users": "Int64"})


def stacked(runs: list[Run], frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Stack a table of each run, with every row led by its run's key."""
    keys = pd.DataFrame([key_of(run) for run in runs])
    keys = keys.astype({name: "category" for name in keys if name not in ("seed", "k")})
    keys = keys.loc[keys.index.repeat([len(frame) for frame in frames])].reset_index(drop=True)
    return keys.join(pd.concat(frames, ignore_index=True))


def per_user_tables(runs: list[Run]) -> Iterator[pd.DataFrame]:
    """Yield each run's results by user, with the same columns for all."""
    has_cutoffs = any(run.cutoff for run in runs)
    for run in runs:
        table = stacked([run], [run.users.frame()])
        if has_cutoffs and not run.cutoff:
            table.insert(2, "cutoff", pd.Series(None, table.index, dtype="str").astype("category"))
        yield table


def tuning_table(runs: list[Run]) -> pd.DataFrame:
    """Return a row for every fit."""
    rows = []
    for run in (run for run in runs if run.plan.reranker == "none"):
        ranking, key = run.tuning, key_of(run)
        for trial in ranking.trials:
            row = repeat_of(run) | {name: key[name] for name in ("intervention", "intervention_params", "model")}
            row |= {"run": key["run"], "chosen": trial is ranking.winner, "diverged": trial.diverged}
            row |= {"settings": json.dumps(trial.settings, ensure_ascii=False), "valid_ndcg": trial.valid_ndcg}
            rows.append(row | {"stopped": trial.stopped, "seconds": trial.seconds} | trial.notes)
    return pd.DataFrame(rows)


def compute_table(runs: list[Run]) -> pd.DataFrame:
    """Return what each stage cost when it ran. A step that runs share counts once."""
    steps = {}
    for run in runs:
        for names, records in ((run.plan.steps, run.records), (run.plan.rehearsal, run.rehearsal)):
            for role, step in (pair for pair in names or () if pair[1]):
                record = getattr(records, role)
                model = (run.plan.variant or run.plan.model) if role == "ranking" else ""
                steps[step] = [run.plan.dataset, step.partition("/")[0], model, record.cpu_seconds, record.peak_mb]
    table = pd.DataFrame(steps.values(), columns=["dataset", "stage", "model", "cpu_seconds", "peak_mb"])
    by_stage = table.groupby(["dataset", "stage", "model"], sort=False, as_index=False)
    return by_stage.agg(jobs=("cpu_seconds", "size"), cpu_seconds=("cpu_seconds", "sum"), peak_mb=("peak_mb", "max"))


def dataset_table(datasets: dict[str, ReadRecord]) -> pd.DataFrame:
    """Return the size of each dataset as it was read, before the protocol."""
    return pd.DataFrame(
        {"dataset": name, "users": read.users, "items": read.items, "rows": read.rows}
        | {"sparsity": 1 - read.pairs / (read.users * read.items)}
        for name, read in datasets.items()
    )


def participation_table(pop: Arm, min_group_size: int, cached: Cached) -> pd.DataFrame:
    """Count, for each seed and group of one dataset, the users who were evaluated and those who were not."""
    tables = []
    for run in pop.all_runs:
        key = repeat_of(run)
        fates = cached.table(run.plan.steps.split, "users").set_index("user")["fate"]
        evaluated = pop.users[~np.isnan(run.users.values("ndcg", "test", pop.users))]
        counts = participation(
            cached.labels(run.plan.steps.user_groups), fates, evaluated.to_series(), min_group_size, bool(run.cutoff)
        )
        tables.append(counts.assign(**key)[[*key, *counts]])
    return pd.concat(tables, ignore_index=True)


def removal_table(baselines: list[Arm]) -> pd.DataFrame:
    """Return, for one arm of each dataset, the rows that each step removed and those that the parts hold."""
    rows = []
    for run in (run for arm in baselines for run in arm.all_runs):
        split, key = run.records.split, repeat_of(run)
        left = {"train": split.sizes.train_rows, "valid": split.sizes.valid_rows, "test": split.sizes.test_rows}
        rows += [key | {"step": f"removed: {step}", "rows": count} for step, count in split.removed.items()]
        rows += [key | {"step": f"left in {part}", "rows": count} for part, count in left.items()]
    return pd.DataFrame(rows)
