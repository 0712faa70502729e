"""The habits that users bring from other Snakemake workflows all work."""

import re
import shutil
import subprocess
import sys
import zipfile

import pandas as pd
import pytest
import yaml
from support import ROOT, Workflow, shop_config, write_shop

from recaudit.paths import RULES

# What it returns depends on a file that the workflow does not track, so only a forced rerun can notice a change.
MOODY = """
from pathlib import Path
import numpy as np
from recaudit.rerankers.base import Reranker

class Moody(Reranker):
    def choose(self, pool, k, context):
        return np.tile(np.arange(k) + k * Path("gloomy").exists(), (len(pool.users), 1))
"""
OWN_RULE = """
rule mine:
    default_target: True
    input: metrics="results/audit/metrics.csv", summary="results/audit/tables/summary.csv"
    output: "mine.csv"
    shell: "cp {input.metrics} {output}"
"""
MODULE = f"""
module recaudit:
    snakefile: "{RULES}"
    config: config["recaudit"]

use rule * from recaudit as recaudit_*
"""
LAST = ["aggregate/audit", "report/audit"]


def study(folder):
    write_shop(folder)
    (folder / "moody.py").write_text(MOODY)
    return Workflow(folder, shop_config(rerankers={"moody": {"class": "moody:Moody"}}))


@pytest.fixture(scope="module")
def first(tmp_path_factory):
    """It is built by asking for a file, beside a study that cannot be planned."""
    workflow = study(tmp_path_factory.mktemp("engine"))
    workflow.config["datasets"]["gone"] = {"interactions": "gone.csv"}
    workflow.config["studies"]["other"] = {"datasets": ["gone"], "models": {"pop": {}}}
    workflow.printed = workflow.call("results/audit/metrics.csv")
    del workflow.config["datasets"]["gone"], workflow.config["studies"]["other"]
    return workflow


@pytest.fixture
def again(first, tmp_path):
    shutil.copytree(first.folder / "results", tmp_path / "results")
    return study(tmp_path)


def test_a_result_file_is_a_target_and_only_what_is_asked_for_is_planned(first):
    assert len(first.metrics()) == 2 and "gone" not in first.printed
    assert re.search(r"wildcards: step=Moody-ease-full-seed1-[0-9a-f]{12}", first.printed)
    assert "Nothing to be done" in first.call(
        "results/audit/tables/summary.csv", "results/audit/figures/groups+shop.pdf"
    )


def test_a_file_target_follows_the_config_there_and_back(first, again):
    again.config["studies"]["audit"]["rerankers"] = {}
    assert again.jobs("results/audit/tables/summary.csv") == LAST and set(again.table("summary")["run"]) == {"full"}
    again.config = first.config
    assert again.jobs("results/audit/metrics.csv") == [] and again.outcome() == first.outcome()


def test_a_table_that_the_study_does_not_have_is_named(again):
    assert "the report has no tables/budget.csv" in again.call("results/audit/tables/budget.csv", ok=False)


def test_a_forced_rerun_carries_through_to_the_report(first, again):
    (again.folder / "gloomy").touch()
    assert again.jobs("--forcerun", "rerank") == sorted(["rerank/Moody-ease-full", "evaluate/Moody-ease-full", *LAST])
    assert again.metrics()["ndcg"][1] < again.metrics()["ndcg"][0] == first.metrics()["ndcg"][1]
    assert f"{again.metrics()['ndcg'][1]:.4f}" in (again.results() / "report.html").read_text(encoding="utf-8")
    assert "Nothing to be done" in again.call("-n")


@pytest.mark.parametrize("rule", ["read", "split", "user_groups", "item_groups", "train", "evaluate", "aggregate"])
def test_forcing_any_rule_reaches_the_published_files(first, rule):
    shown = first.call("-n", "--forcerun", rule)
    assert f"rule {rule}:" in shown and "rule report:" in shown and "rule publish:" in shown


@pytest.mark.parametrize(
    "use", [MODULE, f'include: "{RULES}"', f'include: "{ROOT}/Snakefile"'], ids=["module", "rules", "all"]
)
def test_a_users_own_rule_follows_a_config_change(first, again, use):
    (again.folder / "Snakefile").write_text(f'configfile: "mine.yaml"\n{use}\n{OWN_RULE}')

    def run(config):
        (again.folder / "mine.yaml").write_text(yaml.safe_dump({"colour": "blue", "recaudit": config}, sort_keys=False))
        command = [sys.executable, "-P", "-m", "snakemake", "--cores", "2"]
        done = subprocess.run(command, cwd=again.folder, capture_output=True, text=True, check=False)
        assert done.returncode == 0, done.stderr
        return done.stderr

    assert "results/cache" not in run(first.config) and len(pd.read_csv(again.folder / "mine.csv")) == 2
    if use == MODULE or "rules" in use:
        run(shop_config())
        assert len(pd.read_csv(again.folder / "mine.csv")) == 1 and "Nothing to be done" in run(shop_config())


def test_the_dag_and_the_summary_show_the_real_files(first):
    graph = first.call("--rulegraph")
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = {(names[source], names[target]) for source, target in re.findall(r"(\d+) -> (\d+)", graph)}
    assert {source for source, target in edges if target == "rerank"} == {
        "split",
        "train",
        "user_groups",
        "item_groups",
    }
    assert {("read", "split"), ("rerank", "evaluate"), ("evaluate", "aggregate"), ("report", "publish")} <= edges
    assert "ease-full-seed1" in first.call("--dag")
    listed = [line.split("\t") for line in first.call("--summary").splitlines() if line.startswith("results/")]
    assert {"metrics.csv", "ranking.parquet", "summary.csv"} <= {row[0].rpartition("/")[2] for row in listed}
    assert {(row[-2], row[-1]) for row in listed} == {("ok", "no update")}


def test_snakemakes_own_report_has_the_results_and_every_job_a_benchmark(first, tmp_path):
    first.call("--report", str(tmp_path / "report.zip"))
    names = {name.rpartition("/")[2] for name in zipfile.ZipFile(tmp_path / "report.zip").namelist()}
    assert {"metrics.csv", "groups+shop.png"} <= names and "per_user.parquet" not in names
    costs = [
        pd.read_csv(step.with_name("cost.tsv"), sep="\t") for step in first.folder.glob("results/cache/*/*/step.json")
    ]
    assert len(costs) > 10 and all(cost["s"][0] > 0 for cost in costs)


def test_deleting_all_output_spares_the_users_files(again):
    (again.results() / "tables/mine.csv").write_text("mine")
    (again.results() / "validation.csv").write_text("edited")
    assert "would overwrite" in again.call("--delete-all-output", ok=False)
    (again.results() / "validation.csv").unlink()
    again.call()
    again.call("--delete-all-output")
    left = {path.name for path in (again.folder / "results").rglob("[!.]*.*") if path.suffix not in (".log", ".tsv")}
    assert left == {"mine.csv"} and (again.folder / "ratings.csv").exists()
    assert "read/ratings" in again.jobs("-n")


@pytest.mark.parametrize(
    "damage", [lambda path: path.unlink(), lambda path: path.write_bytes(b"")], ids=["gone", "empty"]
)
def test_a_lost_result_is_made_again(first, again, damage):
    names = ["metrics.csv", "tables/summary.csv"]
    for name in names:
        damage(again.results() / name)
    assert again.jobs() == []
    assert all((again.results() / name).read_bytes() == (first.results() / name).read_bytes() for name in names)


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        ("lists.parquet", lambda path: path.unlink()),
        ("lists.parquet", lambda path: path.write_bytes(path.read_bytes()[:100])),
        ("step.json", lambda path: path.write_bytes(b"")),
        ("step.json", lambda path: shutil.rmtree(path.parent)),
    ],
    ids=["gone", "cut short", "empty record", "whole step"],
)
def test_a_lost_cache_file_is_made_again(again, file, damage):
    damage(next(again.folder.glob(f"results/cache/evaluate/ease-*/{file}")))
    assert again.jobs("-n", "results/audit/metrics.csv") == sorted(["evaluate/ease-full", *LAST])


def test_a_cache_file_with_a_flipped_byte_is_named_with_its_remedy(again):
    path = next(again.folder.glob("results/cache/train/ease-*/ranking.parquet"))
    content = bytearray(path.read_bytes())
    content[len(content) // 2] ^= 1
    path.write_bytes(content)
    shown = again.call("--forcerun", "rerank", "--until", "rerank", ok=False)
    assert "ranking.parquet is damaged. Delete it and run again" in shown
    path.unlink()
    assert "train/ease-full" in again.jobs("-n")


def test_another_profiles_cores_take_effect(again):
    (again.folder / "big").mkdir()
    (again.folder / "big/config.yaml").write_text("cores: 64")
    again.config["threads"] = 48
    command = [word for word in again.command("-n", "--profile", "big") if word not in ("--cores", "2")]
    assert "threads: 48" in subprocess.run(command, cwd=again.folder, capture_output=True, text=True, check=True).stdout


def test_a_local_run_puts_one_job_on_the_gpu(shop):
    config = shop_config(models={"lightgcn": {}}) | {"device": "cuda"}
    workflow = Workflow(shop, config)
    assert "gpu=1" in workflow.call("-n").partition("log: results/logs/train/lightgcn")[2].partition("\n\n")[0]
    assert re.search(r"Provided resources: gpu=\D*1\b", workflow.call("--until", "read"))
