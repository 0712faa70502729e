"""The CPU seconds of the notebook API and of `apply`, at two sizes that are ten times apart.

python benchmarks/notebook.py
"""

import shutil
from contextlib import chdir, redirect_stdout
from pathlib import Path
from time import process_time

import numpy as np
import pandas as pd
from common import WORK, one_thread
from scale import generate

from recaudit.api import evaluate, minimize, rerank
from recaudit.commands.apply import apply

CONFIG = "{datasets: {log: {interactions: ratings.csv}}, studies: {s: {datasets: [log], models: {pop: {}}}}}"


def seconds(work, *arguments, **settings):
    started = process_time()
    with redirect_stdout(None):
        work(*arguments, **settings)
    return round(process_time() - started, 2)


def measure(rows):
    shutil.rmtree(folder := WORK / "notebook", ignore_errors=True)
    folder.mkdir(parents=True)
    users, items = rows // 100, rows // 200
    generate(folder, rows, users, items)
    (folder / "config.yaml").write_text(CONFIG)
    log, rng = pd.read_csv(folder / "ratings.csv"), np.random.default_rng(0)
    train, test = log.iloc[rows // 10 :], log.iloc[: rows // 10]
    candidates = (rng.integers(items, size=(users, 1)) + np.arange(100)).ravel() % items
    lists = pd.DataFrame({"user": np.arange(users).repeat(100), "item": candidates, "score": rng.random(users * 100)})
    with chdir(folder):
        return {
            "minimize": seconds(minimize, log, "most_recent", n=20),
            "rerank": seconds(rerank, lists, train, "balance"),
            "evaluate": seconds(evaluate, lists, train, test),
            "apply": seconds(
                apply, None, Path("config.yaml"), ["window days=365"], "2023-12-31", None, None, Path(), None
            ),
        }


if __name__ == "__main__":
    with one_thread():
        measure(30_000)
        print(pd.DataFrame({f"{rows:,} rows": measure(rows) for rows in (200_000, 2_000_000)}))
