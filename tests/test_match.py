"""`match` finds the strength that uses up each limit, for re-rankers, fair training and a user's own class."""

from pkgutil import resolve_name

import numpy as np
import pandas as pd
import pytest
from support import Workflow, planned, shop_config

from recaudit import registry
from recaudit.errors import InputError
from recaudit.metrics.matching import MOST_TRIES, matches

LIMITS = [0.01, 0.03, 0.1]


@pytest.mark.parametrize("seed", range(30))
def test_a_search_uses_up_each_limit_in_few_tries(seed):
    rng, tried = np.random.default_rng(seed), []
    knee, power, wobble = 10 ** rng.uniform(-1.3, 0), rng.uniform(1, 3), rng.uniform(0, 0.0005)

    def loss(value):
        tried.append(value)
        return 0.6 * (1 - np.exp(-((value / knee) ** power))) + wobble * np.sin(300 * value)

    found = matches(loss, (0.0005, 3), LIMITS)
    assert all(0.8 * own.limit <= own.loss <= own.limit and not own.saturated for own in found)
    assert len(found) == 3 and len(tried) <= MOST_TRIES * len(LIMITS)


def test_a_method_that_ends_early_or_moves_in_steps_is_saturated():
    weak = {own.limit: own for own in matches(lambda value: 0.02 * value, (0.01, 1), LIMITS)}
    assert [weak[limit].saturated for limit in LIMITS] == [False, True, True] and weak[0.1].value == 1
    (stepwise,) = matches(lambda value: 0.005 if value < 0.3 else 0.2, (0.01, 1), [0.03])
    assert stepwise.saturated and 0.28 < stepwise.value < 0.3


@pytest.mark.parametrize("path", [*registry.RERANKERS.values(), *registry.MODELS.values()])
def test_every_strength_has_a_range_whose_ends_are_valid(path):
    kind = resolve_name(path)
    assert kind.match_range.keys() == kind.default_sweep.keys()
    for setting, (mild, strong) in kind.match_range.items():
        assert kind(**{setting: strong}).is_strongest() and not kind(**{setting: mild}).is_strongest()


@pytest.mark.parametrize(
    ("rerankers", "message"),
    [
        ({"balance": {"passes": "match"}}, "is for one of: weight"),
        ({"quota": {"pool": "match"}}, "has no `match_range`"),
    ],
)
def test_only_a_strength_can_be_matched(shop, rerankers, message):
    with pytest.raises(InputError, match=message):
        planned(shop_config(rerankers=rerankers))


@pytest.mark.parametrize("protocol", [{}, {"order": "time", "refit": True}], ids=["random", "refit"])
def test_each_matched_run_loses_on_validation_what_its_search_found(tmp_path, protocol):
    models = {"ease": {"l2": [200, 500]}, "damped": {"baseline": "ease", "popularity_power": "match"}}
    rerankers = {"equity": {"weight": [0.001, "match"]}, "twin": {"method": "equity", "weight": [0.13, 0.17]}}
    study = {
        "datasets": ["ml-100k"],
        "protocol": protocol | {"sample_users": 300},
        "questions": {"losses": [0.03, 0.1]},
    }
    workflow = Workflow(tmp_path, {"studies": {"audit": study | {"models": models, "rerankers": rerankers}}})
    workflow.call()
    ndcg = pd.read_csv(workflow.results() / "validation.csv").set_index("run")["ndcg"]
    found = workflow.table("matches").set_index("run")
    assert len(found) == 4 and found["loss"].tolist() == pytest.approx((1 - ndcg[found.index] / ndcg["full"]).tolist())
    assert (found["loss"] <= found["limit"]).all() and (
        found["saturated"] == (found["loss"] < 0.8 * found["limit"])
    ).all()
    assert found["saturated"].sum() <= 1 and "equity (weight match 3%)" in found.index
    steps = workflow.table("summary").query("metric == 'ndcg' and method == 'equity'").sort_values("step")
    assert steps["run"].tolist() == [f"equity (weight {value})" for value in (0.001, "match 3%", "match 10%")]
    assert {"match_reranking", "match_training"} <= set(workflow.table("compute")["stage"])
    league = workflow.table("league").query("metric == 'gini' and method == 'equity'")
    assert not league["sweep_too_short"].any()
