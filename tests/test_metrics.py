from itertools import combinations
from math import log, log2

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.stats import entropy
from sklearn.metrics import ndcg_score
from support import rows, shop_tables

from recaudit.api import evaluate
from recaudit.metrics import exposure, fairness
from recaudit.metrics.evaluate import ties
from recaudit.metrics.hits import accuracy, graded_ndcg
from recaudit.protocol.pool import Pool
from recaudit.runs.summaries import hypervolume, summaries
from recaudit.stats.jackknife import sample_weights


def ranked(text):
    return rows(text).assign(rank=lambda frame: frame.groupby("user").cumcount() + 1)


def test_every_metric_by_hand():
    train, test = rows("a:p b:p b:q c:p c:q c:r"), rows("a:q a:s a:t b:s c:t")
    # a's first item is seen, and drops out. The head is p and q.
    lists = ranked("a:p a:r a:q b:s b:r c:s")
    users, items = pd.Series({"a": "F", "b": "M", "c": "M"}), pd.Series(dict(zip("pqrst", "oonnn", strict=True)))
    protocol = {"min_group_size": 1, "tail_share": 0.34}
    found = evaluate(lists, train, test, k=2, user_groups=users, item_groups=items, protocol=protocol).metrics
    a = (1 / log2(3)) / (1 + 1 / log2(3))
    rates = np.array([1 / 1, 4 / 8])
    expected = {
        **{"precision": 1 / 3, "recall": (1 / 3 + 1) / 3, "hit": 2 / 3, "map": (1 / 4 + 1) / 3, "ndcg": (a + 1) / 3},
        **{"ugf_ndcg": 0.5 - a, "mad": 0.5 - a, "ndcg_ratio": a / 0.5, "ugf_coverage": 2 / 5 - 1.5 / 5},
        **{"coverage": 3 / 5, "gini": 12 / 25, "entropy": entropy([1, 2, 2]) / log(5), "tail": 4 / 5},
        **{"popularity": (1.5 + 0.5 + 0) / 3, "rsp": rates.std() / rates.mean(), "repeats": 0, "users": 3},
    }
    assert {name: found[name] for name in expected} == pytest.approx(expected)


def test_miscalibration_by_hand():
    items = pd.Series({"p": "old", "q": "new", "r": "old", "s": "old"})
    found = evaluate(ranked("a:r a:s"), rows("a:p a:q"), rows("a:r"), item_groups=items).metrics
    assert found["miscalibration"] == pytest.approx(0.5 * log(0.5 / 0.995) + 0.5 * log(0.5 / 0.005))


def test_one_perfect_list_and_one_user_with_none():
    found = evaluate(ranked("a:x"), rows("a:p b:p"), rows("a:x b:x")).metrics
    assert (found["ndcg"], found["users_without_list"]) == (0.5, 1)


def test_twenty_relevant_items_and_a_perfect_top_ten():
    everything = " ".join(f"a:{n}" for n in range(20))
    found = evaluate(ranked(everything), rows("a:p"), rows(everything)).metrics
    assert (found["ndcg"], found["map"], found["recall"]) == pytest.approx((1, 1, 0.5))


def test_every_item_shown_equally_often():
    found = evaluate(ranked("a:y a:z b:x b:z c:x c:y"), rows("a:x b:y c:z"), rows("a:y b:z c:x")).metrics
    assert (found["coverage"], found["gini"], found["entropy"]) == pytest.approx((1, 0, 1))


def test_a_user_whose_test_rows_are_negative_is_not_evaluated():
    found = evaluate(ranked("a:x b:x"), rows("a:p:1 b:p:1"), rows("a:x:1 b:x:0"), protocol={"positive_threshold": 1})
    assert found.users.index.tolist() == ["a"]


def test_small_and_missing_groups_are_shown_but_leave_the_gap_empty():
    users = pd.Series({"a": "F", "b": "F", "c": "M"})
    found = evaluate(
        ranked("a:x"),
        rows("a:p b:p c:p d:p"),
        rows("a:x b:x c:x d:x"),
        user_groups=users,
        protocol={"min_group_size": 2},
    )
    assert np.isnan([found.metrics[name] for name in ("ugf_ndcg", "ugf_coverage", "mad", "ndcg_ratio")]).all()
    assert found.groups.query("side == 'user'")[["size", "measured"]].values.tolist() == [
        [2, True],
        [1, False],
        [1, False],
    ]


def test_a_deleted_item_comes_back_unless_a_seen_list_is_kept():
    found = evaluate(ranked("a:p a:v a:gone a:x"), rows("a:p a:gone"), rows("a:x"), rows("a:v"), kept=rows("a:p"))
    expected = {"ndcg": 1 / log2(3), "ndcg_kept": 1 / log2(3), "ndcg_history": 1, "ndcg_held": 0.5}
    assert {name: found.metrics[name] for name in expected} == pytest.approx(expected)
    assert found.users[["train_rows", "deleted_rows", "held_out_rows"]].values.tolist() == [[2, 1, 1]]


def test_held_lets_validation_items_back():
    found = evaluate(ranked("a:v a:x"), rows("a:p"), rows("a:x"), rows("a:v")).metrics
    assert (found["ndcg"], found["ndcg_held"], found["repeats"]) == pytest.approx((1, 1 / log2(3), 0.5))


@pytest.mark.parametrize("seed", range(3))
def test_random_lists_against_scikit_learn_and_recbole(seed):
    from recbole.evaluator import metrics as recbole

    from recaudit.models.nets.general import old_libraries

    rng = np.random.default_rng(seed)
    scores, ratings = rng.random((60, 40)), rng.integers(1, 6, (60, 40)) * (rng.random((60, 40)) < rng.random((60, 1)))
    ratings[:, 0] = 3
    top, relevant = np.argsort(-scores)[:, :10], ratings > 0
    hits, sizes = np.take_along_axis(relevant, top, axis=1), relevant.sum(axis=1)
    ours, config = accuracy(hits, sizes), {"topk": [10], "metric_decimal_place": 9}
    assert ours["ndcg"].mean() == pytest.approx(ndcg_score(relevant, scores, k=10))
    assert graded_ndcg(top, csr_array(ratings)).mean() == pytest.approx(
        ndcg_score((2 ** (ratings + 1) - 1) * relevant, scores, k=10)
    )
    with old_libraries():
        for name, kind in (("recall", recbole.Recall), ("map", recbole.MAP), ("ndcg", recbole.NDCG)):
            assert ours[name] == pytest.approx(kind(config).metric_info(hits, sizes)[:, -1])
        for name, kind in (("precision", recbole.Precision), ("hit", recbole.Hit)):
            assert ours[name] == pytest.approx(kind(config).metric_info(hits)[:, -1])
    counts = np.bincount(top[:8].ravel(), minlength=40)
    shown = exposure.Exposure(counts[None, counts > 0], 40)
    assert shown.gini().item() == pytest.approx(recbole.GiniIndex(config).get_gini(top[:8], 40))
    assert shown.entropy("recommended").item() == pytest.approx(entropy(counts) / log((counts > 0).sum()))


def test_a_replicate_is_the_metric_without_its_block_of_users():
    ratings, people, _ = shop_tables()
    test = ratings.groupby("user").tail(3)
    train = ratings.drop(index=test.index)
    lists = pd.concat([test.sample(frac=0.5, random_state=0), ratings.assign(item=ratings["item"].shift(7)).dropna()])
    lists = lists.drop_duplicates(["user", "item"])
    lists["score"] = np.random.default_rng(0).random(len(lists))
    gender = people.set_index("user")["gender"]
    everyone = evaluate(lists, train, test, user_groups=gender)
    left_out = sample_weights(everyone.users.index)[1:] == 0
    assert (left_out.sum(axis=0) == 1).all()
    block = left_out.sum(axis=1).argmax()
    fewer = evaluate(lists, train, test[~test["user"].isin(everyone.users.index[left_out[block]])], user_groups=gender)
    # The attackers are fitted once, and their samples vary only whom they are tested on.
    replicate = everyone.replicates.drop(columns=["leak_auc", "leak_auc_lists", "singled_out"]).iloc[block].to_dict()
    assert len(replicate) == 16 and replicate == pytest.approx(
        {name: fewer.metrics[name] for name in replicate}, nan_ok=True
    )


def test_mad_is_the_mean_over_all_pairs():
    values = np.random.default_rng(0).random(6)
    assert fairness.mad(values) == pytest.approx(np.mean([abs(a - b) for a, b in combinations(values, 2)]))


def test_expected_coverage_is_the_mean_over_every_sample():
    shown = np.random.default_rng(0).random((7, 12)) < 0.25
    expected = np.mean([shown[list(sample)].any(axis=0).mean() for sample in combinations(range(7), 3)])
    assert exposure.expected_coverage(shown.sum(axis=0), 7, 3) == pytest.approx(expected)


def test_only_a_tie_across_the_cut_counts():
    pool = Pool(None, None, np.tile(np.arange(3), (4, 1)), np.array([[3, 2, 1], [2, 2, 1], [2, 1, 1], [0, 0, 0]]))
    assert ties(pool, 2).model_dump() == {"tied_lists": 0.5, "tied_places": 3 / 8}


def test_distance_and_hypervolume_by_hand():
    full, run = ({"ndcg": ndcg, "rsp": rsp, "mad": 0.1} for ndcg, rsp in ((0.4, 0.8), (0.1, 0.4)))
    expected = {"distance": 0.5, "distance_relative": np.hypot(0.75, 0.5), "hypervolume": 0.1 * 0.9 * 0.9}
    assert summaries(run, full, 5, None) == pytest.approx(expected)
    assert summaries(run, full, 5, (1, 1.5, 1))["hypervolume"] == pytest.approx(1.1 * 1.1 * 0.9)
    assert hypervolume(np.array([[-0.1, 0.4, 0.1]]), (1, 1.5, 1)) == pytest.approx(1.1 * 1.1 * 0.9)


def test_a_useless_but_even_model_does_not_win_the_hypervolume():
    useless = {"ndcg": 0.01, "rsp": 0, "mad": 0}
    skewed = {"ndcg": 0.3, "rsp": 1, "mad": 0.05}
    assert summaries(useless, useless, 2, None)["hypervolume"] < summaries(skewed, skewed, 2, None)["hypervolume"]


def test_the_provider_and_list_metrics_by_hand():
    train = rows("u:p v:p v:q w:p w:a x:a x:b x:c x:d")
    lists = rows("u:a u:b v:a v:c").assign(rank=[1, 2, 1, 2])
    groups = pd.Series(list("xxyyyy"), index=list("abcdpq"))
    providers = pd.Series(["P", "P", "Q", "R", "R", None], index=list("abcdpq"))
    how = {
        "k": 2,
        "item_groups": groups,
        "categories": groups,
        "providers": providers,
        "protocol": {"min_group_size": 1},
    }
    found = evaluate(lists, train, rows("u:b u:d v:a v:c v:b"), **how).metrics
    second = 1 / np.log2(3)
    assert found["mrr"] == (1 / 2 + 1) / 2 and found["novelty"] == 1.5 and found["diversity"] == 0.5
    # Of x's three relevant pairs two are found, and of y's two one.
    assert found["reo"] == pytest.approx((2 / 3 - 1 / 2) / (2 / 3 + 1 / 2))
    assert found["exposure_gini"] == pytest.approx((second + 3 * second + 5 * 2) / (6 * (2 + 2 * second)))
    # The item q has no provider, and so is its own. The four have 3, 1, 0 and 0 places.
    assert (found["provider_gini"], found["provider_coverage"], found["provider_floor"]) == (10 / 16, 0.5, 0)
    one = pd.Series(list("PPQQQQ"), index=list("abcdpq"))
    assert evaluate(lists, train, rows("u:b v:a"), **how | {"providers": one}).metrics["provider_floor"] == 0.4 / 4
