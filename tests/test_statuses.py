"""Every status of every question reads the same in the report, the summary, the terminal, the JSON, apply and check."""

import html
import json
import re
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import yaml
from made_up import decided, run
from support import ROOT, Workflow, copy_checkout, shop_config, write_shop

from recaudit import cli, registry
from recaudit.answers import Answers, Status
from recaudit.config.paper import Paper
from recaudit.config.schema import NecessityRecord
from recaudit.digits import with_interval
from recaudit.questions.audit import decide as audit
from recaudit.runs.plan import StudyRecord
from recaudit.study.aggregate import with_answers
from recaudit.study.provenance import Provenance
from recaudit.study.report import write_report

FULL, WOBBLE = np.full(40, 0.5), np.resize([1, -1], 40)
GENDER = {"gender": np.repeat(["F", "M"], 20)}
WOMEN = GENDER["gender"] == "F"


def recent(kept, valid=None, **rest):
    return run(FULL * kept, None if valid is None else FULL * valid, intervention="most_recent", n=2, **rest)


def risky(share):
    return [run(FULL, metrics={"singled_out": 0.9}), recent(0.95, metrics={"singled_out": share})]


def method(name, gini, kept=0.975, noise=0.001, valid=None):
    on_valid = {"valid": FULL * 0.975, "valid_metrics": {"gini": valid or gini}}
    return run(FULL * kept, reranker=name, metrics={"gini": gini}, noise=noise, **on_valid)


GINI = run(FULL, metrics={"gini": 0.9})
UNEQUAL = run(np.where(WOMEN, 0.4, 0.6), labels=GENDER, metrics={"ndcg_ratio": 0.67})
LEVELLED = run(np.where(WOMEN, 0.4, 0.58), labels=GENDER, reranker="a", metrics={"ndcg_ratio": 0.69})
CASES = [
    ("models", Status.DIFFERS, [run(FULL), run(FULL * 0.8, model="knn")], {}),
    ("models", Status.NO_DIFFERENCE, [run(FULL), run(FULL + 0.01 * WOBBLE, FULL / 2, model="knn")], {}),
    ("models", Status.FELL_SHORT, [run(FULL), run(FULL * 1.5, FULL / 2, model="knn")], {}),
    ("models", Status.TOO_LITTLE, [run(FULL), run(FULL + 0.4 * WOBBLE, FULL / 2, model="knn")], {}),
    ("budget", Status.HOLDS, [run(FULL), recent(0.95)], {}),
    ("budget", Status.HOLDS, [run(FULL, labels=GENDER), recent(np.where(WOMEN, 0.83, 1.1))], {}),
    ("budget", Status.FELL_SHORT, [run(FULL), recent(0.68, valid=0.95)], {}),
    ("budget", Status.NO_DIFFERENCE, [run(FULL), recent(1)], {"pop": 0.5}),
    ("budget", Status.TOO_LITTLE, [run(FULL), recent(0.92 + 0.3 * WOBBLE)], {}),
    ("budget", Status.TOO_LITTLE, [run(FULL[:1]), run(FULL[:1], intervention="most_recent", n=2)], {"pop": 0.25}),
    ("budget", Status.TOO_LITTLE, [run(FULL), recent(1, deleted_events=0)], {}),
    ("budget", Status.TOO_LITTLE, [run(FULL, FULL * 0), recent(1, valid=0)], {}),
    ("privacy", Status.DIFFERS, risky(0.1), {}),
    ("privacy", Status.NO_DIFFERENCE, risky(0.9), {}),
    (
        "privacy",
        Status.TOO_LITTLE,
        [run(FULL, metrics={"singled_out": 0.9}), recent(0.95, metrics={"singled_out": 0.8}, noise=0.2)],
        {},
    ),
    ("trade_offs", Status.HOLDS, [GINI, method("a", 0.8)], {}),
    ("trade_offs", Status.AT_OTHERS_COST, [UNEQUAL, LEVELLED], {}),
    ("trade_offs", Status.FELL_SHORT, [GINI, method("a", 0.8, kept=0.9)], {}),
    ("trade_offs", Status.NO_DIFFERENCE, [GINI, method("a", 0.9)], {}),
    ("trade_offs", Status.TOO_LITTLE, [GINI, method("a", 0.88, noise=0.05)], {}),
    ("league", Status.DIFFERS, [GINI, method("a", 0.7), method("b", 0.8)], {}),
    ("league", Status.NO_DIFFERENCE, [GINI, method("a", 0.8, noise=0.002), method("b", 0.801)], {}),
    ("league", Status.FELL_SHORT, [GINI, method("a", 0.85, valid=0.7), method("b", 0.8)], {}),
    ("league", Status.TOO_LITTLE, [GINI, method("a", 0.7, noise=0.05), method("b", 0.75)], {}),
    ("groups", Status.DIFFERS, [run(np.where(WOMEN, 0.2, 0.6) + 0.01 * WOBBLE, labels=GENDER)], {"named": ["gender"]}),
    ("groups", Status.NO_DIFFERENCE, [run(FULL + 0.01 * WOBBLE, labels=GENDER)], {"named": ["gender"]}),
    ("groups", Status.TOO_LITTLE, [run(FULL + 0.4 * WOBBLE, labels=GENDER)], {"named": ["gender"]}),
    ("limits", Status.HOLDS, [GINI], {"limits": {"gini": 0.95}}),
    ("limits", Status.FELL_SHORT, [GINI], {"limits": {"gini": 0.5}}),
    ("limits", Status.TOO_LITTLE, [GINI], {"limits": {"mad": 0.5}}),
    ("audit", Status.HOLDS, [run(FULL)], {}),
    ("audit", Status.CAUTIONS, [run(FULL)], {}),
    ("audit", Status.TOO_LITTLE, [run(FULL[:3])], {}),
]


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    """A study that only compares models, in a checkout to which the example question was added."""
    write_shop(folder := tmp_path_factory.mktemp("statuses"))
    checkout = copy_checkout(folder / "checkout")
    shutil.copytree(ROOT / "examples/question", checkout / "src/recaudit/questions/served")
    with open(checkout / "src/recaudit/registry.py", "a") as file:
        file.write('SECTIONS["served"] = "recaudit.questions.served"\n')
    config = shop_config({"interactions": "ratings.csv"}, models={"ease": {"l2": 20}, "userknn": {}})
    workflow = Workflow(folder, config, checkout)
    workflow.printed = workflow.call()
    return workflow


def test_a_study_of_models_gets_that_verdict_alone_and_a_new_question_is_a_folder_and_a_line(done):
    (found,) = json.loads((done.results() / "answers.json").read_text())["results"]
    assert [verdict["topic"] for verdict in found["verdicts"]] == ["models", "served"]
    assert "Does every user get a list? [holds]" in done.printed and "0 of the tested users" in done.page_text()


def test_every_question_has_cases_and_can_say_that_there_is_too_little_evidence():
    asked = {name for name, package in registry.SECTIONS.items() if ".questions." in package}
    assert {topic for topic, status, *_ in CASES if status == Status.TOO_LITTLE} == asked
    assert {status for _, status, *_ in CASES} == set(Status)


@pytest.mark.parametrize(("topic", "status", "runs", "settings"), CASES, ids=[" ".join(case[:2]) for case in CASES])
def test_all_six_outputs_agree(done, shop, monkeypatch, capsys, topic, status, runs, settings):
    monkeypatch.setattr(audit, "checks", lambda *_: [("protocol", "A note." if status == Status.CAUTIONS else None)])
    results = decided(runs, *(["budget"] if topic == "privacy" else []), topic, **settings)
    study = StudyRecord.read(next(done.folder.glob("results/cache/aggregate/*/step.json")))
    study.outcomes = [with_answers(study.outcomes[0], results.answers)]
    tables = {
        "metrics": done.metrics(),
        "audit": pd.DataFrame({"dataset": "", "check": "", "finding": "", "passed": [True]}),
    }
    empty = {name: {} for name in ("config", "shown", "defaults", "checksums", "versions", "earlier")}
    provenance = Provenance(sound=None, in_a_paper=False, edges=[], methods=[], modules=[], **empty)
    out = {
        name: shop / name
        for name in ("page", "summary", "answers", "metrics", "per_user", "config", "tables", "figures")
    }
    terminal = "\n".join(write_report(study, provenance, Paper(), NecessityRecord(), tables, [], out).headlines)

    answers = Answers.model_validate_json(out["answers"].read_bytes())
    (found,) = answers.results
    (verdict,) = (own for own in [*found.verdicts, found.audit] if own and own.topic == topic)
    assert verdict.status == status and ("What would tell" in verdict.points) == (status == Status.TOO_LITTLE)
    assert f"{verdict.question} [{status}]\n  {verdict.answer}" in terminal
    pages = [html.unescape(out[name].read_text(encoding="utf-8")) for name in ("page", "summary")]
    for page in pages:
        assert re.findall(rf'data-topic="{topic}" data-status="([^"]+)"', page) == [status]
        assert topic == "audit" or verdict.answer in page

    def command(*words):
        monkeypatch.setattr(sys, "argv", ["recaudit", *words])
        with pytest.raises(SystemExit) as stopped:
            cli.main()
        return stopped.value.code, "".join(capsys.readouterr())

    Path("recaudit.yaml").write_text(yaml.safe_dump(done.config))
    Path("results/audit").mkdir(parents=True)
    out["answers"].rename("results/audit/answers.json")
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr("recaudit.commands.check.subprocess.run", lambda *_, **__: SimpleNamespace(returncode=0))
    for module in ("check", "apply"):
        monkeypatch.setattr(f"recaudit.commands.{module}.current_answers", lambda *_: answers)
    (checked, listed), (applied, said) = command("check"), command("apply", "--delete-up-to", "100")
    assert f"{verdict.question} [{status}]" in listed
    budget = next((own for own in found.verdicts if own.topic == "budget"), None)
    assert (applied == 0) == (budget is not None and budget.status == Status.HOLDS)
    assert budget is None or (f"[{budget.status}]" in said and checked == applied)
    if found.checks and topic in ("trade_offs", "limits"):
        assert (checked == 0) == (status in (Status.HOLDS, Status.AT_OTHERS_COST))
    if found.chosen and any(group.flagged for group in found.chosen.groups) and status == Status.HOLDS:
        assert all(re.search(r"83.0% \(.*?\) for gender F", text) for text in (*pages, terminal, said))


def test_answers_from_before_there_were_statuses_still_open():
    stored = (ROOT / "tests/format_2/answers.json").read_text(encoding="utf-8")
    (found,), (before,) = Answers.model_validate_json(stored).results, json.loads(stored)["results"]
    assert [own.status == Status.HOLDS for own in found.policies] == [own["confirmed"] for own in before["policies"]]
    assert found.chosen.status == Status.HOLDS and found.sentences == before["sentences"]


def test_an_interval_gets_the_digits_that_show_it():
    assert with_interval(0.999, 0.997, 1.0, ".0%") == ("99.9%", "99.7%", "100.0%")
    assert with_interval(0.5, 0.4, 0.6, ".0%") == ("50%", "40%", "60%")
