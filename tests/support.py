"""A small generated shop, and a way to run the real workflow on it."""

import html
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import yaml

from recaudit.config.load import load
from recaudit.config.methods import splitter_of
from recaudit.config.protocol import SAMPLING
from recaudit.plan import sources
from recaudit.plan.studies import Plan
from recaudit.splitters.split import make_split

ROOT = Path(__file__).resolve().parents[1]
ODD_IDS = ["007", "7", "NA", "null", "[PAD]", "Zoë", "12345678901234567890"]
AGGREGATES = {"aggregate", "report"}


def rows(text):
    """Rows from words such as `ann:tea:5`."""
    cells = [word.split(":") for word in text.split()]
    frame = pd.DataFrame(cells, columns=["user", "item", "rating", "timestamp"][: len(cells[0])])
    return frame.astype({name: kind for name, kind in (("rating", float), ("timestamp", int)) if name in frame})


def shop_tables(seed=0, users=90, items=60):
    """Three taste clusters. Men rate more, and women higher, so that every intervention has work to do."""
    rng = np.random.default_rng(seed)
    people = ODD_IDS + [f"u{n}" for n in range(len(ODD_IDS), users)]
    goods = ODD_IDS + [f"i{n}" for n in range(len(ODD_IDS), items)]
    found = []
    for n, user in enumerate(people):
        weight = np.where(np.arange(items) % 3 == n % 3, 12, 1) / (np.arange(items) + 10)
        for item in rng.choice(items, rng.integers(10, 16) + 6 * (n % 2), replace=False, p=weight / weight.sum()):
            found.append((user, goods[item], int(rng.integers(2 - n % 2, 6)), int(rng.integers(10**9, 2 * 10**9))))
    return (
        pd.DataFrame(found, columns=["user", "item", "rating", "timestamp"]),
        pd.DataFrame({"user": people, "gender": ["F", "M"] * (users // 2), "age": rng.integers(18, 70, users)}),
        pd.DataFrame(
            {"item": goods, "origin": ["near", "far"] * (items // 2), "tags": ["a", "a|b", "c"] * (items // 3)}
        ),
    )


SHOP = {
    "interactions": "ratings.csv",
    "users": {"path": "users.csv", "group_by": "gender"},
    "items": {"path": "items.csv", "group_by": "origin"},
}


def write_shop(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for name, table in zip(("ratings", "users", "items"), shop_tables(), strict=True):
        table.to_csv(folder / f"{name}.csv", index=False)


def shop_config(dataset=None, **study):
    study = {"datasets": ["shop"], "models": {"ease": {"l2": 20}}} | study
    return {"datasets": {"shop": dataset or SHOP}, "studies": {"audit": study}}


def forget_sources():
    """Planning reads each source once, as a process plans once."""
    for function in vars(sources).values():
        if hasattr(function, "cache_clear") and function is not sources.distributions:
            function.cache_clear()


def planned(config):
    """The plan of a config, with every study that it runs."""
    plan = Plan(load(config))
    plan.prepare(plan.config.run)
    return plan


def split_by(protocol, rows, seed=1, feedback="rating"):
    return make_split(rows, seed, feedback, splitter_of(protocol).method, **protocol.pick("duplicates", *SAMPLING))


def copy_checkout(target):
    for name in ("workflow", "src", "config", "profiles", "envs", "resources/printed"):
        shutil.copytree(ROOT / name, target / name, copy_function=shutil.copy, dirs_exist_ok=True)
    shutil.copy(ROOT / "Snakefile", target)
    return target


class Workflow:
    def __init__(self, folder, config, checkout=ROOT):
        self.folder, self.config, self.checkout = folder, config, checkout

    def command(self, *options):
        (self.folder / "study.yaml").write_text(yaml.safe_dump(self.config, sort_keys=False), encoding="utf-8")
        snakemake = [sys.executable, "-P", "-m", "snakemake", "-s", str(self.checkout / "Snakefile")]
        return [*snakemake, "--cores", "2", *options, "--configfile", "study.yaml"]

    def call(self, *options, ok=True, **how):
        """Everything that it printed."""
        how |= {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
            "text": True,
            "env": os.environ | {"NO_COLOR": "1"},
        }
        done = subprocess.run(self.command(*options), cwd=self.folder, check=False, **how)
        assert (done.returncode == 0) == ok, done.stdout[-6000:]
        return done.stdout

    def jobs(self, *options):
        """The steps that ran, or with `-n` would run, as sorted `stage/label`s. The first seed is not shown."""
        found = re.findall(r"log: results/logs/(\w+/\S+)-[0-9a-f]{12}\.log", self.call(*options))
        return sorted(job.removesuffix("-seed1") for job in found)

    def results(self, study="audit"):
        return self.folder / "results" / study

    def metrics(self, study="audit"):
        return pd.read_csv(self.results(study) / "metrics.csv")

    def page_text(self, study="audit"):
        return html.unescape((self.results(study) / "report.html").read_text(encoding="utf-8"))

    def table(self, name, study="audit"):
        return pd.read_csv(self.results(study) / f"tables/{name}.csv")

    def outcome(self, study="audit"):
        """metrics.csv and every list, as bytes."""
        paths = ["metrics.csv", *self.metrics(study)["lists_file"]]
        return [(self.results(study) / path).read_bytes() for path in paths]
