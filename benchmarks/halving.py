"""What successive halving saves, and what it costs the winners in test nDCG, by model, by strategy and by n.

python benchmarks/halving.py DATA_DIR [--dataset ml-100k] [--sizes 3 15] [--seeds 3 4 5] [--models bpr]

It tunes the gradient models of the `minimization` study with and without halving, under that study's protocol.
"""

import argparse
import io
from contextlib import redirect_stdout
from functools import partial
from itertools import product
from pathlib import Path
from time import process_time

import pandas as pd
from common import one_thread
from stopping import splits

from recaudit.api import evaluate, minimize
from recaudit.config.load import load
from recaudit.config.methods import tuned
from recaudit.config.protocol import TRAINING
from recaudit.method import build
from recaudit.models.training import prepare
from recaudit.models.tuning import Search
from recaudit.protocol.seen import Rows

STUDY = load({}).studies["minimization"]
MODELS = ["bpr", "lightgcn", "multivae"]


def search(split, protocol, seed, kept, name, halving):
    """Return the winner's test nDCG, and the CPU seconds of the search."""
    rows, model = Rows(split.train, split.valid, split.test, kept, deleted=True), tuned(name, STUDY.models[name], ())
    data, ranker = prepare(rows, split.audience, seed, name, **protocol.pick(*TRAINING))
    started = process_time()
    with redirect_stdout(io.StringIO()):
        _, scorer = Search(partial(build, model.path), data, halving).run(model.space, None)
    seconds = process_time() - started
    result = evaluate(ranker.ranking(scorer, 10), split.train, split.test, split.valid, kept=kept)
    return result.metrics["ndcg"], seconds


def comparisons(data_dir, dataset, sizes, seeds, models):
    for name, seed, protocol, split in splits(data_dir, seeds):
        for strategy, n in [*product(STUDY.interventions, sizes), ("full", "full")] if name == dataset else []:
            kept = split.train if n == "full" else minimize(split.train, strategy, n, seed)
            for model in models:
                in_full, halved = (search(split, protocol, seed, kept, model, halving) for halving in (False, True))
                row = {"model": model, "strategy": strategy, "n": str(n), "change": halved[0] - in_full[0]}
                row |= {"in_full": in_full[1], "halved": halved[1]}
                print(row, flush=True)
                yield row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--dataset", choices=["ml-100k", "ml-1m"], default="ml-100k")
    parser.add_argument("--sizes", type=int, nargs="*", default=[3, 15], help="with none, only `full` is tuned")
    parser.add_argument("--seeds", type=int, nargs="+", default=[3, 4, 5])
    parser.add_argument("--models", nargs="+", choices=MODELS, default=MODELS)
    with one_thread():
        table = pd.DataFrame(comparisons(**vars(parser.parse_args()))).assign(everything="all")
    for key in ("everything", "model", "strategy", "n"):
        groups = table.groupby(key, sort=False)
        summary = groups["change"].agg(["size", "mean", "sem", "min"])
        print(summary.assign(cheaper=groups["in_full"].sum() / groups["halved"].sum()).round(4), end="\n\n")
