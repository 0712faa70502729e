"""The report and the terminal of a study with two datasets, as a reader meets them."""

import base64
import io
import json
import re
import shutil
import subprocess

import pandas as pd
import pytest
import yaml
from browser import chromium, faults_of, needs_chromium, run_in
from matplotlib.figure import Figure
from support import ROOT, SHOP, Workflow, shop_config, write_shop
from test_docs import recaudit

from recaudit.questions.audit.advice import ADVICE
from recaudit.report.figures import label_points

TABLE = "groups+shop+ease"


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    write_shop(folder := tmp_path_factory.mktemp("report"))
    dataset = SHOP | {"items": SHOP["items"] | {"provider": "tags"}}
    config = shop_config(
        dataset,
        datasets=["shop", "twin"],
        protocol={"positive_threshold": 3},
        interventions={"most_rated": {"n": [7, 70]}, "relabel": {}},
        rerankers={"equity": {"weight": [0.3, 0.1]}},
    )
    config["datasets"]["twin"] = dataset
    (folder / "recaudit.yaml").write_text(yaml.safe_dump(config))
    workflow = Workflow(folder, config)
    workflow.printed, workflow.page = recaudit(folder, "run", "--cores", "2").stderr, workflow.results() / "report.html"
    return workflow


def test_the_terminal_has_a_few_lines_of_progress_and_then_the_verdicts(done):
    progress, _, verdicts = done.printed.partition("\naudit\n")
    assert 3 <= len(re.findall(r"\w+: \d+ of \d+ jobs done, about .* left", progress)) < len(progress.splitlines()) < 9
    assert "shop: How little data can we keep?" in verdicts and verdicts.endswith("results/audit/report.html\n")
    assert "Nothing to be done" in recaudit(done.folder, "run").stderr
    assert "Building DAG of jobs" in recaudit(done.folder, "run", "--full-output").stderr


def test_the_help_is_short_and_the_version_is_given(tmp_path):
    assert 10 < len(recaudit(tmp_path, "run", "--help").stdout.splitlines()) < 30
    assert re.fullmatch(r"recaudit [\d.]+\n", recaudit(tmp_path, "--version").stdout)


def test_each_question_has_one_verdict_and_every_method_is_explained(done):
    found = json.loads((done.results() / "answers.json").read_text())["results"][0]
    questions = [verdict["question"] for verdict in found["verdicts"]]
    assert len(set(questions)) == len(questions) > 6 and "90 users" in found["overview"]
    assert {"Cost", "Certainty", "Conditions"} <= set(found["verdicts"][0]["points"])
    assert not re.search(r"nDCG|\brows?\b|\bpop\b", json.dumps(found["verdicts"][0]))
    terms = re.findall(r"<dt>(\w+) <small>", done.page_text())
    assert {"ease", "most_rated", "relabel", "equity"} <= set(terms)
    assert re.search(r"made on \d{4}-\d\d-\d\d, with Python 3", done.page_text())
    assert json.loads(done.table("winners")["settings"][0]) == {"l2": 20}


def test_every_check_says_what_it_does_and_what_to_do(done):
    sources = "".join(path.read_text(encoding="utf-8") for path in ROOT.glob("src/recaudit/questions/audit/*.py"))
    assert set(re.findall(r'yield \(?\s*"([^"]+)"', sources)) == set(ADVICE)
    assert done.table("audit").query("not passed")[["effect", "remedy"]].notna().all(axis=None)


def test_exposure_stands_beside_the_catalogue_and_the_training_rows(done):
    shares = done.table("exposure").query("dataset == 'shop' and run == 'full'").set_index(["grouping", "group"])
    (run,) = done.metrics().query("dataset == 'shop' and run == 'full'").itertuples()
    near = set(
        pd.read_csv(done.folder / "items.csv", dtype=str, keep_default_na=False).query("origin == 'near'")["item"]
    )
    train, lists = (pd.read_parquet(done.results() / path) for path in (run.train_file, run.lists_file))
    evaluated = pd.read_parquet(done.results() / run.split_dir / "test.parquet").query("rating >= 3")["user"]
    expected = [rows["item"].isin(near).mean() for rows in (train, lists[lists["user"].isin(evaluated)])]
    assert list(shares.loc[("origin", "near"), ["catalogue_share", "training_share", "exposure"]]) == pytest.approx(
        [0.5, *expected]
    )
    assert shares.loc["provider size"].index.tolist() == ["10 to 99 items"]


def test_the_downloads_are_what_is_shown(done):
    files = dict(re.findall(r'download="([^"]+)" href="data:[^,]+,([^"]+)"', done.page_text()))
    files = {name: base64.b64decode(content) for name, content in files.items()}
    assert files[f"{TABLE}.tex"] == (done.results() / f"tables/{TABLE}.tex").read_bytes()
    assert files["fronts+shop.pdf"] == (done.results() / "figures/fronts+shop.pdf").read_bytes()


USE = f"""
location.hash = "{TABLE}";
await pause();
const part = document.getElementById("{TABLE}"), found = {{ opened: part.open }};
const rows = () => [...part.querySelectorAll(".dataTable tbody tr")].filter((row) => row.cells.length > 1);
const [filter, picked] = part.querySelectorAll("input");
const names = (place) => [...new Set(rows().map((row) => row.cells[place].textContent))];
const type = (text) => ((filter.value = text), filter.dispatchEvent(new Event("input", {{ bubbles: true }})));
for (const query of ["n = 7", "most_rated (n 7)", "equity 0.3", "most_rated n = 5", "equity relabel"])
  type(query), (found[query] = names(0));
type("gender F"), (found.group = names(2));
type("-0.");
found.negative = rows().map((row) => row.textContent.includes("−0."));
type("");
found.sorted = [];
for (const _ of [1, 2]) {{
  part.querySelectorAll(".dataTable th")[8].click();
  await pause();
  found.sorted.push(rows().map((row) => row.cells[8].dataset.value ?? null));
}}
rows()[0].cells[1].click(), rows()[3].cells[1].click(), picked.click();
found.picked = rows().map((row) => [row.cells[0].textContent, +row.cells[4].dataset.value]);
URL.createObjectURL = (blob) => (blob.text().then((text) => (found.csv = text)), "javascript:");
part.querySelector("button").click();
await pause(), await pause();
const box = part.querySelector(".dataTable").parentNode;
const left = () => rows()[0].cells[2].getBoundingClientRect().left, before = left();
box.scrollLeft = 300;
await pause();
return {{ ...found, moved: [box.scrollLeft > 0, Math.round(left() - before)], errors }};
"""


@needs_chromium
def test_tables_filter_sort_pick_and_keep_their_row_names_in_view(done, tmp_path):
    found = run_in(done.page, tmp_path, USE, 800)
    assert found["n = 7"] == found["most_rated (n 7)"] == ["most_rated (n 7)"] and found["group"] == ["F"]
    assert found["equity 0.3"] == ["equity (weight 0.3)"] and found["most_rated n = 5"] == found["equity relabel"] == []
    assert found["opened"] and found["negative"] and all(found["negative"])
    for values, falling in zip(found["sorted"], (False, True), strict=True):
        numbers = [float(value) for value in values if value]
        assert None not in values[: len(numbers)] and values[-1] is None and numbers == sorted(numbers, reverse=falling)
    download = pd.read_csv(io.StringIO(found["csv"]))
    assert download[["run", "nDCG"]].values.tolist() == found["picked"] and len(download) == 2
    assert download["nDCG: low"].dtype == download["share kept"].dtype == float
    assert (found["moved"], found["errors"]) == ([True, 0], [])


@needs_chromium
def test_it_fits_a_phone(done, tmp_path):
    assert faults_of(done.page, tmp_path, 390) == []


@needs_chromium
@pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext")
def test_on_paper_are_the_verdicts_and_every_number_of_the_main_tables(done, tmp_path):
    chromium(tmp_path, f"--print-to-pdf={tmp_path / 'page.pdf'}", done.page.as_uri())
    printed = subprocess.run(
        ["pdftotext", "-raw", tmp_path / "page.pdf", "-"], capture_output=True, text=True, check=True
    )
    main = "".join(
        re.findall(r'(?s)<table class="paper">.*?</table>', done.page_text().partition('class="appendix"')[0])
    )
    numbers = set(re.findall(r"<td data-value[^>]*>([+−]?[\d.]+%?)[ <]", main))
    assert "How little data" in printed.stdout and "Where the rows went" not in printed.stdout
    assert len(numbers) > 30 and numbers <= set(re.findall(r"[+−]?[\d.]+%?", printed.stdout))


def test_no_label_is_written_across_a_limit_or_an_error_bar():
    ax = Figure().subplots()
    ax.set(xlim=(0, 1), ylim=(0, 1))
    ax.axvline(0.52)
    ax.errorbar([0.2], [0.52], xerr=0.15, fmt="none")
    label_points(ax, pd.DataFrame({"x": [0.5, 0.2], "y": 0.5, "text": ["left", "below"]}))
    assert [(text.get_text(), text.xyann) for text in ax.texts] == [("left", (-3, 3)), ("below", (3, -3))]
