"""The CPU time of the demo and of one seed of the sound studies, beside an earlier commit's.

python benchmarks/cost.py DATA_DIR COMMIT [--only demo retail ...] [--strategies most_favorite]

Each side runs its own config of that name, with an empty cache, in the environment of this Python. `retail` is the
config that the earlier commit's `init` writes for online-retail/online_retail.csv.gz, on both sides. The earlier
`minimization` can take hours, and `--strategies` runs some of its seven strategies only.
"""

import argparse
import compileall
import shutil
import subprocess
import sys
from pathlib import Path

import yaml
from common import ROOT, WORK, timed, workflow

CASES = ["demo", "retail", "minimization", "interventions"]


def export(commit):
    """Return a folder with that commit's files."""
    folder = WORK / "cost" / commit
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    archive = subprocess.run(["git", "-C", ROOT, "archive", commit], check=True, capture_output=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    for checkout in (folder, ROOT):
        compileall.compile_dir(checkout / "src", quiet=1)
    return folder


def retail(earlier, data_dir):
    """Return the config that the earlier commit writes for Online Retail."""
    init = ["init", earlier / "retail", "--data", data_dir / "online-retail/online_retail.csv.gz"]
    timed("env", f"PYTHONPATH={earlier / 'src'}", Path(sys.executable).with_name("recaudit"), *init)
    return yaml.safe_load((earlier / "retail/recaudit.yaml").read_text())


def seconds(side, checkout, case, data_dir, strategies, shared):
    """Return the CPU seconds of Snakemake and all its jobs."""
    if case in shared:
        config = shared[case]
    elif case == "demo":
        config = yaml.safe_load((checkout / "config/demo.yaml").read_text())
    else:
        study = {"extends": case, "datasets": ["ml-1m"], "seeds": [1]}
        if case == "minimization" and strategies:
            study["interventions"] = {name: {"n": [1, 3, 7, 15, 100]} for name in strategies}
        config = {"data_dir": str(data_dir), "run": [case], "studies": {case: study}}
    folder = WORK / "cost" / side / case
    shutil.rmtree(folder, ignore_errors=True)
    spent, _ = workflow(folder, config, "--cores", 1, checkout=checkout)
    print(f"{case}, {side}: {spent:.0f} s", flush=True)
    return spent


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=lambda path: Path(path).resolve())
    parser.add_argument("commit")
    parser.add_argument("--only", nargs="+", choices=CASES, default=CASES)
    parser.add_argument("--strategies", nargs="+")
    arguments = parser.parse_args()
    earlier = export(arguments.commit)
    shared = {"retail": retail(earlier, arguments.data_dir)} if "retail" in arguments.only else {}
    given = arguments.data_dir, arguments.strategies, shared
    before = {case: seconds("before", earlier, case, *given) for case in arguments.only}
    after = {case: seconds("after", ROOT, case, *given) for case in arguments.only}
    for case in arguments.only:
        print(f"{case}: {before[case] / after[case]:.2f} times cheaper")
