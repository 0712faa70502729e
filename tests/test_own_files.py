"""Nothing that the workflow did not write is overwritten, moved or deleted."""

import errno
import json
import os
import re
import shutil
from pathlib import Path

import pytest
from support import SHOP, Workflow, copy_checkout, planned, shop_config, write_shop

from recaudit.checksums import checksum
from recaudit.errors import InputError
from recaudit.job import logged
from recaudit.plan.state import overlooked
from recaudit.results import messages
from recaudit.results.clean import clean
from recaudit.results.ownership import TOP_LEVEL, StudyFolder, inner_files
from recaudit.results.publish import publish, set_aside

INNER = inner_files(name for section in planned({"run": []}).sections() for name in section.method.files)
FIRST = {"report.html": "first page", "metrics.csv": "first", "tables/budget.csv": "first budget"}
SECOND = {"report.html": "second page", "metrics.csv": "second", "tables/summary.csv": "second summary"}
STUDY = Path("results/audit")


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    """Every file below the folder, but for the workflow's notes there."""
    files = [path for path in folder.rglob("*") if path.is_file() and not path.name.startswith(".")]
    return {path.relative_to(folder).as_posix(): path.read_text() for path in files}


def cached(files, digit, listed=True):
    """A finished report step. Release 0.1.0 did not list a step's files."""
    report = Path("results/cache/report", f"audit-{str(digit) * 12}")
    write(report, files | {"step.json": json.dumps({"cpu_seconds": 1} | ({"written": list(files)} if listed else {}))})
    return report


def publish_report(files, digit):
    report = cached(files, digit)
    publish(report, STUDY, f"report/{report.name}")


def publish_as_first_release(files, digit):
    report = cached(files, digit, listed=False)
    write(STUDY, files | {".files.json": json.dumps(list(files)), f".stamp-{report.name}": f"report/{report.name}"})


@pytest.fixture(params=[publish_report, publish_as_first_release])
def published(shop, request):
    request.param(FIRST, 1)


@pytest.mark.parametrize("results_dir", ["results", "."])
@pytest.mark.parametrize(
    "name", ["metrics.csv", "report.html", "tables/summary.csv", "figures/fronts+shop.png", "tables", ".files.json"]
)
def test_a_users_file_in_the_way_is_refused_before_any_job(shop, results_dir, name):
    write(Path(results_dir, "audit"), {name: "mine", "notes.csv": "in nobody's way"})
    with pytest.raises(InputError) as refused:
        StudyFolder(Path(results_dir, "audit")).refuse_collisions(inner=INNER)
    assert f"audit/{name}" in str(refused.value) and "notes.csv" not in str(refused.value)


def test_a_report_replaces_the_earlier_one_and_nothing_else(published):
    mine = {"tables/mine.csv": "mine", ".outdated/notes.txt": "mine", "tables/all.pdf": "mine"}
    write(STUDY, mine)
    StudyFolder(STUDY).refuse_collisions()
    publish_report(SECOND, 2)
    assert contents(STUDY) == SECOND | mine
    assert StudyFolder(STUDY).shows(f"audit-{'2' * 12}") and not StudyFolder(STUDY).shows(f"audit-{'1' * 12}")


@pytest.mark.parametrize("with_cache", [True, False])
def test_an_edited_result_is_the_users(published, with_cache):
    if not with_cache:
        shutil.rmtree("results/cache")
        for path in STUDY.rglob("*"):
            os.utime(path, (10**9, 10**9))
    write(STUDY, {"metrics.csv": "edited"})
    with pytest.raises(InputError, match=r"overwrite results/audit/metrics\.csv, which"):
        StudyFolder(STUDY).refuse_collisions()
    with pytest.raises(InputError, match=r"overwrite results/audit/metrics\.csv, which"):
        publish_report(SECOND, 2)
    assert contents(STUDY) == FIRST | {"metrics.csv": "edited"}


def test_a_failed_run_moves_only_the_workflows_files_and_onto_none_of_the_users(published):
    mine = {"metrics.csv": "edited", ".outdated/report.html": "mine"}
    write(STUDY, mine)
    assert set_aside(StudyFolder(STUDY))
    assert contents(STUDY) == mine | {".outdated/tables/budget.csv": "first budget"}
    (STUDY / "metrics.csv").unlink()
    publish_report(SECOND, 2)
    assert contents(STUDY) == SECOND | {".outdated/report.html": "mine"}


def test_a_disk_that_fills_while_publishing_loses_nothing(published, monkeypatch, capsys):
    def copy_until_full(source, target):
        Path(target).write_text("half")
        if Path(source).name == "summary.csv":
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    with monkeypatch.context() as patch:
        patch.setattr(shutil, "copyfile", copy_until_full)
        assert logged(lambda: publish_report(SECOND, 2), "publish.log") == 1
    (line,) = capsys.readouterr().err.splitlines()
    assert "No space left on device" in line and contents(STUDY) == FIRST
    publish_report(SECOND, 2)
    assert contents(STUDY) == SECOND


@pytest.mark.parametrize("renames", range(6))
def test_a_publication_that_is_cut_short_leaves_files_that_are_still_the_workflows(published, monkeypatch, renames):
    allowed, replace = iter(range(renames)), Path.replace

    def replace_until_killed(path, target):
        if next(allowed, None) is None:
            raise KeyboardInterrupt
        return replace(path, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Path, "replace", replace_until_killed)
        publish_report(SECOND, 2)
    assert not StudyFolder(STUDY).shows(f"audit-{'2' * 12}")
    publish_report(FIRST, 1)
    assert contents(STUDY) == FIRST


def test_clean_removes_only_what_steps_wrote(published):
    cache, needed = Path("results/cache"), contents(Path("results/cache"))
    cached(SECOND, 2), cached(SECOND, 3, listed=False)
    write(Path("results"), {f"cache/train/cut-{'4' * 12}/ranking.parquet": "", f"logs/train/cut-{'4' * 12}.log": ""})
    mine = {
        "mine/export-202401151200/rows.parquet": "mine",
        "train/export-202401151200/rows.parquet": "mine",
        "train/export-202401151201/step.json": "{}",
        f"report/audit-{'2' * 12}/tables/mine.csv": "mine",
        ".plans/notes.txt": "mine",
    }
    write(cache, mine)
    assert "Removed 3 cached steps" in clean(planned({"run": []}))
    assert contents(cache) == needed | mine and not (cache / f"report/audit-{'3' * 12}").exists()


def test_a_second_run_on_one_results_folder_is_refused(shop):
    messages.begin(planned(shop_config()))
    with pytest.raises(SystemExit, match="another run is using"):
        messages.begin(planned(shop_config() | {"results_dir": str(shop / "results")}))


def test_a_file_that_was_removed_is_downloaded_again_and_planning_deletes_nothing(shop):
    away = {"path": "away.csv", "url": "http://127.0.0.1/away.csv", "md5": checksum("users.csv")}
    config = shop_config(SHOP | {"users": SHOP["users"] | {"path": away}})

    def forced():
        return {stale for step in planned(config).steps.by_name.values() for stale in overlooked(step)}

    (download,) = (step for step in planned(config).steps.by_name.values() if step.stage == "download")
    write(Path(download.folder), {"step.json": '{"written": {}}'})
    assert [step.name for step in forced()] == [download.name] and Path(download.record).exists()
    write(Path("resources/data"), {"away.csv": (shop / "users.csv").read_text()})
    assert not forced()


MINE = """
import statistics
from recaudit.models.pop import Pop

class Mine(Pop):
    middle: float = statistics.median([1, 2, 3])
"""


def test_a_study_runs_among_the_users_files_and_a_dry_run_changes_none(tmp_path):
    folder = tmp_path / "project{a}"
    write_shop(folder)
    shadows = ["statistics.py", "colorsys.py", "seaborn.py", "duckdb.py", "pyarrow/__init__.py", "recaudit.py"]
    write(folder, dict.fromkeys(shadows, "raise SystemExit('shadowed')") | {"mine.py": MINE})
    dataset = SHOP | {"interactions": str(folder / "ratings.csv")}
    config = shop_config(dataset, models={"mine": {"class": "mine:Mine"}}, interventions={"random": {"n": 3}})
    workflow = Workflow(folder, config | {"results_dir": str(folder / "results")}, copy_checkout(folder))
    workflow.call()
    results = workflow.results()
    assert list(workflow.metrics()["model"]) == ["mine", "mine"]
    names = StudyFolder(results).own_files()
    assert len(names) > 20 and [name for name in names if name not in TOP_LEVEL and not re.fullmatch(INNER, name)] == []
    assert [name for name in names if tmp_path.name.encode() in (results / name).read_bytes()] == []

    def state():
        files = [path for path in folder.rglob("*") if path.is_file() and path.name != "study.yaml"]
        return {path: path.stat().st_mtime_ns for path in files if not {".snakemake", "src"} & set(path.parts)}

    (results / "report.html").unlink()
    shutil.rmtree(folder / "__pycache__", ignore_errors=True)
    before = state()
    assert "rule publish" in workflow.call("-n") and state() == before
    assert workflow.jobs() == [] and (results / "report.html").exists()

    (results / "metrics.csv").write_text("mine")
    workflow.config["studies"]["audit"]["k"] = 5
    before = state()
    shown = workflow.call(ok=False)
    assert "would overwrite results/audit/metrics.csv" in shown and "Traceback" not in shown and state() == before
