"""The tables that list a study's repeats and steps as they are, without judging them."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from recaudit.records import ReadRecord
from recaudit.runs.collect import Cached
from recaudit.runs.naming import label_of
from recaudit.runs.people import participation
from recaudit.runs.repeat import Repeat
from recaudit.runs.run import Run
from recaudit.store import StepRecord


def repeat_of(repeat: Repeat) -> dict[str, Any]:
    """Return the columns that name a repeat's dataset, its seed and, if it has one, its cutoff."""
    return {"dataset": repeat.plan.dataset, "seed": repeat.plan.seed} | (
        {"cutoff": repeat.cutoff} if repeat.cutoff else {}
    )


def key_of(repeat: Repeat) -> dict[str, Any]:
    """Return the columns that tell a repeat from every other."""
    plan = repeat.plan

    def text(settings: dict[str, Any]) -> str:
        return json.dumps(settings, ensure_ascii=False)

    return repeat_of(repeat) | {
        "intervention": plan.intervention,
        "intervention_params": text(plan.intervention_params),
        "model": plan.variant or plan.model,
        "model_params": text(repeat.records.ranking.settings),
        "reranker": plan.reranker,
        "reranker_params": text(plan.reranker_params),
        "k": plan.k,
        "baseline": plan.model,
        "run": label_of(plan.used),
    }


def metrics_table(repeats: list[Repeat], part: str, metrics: Iterable[str]) -> pd.DataFrame:
    """Return a row for each repeat, with its results on this part."""
    rows = []
    for repeat in repeats:
        steps, values = repeat.plan.steps, repeat.metrics.get(part, {})
        row = key_of(repeat) | {name: values.get(name) for name in [*metrics, "users"]}
        if part == "test":
            row |= repeat.ties.model_dump() | {
                "split_dir": f"../cache/{steps.split}",
                "train_file": f"../cache/{steps.kept or steps.split}/train.parquet",
                "lists_file": f"../cache/{steps.evaluation}/lists.parquet",
            }
        rows.append(row)
    return pd.DataFrame(rows).astype({"users": "Int64"})


def stacked(repeats: list[Repeat], frames: list[pd.DataFrame]) -> pd.DataFrame:
    """Stack a table of each repeat, with every row led by its repeat's key."""
    keys = pd.DataFrame([key_of(repeat) for repeat in repeats])
    keys = keys.astype({name: "category" for name in keys if name not in ("seed", "k")})
    keys = keys.loc[keys.index.repeat([len(frame) for frame in frames])].reset_index(drop=True)
    return keys.join(pd.concat(frames, ignore_index=True))


def per_user_tables(repeats: list[Repeat]) -> Iterator[pd.DataFrame]:
    """Yield each repeat's results by user, with the same columns for all."""
    has_cutoffs = any(repeat.cutoff for repeat in repeats)
    for repeat in repeats:
        table = stacked([repeat], [repeat.users.frame()])
        if has_cutoffs and not repeat.cutoff:
            table.insert(2, "cutoff", pd.Series(None, table.index, dtype="str").astype("category"))
        yield table


def tuning_table(repeats: list[Repeat]) -> pd.DataFrame:
    """Return a row for every fit."""
    rows = []
    for repeat in (repeat for repeat in repeats if repeat.plan.reranker == "none"):
        ranking, key = repeat.tuning, key_of(repeat)
        for trial in ranking.trials:
            row = repeat_of(repeat) | {name: key[name] for name in ("intervention", "intervention_params", "model")}
            row |= {"run": key["run"], "chosen": trial is ranking.winner, "diverged": trial.diverged}
            row |= {"settings": json.dumps(trial.settings, ensure_ascii=False), "valid_ndcg": trial.valid_ndcg}
            rows.append(row | {"stopped": trial.stopped, "seconds": trial.seconds} | trial.notes)
    return pd.DataFrame(rows)


def compute_table(repeats: list[Repeat], cached: Cached) -> pd.DataFrame:
    """Return what each stage cost when it ran. A step that repeats share counts once."""
    steps = {}
    for repeat in repeats:
        for step in repeat.plan.all_steps:
            stage, record = step.partition("/")[0], cached.record(step, StepRecord)
            model = (repeat.plan.variant or repeat.plan.model) if stage in ("train", "lists") else ""
            steps[step] = [repeat.plan.dataset, stage, model, record.cpu_seconds, record.peak_mb]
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


def participation_table(pop: Run, min_group_size: int, cached: Cached) -> pd.DataFrame:
    """Count, for each seed and group of one dataset, the users who were evaluated and those who were not."""
    tables = []
    for repeat in pop.all_repeats:
        key = repeat_of(repeat)
        fates = cached.table(repeat.plan.steps.split, "users").set_index("user")["fate"]
        evaluated = pop.users[~np.isnan(repeat.users.values("ndcg", "test", pop.users))]
        counts = participation(
            cached.labels(repeat.plan.steps.user_groups),
            fates,
            evaluated.to_series(),
            min_group_size,
            bool(repeat.cutoff),
        )
        tables.append(counts.assign(**key)[[*key, *counts]])
    return pd.concat(tables, ignore_index=True)


def removal_table(baselines: list[Run]) -> pd.DataFrame:
    """Return, for one run of each dataset, the rows that each step removed and those that the parts hold."""
    rows = []
    for repeat in (repeat for run in baselines for repeat in run.all_repeats):
        split, key = repeat.records.split, repeat_of(repeat)
        left = {"train": split.sizes.train_rows, "valid": split.sizes.valid_rows, "test": split.sizes.test_rows}
        rows += [key | {"step": f"removed: {step}", "rows": count} for step, count in split.removed.items()]
        rows += [key | {"step": f"left in {part}", "rows": count} for part, count in left.items()]
    return pd.DataFrame(rows)
