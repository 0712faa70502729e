"""`MODEL: tune`, winners at an edge, and the baselines on a published split."""

import json

import numpy as np
import pandas as pd
import pytest
from support import Workflow, planned, rows, shop_config, write_shop

from recaudit import registry
from recaudit.api import evaluate
from recaudit.config.families import families
from recaudit.config.mistakes import Mistakes
from recaudit.errors import InputError
from recaudit.method import build
from recaudit.models.ages import weighted
from recaudit.models.training import prepare
from recaudit.models.tuning import at_an_edge
from recaudit.pairs import distinct
from recaudit.protocol.seen import Rows
from recaudit.times import DAY


def fitted(name, train, by_user=False, **settings):
    rules = {"positive_threshold": None, "train_on": "all", "exclude_seen": "kept", "by_user": by_user}
    events = train if "timestamp" in train else None
    data, ranker = prepare(
        Rows(train, train[:0], train[:0], train), distinct(train["user"]), 1, "", events=events, **rules
    )
    return data, ranker, build(registry.MODELS[name], settings).fit(data)


def space_of(entry, name):
    (family,) = families({name: entry}, (), mistakes := Mistakes())
    mistakes.refuse()
    return family.plain


@pytest.mark.parametrize("name", registry.MODELS)
def test_every_built_in_model_has_a_default_range(name):
    assert space_of({"tune": True}, name).searches == (name not in ("pop", "random", "blend"))


def test_a_setting_that_is_given_takes_the_place_of_its_range():
    model = space_of({"tune": True, "factors": 8, "trials": 3}, "ials")
    assert model.space["factors"] == [8] and model.space["l2"]["log"] and model.trials == 3
    assert not space_of({"tune": True, "factors": 8, "l2": 1, "alpha": 1}, "ials").searches


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ({"neumf": {}}, "RecBole has it: write `neumf: {recbole: NeuMF}`"),
        ({"neumf": {"recbole": "NeuMF", "tune": True}}, "has no default range"),
        ({"ease": {"tune": "yes please"}}, "true or false"),
    ],
)
def test_a_model_that_cannot_be_had_says_what_to_write(shop, models, message):
    with pytest.raises(InputError, match=message):
        planned(shop_config(models=models))


@pytest.mark.parametrize(
    ("axis", "winner", "side"),
    [
        ([10, 1, 100], 1, "lowest"),
        ([10, 1, 100], 10, None),
        ([1, 100], 100, None),
        ([0, 1, 2], 0, None),
        (["a", "b", "c"], "c", None),
        ({"low": 1, "high": 10**4, "log": True}, 7000, "highest"),
        ({"low": 1, "high": 10**4, "log": True}, 20, None),
        ({"low": 1, "high": 10**4, "log": False}, 20, "lowest"),
    ],
)
def test_the_edge_of_a_range(axis, winner, side):
    assert at_an_edge({"x": axis}, {"x": winner}).get("x") == side


def test_ials_solves_hu_et_als_objective_with_older_pairs_weighing_less():
    now = 19_000 * DAY
    train = rows(
        f"a:x:1:{now} a:y:1:{now - 10 * DAY} b:y:1:{now} b:z:1:{now - 20 * DAY} c:x:1:{now} c:z:1:{now} d:x:1:{now}"
    )
    data, _, scorer = fitted("ials", train, factors=3, alpha=4, l2=0.5, half_life=10, iterations=200)
    had = data.matrix.toarray()
    weight = np.ones_like(had)
    weight[data.users.get_indexer(train["user"]), data.items.get_indexer(train["item"])] = [4, 2, 4, 1, 4, 4, 4]
    # At the optimum of a full-rank factorization, the weighted residual is l2 times the signs of the singular values.
    scores = scorer(np.arange(4))
    left, values, right = np.linalg.svd(scores, full_matrices=False)
    assert values.min() > 0.01 and weight * (had - scores) == pytest.approx(0.5 * left @ right, abs=0.01)


def test_where_each_user_is_split_alone_ages_count_from_their_own_last_event():
    now = 19_000 * DAY
    data, *_ = fitted(
        "pop", rows(f"a:x:1:{now} a:y:1:{now - DAY} b:x:1:{now - 900 * DAY} b:y:1:{now - 902 * DAY}"), True
    )
    weights = weighted(data, 1).toarray()[:, data.items.get_indexer(["x", "y"])]
    assert weights.tolist() == [[1, 0.5], [1, 0.25]]


def test_tune_on_a_ready_split_chooses_on_carved_rows_and_then_learns_from_all(tmp_path):
    write_shop(tmp_path)
    log = pd.read_csv(tmp_path / "ratings.csv", dtype=str, keep_default_na=False)
    tested = log.groupby("user").cumcount() < 3
    log[tested].to_csv(tmp_path / "test.csv", index=False)
    log[~tested].to_csv(tmp_path / "train.csv", index=False)
    models = {"ease": "tune", "narrow": {"method": "ease", "l2": [0.001, 0.003, 0.01]}}
    models["theirs"] = {"lists": "lists.csv"}
    log[tested].assign(score=1)[["user", "item", "score"]].to_csv(tmp_path / "lists.csv", index=False)
    workflow = Workflow(tmp_path, shop_config({"train": "train.csv", "test": "test.csv"}, models=models))
    workflow.call()
    metrics, chosen = (
        workflow.metrics().set_index("model"),
        workflow.table("tuning").query("chosen and model == 'ease'"),
    )
    _, ranker, scorer = fitted("ease", log[~tested][["user", "item"]], **json.loads(chosen["settings"].item()))
    alone = evaluate(ranker.ranking(scorer, 10), log[~tested], log[tested]).metrics["ndcg"]
    assert metrics.loc["ease", "ndcg"] == pytest.approx(alone) and metrics.loc["theirs", "ndcg"] == 1
    assert "`l2` of narrow, with full data" in " ".join(workflow.table("audit")["finding"].dropna())


@pytest.fixture(scope="module")
def anelli(real_data):
    if not (real_data / "anelli2022").exists():
        pytest.skip("needs the split of Anelli et al. in the real data")
    return [pd.read_csv(real_data / f"anelli2022/{part}0.tsv.gz", sep="\t", dtype=str) for part in ("train", "test")]


@pytest.mark.parametrize(
    ("name", "settings", "ndcg"),
    [
        ("pop", {}, 0.1622),
        ("itemknn", {"neighbours": 95}, 0.2962),
        ("rp3beta", {"neighbours": 158, "alpha": 1.435, "beta": 0.327}, 0.3183),
        ("ials", {"factors": 128, "alpha": 1, "l2": 20, "iterations": 15}, 0.3216),
        ("ease", {"l2": 238.56}, 0.3362),
    ],
)
def test_the_baselines_on_a_published_split(anelli, name, settings, ndcg):
    _, ranker, scorer = fitted(name, anelli[0], **settings)
    # Only `ials` starts from random numbers.
    tolerance = 0.003 if name == "ials" else 0.001
    assert evaluate(ranker.ranking(scorer, 10), *anelli).metrics["ndcg"] == pytest.approx(ndcg, abs=tolerance)


@pytest.mark.parametrize("protocol", [{}, {"order": "time", "refit": True}], ids=["random", "refit"])
def test_across_seeds_gives_every_seed_the_setting_that_is_best_on_average(shop, protocol):
    config = shop_config(
        seeds=[1, 2, 3], tune="across_seeds", protocol=protocol, models={"ease": {"l2": [3, 10, 30, 100]}}
    )
    (workflow := Workflow(shop, config)).call()
    records = (json.loads(path.read_text()) for path in shop.glob("results/cache/train/ease-*/step.json"))
    scores = pd.DataFrame(
        {trial["settings"]["l2"]: trial["valid_ndcg"] for trial in own["trials"]}
        for own in records
        if len(own["trials"]) > 1
    )
    assert len(scores) == 3 and set(workflow.metrics()["model_params"]) == {json.dumps({"l2": scores.mean().idxmax()})}
