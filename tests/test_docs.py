"""What the docs show works, and what is generated has not drifted."""

import json
import re
import runpy
import shutil
import subprocess
import sys

import jsonschema
import pandas as pd
import pytest
import yaml
from support import ROOT, shop_config

from recaudit.config.load import load

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)


def recaudit(folder, *arguments):
    command = [sys.executable, "-c", "from recaudit.cli import main; main()", *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)


def test_the_generated_pages_are_current():
    for path, text in runpy.run_path(str(ROOT / "docs/reference.py"))["pages"]():
        assert path.read_text(encoding="utf-8") == text, "run python docs/reference.py"


def test_the_schema_is_current_takes_every_shipped_config_and_catches_a_typo():
    made = runpy.run_path(str(ROOT / "docs/schema.py"))
    assert made["SCHEMA"].read_text(encoding="utf-8") == made["text"](), "run python docs/schema.py"
    validator = jsonschema.Draft202012Validator(made["schema"]())
    texts = [
        path.read_text(encoding="utf-8") for path in [*ROOT.glob("config/**/*.yaml"), *ROOT.glob("examples/*.yaml")]
    ]
    texts += [block for page in PAGES for block in blocks(page, "yaml") if "studies:" in block]
    for text in texts:
        # An editor reads a date as text.
        validator.validate(json.loads(json.dumps(yaml.safe_load(text), default=str)))
    for study in ({"seed": 1}, {"models": {"ease": {"l3": 1}}}, {"interventions": {"random": {"n": "x"}}}):
        assert not validator.is_valid({"studies": {"audit": study}})


def test_the_configs_in_the_docs_are_valid():
    configs = [yaml.safe_load(block) for page in PAGES for block in blocks(page, "yaml") if "studies:" in block]
    assert len(configs) >= 3 and all(load(config).run == list(config["studies"]) for config in configs)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        assert target.exists()
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE) if anchor else [""]
        assert anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings], name


def test_the_notebook_example():
    names = {}
    exec(blocks("docs/api.md", "python")[0], names)
    assert names["kept"]["item"].tolist() == ["a", "c", "a"] and list(names["kept"].index) == [0, 3, 4]
    assert names["lists"][["user", "item"]].values.tolist() == [[1, "c"], [2, "b"], [3, "b"]]
    assert names["result"].users["ndcg"].to_dict() == {1: 1, 2: 0, 3: 1}


def test_the_example_methods_run_from_a_folder_of_their_own(tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path, dirs_exist_ok=True)
    done = recaudit(tmp_path, "run", "--cores", "2", "--configfile", "my_methods.yaml")
    assert done.returncode == 0, done.stderr
    full, reranked, dropped = pd.read_csv(tmp_path / "results/my-methods/metrics.csv").to_dict("records")
    assert reranked["tail"] > full["tail"] and dropped["popularity"] != full["popularity"] and full["ndcg"] > 0.15


def test_init_writes_the_demo_once_and_run_finds_it(tmp_path):
    assert "recaudit init" in recaudit(tmp_path, "run").stderr
    assert recaudit(tmp_path, "init", "new").returncode == 0
    assert "demo-interventions" in recaudit(tmp_path / "new", "run", "-n", "demo-interventions").stdout
    assert "left as it is" in recaudit(tmp_path, "init", "new").stderr


def test_the_conda_environment_has_the_pinned_versions():
    pins = yaml.safe_load((ROOT / "envs/recaudit.yaml").read_text())["dependencies"][-1]["pip"]
    assert pins and set(pins) <= set((ROOT / "envs/constraints.txt").read_text().splitlines())


def test_a_study_runs_where_neither_the_home_nor_the_package_can_take_a_cache(shop, monkeypatch):
    (shop / "nohome").touch()
    monkeypatch.setenv("HOME", str(shop / "nohome"))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    # This is where numba looks last, and all that is left to it in a read-only install.
    monkeypatch.setenv("NUMBA_CACHE_LOCATOR_CLASSES", "UserWideCacheLocator")
    (shop / "recaudit.yaml").write_text(yaml.safe_dump(shop_config(models={"bpr": {"optimizer": "adagrad"}})))
    done = recaudit(shop, "run")
    assert done.returncode == 0 and "Matplotlib" not in done.stderr, done.stderr
    assert list(shop.glob(".snakemake/cache/numba/**/*.nbi"))
