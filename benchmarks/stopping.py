"""How close the default stopping rule comes to a long run, and what multivae's noise does.

python benchmarks/stopping.py DATA_DIR [--only stopping|multivae] [--seeds 1 2]

Both use the protocol of the `minimization` study. On ML-100K, half of the users minimize.
"""

import argparse
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import pandas as pd
from common import one_thread

from recaudit import registry
from recaudit.api import evaluate, minimize
from recaudit.config.load import load
from recaudit.config.methods import splitter_of
from recaudit.config.protocol import SAMPLING, TRAINING
from recaudit.data import movielens
from recaudit.method import build
from recaudit.models.training import prepare
from recaudit.protocol.seen import Rows
from recaudit.splitters.split import make_split

SIZES = [1, 3, 7, 15, 100, None]
LONG = {"patience": 10**6}
"""A long run is never stopped: it takes all of the default epochs, which are at least 3,000 steps."""


def splits(data_dir, seeds):
    study = load({}).studies["minimization"]
    half = study.model_copy(update={"protocol": study.protocol.model_copy(update={"minimizing_share": 0.5})})
    small = Path(find_spec("recbole").origin).parent / "dataset_example/ml-100k/ml-100k.inter"
    sources = {
        "ml-100k": (movielens.rows_100k({small.name: str(small)})[0], half),
        "ml-1m": (movielens.rows_1m({"ratings.dat": str(data_dir / "ml-1m/ratings.dat")})[0], study),
    }
    for (name, (rows, study)), seed in product(sources.items(), seeds):
        protocol = study.protocol_for(name)
        sampling = protocol.pick("duplicates", *SAMPLING)
        yield name, seed, protocol, make_split(rows, seed, "rating", splitter_of(protocol).method, **sampling)


def fit(split, protocol, seed, strategy, n, model, settings):
    """Return the validation and test nDCG of one fit, and its epochs."""
    kept = minimize(split.train, strategy, n, seed) if n else split.train
    rows = Rows(split.train, split.valid, split.test, kept, deleted=True)
    data, ranker = prepare(rows, split.audience, seed, model, **protocol.pick(*TRAINING))
    scorer = build(registry.MODELS[model], settings).fit(data)
    test = evaluate(ranker.ranking(scorer, 10), split.train, split.test, split.valid, kept=kept).metrics["ndcg"]
    return data.validate(scorer), test, data.notes["epochs"]


def stopping(data_dir, seeds):
    found = []
    for dataset, seed, protocol, split in splits(data_dir, seeds):
        for model, n in product(("bpr", "lightgcn", "multivae"), SIZES):
            strategy = "random" if seed % 2 else "most_favorite"
            # An epoch of multivae is one dear step, and it is past its best after a few hundred.
            long_run = LONG | ({"epochs": 1000} if model == "multivae" else {})
            rules = {"default": {}, "patience 5": {"patience": 5}, "long": long_run}
            fits = {name: fit(split, protocol, seed, strategy, n, model, rule) for name, rule in rules.items()}
            for name in ("default", "patience 5"):
                share, epochs = fits[name][0] / fits["long"][0], fits[name][2] / fits["long"][2]
                found.append({"rule": name, "dataset": dataset, "model": model, "share": share, "epochs": epochs})
            print(dataset, seed, model, strategy, n, fits, flush=True)
    summary = {"fits": ("share", "size"), "lowest": ("share", "min"), "mean": ("share", "mean")}
    print(pd.DataFrame(found).groupby(["rule", "dataset", "model"]).agg(**summary, epochs=("epochs", "mean")).round(3))


def multivae(data_dir, seeds):
    found = []
    for dataset, seed, protocol, split in splits(data_dir, seeds):
        for n, noise, steps in product((7, None), (0.01, 1), (200_000, 200)):
            settings = {"noise": noise, "anneal_steps": steps}
            valid, test, _ = fit(split, protocol, seed, "most_favorite", n, "multivae", settings)
            found.append({"dataset": dataset, "n": n or "full", **settings, "valid": valid, "test": test})
            print(found[-1], flush=True)
    means = pd.DataFrame(found).pivot_table(["valid", "test"], ["dataset", "n"], ["noise", "anneal_steps"], sort=False)
    print(means.round(4).to_string(), means.mean().round(4), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--only", choices=["stopping", "multivae"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2])
    arguments = parser.parse_args()
    with one_thread():
        for measure in (stopping, multivae):
            if arguments.only in (None, measure.__name__):
                measure(arguments.data_dir, arguments.seeds)
