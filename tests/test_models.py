"""One contract that every model passes, and the ranking and tuning around them."""

import gc
import weakref
from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from support import rows, shop_tables

from recaudit import registry
from recaudit.api import evaluate
from recaudit.errors import InputError
from recaudit.method import build
from recaudit.models.base import Diverged, Model
from recaudit.models.stopping import Stopping
from recaudit.models.top import best, in_order, leaders, strongest
from recaudit.models.training import check_memory, prepare
from recaudit.models.tuning import Search
from recaudit.pairs import distinct, occurs_in
from recaudit.protocol.seen import Rows

QUICK = {"lr": 0.03, "epochs": 40}
SETTINGS = {
    "bpr": QUICK | {"factors": 4},
    "lightgcn": QUICK,
    "multivae": QUICK | {"hidden": 16, "latent": 4},
    "ease": {"l2": 20},
    "ials": {"factors": 2, "l2": 1},
    "sasrec": {"factors": 8, "epochs": 3},
}
FITTED = [name for name in registry.MODELS if name != "command"]
EVERY = pytest.mark.parametrize("name", FITTED)
RATINGS = shop_tables()[0]
VALID = RATINGS.groupby("user").head(2)
TRAIN = RATINGS.drop(index=VALID.index)


def model(name, **settings):
    return build(registry.MODELS[name], SETTINGS.get(name, {}) | settings)


def training(train, valid=None, seed=1, threshold=None):
    valid = train.iloc[:0] if valid is None else valid
    protocol = {"positive_threshold": threshold, "train_on": "positives", "exclude_seen": "history"}
    # Each user's events are a second apart, in an order that does not depend on the rows'.
    events = train.assign(timestamp=1.7e9 + pd.factorize(train["item"], sort=True)[0])
    parts = Rows(train, valid, train.iloc[:0], train)
    return prepare(parts, distinct(train["user"]), seed, "test", events=events, **protocol)


def lists(method, train, k=10, **how):
    data, ranker = training(train, **how)
    ranking = ranker.ranking(method.fit(data), k).astype({"user": "str", "item": "str"})
    return ranking[~occurs_in(ranking, train)].groupby("user").head(k).reset_index(drop=True)


def checkerboard(size=24):
    """Even users have the even items, odd users the odd ones; each lacks the item with their own number."""
    return rows(" ".join(f"{u}:{i}" for u in range(size) for i in range(size) if u % 2 == i % 2 and u != i))


@pytest.mark.parametrize("name", [name for name in FITTED if not model(name).floor and name not in ("again", "sasrec")])
def test_a_withheld_item_is_recovered(name):
    top = lists(model(name), checkerboard(), k=1)
    assert (top["user"] == top["item"]).all() and len(top) == 24


@EVERY
def test_lists_are_full_ordered_and_repeatable_whatever_the_row_order(name):
    found = lists(model(name), TRAIN, valid=VALID)
    assert found.groupby("user").size().tolist() == [10] * 90
    assert not found.duplicated(["user", "item"]).any() and set(found["item"]) <= set(TRAIN["item"])
    assert (found.groupby("user")["score"].diff().dropna() <= 0).all()
    assert found.equals(lists(model(name), TRAIN.iloc[::-1], valid=VALID))


@EVERY
def test_users_who_have_seen_nearly_everything_get_short_lists(name):
    train = rows(" ".join([f"all:{n}" for n in range(12)] + [f"most:{n}" for n in range(9)]))
    found = lists(model(name), train)
    assert sorted(found["user"] + ":" + found["item"]) == ["most:10", "most:11", "most:9"]


@EVERY
def test_zeros_are_not_positives_and_a_user_without_any_gets_the_pop_list(name):
    train = rows("a:x:1 a:y:1 a:w:1 b:x:1 b:y:1 c:x:1 c:z:0 none:z:0")
    found = lists(model(name), train, threshold=1)
    assert found.query("user == 'none'")["item"].tolist() == ["x", "y", "w"] and "z" not in set(found["item"])


@pytest.mark.parametrize("name", ["bpr", "lightgcn", "multivae"])
def test_training_stops_early_and_restores_its_best_state(name):
    data, _ = training(TRAIN, VALID)
    planned, snapshots = iter([0.1, 0.3, 0.2, 0.2, 0.9]), []
    data.validate = lambda scorer: (snapshots.append(scorer(np.arange(5))), next(planned))[1]
    scorer = model(name, patience=2, min_steps=3, batch_size=5000).fit(data)
    assert data.notes == {"epochs": 12, "best_epoch": 6, "checks": 4, "best_check": 2}
    assert np.array_equal(scorer(np.arange(5)), snapshots[1]) and not np.array_equal(snapshots[1], snapshots[3])


@pytest.mark.parametrize(
    ("epoch_steps", "given", "expected"),
    [
        (1, (None, None), Stopping(epochs=3000, check_every=5, patience=80)),
        (100, (None, None), Stopping(epochs=300, check_every=1, patience=20)),
        (800, (None, None), Stopping(epochs=300, check_every=1, patience=10)),
        (2, (20, 5), Stopping(epochs=20, check_every=3, patience=5)),
    ],
)
def test_default_stopping_looks_at_the_steps(epoch_steps, given, expected):
    assert Stopping.of(epoch_steps, 5, *given) == expected


def test_a_patience_that_grows_waits_as_long_as_the_best_took():
    limits = Stopping(epochs=300, check_every=1, patience=10, grows=True)
    assert [limits.gives_up(*checks) for checks in [(13, 4), (14, 4), (79, 40), (80, 40)]] == [False, True, False, True]


def test_by_default_training_outlasts_a_noisy_start():
    data, _ = training(TRAIN, VALID)
    planned = iter([0.2] + [0.1] * 30 + [0.5] + [0.4] * 1000)
    data.validate = lambda scorer: next(planned)
    build(registry.MODELS["bpr"], {"factors": 4}).fit(data)
    assert (data.notes["best_check"], data.notes["checks"]) == (32, 112)


def test_multivaes_noise_is_in_training_alone():
    data, _ = training(TRAIN)
    quiet, noisy = (model("multivae", noise=noise, epochs=3).fit(data) for noise in (0, 1))
    users = np.arange(5)
    assert np.array_equal(noisy(users), noisy(users)) and not np.allclose(quiet(users), noisy(users))


def test_tuning_knows_no_test_row_and_the_ranking_is_deep_enough_without_them():
    test = TRAIN.groupby("user").head(4)
    train = TRAIN.drop(index=test.index)
    protocol = {"positive_threshold": None, "train_on": "positives", "exclude_seen": "kept"}
    found = []
    for known in (test, test.iloc[:0]):
        data, ranker = prepare(Rows(train, VALID, known, train), distinct(train["user"]), 1, "test", **protocol)
        scorer = model("ease").fit(data)
        ranking = ranker.ranking(scorer, 5).astype({"user": "str", "item": "str"})
        unseen = ranking[~occurs_in(ranking, pd.concat([train, VALID]))]
        found.append((data.validate(scorer), unseen.groupby("user").head(5).values.tolist()))
        assert unseen[~occurs_in(unseen, known)].groupby("user").size().tolist() == [5] * 90
    assert found[0] == found[1]


def test_selection_uses_the_ndcg_that_is_reported():
    data, ranker = training(TRAIN, VALID)
    scorer = model("ease").fit(data)
    assert data.validate(scorer) == pytest.approx(evaluate(ranker.ranking(scorer, 10), TRAIN, VALID).metrics["ndcg"])


def test_pop_equals_plain_counts():
    found = lists(model("pop"), TRAIN)
    assert found["score"].tolist() == found["item"].map(TRAIN["item"].value_counts()).tolist()


def test_ties_follow_the_seed_and_not_the_ids():
    train = rows(" ".join(f"{n}:{n}" for n in range(100, 140)))
    first, second = (lists(model("ease"), train, seed=seed).query("user == '100'")["item"].tolist() for seed in (1, 2))
    assert first != second and first != sorted(first)


@pytest.mark.parametrize(("columns", "levels", "depth"), [(5, 3, 10), (700, 4, 10), (700, 10**6, 10), (333, 50, 200)])
def test_top_k_agrees_with_a_stable_sort(columns, levels, depth):
    rng = np.random.default_rng(columns)
    scores = np.where(
        rng.random((20, columns)) < rng.random((20, 1)), -np.inf, rng.integers(levels, size=(20, columns))
    )
    row, column, _ = best(scores.astype(np.float32), depth)
    padded = leaders(scores.astype(np.float32), depth)
    for user in range(20):
        expected = [item for item in np.argsort(-scores[user], kind="stable")[:depth] if scores[user, item] > -np.inf]
        assert column[row == user].tolist() == expected
        assert padded[user].tolist() == [*expected, *[-1] * (depth - len(expected))]


def test_the_strongest_of_a_sparse_row_agree_with_a_stable_sort():
    scores = np.random.default_rng(0).integers(0, 4, (50, 30)) * np.tri(50, 30, dtype=np.float32)
    order = np.argsort(np.argsort(-scores, axis=1, kind="stable"), axis=1)
    assert (strongest(csr_array(scores), 7).toarray() == scores * (order < 7)).all()


def test_cells_are_ordered_as_by_three_keys():
    rng = np.random.default_rng(0)
    ends = [0.0, -0.0, 1e-45, -1e-45, 3.4e38, -3.4e38, -np.inf]
    score = rng.choice(np.array([*ends, *rng.normal(size=20)], np.float32), 3000)
    row, column = np.divmod(rng.choice(32 * 10**6, 3000, replace=False), 10**6)
    assert in_order(row, column, score).tolist() == np.lexsort([column, -score, row]).tolist()


def test_userknn_lends_ratings_by_hand():
    # a and b are each other's nearest, and c's nearest is b. So b borrows from a and c, and c from nobody.
    data, _ = training(rows("a:x:3 a:y:4 b:x:4 b:z:3 c:z:1 c:w:7"))
    scores = pd.DataFrame(model("userknn", neighbours=2).fit(data)(np.arange(3)), data.users, data.items)
    assert scores.loc["b", ["y", "w"]].tolist() == pytest.approx([12 / 25 * 4, 3 / (5 * 50**0.5) * 7])
    assert scores.loc["c", "x"] == 0
    shifted = pd.DataFrame(
        model("userknn", similarity="shifted_jaccard").fit(data)(np.arange(3)), data.users, data.items
    )
    assert shifted.loc["a", ["z", "w"]].tolist() == pytest.approx([3 / (2 - 1 / 3) + 1 / 2, 7 / 2])


def test_ease_finishes_on_200_000_items():
    items = np.arange(200_000)
    train = pd.DataFrame({"user": np.append(items % 1000, items[:5000] % 7), "item": np.append(items, items[:5000])})
    data, _ = training(train.astype("str").drop_duplicates())
    check_memory([model("ease")], data)
    assert np.isfinite(model("ease").fit(data)(np.arange(3))).all()


def test_ease_is_refused_with_the_memory_that_it_would_need():
    ids = np.arange(400_000).astype("str")
    with pytest.raises(InputError, match=r"would need 1,280\.0 GB"):
        check_memory([model("ease")], training(pd.DataFrame({"user": ids, "item": ids}))[0])


class Dial(Model):
    x: float

    def fit(self, data):
        if self.x < 0:
            raise Diverged("x is negative")
        return self.x


def search():
    data, _ = training(TRAIN, VALID)
    data.validate = lambda x: 1 - abs(x - 0.7)
    return Search(lambda settings: Dial(**settings), data)


def test_a_grid_keeps_the_best_and_passes_over_a_diverged_setting():
    tuning = search()
    assert tuning.run({"x": [-1, 0.2, 0.6, 0.9]}, None) == ({"x": 0.6}, 0.6)
    assert (tuning.trials[0].settings, tuning.trials[0].diverged) == ({"x": -1}, "x is negative")
    with pytest.raises(InputError, match="Every setting diverged"):
        search().run({"x": [-1, -2]}, None)


@pytest.mark.parametrize("cycle", [False, True], ids=["kept on the model", "kept in a reference cycle"])
def test_a_grid_holds_no_fit_but_the_best(cycle):
    alive, held = weakref.WeakSet(), []

    class Heavy:
        def __init__(self, x):
            self.x, self.itself = x, self if cycle else None

        def fit(self, data):
            held.append(len(alive))
            alive.add(self)
            return self

    data, _ = training(TRAIN, VALID)
    data.validate = lambda fitted: 1 - abs(fitted.x - 0.7)
    gc.disable()
    try:
        Search(lambda settings: Heavy(**settings), data).run({"x": [0.1, 0.2, 0.7, 0.3, 0.4]}, None)
    finally:
        gc.enable()
    assert held == [0, 1, 1, 1, 1]


def test_a_range_is_searched_repeatably():
    first, second = (search().run({"x": {"low": 0.0, "high": 1.0, "log": False}}, 20)[0]["x"] for _ in range(2))
    assert first == second == pytest.approx(0.7, abs=0.06)


def test_a_real_divergence_is_caught():
    tuning = Search(partial(build, registry.MODELS["bpr"]), training(TRAIN, VALID)[0])
    assert tuning.run({"lr": [1e30, 0.01], "epochs": [6]}, None)[0]["lr"] == 0.01
    assert tuning.trials[0].diverged
