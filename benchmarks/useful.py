"""What `most_useful` keeps beside the seven fixed rules, and how long its search takes.

python benchmarks/useful.py DATA_DIR [--seeds 1 2 3]

30% of ML-1M's users minimize, and EASE (L2 500) is trained again on what is kept.
"""

import argparse
import time
from itertools import product
from pathlib import Path

import pandas as pd
from common import one_thread

from recaudit import registry
from recaudit.api import minimize
from recaudit.config.methods import splitter_of
from recaudit.config.protocol import SAMPLING, TRAINING, Protocol
from recaudit.data import movielens
from recaudit.interventions.effect import intervene
from recaudit.method import build
from recaudit.metrics.hits import accuracy
from recaudit.models.ease import Ease
from recaudit.models.training import prepare
from recaudit.pairs import distinct, lookup, matrix
from recaudit.protocol.pool import Ranking
from recaudit.protocol.seen import Rows
from recaudit.splitters.split import make_split

RULES = list(registry.INTERVENTIONS)[:7]
SIZES = [3, 7, 15, 30, 50, 100]


def split_of(rows, seed, background):
    protocol = Protocol(minimizing_share=0.3, background=background)
    return make_split(rows, seed, "rating", splitter_of(protocol).method, **protocol.pick("duplicates", *SAMPLING))


def ndcg(split, kept, seed, exclude_seen="kept"):
    rows, users = Rows(split.train, split.valid, split.test, kept, deleted=True), split.audience
    data, ranker = prepare(rows, users, seed, "Ease", **Protocol().pick(*TRAINING))
    items = distinct(split.train["item"], split.test["item"])
    excluded, relevant = rows.seen(users, items).excluded(exclude_seen, "test"), matrix(split.test, users, items)
    lists = Ranking(ranker.ranking(Ease().fit(data), 10), users, items).pool(10, excluded)
    hits = lookup(relevant, pd.RangeIndex(len(users)).to_numpy()[:, None], lists.item) > 0
    return accuracy(hits, relevant.count_nonzero(axis=1))["ndcg"].mean()


def shares(rows, seeds):
    for seed, background in product(seeds, ("full", "none")):
        split = split_of(rows, seed, background)
        full = ndcg(split, split.train, seed)
        cells = [*product(["most_useful", *RULES], SIZES, ["kept"]), ("most_useful", 15, "history")]
        for name, n, seen in cells:
            method = build(registry.INTERVENTIONS[name], {"n": n})
            kept = intervene(method, split.train, split.audience, seed, exclude_seen=seen)
            share = ndcg(split, kept, seed, seen) / full
            yield {"background": background, "exclude_seen": seen, "n": n, "strategy": name, "share": share}


def speed(rows):
    users = rows["user"].unique()
    for count in (len(users) // 4, len(users) // 2, len(users)):
        own, started = rows[rows["user"].isin(users[:count])], time.process_time()
        minimize(own, "most_useful", 15)
        print(f"{count:,} users at n = 15, with the proxy's fit: {time.process_time() - started:.1f} CPU seconds")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=Path)
    parser.add_argument("--seeds", type=int, nargs="*", default=[1, 2, 3], help="with none, only the time is measured")
    arguments = parser.parse_args()
    ratings = movielens.rows_1m({"ratings.dat": str(arguments.data_dir / "ml-1m/ratings.dat")})[0]
    with one_thread():
        speed(ratings)
        if arguments.seeds:
            found = pd.DataFrame(shares(ratings, arguments.seeds))
            print(found.pivot_table("share", ["background", "exclude_seen", "n"], "strategy").round(3).to_string())
