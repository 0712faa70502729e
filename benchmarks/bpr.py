"""BPR on all of ML-1M: the time to a test nDCG of 0.25 under each optimizer, and an epoch beside `implicit`'s.

python benchmarks/bpr.py DATA_DIR

The comparison with `implicit` needs `pip install implicit`.
"""

import sys
from itertools import count
from pathlib import Path
from time import process_time

from common import one_thread
from implicit.bpr import BayesianPersonalizedRanking
from scipy.sparse import csr_matrix

from recaudit.config.methods import splitter_of
from recaudit.config.protocol import SAMPLING, TRAINING, Protocol
from recaudit.data import movielens
from recaudit.models.bpr import BPR
from recaudit.models.ranking import Validator
from recaudit.models.training import prepare
from recaudit.pairs import distinct, matrix
from recaudit.protocol.seen import Rows
from recaudit.splitters.split import make_split

GOAL, MOST_EPOCHS = 0.25, 80


def race(name, learner, test):
    """Only the training is timed."""
    seconds = 0
    for epoch in count(1):
        started = process_time()
        learner.epoch()
        seconds += process_time() - started
        if (ndcg := test(learner.scorer())) >= GOAL or epoch == MOST_EPOCHS:
            print(f"{name}: nDCG {ndcg:.3f} after {epoch} epochs and {seconds:.1f} s, {seconds / epoch:.3f} s each")
            return


if __name__ == "__main__":
    ratings, protocol = movielens.rows_1m({"ratings.dat": str(Path(sys.argv[1], "ml-1m/ratings.dat"))})[0], Protocol()
    split = make_split(ratings, 1, "rating", splitter_of(protocol).method, **protocol.pick("duplicates", *SAMPLING))
    rows, users = Rows(split.train, split.valid, split.test, split.train), split.audience
    data, _ = prepare(rows, users, 1, "BPR", **protocol.pick(*TRAINING))
    sizes = matrix(split.test, users, distinct(split.test["item"])).count_nonzero(axis=1)
    excluded = rows.seen(users, data.items).excluded("kept", "test")
    test = Validator(data, users, excluded, matrix(split.test, users, data.items), sizes)
    with one_thread():
        for lr, l2 in ((0.001, 0.001), (0.005, 0.01)):
            race(f"adam, lr {lr}, l2 {l2}", BPR(lr=lr, l2=l2).learner(data), test)
        warm_up, learner = (BPR(optimizer="adagrad").learner(data) for _ in range(2))
        warm_up.epoch()
        race("adagrad", learner, test)
        peer, started = BayesianPersonalizedRanking(64, iterations=20, num_threads=1, random_state=1), process_time()
        peer.fit(csr_matrix(data.matrix), show_progress=False)
        print(f"implicit: {(process_time() - started) / 20:.3f} s an epoch")
