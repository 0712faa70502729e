import os
import signal
import subprocess
import time

import pytest
from kill_at_random import survive
from support import Workflow, shop_config

FRAGILE = """
from pathlib import Path
from recaudit.models.pop import Pop

class Fragile(Pop):
    def fit(self, data):
        if Path("broken").exists():
            raise RuntimeError("out of order")
        return super().fit(data)
"""
FULL_DISK = """
import resource
from pathlib import Path
from recaudit.models.ease import Ease

class Cramped(Ease):
    def fit(self, data):
        if Path("full").exists():
            resource.setrlimit(resource.RLIMIT_FSIZE, (4000, 4000))
        return super().fit(data)
"""


def test_killed_at_random_moments(tmp_path):
    survive(tmp_path, kills=3, resume=True)


def test_a_failing_model_stops_no_other_run_and_no_table_looks_complete(shop):
    workflow = Workflow(shop, shop_config())
    workflow.call()
    (shop / "fragile.py").write_text(FRAGILE)
    (shop / "broken").touch()
    workflow.config["studies"]["audit"]["models"] |= {"mine": {"class": "fragile:Fragile"}, "userknn": {}}
    shown = workflow.call(ok=False)
    assert "RuntimeError: out of order" in shown and "audit is incomplete" in shown
    assert not (workflow.results() / "metrics.csv").exists() and (workflow.results() / ".outdated/metrics.csv").exists()
    (shop / "broken").unlink()
    assert workflow.jobs() == ["aggregate/audit", "evaluate/Fragile-full", "report/audit", "train/Fragile-full"]
    assert list(workflow.metrics()["model"]) == ["ease", "mine", "userknn"]


def test_a_write_that_fails_halfway_is_done_again(shop):
    (shop / "cramped.py").write_text(FULL_DISK)
    (shop / "full").touch()
    workflow = Workflow(
        shop, shop_config(models={"ease": {"l2": 20}, "cramped": {"class": "cramped:Cramped", "l2": 20}})
    )
    assert "File too large" in workflow.call(ok=False)
    assert not list(shop.glob("results/cache/train/Cramped*/*"))
    (shop / "full").unlink()
    workflow.call()
    _, undisturbed, redone = workflow.outcome()
    assert redone == undisturbed


def test_a_bad_row_shows_in_the_terminal_without_a_traceback(shop):
    lines = (shop / "ratings.csv").read_text(encoding="utf-8").splitlines()
    (shop / "ratings.csv").write_text("\n".join([*lines[:700], "u8,i9,five,1", *lines[700:]]), encoding="utf-8")
    shown = Workflow(shop, shop_config()).call(ok=False)
    assert "Error: ratings.csv, line 701: the rating 'five' is not a number." in shown and "Traceback" not in shown


def test_a_dataset_of_one_user_is_refused_with_the_cause(shop):
    (shop / "one.csv").write_text("user,item\n" + "".join(f"ann,{item}\n" for item in range(9)))
    shown = Workflow(shop, shop_config({"interactions": "one.csv"})).call(ok=False)
    assert "has only one user" in shown and "Traceback" not in shown


SLOW = """
import time
from pathlib import Path
from recaudit.models.pop import Pop

class Slow(Pop):
    def fit(self, data):
        Path("started").touch()
        time.sleep(60)
"""


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_says_that_it_was_stopped(shop, number):
    (shop / "slow.py").write_text(SLOW)
    command = Workflow(shop, shop_config(models={"mine": {"class": "slow:Slow"}})).command("--logger", "recaudit")
    how = {"start_new_session": True, "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, **how) as run:
        while not (shop / "started").exists() and run.poll() is None:
            time.sleep(0.05)
        os.killpg(run.pid, number)
        said = run.communicate()[1]
    assert "Stopped. Finished steps are kept" in said and not any(word in said for word in ("Traceback", "failed"))
    assert run.returncode and not list(shop.glob("results/cache/*/*/.partial-*"))
