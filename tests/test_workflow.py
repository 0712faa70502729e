"""The real workflow, end to end, on a small generated dataset with awkward labels."""

import html
import json
import re
import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
from browser import faults_of, needs_chromium
from made_up import METRICS
from support import ODD_IDS, SHOP, Workflow, shop_config, write_shop

from recaudit.api import compare, evaluate, load

STUDY = "<b>R&D_50% $x$"
LABELS = {"F": "=1+1", "M": r"<i>$\frac$ & _"}


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder")
    write_shop(folder)
    users = pd.read_csv(folder / "users.csv", dtype=str, keep_default_na=False)
    users.replace({"gender": LABELS}).to_csv(folder / "users.csv", index=False)
    config = shop_config(
        SHOP | {"users": SHOP["users"] | {"also_by": ["age"], "bins": {"age": 2}}},
        seeds=[1, 2],
        k=5,
        protocol={"positive_threshold": 2, "split": [0.6, 0.2, 0.2]},
        interventions={"most_favorite": {"n": [1, 100]}, "oversample": {}},
        models={"ease": {"l2": [20, 10**6]}, "random": {}},
        rerankers={"calibration": {"categories": "tags", "weight": 0.9}, "fair": {"significance": 0.1}},
    )
    config["studies"] = {STUDY: config["studies"]["audit"]}
    config["claims"] = [
        {"source": "A <b>paper", "text": STUDY, "question": question, "best": "oversample", "studies": STUDY}
        for question in ("accuracy", "strategy")
    ]
    workflow = Workflow(folder, config)
    workflow.printed = workflow.call(STUDY, "claims", "--verbose")
    workflow.page = (workflow.results(STUDY) / "report.html").read_text(encoding="utf-8")
    return workflow


def test_metrics_has_a_row_a_run_and_the_contracts_columns(done):
    metrics = done.metrics(STUDY)
    assert len(metrics) == 2 * 2 * (4 + 2) and set(METRICS) <= set(metrics)
    tuning = done.table("tuning", STUDY)
    winners = tuning.loc[
        tuning.groupby(["model", "seed", "intervention", "intervention_params"])["valid_ndcg"].idxmax()
    ]
    assert (metrics.merge(winners.drop(columns="run")).eval("model_params == settings")).sum() == len(metrics) and set(
        metrics["k"]
    ) == {5}
    assert json.loads(metrics.query("reranker == 'fair'")["reranker_params"].iloc[0]) == {"significance": 0.1}


def test_each_ndcg_follows_from_the_files_that_its_row_names(done):
    for run in done.metrics(STUDY).itertuples():
        lists = pd.read_parquet(done.results(STUDY) / run.lists_file)
        train, valid, test = (
            pd.read_parquet(done.results(STUDY) / run.split_dir / f"{part}.parquet")
            for part in ("train", "valid", "test")
        )
        assert list(lists) == ["user", "item", "rank", "score"] and lists["user"].dtype == "str"
        assert set(ODD_IDS) <= set(lists["user"]) and set(ODD_IDS) <= set(train["item"])
        kept = pd.read_parquet(done.results(STUDY) / run.train_file)
        assert set(lists["item"]) <= set(kept["item"])
        # Only what a minimizer deleted comes back, and then a seen list would have helped.
        on_file = kept if run.intervention == "most_favorite" else train
        deletes = len(on_file) < len(train)
        assert lists.merge(pd.concat([on_file, valid])).empty and lists.merge(train).empty != deletes
        assert run.ndcg == run.ndcg_kept and (run.ndcg_history > run.ndcg if deletes else run.ndcg_history == run.ndcg)
        relevant = test.query("rating >= 2")
        gained = (
            lists.merge(relevant).assign(gain=lambda hits: 1 / np.log2(hits["rank"] + 1)).groupby("user")["gain"].sum()
        )
        ideal = relevant.groupby("user").size().map(lambda size: sum(1 / np.log2(np.arange(min(size, 5)) + 2)))
        assert run.ndcg == pytest.approx((gained / ideal).fillna(0).mean())
        assert run.gini == pytest.approx(
            evaluate(lists, train, test, valid, kept=on_file, k=5, protocol={"positive_threshold": 2}).metrics["gini"]
        )


def test_a_size_that_deletes_nothing_is_no_budget(done):
    budget = done.table("budget", STUDY).query("model == 'ease' and scope == 'overall'")
    assert budget["history"].tolist() == ["deleted", "seen list"] and budget["budget"].isna().all()
    assert "Keep each user's 100" not in done.printed
    assert "report.html" in done.printed


def test_every_change_has_an_interval(done):
    changes = done.table("summary", STUDY).dropna(subset="change")
    assert changes["metric"].nunique() == len(METRICS) - 2 and changes["change_low"].notna().all()


def test_random_wins_no_summary_and_tied_runs_no_place(done):
    summary = done.table("summary", STUDY)
    volumes = summary.query("run == 'full' and metric == 'hypervolume'").set_index("model")["value"]
    assert volumes["ease"] > volumes["random"]
    for name in ("robustness", "recommendations", "best_methods", "fronts"):
        assert set(done.table(name, STUDY)["model"]) == {"ease"}
    tied = summary.query("model == 'ease' and n == 1")
    assert not tied["ranked"].any() and tied["place"].isna().all()


def test_the_audit_names_what_would_mislead(done):
    findings = done.table("audit", STUDY).query("not passed").groupby("check")["finding"].sum()
    assert "ease with most_favorite (n 1)" in findings["lists decided by ties"]
    assert "most_favorite (n 100)" in findings["interventions that changed nothing"]
    assert "can change nothing: fair" in findings["re-rankers that changed nothing"]
    assert "Once a row is deleted" in findings["recommended items already seen"]
    assert not {"overlap between the parts", "models that do not beat pop"} & set(findings.index)


def test_a_claim_stands_beside_the_order_that_the_runs_give(done):
    runs = done.metrics(STUDY).query("model == 'ease' and intervention != 'most_favorite'")
    ndcg = runs.groupby(runs["reranker"].where(runs["reranker"] != "none", runs["intervention"]))["ndcg"].mean()
    page = (done.results("claims") / "report.html").read_text(encoding="utf-8")
    shown = re.findall(r"<td>(?:<mark>)?(\w+)(?:</mark>)?</td><td>([\d.]+)</td>", page)
    assert dict(shown) == ndcg.map("{:.4f}".format).to_dict() and len(shown) == 4
    assert ndcg[[name for name, _ in shown]].is_monotonic_decreasing
    assert re.findall(r"<td><mark>(.*?)<", page) == ["oversample"] and "<b>" not in page
    # One strategy makes no order.
    assert page.count("do not answer it") == 1
    (sentence,) = done.table("claims", "claims")["result"]
    assert ", ".join(map(" ".join, shown)) in sentence


def test_the_opening_gap_is_not_adjusted_for_the_studys_other_runs(done):
    gap = done.table("group_results", STUDY).query("model == 'ease' and run == 'full' and grouping == 'gender'").iloc[0]
    assert f"such gaps with p = {gap['gap_p']:.2g}" in done.page and gap["gap_p"] < gap["gap_p_holm"]


def test_the_scheduler_wakes_only_when_a_job_ends(done):
    assert 0 < done.printed.count("Resources before job selection") <= done.printed.count("Finished jobid") + 1


def test_each_grouping_is_reported_and_every_figure_comes_in_both_forms(done):
    assert set(done.table("group_results", STUDY)["grouping"]) == {"gender", "age", "activity"}
    figures = [path.name.partition("+")[0].partition(".")[0] for path in (done.results(STUDY) / "figures").iterdir()]
    assert {name: figures.count(name) for name in figures} == {
        **dict.fromkeys(
            [
                "accuracy",
                "accuracy_seen_list",
                "deleted",
                "deleted_groups",
                "distance",
                "exposure",
                "fronts",
                "groups_kept",
                "harmed",
                "privacy",
                "groups",
                "rule_graph",
            ],
            2,
        ),
        "trade_offs": 4,
    }


def test_labels_stay_text_and_the_page_needs_nothing_else(done):
    assert "<b>" not in done.page and "<i>" not in done.page
    assert STUDY in html.unescape(done.page) and LABELS["M"] in html.unescape(done.page)
    assert all(link.startswith(("data:", "#")) for link in re.findall(r'(?:src|href)="([^"]*)', done.page))
    assert "'=1+1" in set(pd.read_csv(done.results(STUDY) / "per_group.csv")["group"])


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_latex_tables_compile(done, tmp_path):
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", f"-output-directory={tmp_path}", "all.tex"]
    result = subprocess.run(command, cwd=done.results(STUDY) / "tables", capture_output=True, text=True, check=False)
    assert result.returncode == 0 and "Overfull" not in result.stdout, result.stdout[-3000:]


@pytest.mark.parametrize("metric", ["ndcg", "gini", "ndcg_ratio", "leak_auc"])
def test_a_notebook_compares_as_the_report_does(done, metric):
    study = load(done.results(STUDY))
    found = compare(study.run("oversample", model="ease"), study.run(model="ease"), metric)
    row = study.table("summary").query("model == 'ease' and run == 'oversample' and metric == @metric").iloc[0]
    assert [found.value, found.low, found.high, found.p] == pytest.approx(
        list(row[["change", "change_low", "change_high", "p"]])
    )
    assert LABELS["F"] in set(study.groups["group"])


@needs_chromium
@pytest.mark.parametrize("width", [390, 1200])
def test_the_report_of_several_seeds_and_the_claims_fit_a_screen(done, tmp_path, width):
    assert faults_of(done.results(STUDY) / "report.html", tmp_path, width) == []
    assert faults_of(done.results("claims") / "report.html", tmp_path, width) == []
