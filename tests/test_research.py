"""The guide for researchers, run as it is written, and the results of an earlier release."""

import json
import re
import shutil
import subprocess
from copy import deepcopy

import pandas as pd
import pytest
import yaml
from scipy.stats import ttest_rel
from support import ROOT, Workflow, planned, shop_config
from test_docs import blocks, recaudit
from test_retention import shell

from recaudit.api import compare, load
from recaudit.checksums import checksum
from recaudit.config.mistakes import ConfigError
from recaudit.errors import InputError

METHOD, NOTEBOOK = blocks("docs/research.md", "python")
CONFIG = yaml.safe_load(blocks("docs/research.md", "yaml")[0])


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("research")
    (folder / "my_method.py").write_text(METHOD)
    (folder / "recaudit.yaml").write_text(yaml.safe_dump(CONFIG, sort_keys=False))
    finished = shell(folder, "".join(blocks("docs/research.md", "sh")))
    assert finished.returncode == 0 and "differ from" not in finished.stderr, finished.stderr[-3000:]
    return Workflow(folder, deepcopy(CONFIG))


def test_the_notebook_gives_a_paired_test(done, monkeypatch):
    monkeypatch.chdir(done.folder)
    exec(NOTEBOOK, names := {})
    ours, rival, gini = names["ours"], names["rival"], names["gini"]
    assert gini.low < gini.value == pytest.approx(ours.metrics["gini"].item() - rival.metrics["gini"].item())
    expected, found = ttest_rel(ours.users["ndcg"], rival.users["ndcg"]), compare(ours, rival)
    assert [found.low, found.high, found.p] == pytest.approx([*expected.confidence_interval(), expected.pvalue])
    assert len(ours.lists()) == 943 * 10
    with pytest.raises(InputError, match="Give `k`"):
        names["study"].run("full")
    with pytest.raises(InputError, match="differ in their k"):
        compare(ours, names["study"].run("full", k=5))


def test_advice_that_comes_from_a_search_gives_the_value_to_use(done):
    found = json.loads((done.results("rarity") / "answers.json").read_text())["results"][1]
    spread = next(own for own in found["verdicts"] if "spread over more items" in own["question"])
    matches = done.table("matches", "rarity").query("k == 10")
    (value,) = (row.value for row in matches.itertuples() if row.run in spread["answer"])
    assert f"found the value {value:g}." in spread["points"]["Setting"]


def test_the_papers_table_has_the_chosen_cells_and_their_marks(done):
    study, tex = load(done.results("rarity")), (done.results("rarity") / "tables/paper+main.tex").read_text()
    column = study.table("paper+main").query("metric == 'gini' and k == 10").set_index("run")
    found = compare(study.run("full", k=10), study.run("balance (weight match 3%)", k=10), "gini")
    assert column.loc["full", "difference"] == pytest.approx(found.value) and column["p_holm"].isna().sum() == 1
    (line,) = re.findall(r"^EASE & .*", tex, re.MULTILINE)
    assert line.count("&") == 4 and rf"{column.loc['full', 'value']:.3f}\rlap{{$^{{\dagger}}$}} \tab" in line
    assert r"\label{tab:main}" in tex and rf"\textbf{{{column['value'].min():.3f}}}" in tex
    assert "Rarity (ours) & " in tex and "paired t-test over users, with one seed" in tex
    width = re.search(
        rb"/MediaBox \[ 0 0 ([\d.]+)", (done.results("rarity") / "figures/paper+trade-off.pdf").read_bytes()
    )
    assert float(width[1]) / 72 * 2.54 == pytest.approx(8, abs=0.01)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_fits_an_ordinary_article(done, tmp_path):
    tables = done.results("rarity") / "tables"
    command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", f"-output-directory={tmp_path}", "all.tex"]
    result = subprocess.run(command, cwd=tables, capture_output=True, text=True, check=True)
    assert "geometry" not in (tables / "all.tex").read_text() and not re.search("Overfull|too large", result.stdout)


ARTICLE = r"""\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}
\input{tables/paper+main.tex}\begin{figure}\includegraphics{figures/paper+trade-off.pdf}\end{figure}\end{document}"""


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_the_guides_table_and_figure_fit_a_column(done, tmp_path):
    (tmp_path / "article.tex").write_text(ARTICLE)
    command = ["pdflatex", "-halt-on-error", f"-output-directory={tmp_path}", tmp_path / "article.tex"]
    result = subprocess.run(command, cwd=done.results("rarity"), capture_output=True, text=True, check=True)
    assert "Overfull" not in result.stdout


def test_a_table_has_several_datasets_and_can_test_over_users(shop):
    table = {
        "datasets": ["shop", "again"],
        "metrics": ["ndcg", "singled_out"],
        "test": "users",
        "names": {"again": "A & B"},
    }
    study = {"datasets": ["shop", "again"], "seeds": [1, 2], "rerankers": {"equity": {"weight": 2}}}
    config = shop_config(**study, paper={"tables": {"t": table | {"width": "page"}}})
    config["datasets"]["again"] = config["datasets"]["shop"]
    (workflow := Workflow(shop, config)).call()
    tex, stored = (workflow.results() / "tables/paper+t.tex").read_text(), load(workflow.results())
    assert r"\multicolumn{2}{c}{A \& B}" in tex and "table*" in tex and "these seeds only" in tex and "out@" not in tex
    means = [stored.run(name, dataset="shop").users.groupby("user")["ndcg"].mean() for name in ("equity", "full")]
    row = stored.table("paper+t").query("dataset == 'shop' and metric == 'ndcg' and run != 'full'")
    assert row["p_holm"].item() == pytest.approx(ttest_rel(*means).pvalue)


def test_the_resolved_config_repeats_the_study_and_notices_other_code(done, tmp_path):
    shutil.copytree(done.folder, tmp_path, dirs_exist_ok=True)
    resolved = yaml.safe_load((tmp_path / "repeat.yaml").read_text())
    assert resolved["provenance"]["code"] == {"my_method": checksum(tmp_path / "my_method.py")}
    assert len(list(tmp_path.glob("results/cache/aggregate/*"))) == 1
    resolved["provenance"]["code"]["my_method"] = "another"
    resolved["studies"]["rarity"]["paper"]["tables"]["main"] |= {"against": "best", "k": 10}
    again = Workflow(tmp_path, resolved)
    assert again.jobs() == ["report/rarity"] and "these differ from it:</strong> my_method." in again.page_text(
        "rarity"
    )
    column = again.table("paper+main", "rarity").query("metric == 'gini'").sort_values("value")
    best, second = ("ease: " + column["run"]).iloc[:2]
    assert column["against"].tolist() == [second, *[best] * 2]


@pytest.mark.parametrize(
    ("entry", "message"),
    [
        ({"runs": ["equty"]}, "no run 'equty'"),
        ({"metrics": "gni"}, "Did you mean 'gini'"),
        ({"k": 20}, "no k '20'"),
        ({"against": "equity"}, "must name one run"),
    ],
)
def test_a_wrong_name_under_paper_is_found_before_any_job(shop, entry, message):
    paper = {"tables": {"main": {"metrics": "ndcg"} | entry}}
    with pytest.raises(ConfigError, match=message):
        planned(shop_config(rerankers={"equity": {"weight": "sweep"}}, paper=paper))


def test_a_folder_of_the_first_release_opens():
    # Commit 967048b wrote these two files for the generated shop, and gave this change and interval in its report.
    study = load(ROOT / "tests/release_0_1_0/audit")
    kept, full = study.run("most_favorite (n 5)"), study.run()
    found = compare(kept, full)
    assert [found.value, found.low, found.high] == pytest.approx([-0.2339202, -0.6468147, 0.1789744], abs=1e-6)
    assert study.runs["run"].tolist() == ["full", "equity (weight 0.2)", "most_favorite (n 5)"] * 2
    gini = compare(study.run("equity"), full, "gini")
    assert (
        gini.value == pytest.approx(study.runs["gini"].diff()[[1, 4]].mean())
        and pd.isna(gini.low)
        and len(kept.users) == 2 * 90
    )
    with pytest.raises(InputError, match="in the cache"):
        kept.lists()


def test_the_page_on_jobs_has_the_counts_of_its_dry_run(tmp_path):
    (tmp_path / "recaudit.yaml").write_text(blocks("docs/workflow.md", "yaml")[0])
    counted = dict(re.findall(r"^(\w+) +(\d+)$", recaudit(tmp_path, "run", "--dry-run").stdout, re.MULTILINE))
    shown = dict(
        re.findall(r"^\| `(\w+)` \| (\d+) ", (ROOT / "docs/workflow.md").read_text(encoding="utf-8"), re.MULTILINE)
    )
    assert shown == {rule: count for rule, count in counted.items() if rule not in ("all", "total")}
