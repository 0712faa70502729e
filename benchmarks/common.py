"""What the benchmarks share: running the workflow, timing child processes, and keeping to one thread."""

import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import yaml
from threadpoolctl import threadpool_limits

ROOT = Path(__file__).resolve().parents[1]
WORK = ROOT / "benchmarks/work"
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"], "1")


def one_thread():
    """Limit this process to one thread. A limit reaches only the libraries that are loaded, so this loads them."""
    import scipy.linalg  # noqa: F401
    import torch

    torch.set_num_threads(1)
    return threadpool_limits(1)


def timed(*command):
    """CPU seconds of the command and all its children, and wall seconds."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.monotonic()
    subprocess.run(list(map(str, command)), check=True, env=os.environ | ONE_THREAD, stdout=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, time.monotonic() - started


def workflow(folder, config, *options, checkout=ROOT):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    snakemake = [sys.executable, "-m", "snakemake", "-s", checkout / "Snakefile", "-d", folder, "--quiet", "all"]
    return timed(*snakemake, "--configfile", folder / "config.yaml", *options)
