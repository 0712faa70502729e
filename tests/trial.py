"""The experiments of a cutoff in one process, for checking models and verdicts on many logs without the workflow."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from recaudit.config.protocol import SAMPLING, Protocol
from recaudit.metrics.hits import accuracy
from recaudit.models.training import prepare
from recaudit.pairs import distinct, lookup, matrix
from recaudit.protocol.pool import Ranking
from recaudit.protocol.prepare import merge_repeats
from recaudit.protocol.seen import Rows
from recaudit.splitters.cutoff import Cutoff, cutoff_split
from recaudit.times import DAY


class Experiment:
    """The validation or the test at one cutoff."""

    def __init__(self, events, cutoff, horizon, part, repeats):
        settings = Protocol().pick("duplicates", *SAMPLING)
        self.split = cutoff_split(
            events, 1, "implicit", Cutoff(cutoff, 0, horizon, part), repeats_count=repeats, **settings
        )
        held_out = getattr(self.split, part)
        self.held_out, self.mode = held_out[held_out["user"].isin(self.split.audience)], "none" if repeats else "kept"
        self.users, self.start = distinct(self.held_out["user"]), self.split.period.start

    def ndcg(self, model, days=np.inf):
        """Each known user's nDCG@10 when only these days are kept, and what the model noted."""
        split = self.split
        events = split.events[split.events["timestamp"] >= self.start - days * DAY]
        kept = split.train if days == np.inf else merge_repeats(events, "implicit")
        rows = Rows(split.train, split.valid, split.test, kept, deleted=True, by_time=True)
        rules = {"positive_threshold": None, "train_on": "positives", "exclude_seen": self.mode}
        data, ranker = prepare(rows, self.users, 1, "", events=events, as_of=self.start, **rules)
        items = distinct(split.train["item"], self.held_out["item"])
        barred = None if self.mode == "none" else matrix(kept, self.users, items)
        lists = Ranking(ranker.ranking(model.fit(data), 10), self.users, items).pool(10, barred)
        return self.scored(lists.item, items), data.notes

    def scored(self, lists, items):
        relevant = matrix(self.held_out, self.users, items)
        hits = lookup(relevant, np.arange(len(self.users))[:, None], lists) > 0
        return pd.Series(accuracy(hits, relevant.count_nonzero(axis=1))["ndcg"], self.users)

    def plain_blend(self):
        """The untuned blend, written out densely: weights of 1, and half-lives of 120, 7 and 60 days."""
        events = self.split.events.assign(age=lambda own: (self.start - own["timestamp"]) / DAY)
        users, items = distinct(events["user"]), distinct(events["item"], self.held_out["item"])

        def weights(by, half_life):
            age = events.groupby(["user", "item", *by], observed=True)["age"].min().reset_index()
            place = users.get_indexer(age["user"].astype(str)), items.get_indexer(age["item"].astype(str))
            return csr_array((2 ** (-age["age"] / half_life), place), shape=(len(users), len(items)))

        again, x, trending = weights([events["timestamp"] // DAY], 120), weights([], 60), weights([], 7).sum(axis=0)
        top, rows = np.argsort(-x.sum(axis=0))[:4000], users.get_indexer(self.users)
        inverse = np.linalg.inv((x[:, top].T @ x[:, top]).toarray() + 250 * np.eye(len(top)))
        ease = x[rows][:, top] @ (np.eye(len(top)) - inverse / inverse.diagonal())
        scores = again[rows].toarray() + trending / trending.max()
        scores[:, top] += ease / np.maximum(ease.max(axis=1, keepdims=True), 1e-12)
        if self.mode != "none":
            scores[x[rows].nonzero()] = -np.inf
        return self.scored(np.argsort(-scores, axis=1)[:, :10], items)


def rehearsed(valid, test, model, days=np.inf):
    """The users' nDCG on both parts, with the model tuned on the first."""
    first, notes = valid.ndcg(model, days)
    return first, test.ndcg(model.for_refit(notes), days)[0]
