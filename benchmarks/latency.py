"""How long a user waits: a dry run, the re-rankers and the evaluation on ML-1M, and a changed weight.

python benchmarks/latency.py DATA_DIR
"""

import shutil
import sys
import time
from pathlib import Path

import pandas as pd
from common import WORK, workflow
from threadpoolctl import threadpool_limits

from recaudit import registry
from recaudit.api import evaluate, rerank
from recaudit.config.load import load
from recaudit.data.movielens import users_1m

if __name__ == "__main__":
    data_dir, folder = Path(sys.argv[1]).resolve(), WORK / "latency"
    shutil.rmtree(folder, ignore_errors=True)
    print(f"dry run of the default target: {workflow(folder, {}, '--dry-run', '--cores', 2)[1]:.1f} s")

    # The `interventions` study's runs for one seed. The model is never retrained, so a quick one will do.
    study = {"extends": "interventions", "datasets": ["ml-1m"], "seeds": [1], "models": {"ease": {}}}
    study["rerankers"] = load({}).studies["interventions"].rerankers
    config = {"data_dir": str(data_dir), "studies": {"latency": study}}
    workflow(folder, config, "--cores", 2)
    study["rerankers"]["equity"]["weight"][0] = 0.12
    print(f"a new report after changing a weight: {workflow(folder, config, '--cores', 2)[1]:.1f} s")

    cache = folder / "results/cache"
    train, valid, test = (
        pd.read_parquet(next(cache.glob(f"split/*/{part}.parquet"))) for part in ("train", "valid", "test")
    )
    lists = pd.read_parquet(next(cache.glob("train/ease-full-*/ranking.parquet")))
    gender = users_1m({"users.dat": str(next(data_dir.rglob("users.dat")))})["gender"]
    calls = {name: lambda name=name: rerank(lists, train, name, user_groups=gender) for name in registry.RERANKERS}
    calls["evaluation"] = lambda: evaluate(lists, train, test, valid, user_groups=gender)
    with threadpool_limits(1):
        for name, call in calls.items():
            started = time.process_time()
            call()
            print(f"{name}, 6,040 users at pool 200, from data frames: {time.process_time() - started:.2f} s")
