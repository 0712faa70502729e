"""The strategies that learn."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from support import Workflow, rows, shop_config, shop_tables, write_shop

from recaudit.api import minimize
from recaudit.context import Known
from recaudit.errors import InputError
from recaudit.interventions import search
from recaudit.interventions.effect import context_for
from recaudit.interventions.least_revealing import LeastRevealing, revealing
from recaudit.interventions.proxy import Task, task_of
from recaudit.models.ease import linear_weights
from recaudit.pairs import distinct

RATINGS, USERS, _ = shop_tables()
GENDER = USERS.set_index("user")["gender"]


def tasks(exclude_seen, count=25):
    rng = np.random.default_rng(0)
    taste = rng.random((400, 4)) ** 3 @ rng.random((4, 60)) ** 3
    pairs = rng.random(taste.shape) < taste
    weights = linear_weights(csr_array(pairs.astype(float)), 30)
    for own in [own for own in map(np.flatnonzero, pairs) if 8 <= len(own) <= 12][:count]:
        yield task_of(weights, weights, own, np.ones(len(own), bool), np.zeros(len(own)), exclude_seen)


@pytest.mark.parametrize("shape", [(30, 12), (12, 30)])
def test_the_proxy_is_stecks_closed_form(shape):
    x = (np.random.default_rng(0).random(shape) < 0.4).astype(float)
    inverse = np.linalg.inv(x.T @ x + 5 * np.eye(shape[1]))
    assert np.allclose(linear_weights(csr_array(x), 5), np.eye(shape[1]) - inverse / inverse.diagonal(), atol=1e-6)


def correlation(task, kept):
    """What the search maximizes where the history stays barred."""
    scores = task.adds[kept, task.rows :].sum(axis=0)
    return np.corrcoef(scores, np.exp(-np.arange(len(scores)) / 15))[0, 1]


@pytest.mark.parametrize(
    ("exclude_seen", "value"), [("kept", Task.quality), ("none", Task.quality), ("history", correlation)]
)
def test_the_search_comes_close_to_trying_every_set(exclude_seen, value):
    found, best, typical = [], [], []
    for task in tasks(exclude_seen):
        every = [value(task, np.array(kept)) for kept in combinations(range(task.rows), 3)]
        found.append(value(task, search.choose(task, 3)))
        best.append(max(every))
        typical.append(np.mean(every))
    assert len(found) == 25 and np.mean(found) >= 0.95 * np.mean(best) > np.mean(typical)


@pytest.mark.parametrize(("exclude_seen", "most_surplus"), [("kept", 0.5), ("history", 2)])
def test_a_target_is_reached_with_close_to_the_fewest_rows(exclude_seen, most_surplus):
    surplus = []
    for task in tasks(exclude_seen, 10):
        kept = search.fewest(task, 0.9)
        sets = (own for size in range(1, task.rows + 1) for own in combinations(range(task.rows), size))
        surplus.append(len(kept) - len(next(own for own in sets if task.quality(np.array(own)) >= 0.9)))
        assert task.quality(kept) >= 0.9 and len(set(kept)) == len(kept)
    assert np.mean(surplus) <= most_surplus


def test_the_lean_by_hand():
    # Of the six rows, two are women's. x has two women and one man, and y three men.
    frame = rows("f:x g:x m:x m:y n:y o:y")
    groups = Known(pd.Series({"f": "F", "g": "F", "m": "M", "n": "M", "o": "M"}).to_frame())
    context = context_for(LeastRevealing(n=1), frame, distinct(frame["user"]), 1, groups)
    expected = [abs(np.log((f + 20 / 3) / (m + 40 / 3)) - np.log(1 / 2)) for f, m in ((2, 1), (0, 3))]
    assert revealing(frame, context) == pytest.approx(expected)


def test_weight_on_privacy_keeps_less_revealing_rows():
    context = context_for(LeastRevealing(n=1), RATINGS, distinct(RATINGS["user"]), 1, Known(GENDER.to_frame()))
    lean = pd.Series(revealing(RATINGS, context), context.items)
    kept = [minimize(RATINGS, "most_useful", 4, user_groups=GENDER, privacy=weight, l2=20) for weight in (0, 1, 20)]
    kept.append(minimize(RATINGS, "least_revealing", 4, user_groups=GENDER))
    assert all((own.groupby("user").size() == 4).all() for own in kept)
    means = [own["item"].map(lean).mean() for own in kept]
    assert means[0] > means[1] > means[2] >= means[3]


def test_implicit_rows_in_any_order_give_the_same_choice_and_a_second_pass_deletes_nothing():
    pairs = RATINGS[["user", "item"]]
    kept = minimize(pairs, "most_useful", 5)
    assert kept.equals(minimize(pairs[::-1], "most_useful", 5)[::-1]) and kept.equals(minimize(kept, "most_useful", 5))
    assert not kept.equals(minimize(pairs, "most_useful", 5, protocol={"exclude_seen": "history"}))


def test_what_is_missing_is_named():
    with pytest.raises(InputError, match="needs `user_groups`"):
        minimize(RATINGS, "least_revealing", 3)
    with pytest.raises(InputError, match="either `n` or `target`"):
        minimize(RATINGS, "most_useful", 3, target=0.9)


def test_no_held_out_row_has_a_say_and_one_proxy_and_one_attack_serve_many(tmp_path):
    write_shop(tmp_path)
    part = RATINGS.groupby("user").cumcount()
    for name, own in {"train": part > 3, "valid": part < 2, "test": part.isin([2, 3])}.items():
        RATINGS[own].to_csv(tmp_path / f"{name}.csv", index=False)
    dataset = {name: f"{name}.csv" for name in ("train", "valid", "test")}
    strategies = {"most_useful": {"n": [3, 5]}, "least_revealing": {"n": 3}}
    strategies["each"] = {"method": "most_useful", "target": 0.8, "privacy": 1}
    config = shop_config(dataset | {"users": {"path": "users.csv", "group_by": "gender"}}, interventions=strategies)
    config["studies"]["audit"]["questions"] = {"fronts": [["ndcg", "leak_auc"]], "limits": {"singled_out": 0.5}}
    workflow = Workflow(tmp_path, config)
    stages = [job.partition("/")[0] for job in workflow.jobs()]
    assert stages.count("prepare_strategy") == 1 and stages.count("attack_rows") == 5
    metrics, policies = workflow.metrics(), workflow.table("policies").query("scope == 'overall'")
    assert metrics["singled_out"][0] > metrics["singled_out"][1:].max() and metrics["leak_auc"].notna().all()
    assert (policies.query("history == 'seen list'")["leak_auc"] == metrics["leak_auc"][0]).all()
    assert policies[["users_harmed", "leak_auc_low", "singled_out_low"]].notna().all(axis=None)
    assert "anonym" not in workflow.page_text() + (workflow.results() / "summary.html").read_text(encoding="utf-8")
    before = [pd.read_parquet(workflow.results() / path) for path in metrics["train_file"]]

    RATINGS[part == 0].to_csv(tmp_path / "valid.csv", index=False)
    RATINGS[part == 1].to_csv(tmp_path / "test.csv", index=False)
    workflow.call("--until", "intervene")
    for kept, path in zip(before[1:], metrics["train_file"][1:], strict=True):
        label = path.split("/")[-2].rpartition("-")[0]
        both = list(tmp_path.glob(f"results/cache/intervene/{label}-*/train.parquet"))
        assert len(both) == 2 and all(kept.equals(pd.read_parquet(one)) for one in both)
