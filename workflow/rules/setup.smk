# Which code runs, how a job starts, and the plan in which the rules look their jobs up.

import gc
import os
import shlex
import sys
from pathlib import Path

# This checkout's package is the one that runs. The working directory comes last, so that the user's own
# modules are importable, and yet none of their files hides the standard library or an installed package.
CHECKOUT = Path(str(workflow.current_basedir)).parents[1]
SOURCE = [str(path) for path in [CHECKOUT / "src"] if path.is_dir()]
NOT_FIRST = {Path.cwd().resolve(), CHECKOUT.resolve()}
sys.path[:] = [*SOURCE, *(path for path in sys.path if Path(path).resolve() not in NOT_FIRST), os.getcwd()]
INHERITED = [path for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if Path(path).resolve() != Path.cwd()]
# On a cluster's node, Snakemake starts itself again with `python -m`, which would put the working directory first.
os.environ.update(PYTHONSAFEPATH="1")
# A job exits without unloading its libraries. From Python 3.14 on, what removes their semaphores would then warn.
os.environ.setdefault("PYTHONWARNINGS", "ignore:resource_tracker")

from recaudit.results import stopping

if workflow.is_main_process:
    stopping.while_planning()

from recaudit.paths import ROOT
from recaudit.plan import internals
from recaudit.plan.startup import checked_plan

# Planning imports the user's modules, and must leave no __pycache__ among their files.
sys.dont_write_bytecode = True
# Building a DAG of thousands of jobs makes little garbage, and many collections.
gc.set_threshold(200_000)

CONFIG_FILES = [Path(path) for path in workflow.configfiles]
PLAN = checked_plan(config, CONFIG_FILES)
RESULTS, CACHE, LOGS = PLAN.results_dir, PLAN.steps.cache_dir, PLAN.results_dir / "logs"
internals.take_literally(
    workflow, [str(RESULTS / part / name) for name in PLAN.targets if "<" in name for part in ("", "logs/publish")]
)

CONDA = any(method.name == "CONDA" for method in workflow.deployment_settings.deployment_method)
# Snakemake formats this path, so any braces in the checkout's are doubled.
ENVIRONMENT = str(ROOT / "envs/recaudit.yaml").replace("{", "{{").replace("}", "}}")
# Left alone, glibc hands each training step's arrays back to the kernel, which must then clear them again.
ALLOCATOR = f"MALLOC_MMAP_THRESHOLD_={2**25} MALLOC_TRIM_THRESHOLD_={2**28}"
# To look for its plugins, pydantic would open a file of every installed package in every job.
PYTHON = "{} PYDANTIC_DISABLE_PLUGINS=1 PYTHONSAFEPATH= PYTHONPATH={} {} -P".format(
    ALLOCATOR,
    shlex.quote(os.pathsep.join([*SOURCE, *INHERITED])),
    "python" if CONDA else shlex.quote(sys.executable),
)
