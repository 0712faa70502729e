"""The models that know time and repeats, a command as a model, and the verdicts on logs whose truth is known."""

import shlex
import sys

import numpy as np
import pandas as pd
import pytest
import simulated
from support import ROOT, Workflow, planned, shop_config, write_shop
from test_cutoff import START, events, log

from recaudit import registry
from recaudit.errors import InputError
from recaudit.method import build
from recaudit.models.ease import Ease
from recaudit.models.training import prepare
from recaudit.pairs import distinct
from recaudit.protocol.seen import Rows
from recaudit.times import DAY, written

# On day 20, u had x on days 0, 10 and 10 again, and y on day 19. v had x on day 0, and z on day 10.
LOG = log("u:x:1:0 u:x:1:10 u:x:1:10 u:y:1:19 v:x:1:0 v:z:1:10")


def fitted(name, train, as_of=START + 20 * DAY, **settings):
    pairs, empty = train.drop_duplicates(["user", "item"]), train.iloc[:0]
    rules = {"positive_threshold": None, "train_on": "positives", "exclude_seen": "none"}
    timed = {"events": train, "as_of": as_of} if "timestamp" in train else {}
    data, ranker = prepare(Rows(pairs, empty, empty, pairs), distinct(train["user"]), 1, "", **timed, **rules)
    return data, ranker, build(registry.MODELS[name], settings).fit(data)


def scores(name, train=LOG, **settings):
    data, _, scorer = fitted(name, train, **settings)
    return pd.DataFrame(scorer(np.arange(len(data.users))), data.users, data.items).sort_index(axis=1)


def test_trending_counts_each_user_once_and_again_each_day_once():
    assert scores("trending", half_life=10).loc["v"].tolist() == pytest.approx(np.array([0.75, 2**-0.1, 0.5]) / 2**-0.1)
    assert scores("again", half_life=10).loc["u"].tolist() == pytest.approx([0.75, 2**-0.1, 0], abs=2e-5)


def test_ease_with_a_half_life_and_the_blend_follow_their_formulas():
    def ease(half_life, l2):
        x = 2 ** -(np.array([[10, 1, np.inf], [20, np.inf, 10]]) / half_life)
        inverse = np.linalg.inv(x.T @ x + l2 * np.eye(3))
        return x @ (np.eye(3) - inverse / inverse.diagonal())

    assert scores("ease", half_life=10, l2=1).to_numpy() == pytest.approx(ease(10, 1), abs=1e-6)
    together = ease(60, 250).clip(0) / ease(60, 250).max(axis=1, keepdims=True)
    parts = scores("trending") + 2 * scores("again") + 3 * together
    assert scores("blend", again=2, together=3).to_numpy() == pytest.approx(parts.to_numpy(), abs=1e-3)


def test_itemknn_sums_cosines():
    assert scores("itemknn").loc["u"].tolist() == pytest.approx([0.5**0.5] * 3)


IMPLICIT = shlex.join([sys.executable, str(ROOT / "examples/rank_with_implicit.py")]) + " {train} {users} {k} {lists}"
MODELS = {
    "blend": {},
    "ease": {"l2": 20, "half_life": 30},
    "itemknn": {"half_life": 30},
    "rp3beta": {},
    "again": {},
    "trending": {},
    "als": {"command": "cat {train} >> given.csv; " + IMPLICIT},
}


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("it's timed")
    write_shop(folder)
    events().to_csv(folder / "ratings.csv", index=False)
    study = {"protocol": {"cutoff": [written(START + 80 * DAY)], "horizon_days": 20}, "models": MODELS}
    workflow = Workflow(folder, shop_config(**study, interventions={"window": {"days": 50}}))
    workflow.call()
    return workflow


def test_a_command_learns_from_what_the_policy_kept(done):
    ndcg = done.metrics().set_index(["model", "intervention"])["ndcg"]
    assert ndcg["als", "full"] > max(ndcg["trending", "full"], ndcg["als", "window"])


def test_no_row_at_or_after_the_cutoff_reaches_a_model_or_a_command(done):
    def outcome():
        runs = done.metrics()
        lists = (pd.read_parquet(done.results() / path) for path in runs["lists_file"])
        return runs["model_params"].tolist(), [own[own["user"].isin(before["user"])].values.tolist() for own in lists]

    before = events().query("timestamp < @START + 80 * @DAY")
    first, ndcg = outcome(), done.metrics()["ndcg"]
    later = events(seed=1).query("timestamp >= @START + 80 * @DAY")
    at_the_cutoff = before.head(200).assign(timestamp=int(START + 80 * DAY))
    pd.concat([at_the_cutoff, before, later, later.assign(item="marked")]).to_csv(
        done.folder / "ratings.csv", index=False
    )
    done.call()
    assert outcome() == first and (done.metrics()["ndcg"] != ndcg).all()
    assert "i20" in (given := (done.folder / "given.csv").read_text()) and "marked" not in given


def test_a_study_without_candidates_has_the_same_results_and_refuses_a_reranker(done):
    columns, study = ["model", "ndcg", "ndcg_history", "gini", "users"], done.config["studies"]["audit"]
    study["models"] = {name: MODELS[name] for name in ("blend", "ease")}
    with_candidates = done.metrics().query("model in ['blend', 'ease']")[columns].to_numpy().tolist()
    study["protocol"]["keep_candidates"] = False
    done.call()
    assert done.metrics()[columns].to_numpy().tolist() == with_candidates
    study["rerankers"] = {"equity": {}}
    assert "Remove `keep_candidates: false`" in " ".join(done.call("-n", ok=False).split())


def test_a_failing_command_shows_its_last_lines_and_its_code_is_part_of_its_key(shop):
    (shop / "rank.sh").write_text("seq 100; echo no licence left >&2; exit 3\n")
    config = shop_config(models={"mine": {"command": "sh rank.sh {train} {lists}", "code": ["rank.sh"]}})
    workflow = Workflow(shop, config)
    shown = workflow.call(ok=False)
    assert "failed with status 3" in shown and "100 | no licence left" in shown and "Traceback" not in shown
    (shop / "rank.sh").write_text('cut -d, -f1,2 "$1" | sed "1s/$/,score/; 1!s/$/,1/" > "$2"\n')
    workflow.call()
    assert workflow.jobs("-n") == []
    (shop / "rank.sh").write_text("exit 1\n")
    assert any(job.startswith("train/") for job in workflow.jobs("-n"))
    with pytest.raises(InputError, match="must be given"):
        planned(shop_config(models={"mine": {"command": "true"}}))


@pytest.mark.parametrize(
    ("world", "periods"), [("no drift", {45, 60, 90}), ("fast drift", {30, 45, 60, 90}), ("repeats only", {60, 90})]
)
def test_the_period_that_is_confirmed_suits_the_world(world, periods):
    found = simulated.study(world, seed=0)
    assert found.status == "holds" and found.chosen.size in periods


def test_without_personal_taste_no_personal_history_is_advised():
    assert simulated.study("no taste", seed=0).ends_at == "benefit"


def test_a_model_that_is_blind_to_time_does_not_make_deleting_look_free():
    assert simulated.study("fast drift", seed=0, model=Ease(l2=100)).ends_at == "weak model"
