"""Time and peak memory of each step on generated data of one and of ten times ML-1M's size.

python benchmarks/scale.py [FACTOR ...]
"""

import json
import shutil
import sys

import numpy as np
import pandas as pd
from common import WORK, workflow

STUDY = {
    "datasets": ["generated"],
    "protocol": {"positive_threshold": 2},
    "interventions": {"most_characteristic": {"n": 15}, "oversample": {}},
    "models": {"bpr": {"epochs": 1}},
    "rerankers": {"fair": {}, "calibration": {"categories": "genres"}, "quota": {}, "equity": {}},
}


def generate(folder, factor):
    """A million rows, 6,000 users and 3,000 items for each `factor`, with skewed activity and popularity."""
    rng, users, items = np.random.default_rng(0), 6000 * factor, 3000 * factor
    activity = rng.lognormal(0, 0.8, users) * np.where(np.arange(users) % 3, 1, 0.85)
    popularity, drawn = 1 / (np.arange(items) + items / 50), int(1.4e6 * factor)
    pairs = rng.choice(users, drawn, p=activity / activity.sum()) * items + rng.choice(
        items, drawn, p=popularity / popularity.sum()
    )
    user, item = np.divmod(pd.unique(pairs)[: 10**6 * factor], items)
    rows = {
        "user": user,
        "item": item,
        "rating": rng.integers(1, 6, len(user)),
        "timestamp": rng.integers(10**9, 2 * 10**9, len(user)),
    }
    pd.DataFrame(rows).to_csv(folder / "ratings.csv", index=False)
    pd.DataFrame({"user": range(users), "gender": np.where(np.arange(users) % 3, "M", "F")}).to_csv(
        folder / "users.csv", index=False
    )
    genres = ["|".join(map(str, rng.choice(18, rng.integers(1, 4), replace=False))) for _ in range(items)]
    pd.DataFrame({"item": range(items), "genres": genres}).to_csv(folder / "items.csv", index=False)


def measure(factor):
    folder = WORK / f"scale-{factor}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    generate(folder, factor)
    dataset = {
        "interactions": "ratings.csv",
        "users": {"path": "users.csv", "group_by": "gender"},
        "items": {"path": "items.csv"},
    }
    # userknn's neighbour search is the long step, so it runs on the full data alone.
    studies = {"bpr": STUDY}
    studies["userknn"] = STUDY | {"models": {"userknn": {}}, "interventions": {}, "rerankers": {}}
    workflow(folder, {"datasets": {"generated": dataset}, "studies": studies}, "--cores", 1)
    steps = []
    for path in folder.glob("results/cache/*/*/step.json"):
        stage, method = path.parts[-3], path.parts[-2].partition("-")[0]
        steps.append(
            {"step": f"{stage} {method}" if stage in ("intervene", "train", "rerank") else stage}
            | json.loads(path.read_text())
        )
    return pd.DataFrame(steps).groupby("step")[["cpu_seconds", "peak_mb"]].max()


if __name__ == "__main__":
    print(
        pd.concat({f"{factor}M rows": measure(int(factor)) for factor in sys.argv[1:] or (1, 10)}, axis=1)
        .round(1)
        .to_string()
    )
