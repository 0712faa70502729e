"""Time and peak memory of each step on generated data, beside the memory that its job asks for.

python benchmarks/scale.py [CASE ...]

`1m` and `10m` have that many rows, and `32m` is the size of MovieLens-32M. `providers` has 10,000 of them.
`apply` splits a log of ten million rows, and `runs` aggregates 1,000 runs of 60,000 users.
"""

import json
import os
import shutil
import subprocess
import sys
from contextlib import chdir
from multiprocessing import get_context
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from common import ONE_THREAD, WORK, workflow

from recaudit.config.load import load
from recaudit.job import peak_mb
from recaudit.plan.resources import memory_mb
from recaudit.plan.steps import script, upstream_of
from recaudit.plan.studies import Plan
from recaudit.store import StepRecord

DATASET = {
    "interactions": "ratings.csv",
    "users": {"path": "users.csv", "group_by": "gender"},
    "items": {"path": "items.csv", "categories": "genres"},
}
EVERY_STEP = {
    "protocol": {"positive_threshold": 2},
    "interventions": {"most_characteristic": {"n": 15}, "oversample": {}},
    "models": {"bpr": {"epochs": 1}},
    "rerankers": {"calibration": {}, "balance": {}},
}
RETENTION = {
    "protocol": {"cutoff": "2023-12-01", "horizon_days": 30},
    "interventions": {"window": {"days": [90, 365]}, "most_recent": {"n": 50}},
    "models": {"bpr": {"optimizer": "adagrad", "epochs": 1, "factors": 32}},
    "rerankers": {"balance": {}},
}
SELLERS = {"items": DATASET["items"] | {"provider": "seller", "group_by": "seller", "categories": "seller"}}
CASES = {
    "1m": ((10**6, 6000, 3000), {}, EVERY_STEP),
    "10m": ((10**7, 60_000, 30_000), {}, EVERY_STEP),
    "32m": ((32 * 10**6, 200_000, 85_000), {}, RETENTION),
    "providers": ((3 * 10**6, 60_000, 30_000), SELLERS, {"models": {"pop": {}}, "protocol": {"min_group_size": 1}}),
    "apply": ((10**7, 60_000, 30_000), {}, {"models": {"pop": {}}}),
    "runs": ((10**6, 60_000, 1000), {}, {"models": {"ease": {}}, "rerankers": {"equity": {}}}),
}


def generate(folder, rows, users, items):
    """Activity and popularity are skewed, and the times span the four years to the end of 2023."""
    rng = np.random.default_rng(0)
    activity = rng.lognormal(0, 0.8, users) * np.where(np.arange(users) % 3, 1, 0.85)
    popularity, drawn = 1 / (np.arange(items) + items / 50), int(1.4 * rows)
    pairs = rng.choice(users, drawn, p=activity / activity.sum()) * items
    pairs += rng.choice(items, drawn, p=popularity / popularity.sum())
    user, item = np.divmod(pd.unique(pairs)[:rows], items)
    rating, time = rng.integers(1, 6, len(user)), rng.integers(1_577_836_800, 1_704_067_200, len(user))
    people = {"user": range(users), "gender": np.where(np.arange(users) % 3, "M", "F")}
    genres = ["|".join(map(str, rng.choice(18, rng.integers(1, 4), replace=False))) for _ in range(items)]
    goods = {"item": range(items), "genres": genres, "seller": rng.permutation(items) % 10_000}
    ratings = {"user": user, "item": item, "rating": rating, "timestamp": time}
    for name, table in {"ratings": ratings, "users": people, "items": goods}.items():
        pd.DataFrame(table).to_csv(folder / f"{name}.csv", index=False)


def steps_of(config):
    plan = Plan(load(config))
    return plan, upstream_of([plan.report("scale")])


def costs(steps):
    records = [StepRecord.read(Path(step.record)) for step in steps]
    table = pd.DataFrame(
        {
            "step": f"{step.stage} {step.label.partition('-')[0]}"
            if step.stage in ("intervene", "train", "rerank")
            else step.stage
        }
        | {
            "seconds": record.cpu_seconds,
            "peak MB": record.peak_mb,
            "share of request": record.peak_mb / memory_mb(step),
        }
        for step, record in zip(steps, records, strict=True)
    )
    return table.groupby("step").max().round(2).to_string()


def many_runs(plan):
    """Aggregate one re-ranked run as if it were a sweep of 999, which costs the analysis as much."""
    step = plan.tables["scale"]
    full, reranked, pop = step.settings["runs"]
    step.settings["runs"] = [full, *(reranked | {"reranker_params": {"weight": n}} for n in range(999)), pop]
    cached = [str(path) for own in step.inputs.values() for path in (WORK / "scale-runs" / own.folder).iterdir()]
    files = {"input": {"all": cached}, "output": {"tables": "tables", "record": "step.json"}, "raw": {}}
    command = [sys.executable, "-m", "recaudit.job", script("aggregate"), "aggregate.log"]
    lines = f"{json.dumps(files)}\n{json.dumps(step.settings)}"
    # Snakemake gives a job one thread. With more, their waiting would count as CPU time.
    subprocess.run(command, input=lines, text=True, check=True, env=os.environ | ONE_THREAD)
    record = StepRecord.read(WORK / "scale-runs/step.json")
    print(f"1,000 runs: {record.cpu_seconds:.0f} s, {record.peak_mb} MB of the {memory_mb(step)} that it asks for")


def applying(policy):
    from recaudit.commands.apply import apply

    apply(None, Path("config.yaml"), [policy], "2023-12-31", None, None, Path(policy.split()[0]), None)
    print(f"apply {policy}: {process_time():.0f} s, {peak_mb()} MB")


def verifying(policy):
    from recaudit.commands.verify import verify

    verify(Path(policy.split()[0], "policy.yaml"), Path("ratings.csv"), "2023-12-31", 0)
    print(f"verify {policy}: {process_time():.0f} s, {peak_mb()} MB")


def apart(function, *arguments):
    """Call a function in a new process, so that its memory is its own."""
    process = get_context("spawn").Process(target=function, args=arguments)
    process.start()
    process.join()


def measure(case):
    size, dataset, study = CASES[case]
    shutil.rmtree(folder := WORK / f"scale-{case}", ignore_errors=True)
    folder.mkdir(parents=True)
    apart(generate, folder, *size)
    config = {"datasets": {"generated": DATASET | dataset}, "studies": {"scale": {"datasets": ["generated"], **study}}}
    workflow(folder, config, "--cores", 2, *(["--dry-run"] if case == "apply" else []))
    with chdir(folder):
        if case == "apply":
            for policy in ("window days=365", "inactive days=3", "most_recent n=50"):
                apart(applying, policy)
                apart(verifying, policy)
            return
        plan, steps = steps_of(config)
        print(f"{case}\n{costs(steps)}", flush=True)
        if case == "runs":
            many_runs(plan)


if __name__ == "__main__":
    for name in sys.argv[1:] or CASES:
        measure(name)
