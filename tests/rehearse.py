"""Rehearse the default target from an empty folder, downloads included, against a server on loopback.

python tests/rehearse.py DATA_DIR WORK_DIR

DATA_DIR is the folder of the reference tests. AMBAR's ratings and Last.fm are stand-ins, so a copy of the checkout is
given their checksums. Each study has one seed, and each model one setting and two epochs. At first, the server does
not have Last.fm.
"""

import os
import re
import shutil
import subprocess
import sys
import tarfile
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import numpy as np
import pandas as pd
import stand_ins
import yaml
from support import ROOT, copy_checkout, planned

from recaudit.checksums import checksum
from recaudit.data.builtin import FORMATS
from recaudit.plan.resources import memory_mb
from recaudit.plan.steps import upstream_of
from recaudit.store import StepRecord

BUILT_IN = yaml.safe_load((ROOT / "config/config.yaml").read_text(encoding="utf-8"))
STUDIES = [name for name in BUILT_IN["run"] if name != "claims"]


class Quiet(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


def stock(real, served):
    """Fill the server's folder, and return the checksum that takes the place of each published one."""
    rng, lastfm = np.random.default_rng(1), FORMATS["lastfm-nl"]
    stand_ins.ambar(real, served / "ambar", rng)
    stand_ins.lastfm(served / lastfm.folder, rng)
    with tarfile.open(served / "withheld.tar.gz", "w:gz", compresslevel=1) as archive:
        archive.add(served / lastfm.folder, lastfm.folder)
    shutil.make_archive(served / "ml-1m", "zip", real, "ml-1m")
    for name in ("ml-1m", "ambar"):
        shutil.copytree(real / "bufi2025" / name, served / "bufi" / name / f"{name}-user_based")
    found = {FORMATS["ml-1m"].archive_md5: "ml-1m.zip", lastfm.archive_md5: "withheld.tar.gz"}
    found |= {md5: f"{own.folder}/{name}" for own in (FORMATS["ambar"], lastfm) for name, md5 in own.md5.items()}
    return {md5: checksum(served / path) for md5, path in found.items()}


def mirrors(server):
    bufi = BUILT_IN["datasets"]["ambar-bufi"]["train"]["url"].partition("ambar/")[0]
    hosts = {FORMATS[name].url.rpartition("/")[0]: server for name in ("ml-1m", "lastfm-nl")}
    return hosts | {FORMATS["ambar"].url: f"{server}/ambar/", bufi: f"{server}/bufi/"}


def shortened(name):
    models = {}
    for model, given in BUILT_IN["studies"][name]["models"].items():
        models[model] = {key: value[-1] if isinstance(value, list) else value for key, value in given.items()}
        models[model] |= {"epochs": 2} if model in ("bpr", "lightgcn", "multivae") else {}
        models[model] |= {"trials": 2} if "trials" in given else {}
    return {"extends": name, "seeds": BUILT_IN["studies"][name]["seeds"][:1], "models": models}


def snakemake(checkout, server):
    """Return the exit status and the last lines. As a proxy, the server refuses, so no real address is reached."""
    proxy = {"https_proxy": server, "http_proxy": server, "no_proxy": "127.0.0.1"}
    command = [sys.executable, "-P", "-m", "snakemake", "--cores", "8", "--configfile", "rehearsal.yaml"]
    command += ["--resources", "mem_mb=6000"]
    environment = os.environ | proxy | {name.upper(): value for name, value in proxy.items()}
    done = subprocess.run(command, cwd=checkout, env=environment, capture_output=True, text=True, check=False)
    (checkout / "rehearsal.log").write_text(done.stderr)
    return done.returncode, "\n".join(done.stderr.splitlines()[-10:])


def check_results(results):
    page = (ROOT / "docs/papers.md").read_text(encoding="utf-8")
    promised = re.findall(r"`results/([\w./+-]+\.\w+)`", page)
    assert len(promised) >= 8 and [name for name in promised if not (results / name).is_file()] == []
    counts = pd.read_csv(results / "interventions-published/tables/printed.csv").query("table == 'Table 2'")
    assert len(counts) == 6 and (counts["difference"] == 0).all(), counts


def check_memory(config):
    """Print the job of each rule that came nearest to the memory that it asked for."""
    steps = upstream_of(planned(config).reports.values())
    jobs = pd.DataFrame(
        {"rule": step.stage, "peak": StepRecord.read(Path(step.record)).peak_mb, "asked": memory_mb(step)}
        | {"job": step.name}
        for step in steps
    )
    jobs["share"] = jobs["peak"] / jobs["asked"]
    print(jobs.sort_values("share").groupby("rule").tail(1).round(2).to_string(index=False))
    assert (jobs["share"] <= 1).all()


if __name__ == "__main__":
    real, work = (Path(path).resolve() for path in sys.argv[1:3])
    served, checkout = work / "served", work / "checkout"
    if Path.cwd() == checkout:
        # The plan must come from the copy's code, with its checksums.
        sys.exit(check_memory(yaml.safe_load(Path("rehearsal.yaml").read_text())))
    work.mkdir(parents=True)
    formats = copy_checkout(checkout) / "src/recaudit/data/builtin.py"
    for published, ours in stock(real, served).items():
        formats.write_text(formats.read_text(encoding="utf-8").replace(published, ours), encoding="utf-8")
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=served)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{server.server_port}"
        config = {"run": BUILT_IN["run"], "mirrors": mirrors(address), "studies": {s: shortened(s) for s in STUDIES}}
        (checkout / "rehearsal.yaml").write_text(yaml.safe_dump(config, sort_keys=False))

        status, last = snakemake(checkout, address)
        print(last, flush=True)
        assert status and "save it as resources/data/lastfm-dataset-360K.tar.gz" in last
        assert all(
            (checkout / "results" / name / "report.html").exists()
            for name in ("minimization", "interventions-on-ml-1m")
        )

        (served / "withheld.tar.gz").rename(served / "lastfm-dataset-360K.tar.gz")
        status, last = snakemake(checkout, address)
        assert not status, last
    check_results(checkout / "results")
    again = [sys.executable, Path(__file__).resolve(), real, work]
    subprocess.run(again, cwd=checkout, env=os.environ | {"PYTHONPATH": str(checkout / "src")}, check=True)
    print("Every table and figure of both papers was built, and no job took more memory than it asked for.")
