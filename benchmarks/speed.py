"""recaudit beside stock RecBole 1.2.1 and implicit, on Bufi et al.'s ML-1M split, one thread each.

python benchmarks/speed.py DATA_DIR [--only fits|slice] [--sampled]
"""

import argparse
import json
import shutil
import sys
import time
from itertools import product
from pathlib import Path

import pandas as pd
from common import ROOT, WORK, one_thread, timed, workflow

from recaudit import registry
from recaudit.api import evaluate
from recaudit.config.load import load
from recaudit.method import build
from recaudit.models.training import prepare
from recaudit.pairs import distinct
from recaudit.protocol.seen import Rows

STOCK = ["torch==2.13.0", "recbole==1.2.1", "numpy==1.26.*", "pandas==2.2.*", "scipy==1.11.*", "pyarrow==17.0.0"]
STOCK += ["implicit", "setuptools<80"]
EPOCHS, RATES = 20, [0.01, 0.005, 0.001]
FIXED = {"epochs": EPOCHS, "patience": EPOCHS, "min_steps": 1}
GRIDS = {
    # These settings make it RecBole's form.
    "userknn": {"neighbours": [20, 30, 50], "direction": ["borrow"], "binary": [True], "include_self": [False]},
    "bpr": {"lr": RATES, "l2": RATES},
    "ease": {"l2": [500, 1000, 5000]},
    "multivae": {"lr": [0.01, 0.001], "hidden": [100, 200], "latent": [100, 200]},
    "lightgcn": {"lr": RATES, "l2": RATES},
}
# RecBole's BPR has no L2 term, so ours runs without one here.
SINGLE = {
    "bpr": {"lr": 0.005, "l2": 0},
    "lightgcn": {"lr": 0.01, "l2": 0.001},
    "multivae": {"lr": 0.01, "hidden": 200, "latent": 100},
}


def settings_of(model):
    return [dict(zip(GRIDS[model], values, strict=True)) for values in product(*GRIDS[model].values())]


def stock(python, jobs):
    """Each job's result, and the CPU seconds of the whole process."""
    (WORK / "jobs.json").write_text(json.dumps(jobs))
    seconds, _ = timed(python, ROOT / "benchmarks/stock.py", WORK / "jobs.json", WORK / "stock.json")
    return json.loads((WORK / "stock.json").read_text()), seconds


def ours_through_workflow(name, data_dir, **study):
    """A fresh run: the paths of its training files, its split, and its CPU seconds."""
    shutil.rmtree(WORK / name, ignore_errors=True)
    config = {"data_dir": str(data_dir), "studies": {"bench": {"datasets": ["ml-1m-bufi"], **study}}}
    seconds, _ = workflow(WORK / name, config, "--cores", 1)
    folder = WORK / name / "results/bench"
    metrics = pd.read_csv(folder / "metrics.csv")
    return [str(folder / path) for path in metrics["train_file"].unique()], folder / metrics["split_dir"][0], seconds


def our_fits(parts, model, grid, seed):
    """CPU seconds to fit and validate each setting, and the best test nDCG among them."""
    train, valid, test = parts
    protocol = {"positive_threshold": None, "train_on": "all", "exclude_seen": "history"}
    data, ranker = prepare(Rows(train, valid, test, train), distinct(train["user"]), seed, model, **protocol)
    started, scorers = time.process_time(), []
    for settings in grid:
        scorers.append(build(registry.MODELS[model], settings).fit(data))
        if "epochs" not in settings:
            data.validate(scorers[-1])
    seconds = time.process_time() - started
    return seconds, max(evaluate(ranker.ranking(scorer, 20), train, test, valid).metrics["ndcg"] for scorer in scorers)


def fits(python, data_dir, models):
    (train,), split, _ = ours_through_workflow("fits", data_dir, models={"pop": {}})
    parts = [pd.read_parquet(split / f"{part}.parquet") for part in ("train", "valid", "test")]
    job = {"split": str(split), "train": train, "epochs": EPOCHS, "test": True}
    rows = []
    for model in models:
        gradient = model in SINGLE
        grid, seeds = ([SINGLE[model]], [1, 2, 3]) if gradient else (settings_of(model), [1])
        jobs = [job | {"model": model, "settings": settings, "seed": seed} for seed in seeds for settings in grid]
        # Each side first makes one short fit that is not counted, which loads its libraries.
        theirs = pd.DataFrame(stock(python, [jobs[0] | {"epochs": 1, "test": False}, *jobs])[0][1:])
        our_fits(parts, model, [grid[0] | ({"epochs": 1} if gradient else {})], 0)
        ours = pd.DataFrame(
            [
                our_fits(parts, model, [settings | (FIXED if gradient else {}) for settings in grid], seed)
                for seed in seeds
            ]
        )
        rows.append(
            {
                "model": model,
                "measured": "epoch + validation" if gradient else "whole grid",
                "RecBole s": theirs["fit"].mean() / EPOCHS if gradient else (theirs["fit"] + theirs["build"]).sum(),
                "ours s": ours[0].mean() / (EPOCHS if gradient else 1),
                "RecBole nDCG": theirs["ndcg"].mean() if gradient else theirs["ndcg"].max(),
                "our nDCG": ours[1].mean(),
            }
        )
    table = pd.DataFrame(rows).assign(ratio=lambda table: table["RecBole s"] / table["ours s"])
    print(table.round(4).to_string(index=False))
    for epochs in (EPOCHS, 100) if "bpr" in models else ():
        peer = pd.DataFrame(
            stock(python, [job | {"model": "implicit", "seed": seed, "epochs": epochs} for seed in (1, 2, 3)])[0]
        )
        print(
            f"implicit's BPR, {epochs} epochs without validation: {peer['fit'].mean() / epochs:.4f} s each, nDCG "
            f"{peer['ndcg'].mean():.4f}"
        )


def study_slice(python, data_dir, sampled):
    models = {model: grid | (FIXED if model in SINGLE else {}) for model, grid in GRIDS.items()}
    policies = {"most_favorite": {"n": [1, 3, 7, 15, 100]}}
    trains, split, ours = ours_through_workflow("slice", data_dir, models=models, halving=False, interventions=policies)
    adagrad = load({}).studies["minimization"].models["bpr"] | FIXED
    *_, quickest = ours_through_workflow("tuned", data_dir, models=models | {"bpr": adagrad}, interventions=policies)
    jobs = [
        {
            "split": str(split),
            "train": train,
            "model": model,
            "settings": settings,
            "seed": 1,
            "epochs": EPOCHS,
            "test": number == 0,
        }
        for train in trains
        for model in GRIDS
        for number, settings in enumerate(settings_of(model))
    ]
    # With the epochs fixed, a learning rate or an L2 weight does not change what a fit costs.
    alike = [len(settings_of(job["model"])) if sampled and job["model"] in ("bpr", "lightgcn") else 1 for job in jobs]
    chosen = [(job, count) for job, count in zip(jobs, alike, strict=True) if count == 1 or job["test"]]
    results, theirs = stock(python, [job for job, _ in chosen])
    theirs += sum(
        (count - 1) * (result["build"] + result["fit"]) for (_, count), result in zip(chosen, results, strict=True)
    )
    print(
        f"slice, {len(jobs)} fits: RecBole {theirs:.0f} s, ours {ours:.0f} s through Snakemake, ratio "
        f"{theirs / ours:.1f}"
    )
    print(f"with halving and Adagrad: {quickest:.0f} s, ratio {theirs / quickest:.1f}. The winners' mean test nDCG:")
    results = {name: pd.read_csv(WORK / name / "results/bench/metrics.csv") for name in ("slice", "tuned")}
    print(pd.DataFrame({name: runs.groupby("model")["ndcg"].mean() for name, runs in results.items()}).round(4))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_dir", type=lambda path: Path(path).resolve())
    parser.add_argument("--only", choices=["fits", "slice"])
    parser.add_argument("--stock", type=Path, default=WORK / "stock", help="RecBole's own environment; made if missing")
    parser.add_argument(
        "--sampled", action="store_true", help="in the slice, RecBole fits one BPR and LightGCN setting of the nine"
    )
    parser.add_argument("--models", nargs="+", choices=list(GRIDS), default=list(GRIDS), help="for the fits")
    arguments = parser.parse_args()
    WORK.mkdir(exist_ok=True)
    python = arguments.stock / "bin/python"
    if not python.exists():
        timed(sys.executable, "-m", "venv", arguments.stock)
        timed(python, "-m", "pip", "install", *STOCK)
    with one_thread():
        if arguments.only != "slice":
            fits(python, arguments.data_dir, arguments.models)
        if arguments.only != "fits":
            study_slice(python, arguments.data_dir, arguments.sampled)
