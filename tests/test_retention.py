"""From a log to the rows to delete, by the commands of the docs, and the reference values on Online Retail."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml
from browser import chromium, faults_of, needs_chromium
from support import ROOT

from recaudit.api import compare, load
from recaudit.checksums import checksum
from recaudit.config.protocol import SAMPLING, Protocol
from recaudit.data import plain
from recaudit.data.where import Where
from recaudit.interventions.effect import intervene
from recaudit.interventions.window import Window
from recaudit.metrics.hits import accuracy
from recaudit.models.ease import Ease
from recaudit.models.pop import Pop
from recaudit.models.training import prepare
from recaudit.pairs import distinct, lookup, matrix
from recaudit.protocol.pool import Ranking
from recaudit.protocol.seen import Rows
from recaudit.splitters.cutoff import Cutoff, cutoff_split
from recaudit.times import moment


def shell(folder, command):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    environment = os.environ | {"PATH": path, "CHECKOUT": str(ROOT)}
    return subprocess.run(
        ["bash", "-ec", command], cwd=folder, env=environment, capture_output=True, text=True, check=False
    )


@pytest.fixture(scope="module")
def worked(tmp_path_factory):
    folder = tmp_path_factory.mktemp("worked")
    page = (ROOT / "docs/tutorial.md").read_text(encoding="utf-8")
    done = shell(folder, "".join(re.findall(r"```sh\n(.*?)```", page, re.DOTALL)))
    assert done.returncode == 0, done.stderr[-3000:]
    return folder, done.stdout, page


def test_the_worked_example_deletes_what_its_policy_says_and_prints_what_the_docs_show(worked):
    folder, printed, page = worked
    (found,) = json.loads((folder / "results/retention/answers.json").read_text())["results"]
    (policy,) = (policy for policy in found["policies"] if policy["chosen"])
    events, keep, delete = (
        pd.read_csv(folder / f"{name}.csv", parse_dates=["time"]) for name in ("events", "keep", "delete")
    )
    recent = events["time"] >= pd.Timestamp("2024-12-31") - pd.Timedelta(days=policy["settings"]["days"])
    assert policy["confirmed"] and keep.equals(events[recent].reset_index(drop=True))
    assert delete.equals(events[~recent].reset_index(drop=True))
    assert re.search(r"Delete .* rows \(.*\)", page)[0] in printed and f"0 of {len(keep):,} rows are overdue" in printed


def test_the_cycle_from_the_deletion_to_a_later_export_its_proof_and_a_review(worked, tmp_path):
    shutil.copytree(worked[0], tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("cache", "review"))
    assert shell(worked[0], "recaudit check").stdout.endswith("0 of 1 limits broken.\n")
    # The old rows go, and for the next 100 days the shop's customers do again what they last did.
    kept = pd.read_csv(tmp_path / "keep.csv", parse_dates=["time"])
    later = kept[kept["time"] >= "2024-09-22"].assign(time=lambda own: own["time"] + pd.Timedelta(days=100))
    later["sku"] = later.groupby("customer_id", dropna=False)["sku"].transform(
        lambda own: own.sample(frac=1, random_state=0).to_numpy()
    )
    pd.concat([kept, later]).to_csv(tmp_path / "events.csv", index=False)
    verify = "recaudit verify policy.yaml --as-of 2025-04-10 --grace-days 7 --input "
    overdue = shell(tmp_path, verify + "events.csv")
    assert (
        overdue.returncode == 1 and "deleted after 120 days. The oldest is from 2024-09-02, and 219" in overdue.stdout
    )
    again = "recaudit apply --policy window days=120 --as-of 2025-04-10 --out april && "
    assert shell(tmp_path, again + verify + "april/keep.csv").returncode == 0

    checked = shell(tmp_path, "recaudit check")
    assert checked.returncode == 2 and "already cut" in checked.stderr and "recaudit verify" in checked.stderr
    config = yaml.safe_load((tmp_path / "recaudit.yaml").read_text())
    (tmp_path / "home.yaml").write_text(yaml.safe_dump(config).replace("events.csv", "~/events.csv"))
    from_home = shell(tmp_path, 'HOME="$PWD" recaudit check --configfile home.yaml')
    assert from_home.returncode == 2 and "already cut" in from_home.stderr
    fetched = {"path": "events.csv", "url": "http://127.0.0.1/events.csv", "md5": checksum(tmp_path / "events.csv")}
    datasets = {name: own | {"interactions": fetched} for name, own in config["datasets"].items()}
    (tmp_path / "april/url.yaml").write_text(yaml.safe_dump(config | {"data_dir": "..", "datasets": datasets}))
    assert (
        "already cut"
        in shell(tmp_path, "cd april && cp ../policy.yaml . && recaudit check --configfile url.yaml").stderr
    )
    study = config["studies"]["retention"]
    study["protocol"]["cutoff"], study["interventions"] = 3, {"window": {"days": 60}}
    study["questions"]["earlier_policy"] = "policy.yaml"
    (tmp_path / "recaudit.yaml").write_text(yaml.safe_dump(config))
    reviewed = shell(tmp_path, "recaudit run")
    (found,) = json.loads((tmp_path / "results/retention/answers.json").read_text())["results"]
    before = yaml.safe_load((tmp_path / "policy.yaml").read_text())["evidence"]["kept"]["value"]
    assert f"{before:.1%} × " in found["verdicts"][0]["points"]["Basis"], reviewed.stderr
    assert found["keep"] == pytest.approx(0.9 / before, abs=0.002) and min(found["cutoffs"]) > "2025"


def test_check_names_each_broken_limit_and_apply_refuses_a_policy_that_did_not_hold(worked, tmp_path):
    shutil.copytree(
        worked[0], tmp_path, dirs_exist_ok=True, ignore=shutil.ignore_patterns("keep.csv", "delete.*", "policy.yaml")
    )
    config = yaml.safe_load((tmp_path / "recaudit.yaml").read_text())
    config["studies"]["retention"] |= {
        "interventions": {"window": {"days": 14}},
        "questions": {"keep": 0.9, "limits": {"gini": 0.1}},
    }
    (tmp_path / "recaudit.yaml").write_text(yaml.safe_dump(config))
    done = shell(tmp_path, "recaudit check")
    assert done.returncode == 1 and re.search(
        r"BROKEN .*with window \(days 14\): .* keeps [\d.]+%.*`keep` is 90%", done.stdout
    )
    assert re.search(r"BROKEN .*blend: its Gini is 0\.\d+, and `gini` must be at most 0.1", done.stdout)
    refused = shell(tmp_path, "recaudit apply --as-of 2024-12-31")
    assert "give --policy window days=14" in refused.stderr and not (tmp_path / "delete.csv").exists()
    assert (
        "of the quality on test. ["
        in shell(tmp_path, "recaudit apply --as-of 2024-12-31 --policy window days=14").stdout
    )


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ("sed -i 's/keep: 0.9/keep: 0.99/' recaudit.yaml", "outdated, since these have changed: questions"),
        ("sed -i '$d' events.csv", "outdated, since these have changed: events.csv"),
        ("sed -i 's/true/true /' results/retention/answers.json", "edited after it ran"),
        ("date=2025-04-01", "where the study deleted at most"),
    ],
)
def test_apply_refuses_outdated_answers_and_a_split_far_beyond_the_study(worked, tmp_path, change, message):
    shutil.copytree(
        worked[0],
        tmp_path,
        dirs_exist_ok=True,
        ignore=shutil.ignore_patterns("keep.csv", "delete.*", "policy.yaml", "cache"),
    )
    done = shell(tmp_path, f"date=2024-12-31; {change}; recaudit apply --as-of $date")
    assert message in done.stderr and not (tmp_path / "delete.csv").exists()


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs chromium")
def test_the_summary_prints_on_two_a4_pages_and_uses_no_jargon(worked, tmp_path):
    summary = worked[0] / "results/retention/summary.html"
    chromium(tmp_path, f"--print-to-pdf={tmp_path / 'summary.pdf'}", summary.as_uri())
    boxes = re.findall(rb"/MediaBox \[0 0 (\d+)\S* (\d+)", (tmp_path / "summary.pdf").read_bytes())
    assert [(round(int(width), -1), round(int(height), -1)) for width, height in boxes] in (
        [(590, 840)],
        [(590, 840)] * 2,
    )
    text = summary.read_text(encoding="utf-8")
    assert "Keep the events of the last" in text and "not legal advice" in text
    assert text.count("to be filled in") == 4 and "lost too much in both trials" in text
    assert not re.search("nDCG|validation|cutoff|Gini", text)


@pytest.fixture(scope="module")
def retail(real_data):
    if not (path := real_data / "online-retail/online_retail.csv.gz").exists():
        pytest.skip("needs Online Retail in the real data")
    columns = {"user": "CustomerID", "item": "StockCode", "timestamp": "InvoiceDate"}
    return plain.interactions(
        str(path), columns, "implicit", {}, where=Where({"Quantity": {"above": 0}}), missing_ids="drop"
    )


def known_ndcg(events, date, windows, model):
    """With the history barred: the share of events kept, and the nDCG of the known customers, for each window."""
    cutoff = Cutoff(moment(date), 0, 30, "test")
    split = cutoff_split(events, 1, "implicit", cutoff, repeats_count=False, **Protocol().pick("duplicates", *SAMPLING))
    test, found = split.test[split.test["user"].isin(split.audience)], []
    users, items = distinct(test["user"]), distinct(split.train["item"], test["item"])
    for days in windows:
        kept = intervene(Window(days=days), split.events, split.audience, 1, as_of=cutoff.at)
        rows = Rows(split.train, split.valid, split.test, kept, deleted=True, by_time=True)
        data, ranker = prepare(
            rows, users, 1, "", positive_threshold=None, train_on="positives", exclude_seen="history"
        )
        lists = Ranking(ranker.ranking(model.fit(data), 10), users, items).pool(10, matrix(split.train, users, items))
        relevant = matrix(test, users, items)
        hits = lookup(relevant, pd.RangeIndex(len(users)).to_numpy()[:, None], lists.item) > 0
        found.append((len(kept) / len(split.events), accuracy(hits, relevant.count_nonzero(axis=1))["ndcg"].mean()))
    return len(users), *zip(*found, strict=True)


def test_online_retail_in_november(retail):
    windows = [7, 14, 30, 60, 90, 180, 999]
    users, shares, ease = known_ndcg(retail, "2011-11-10", windows, Ease(l2=200))
    assert users == 1272 and shares == pytest.approx([0.04, 0.08, 0.15, 0.29, 0.37, 0.61, 1], abs=0.005)
    assert ease == pytest.approx([0.102, 0.108, 0.104, 0.109, 0.108, 0.098, 0.100], abs=0.002)
    pop = known_ndcg(retail, "2011-11-10", windows, Pop())[2]
    assert pop == pytest.approx([0.097, 0.095, 0.081, 0.067, 0.061, 0.039, 0.034], abs=0.002)


@pytest.mark.parametrize(("month", "kept"), [(6, [0.68, 0.92, 1]), (8, [0.59, 0.97, 1.03]), (10, [0.88, 0.90, 0.96])])
def test_online_retail_in_other_months(retail, month, kept):
    *windows, full = known_ndcg(retail, f"2011-{month:02}-10", [14, 60, 180, 999], Ease(l2=200))[2]
    assert [ndcg / full for ndcg in windows] == pytest.approx(kept, abs=0.03)


@needs_chromium
def test_the_report_of_several_cutoffs_fits_a_phone(worked, tmp_path):
    assert faults_of(worked[0] / "results/retention/report.html", tmp_path, 390) == []


def test_a_notebook_pairs_within_cutoffs_as_the_report_does(worked):
    study = load(worked[0] / "results/retention")
    row = study.table("summary").query("minimized and metric == 'ndcg'").iloc[0]
    run = study.run(row["run"], model=row["model"])
    found = compare(run, study.run(model=row["model"]))
    assert [found.value, found.low] == pytest.approx([row["change"], row["change_low"]])
    assert run.lists()["cutoff"].nunique() == 8
