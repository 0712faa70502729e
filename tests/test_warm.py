"""Jobs that fork from a warm process behave as cold ones do."""

import os
import signal
import stat
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import psutil
import pytest
from support import Workflow, shop_config
from test_faults import SLOW

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="jobs start warm only on Linux")

MEDDLER = """
import os, sys
from pathlib import Path
import pandas, psutil
from recaudit.models.pop import Pop

class Meddler(Pop):
    def fit(self, data):
        assert not hasattr(pandas, "meddled") and "MEDDLED" not in os.environ
        pandas.meddled = os.environ["MEDDLED"] = "yes"
        assert "recaudit.warm.server" not in sys.orig_argv or psutil.Process().parent().num_threads() == 1
        Path("started-as").write_text(" ".join(sys.orig_argv))
        return super().fit(data)
"""


def test_warm_and_cold_jobs_give_the_same_bytes_and_no_job_affects_another(shop, monkeypatch):
    (shop / "meddler.py").write_text(MEDDLER)
    models = {
        "mine": {"class": "meddler:Meddler"},
        "multivae": {"hidden": 16, "latent": 4, "epochs": 3},
        "stock": {"recbole": "ItemKNN"},
    }
    workflow = Workflow(shop, shop_config(models=models, interventions={"random": {"n": 5}}))
    workflow.call()
    warm = workflow.outcome()
    assert "recaudit.warm.server" in (shop / "started-as").read_text()
    monkeypatch.setenv("RECAUDIT_COLD", "1")
    workflow.call("--forcerun", "train")
    assert workflow.outcome() == warm and "recaudit.job" in (shop / "started-as").read_text()


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("victim", ["snakemake", "job"])
def test_nothing_outlives_a_kill_and_nobody_else_can_reach_the_server(shop, victim):
    (shop / "slow.py").write_text(SLOW.replace(".touch()", '.write_text(str(__import__("os").getpid()))'))
    command = Workflow(shop, shop_config(models={"mine": {"class": "slow:Slow"}})).command()
    with tempfile.TemporaryDirectory() as scratch:
        how = {"env": os.environ | {"TMPDIR": scratch}, "stderr": subprocess.PIPE, "text": True}
        with subprocess.Popen(command, **how) as run:
            while not ((shop / "started").exists() and (shop / "started").read_text()) and run.poll() is None:
                time.sleep(0.05)
            (folder,) = Path(scratch).glob("recaudit-*")
            assert stat.S_IMODE(folder.stat().st_mode) == 0o700
            started = psutil.Process(run.pid).children(recursive=True)
            os.kill(run.pid if victim == "snakemake" else int((shop / "started").read_text()), signal.SIGKILL)
            said = run.communicate(timeout=45)[1]
        for _ in range(100):
            time.sleep(0.1 * any(map(is_alive, started)))
        assert not any(map(is_alive, started)) and not folder.exists()
    assert victim == "snakemake" or "the job was killed" in said
