"""What the engine costs, beside the least that it could: a dry run, and one more run on tiny data.

python benchmarks/overhead.py
"""

import shutil
import sys

from common import WORK, timed, workflow
from scale import generate

TRIVIAL = """
rule all:
    input: expand("{n}.txt", n=range(3000))

rule one:
    output: "{n}.txt"
    shell: "touch {output}"
"""


def study(runs):
    """Return the CPU seconds of a study with this many policies."""
    shutil.rmtree(folder / "results", ignore_errors=True)
    methods = {"models": {"ease": {}}, "interventions": {"random": {"n": list(range(1, runs + 1))}}}
    config = {"datasets": {"tiny": {"interactions": "ratings.csv"}}, "studies": {"s": {"datasets": ["tiny"]} | methods}}
    return workflow(folder, config, "--cores", 1)[0]


if __name__ == "__main__":
    shutil.rmtree(folder := WORK / "overhead", ignore_errors=True)
    folder.mkdir(parents=True)
    (folder / "trivial.smk").write_text(TRIVIAL)
    trivial = timed(sys.executable, "-m", "snakemake", "-s", folder / "trivial.smk", "-d", folder, "-nq", "all")[0]
    dry = workflow(folder, {}, "--dry-run", "--cores", 1)[0]
    print(f"dry run of the default target: {dry:.1f} s, or {dry / trivial:.1f} trivial DAGs of 3,000 jobs")
    generate(folder, 3000, 100, 200)
    start_up = sum(timed(sys.executable, "-c", "import pandas")[0] for _ in range(5)) / 5
    one_more = (study(22) - study(2)) / 20
    print(f"one more run, of four jobs: {one_more:.2f} s, or {one_more / start_up:.1f} start-ups of Python with pandas")
