"""Mistakes are caught before any job, and named."""

import pandas as pd
import pytest
import yaml
from support import ROOT, SHOP, Workflow, planned, shop_config

from recaudit.config.load import load
from recaudit.errors import InputError
from recaudit.plan.steps import upstream_of


def runs(config, study="audit"):
    return pd.DataFrame(planned(config).tables[study].settings["runs"]).query("not yardstick")


@pytest.mark.parametrize(
    ("config", "message"),
    [
        (shop_config() | {"result_dir": "x"}, "result_dir: unknown key. Did you mean 'results_dir'"),
        (shop_config() | {"run": ["audti"]}, "no study 'audti'. Did you mean 'audit'"),
        (
            shop_config()
            | {"claims": [{"source": "", "text": "", "question": "model", "best": "eas", "studies": "audit"}]},
            "no method 'eas'. Did you mean 'ease'",
        ),
        (shop_config(seed=[1]), "audit.seed: unknown key. Did you mean 'seeds'"),
        (shop_config(seeds=[1, 1]), "listed twice"),
        (shop_config(datasets=["ml1m"]), "Did you mean 'ml-1m'"),
        (shop_config(protocol={"exclude_sen": "held"}), "Did you mean 'exclude_seen'"),
        (shop_config(overrides={"shop": {"backgrund": "none"}}), "Did you mean 'background'"),
        (shop_config(protocol={"split": [0.8, 0.1, 0.2]}), "add up to 1"),
        (shop_config(interventions={"most_favourite": {"n": 3}}), "Did you mean 'most_favorite'"),
        (shop_config(interventions={"random": {}}), "random.n: this setting is required"),
        (shop_config(interventions={"random": {"n": [3, 0]}}), "greater than or equal to 1, not 0"),
        (shop_config(interventions={"relabel": {}}), "nothing is left to run: relabel needs a `positive_threshold`"),
        (shop_config(models={"bpr": {"factor": 8}}), "Did you mean 'factors'"),
        (shop_config(models={"ease": {"l2": []}}), "the list is empty"),
        (shop_config(models={"ease": {"l2": {"low": 9, "high": 1}}}), "low < high"),
        (shop_config(models={"m": {"class": "nowhere:Mine"}}), "cannot import 'nowhere:Mine'"),
        (shop_config(models={"m": {"class": "json:JSONDecoder"}}), "must subclass recaudit.models.base.Model"),
        (shop_config(models={"m": {"recbole": "neumf"}}), "Did you mean 'NeuMF'"),
        (shop_config(models={"m": {"recbole": "SASRec"}}), "not one of RecBole's general models"),
        (shop_config(models={"m": {"recbole": "RaCT"}}), "pre-training"),
        (shop_config(models={"m": {"recbole": "NeuMF", "lr": 0.1}}), "Did you mean 'learning_rate'"),
        (shop_config(models={"m": {"recbole": "NeuMF", "mlp_hidden_size": [8, 4]}}), "must be a list, inside"),
        (shop_config(models={"live": {"lists": "ratings.csv"}}), "need a ready split.*leak"),
        (shop_config(rerankers={"equity": {"pool": 500}}), "between k and the protocol's `pool`"),
        (shop_config(rerankers={"calibration": {"categories": "tag"}}), "Did you mean 'tags'"),
        (shop_config(SHOP | {"interactions": "rating.csv"}), "there is no file rating.csv"),
        (shop_config(SHOP | {"columns": {"rating": "ratting"}}), "no column 'ratting'. Did you mean 'rating'"),
        (shop_config(SHOP | {"users": {"path": "users.csv", "group_by": "gendr"}}), "Did you mean 'gender'"),
        (shop_config(SHOP | {"users": {"group_by": "gender"}}), "Give the user table's `path`"),
        (shop_config(SHOP | {"feedback": "implicit"}, protocol={"positive_threshold": 3}), "no ratings"),
        (shop_config(SHOP | {"feedback": "implicit"}, interventions={"most_favorite": {"n": 3}}), "needs ratings"),
        ({"studies": {"../up": {"datasets": ["ml-100k"], "models": {"pop": {}}}}}, "also its folder"),
    ],
)
def test_a_mistake_is_named(shop, config, message):
    with pytest.raises(InputError, match=message):
        planned(config)


def test_the_terminal_shows_file_line_and_remedy(shop):
    shown = Workflow(shop, shop_config(protocol={"exclude_sen": "held"})).call(ok=False)
    line = (shop / "study.yaml").read_text().splitlines().index("      exclude_sen: held") + 1
    assert f"study.yaml, line {line}: studies.audit.protocol.exclude_sen: unknown key. Did you mean" in shown
    assert len(shown.splitlines()) <= 3 and not (shop / "results").exists()


def test_a_built_in_study_that_your_dataset_does_not_suit_stops_only_itself(shop):
    study = {"datasets": ["ml-1m"], "models": {"pop": {}}}
    workflow = Workflow(shop, {"datasets": {"ml-1m": SHOP | {"feedback": "implicit"}}, "studies": {"audit": study}})
    assert "train/pop-full" in workflow.jobs("-n")
    for target in ("interventions", "claims"):
        shown = workflow.call(target, ok=False)
        assert "positive_threshold: 'ml-1m' has no ratings" in shown and "Traceback" not in shown


def test_rerankers_follow_full_alone_unless_combined(shop):
    methods = {"interventions": {"random": {"n": [1, 3]}}, "rerankers": {"equity": {"weight": [0.1, "2e-1"]}}}
    assert len(runs(shop_config(**methods))) == 5
    combined = runs(shop_config(**methods, combine=True, seeds=[1, 2]))
    assert len(combined) == 18 and {"weight": 0.2} in list(combined["reranker_params"])


def test_a_strategy_that_cannot_apply_is_left_out_with_the_reason(shop):
    config = shop_config(
        SHOP | {"columns": {"timestamp": None}}, interventions={"most_recent": {"n": 3}, "random": {"n": 3}}
    )
    assert list(runs(config)["intervention"]) == ["full", "random"]
    assert (
        "most_recent needs timestamps"
        in planned(config).tables["audit"].settings["study"]["datasets"]["shop"]["notes"][0]
    )


def test_a_redefined_study_replaces_the_built_in_one_unless_it_extends_it():
    replaced = load({"studies": {"minimization": {"datasets": ["ml-100k"], "models": {"pop": {}}}}})
    assert replaced.run == ["minimization"] and not replaced.studies["minimization"].interventions
    extended = load({"studies": {"mine": {"extends": "minimization", "seeds": [7]}}}).studies["mine"]
    assert extended.seeds == [7] and len(extended.interventions) == 7


def test_the_papers_grid_has_its_2345_fits(shop):
    trained = [step for step in upstream_of([planned({}).tables["minimization-published"]]) if step.stage == "train"]
    assert sum(len(step.sized_by) for step in trained if not step.sized_by[0].floor) == 2345


def test_a_copy_that_is_here_is_read_in_place_of_a_download(shop):
    from recaudit.checksums import checksum

    away = {"path": "away.csv", "url": "http://127.0.0.1/away.csv", "md5": checksum("users.csv")}
    config = shop_config()
    config["datasets"]["away"] = SHOP | {"users": SHOP["users"] | {"path": away}}
    config["studies"] = {"first": config["studies"]["audit"] | {"datasets": ["away"]}} | config["studies"]
    assert not any(step.after for step in upstream_of([planned(config).reports["audit"]]))


@pytest.mark.parametrize(
    "path", [ROOT / "config/demo.yaml", *sorted(ROOT.glob("config/examples/*.yaml"))], ids=lambda path: path.stem
)
def test_a_shipped_config_is_valid(shop, path):
    (shop / "online_retail.csv.gz").write_text("CustomerID,StockCode,InvoiceDate,Quantity\n")
    for part in ("train", "test"):
        (shop / f"{part}0.tsv.gz").write_text("user,item\n")
    (shop / "user_artists.dat").write_text("userID,artistID,weight\n")
    (shop / "sample_2500_users.tsv.gz").write_text("user_id,track_id\n")
    (shop / "transactions.parquet").write_text("household_id,product_id,transaction_timestamp,quantity,retail_disc\n")
    (shop / "users_interactions.csv.gz").write_text("personId,contentId,timestamp,eventType\n")
    (shop / "demographics.parquet").write_text("household_id,marital_status\n")
    (shop / "products.parquet").write_text("product_id,manufacturer_id,brand,department\n")
    assert planned(yaml.safe_load(path.read_text(encoding="utf-8"))).tables
