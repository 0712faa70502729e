"""A metric, a splitter, a section and methods with needs, each added by one class and one line of config."""

import shutil
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from support import ROOT, SHOP, Workflow, forget_sources, planned, shop_config, shop_tables, write_shop

from recaudit.api import evaluate
from recaudit.config.load import load
from recaudit.context import Context, Known, Validation
from recaudit.errors import InputError
from recaudit.metrics.base import Metric
from recaudit.protocol.pool import Pool
from recaudit.rerankers.base import Reranker
from recaudit.rerankers.views import cross_fitted

# Each writes down what its context told it.
NOSY = """
import json
from pathlib import Path
import numpy as np
from recaudit.interventions.base import Intervention
from recaudit.models.ease import Ease
from recaudit.rerankers.base import Reranker
from recaudit.splitters.shares import Shares

def tell(name, context):
    told = {"groups": context.user_group.dropna().to_dict(), "providers": context.provider.to_dict()}
    told["categories"] = context.categories.shape[0] == len(context.items)
    if name != "splitter":
        told["ndcg"] = context.validation.users["ndcg"].mean()
    Path(f"{name}.json").write_text(json.dumps(told))

class Split(Shares):
    needs = {"groups", "providers", "categories"}
    def assign(self, rows, context):
        tell("splitter", context)
        return super().assign(rows, context)

class Rows(Intervention):
    needs = Split.needs | {"validation"}
    def apply(self, rows, context):
        tell("intervention", context)
        return rows.iloc[1:]

class Fair(Ease):
    needs = Rows.needs
    power: float = 0
    def fit(self, data):
        tell("model", data.context)
        score = super().fit(data)
        return lambda users: score(users) / data.matrix.sum(axis=0) ** self.power

class Lists(Reranker):
    needs = {"validation"}
    def choose(self, pool, k, context):
        tell(context.part, context)
        return np.tile(np.arange(k), (len(pool.users), 1))

class Rated(Ease):
    needs = {"threshold"}

class Typo(Ease):
    needs = {"group"}
"""
DATASET = SHOP | {"items": SHOP["items"] | {"provider": "tags"}}
_, USERS, ITEMS = shop_tables()


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The example of the docs, on the shop."""
    folder = tmp_path_factory.mktemp("example")
    write_shop(folder)
    shutil.copy(ROOT / "examples/my_audit.py", folder)
    study = yaml.safe_load((ROOT / "examples/my_audit.yaml").read_text())["studies"]["my-audit"]
    workflow = Workflow(folder, shop_config(DATASET, **study | {"datasets": ["shop"]}))
    workflow.printed = workflow.call()
    workflow.page = (workflow.results() / "report.html").read_text(encoding="utf-8")
    return workflow


def files_of(workflow, run):
    lists = pd.read_parquet(workflow.results() / run.lists_file)
    return lists, *(
        pd.read_parquet(workflow.results() / run.split_dir / f"{part}.parquet") for part in ("train", "test")
    )


def test_a_metric_gets_a_column_intervals_and_a_place_in_tables_fronts_and_limits(example):
    for run in example.metrics().itertuples():
        lists, _, test = files_of(example, run)
        assert run.first_hit == pytest.approx(len(lists.query("rank == 1").merge(test)) / 90)
        assert run.top_provider == pytest.approx(lists.merge(ITEMS)["tags"].value_counts(normalize=True).max())
    own = example.table("summary").query("metric in ['first_hit', 'top_provider']")
    assert own["value_low"].notna().all() and own.query("run != 'full'")["change_low"].notna().all()
    assert "<th>hit at the top ↑</th>" in example.page_text()
    assert set(example.table("fronts")["fairness"]) == {"top_provider"} and "% of hit at the top" in example.page_text()
    assert "The share of all places that the most recommended provider gets." in example.page


def test_a_splitter_decides_the_parts(example):
    _, train, test = files_of(example, next(example.metrics().itertuples()))
    assert set(test.groupby("user").size()) == {2}
    assert (test.groupby("user")["timestamp"].min() > train.groupby("user")["timestamp"].max()).all()


def test_a_section_computes_and_shows_its_table(example):
    by_user = pd.read_parquet(example.results() / "per_user.parquet").query(
        "part == 'test' and k == 5 and reranker == 'none'"
    )
    ndcg = by_user.query("model == 'userknn'").pivot(index="user", columns="intervention_params", values="ndcg")
    losers = example.table("losers").query("k == 5").set_index("run")["users"]
    assert losers["latest (percent 25)"] == (ndcg['{"percent": 25}'] < ndcg["{}"]).sum() > 0 == losers["full"]
    assert "Who loses" in example.page and "Users who lose, k = 10" in example.page


def test_a_budget_has_its_own_unit_and_really_deletes(example):
    assert set(example.table("policies")["unit"]) == {"percent of the rows"}
    assert "75 percent of the rows" in example.page_text()
    quarter = example.metrics().query("intervention == 'latest'").iloc[0]
    assert quarter["ndcg"] == quarter["ndcg_kept"] < quarter["ndcg_history"]


def test_several_k_train_each_model_once(example):
    metrics = example.metrics().set_index(["k", "model", "intervention_params", "reranker"])
    assert len(metrics) == 2 * 5 and (metrics.loc[10, "recall"] > metrics.loc[5, "recall"]).all()
    assert len(list(example.folder.glob("results/cache/train/*"))) == 5
    example.config["studies"]["audit"]["k"] = [5, 10, 20]
    assert {job.partition("/")[0] for job in example.jobs("-n")} == {"rerank", "evaluate", "aggregate", "report"}


def test_every_kind_of_method_gets_what_it_needs_and_a_variant_is_a_method_of_its_baseline(shop):
    (shop / "nosy.py").write_text(NOSY)
    study = {
        "protocol": {"splitter": {"class": "nosy:Split"}},
        "interventions": {"rows": {"class": "nosy:Rows"}},
        "models": {"ease": {"l2": [20, 10**6]}, "fair": {"class": "nosy:Fair", "baseline": "ease", "power": [0, 2]}},
        "rerankers": {"lists": {"class": "nosy:Lists"}},
    }
    study["models"]["rated"] = {"class": "nosy:Rated"}
    workflow = Workflow(shop, shop_config(DATASET, **study))
    workflow.call()
    tuned_on = workflow.table("tuning").query("model == 'ease' and intervention == 'full'")["valid_ndcg"].max()
    for name in ("splitter", "intervention", "model", "test", "valid"):
        told = yaml.safe_load((shop / f"{name}.json").read_text())
        assert told["groups"] == USERS.set_index("user")["gender"].to_dict() and told["categories"]
        assert told["providers"].items() <= ITEMS.set_index("item")["tags"].to_dict().items()
        # Validation lists are made with a fifth of the users' results hidden.
        assert name == "splitter" or (told["ndcg"] == pytest.approx(tuned_on)) == (name != "valid")

    changes = workflow.table("summary").query("metric == 'ndcg' and model == 'ease'").set_index("run")
    assert changes.loc["fair (power 0.0)", "change"] == 0 > changes.loc["fair (power 2.0)", "change_high"]
    assert len(workflow.table("tuning").query("model == 'fair'")) == 4 and "fair" in set(
        workflow.table("fronts")["method"]
    )
    assert "rated needs a `positive_threshold`" in "".join(workflow.table("audit")["finding"].dropna())


def test_validation_lists_never_see_their_own_users_results():
    class Cheat(Reranker):
        def choose(self, pool, k, context):
            return context.validation.users[["hit"]].notna().to_numpy(int)

    users = pd.Index([f"u{n}" for n in range(30)])
    known = Known(validation=Validation(pd.DataFrame({"hit": 1.0}, index=users), pd.DataFrame({"user": users})))
    pool = Pool(users, pd.Index(["a", "b"]), np.tile([0, 1], (30, 1)), np.ones((30, 2)))
    context = Context(users=users, items=pool.items, seed=1, known=known)
    assert Cheat().apply(pool, 1, context).item.all() and not cross_fitted(Cheat(), pool, 1, context).item.any()


def test_an_overall_metric_of_ones_own_has_the_samples_of_the_built_in_one():
    class Covered(Metric):
        level = "overall"

        def measure(self, lists):
            return (lists.shown.sum(axis=0) > 0).mean()

    class Single(Metric):
        def measure(self, lists):
            return 1.0

    rows = shop_tables()[0]
    test = rows.groupby("user").tail(2)
    lists = test.assign(rank=test.groupby("user").cumcount())[["user", "item", "rank"]]
    found = evaluate(lists, rows.drop(index=test.index), test, metrics={"covered": Covered()})
    assert found.replicates["covered"].equals(found.replicates["coverage"]) and found.replicates["covered"].std() > 0
    with pytest.raises(InputError, match="level = 'overall'"):
        evaluate(lists, rows.drop(index=test.index), test, metrics={"single": Single()})


def test_a_context_names_the_need_that_was_not_declared():
    with pytest.raises(InputError, match="Add 'providers' to its `needs`"):
        _ = Context(users=pd.Index([]), items=pd.Index([]), seed=1).provider


@pytest.mark.parametrize(
    ("study", "message"),
    [
        ({"models": {"mine": {"class": "nosy:Typo"}}}, "unknown need 'group'. Did you mean 'groups'"),
        ({"models": {"mine": {"class": "nosy:Fair"}}}, "name its `baseline`"),
        ({"models": {"ease": {}, "mine": {"baseline": "eas"}}}, "no model 'eas'.*Did you mean 'ease'"),
        ({"metrics": {"seed": {"method": "gini"}}}, "uses this name itself"),
        ({"metrics": {"mine": {"class": "nosy:Fair"}}}, "must subclass recaudit.metrics.base.Metric"),
        ({"questions": {"limits": {"ginni": 1}}}, "no metric 'ginni'. Did you mean 'gini'"),
        ({"questions": {"fronts": [["gini", "ndcg"]]}}, "more of it must be better"),
        ({"k": [5, 200]}, "k must be below"),
    ],
)
def test_a_mistake_in_an_extension_is_named_before_any_job(shop, monkeypatch, study, message):
    (shop / "nosy.py").write_text(NOSY)
    monkeypatch.syspath_prepend(shop)
    sys.modules.pop("nosy", None)
    forget_sources()
    with pytest.raises(InputError, match=message):
        planned(shop_config(**study))


def test_a_study_extends_the_users_own():
    config = shop_config(k=5, seeds=[1, 2])
    config["studies"] |= {"third": {"extends": "second", "k": 3}, "second": {"extends": "audit", "seeds": [9]}}
    third = load(config).studies["third"]
    assert (third.k, third.seeds, list(third.models)) == ([3], [9], ["ease"])
    config["studies"]["audit"]["extends"] = "third"
    with pytest.raises(InputError, match="in a circle: audit, third, second, audit"):
        load(config)
