"""The time from `recaudit init` to a verdict on two cores, for a log of yours or a generated one.

python benchmarks/verdict.py FILE
python benchmarks/verdict.py EVENTS USERS ITEMS
"""

import shutil
import sys
from pathlib import Path

import numpy as np
import pandas as pd
from common import WORK, timed

from recaudit.store import RECORD, StepRecord


def generate(path, events, users, items):
    """A year in which activity and popularity are skewed, and each user mostly keeps to one shelf of 200 items."""
    rng = np.random.default_rng(0)
    activity, popularity = rng.lognormal(0, 1, users), 1 / (np.arange(items) + items / 200)
    user = rng.choice(users, events, p=activity / activity.sum())
    anywhere = rng.choice(items, events + users, p=popularity / popularity.sum())
    nearby = (anywhere[events:][user] // 200 * 200 + rng.geometric(0.03, events) % 200) % items
    item = np.where(rng.random(events) < 0.6, nearby, anywhere[:events])
    time = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(rng.integers(365 * 86_400, size=events)), unit="s")
    pd.DataFrame({"user_id": user, "item_id": item, "time": time}).to_parquet(path)


if __name__ == "__main__":
    shutil.rmtree(folder := WORK / "verdict", ignore_errors=True)
    folder.mkdir(parents=True)
    log = Path(sys.argv[1]).resolve() if len(sys.argv) == 2 else folder / "events.parquet"
    if len(sys.argv) > 2:
        generate(log, *map(int, sys.argv[1:]))
    recaudit = ["env", "-C", folder, Path(sys.executable).with_name("recaudit")]
    cpu, wall = np.sum([timed(*recaudit, "init", "--data", log), timed(*recaudit, "run", "--cores", 2)], axis=0)
    peaks = [StepRecord.read(path).peak_mb for path in folder.glob(f"results/cache/*/*/{RECORD}")]
    print(f"{wall:.0f} s, with {cpu:.0f} s of CPU in {len(peaks)} jobs, of which the largest held {max(peaks)} MB")
