"""`sasrec` on ML-1M, leaving out each user's last item, beside RecTools' and RecBole's on the same core.

python benchmarks/sequential.py DATA_DIR --published
python benchmarks/sequential.py DATA_DIR --peers RECTOOLS_PYTHON RECBOLE_PYTHON

The first trains with the published settings for their 100 epochs. The second times each side's training until its test
nDCG@10 reaches 0.15, and stops a peer at twice our time. Each peer needs an environment of its own.
"""

import argparse
import subprocess
from pathlib import Path
from time import process_time

import pandas as pd
from common import ONE_THREAD, ROOT, WORK, one_thread

from recaudit.api import evaluate
from recaudit.config.methods import splitter_of
from recaudit.config.protocol import SAMPLING, Protocol
from recaudit.context import Known
from recaudit.models.sasrec import SASRec
from recaudit.models.training import prepare
from recaudit.protocol.seen import Rows
from recaudit.splitters.divide import divide

GOAL = 0.15


def leave_last_out(data_dir):
    names = ["user", "item", "rating", "timestamp"]
    rows = pd.read_csv(data_dir / "ml-1m/ratings.dat", sep=":", header=None, usecols=[0, 2, 4, 6])
    rows = rows.set_axis(names, axis=1).astype({"user": "str", "item": "str"})
    protocol = Protocol(order="time", holdout=1)
    settings = protocol.pick("duplicates", *SAMPLING) | {"seed": 1, "feedback": "rating"}
    return divide(rows, {}, Known(), "file", "test", splitter=splitter_of(protocol).spec(), **settings)


def curve(split, model, every):
    """Yield the epoch, the seconds of training so far, and the test metrics. The test steers nothing."""
    rules = {"positive_threshold": None, "train_on": "all", "exclude_seen": "history"}
    rows = Rows(split.train, split.valid, split.test, split.train, by_time=True)
    data, ranker = prepare(rows, split.audience, 1, "SASRec", events=split.train, **rules)
    started = process_time()
    learner = model.learner(data)
    for epoch in range(1, model.epochs + 1):
        learner.epoch()
        if epoch % every == 0:
            spent = process_time() - started
            found = evaluate(ranker.ranking(learner.scorer(), 10), split.train, split.test).metrics
            print(f"epoch {epoch}: {spent:.0f} s, nDCG {found['ndcg']:.4f}, recall {found['recall']:.4f}", flush=True)
            yield spent, found["ndcg"]
            started = process_time() - spent


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--published", action="store_true")
    parser.add_argument("--peers", nargs="*", type=Path, default=[])
    arguments = parser.parse_args()
    split = leave_last_out(arguments.data_dir)
    with one_thread():
        if arguments.published:
            list(curve(split, SASRec(lr=0.001, epochs=100), every=10))
        else:
            ours = next(spent for spent, ndcg in curve(split, SASRec(epochs=100), every=2) if ndcg >= GOAL)
    WORK.mkdir(exist_ok=True)
    for part in ("train", "test"):
        getattr(split, part).sort_values(["user", "timestamp"]).to_csv(WORK / f"sequential-{part}.csv", index=False)
    for name, python in zip(("rectools", "recbole"), arguments.peers, strict=False):
        peer = [python, ROOT / "benchmarks/sequential_peers.py", name, WORK, str(2 * ours), str(GOAL)]
        subprocess.run(["env", *(f"{key}={value}" for key, value in ONE_THREAD.items()), *peer], check=True)
