"""Stock RecBole's side of the comparison. It runs in an environment of its own, all fits in one process.

    python stock.py JOBS.json RESULTS.json

A job is {"split": folder, "train": file, "model", "settings", "seed", "epochs", "test"}.
"""

import json
import logging
import os
import sys
import tempfile
import time
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
import torch
from recbole.config import Config
from recbole.data import create_dataset, data_preparation
from recbole.utils import get_model, get_trainer, init_seed


def translate(model, given):
    """Our model and settings in RecBole's words."""
    if model == "ease":
        return "EASE", {"reg_weight": given["l2"]}
    if model == "userknn":
        return "ItemKNN", {"knn_method": "user", "k": given["neighbours"], "shrink": 0.0}
    common = {"learning_rate": given["lr"]}
    if model == "multivae":
        return "MultiVAE", common | {"mlp_hidden_size": [given["hidden"]], "latent_dimension": 2 * given["latent"]}
    if model == "bpr":
        return "BPR", common | {"embedding_size": 64}
    return "LightGCN", common | {"embedding_size": 64, "n_layers": 2, "reg_weight": given["l2"], "require_pow": True}


def read_parts(job):
    files = {"train": job["train"], "valid": f"{job['split']}/valid.parquet", "test": f"{job['split']}/test.parquet"}
    return {part: pd.read_parquet(path, columns=["user", "item"]) for part, path in files.items()}


def recbole_fit(job, loaded):
    name, settings = translate(job["model"], job["settings"])
    settings |= {
        "data_path": ".",
        "benchmark_filename": ["train", "valid", "test"],
        "epochs": job["epochs"],
        "stopping_step": job["epochs"],
        "train_batch_size": 1024,
        "eval_batch_size": 2**22,
        "metrics": ["NDCG"],
        "valid_metric": "NDCG@10",
        "metric_decimal_place": 6,
        "use_gpu": False,
        "seed": job["seed"],
    }
    config = Config(model=name, dataset="bench", config_dict=settings)
    init_seed(job["seed"], True)
    # A grid loads its data once.
    if (key := (job["train"], name)) not in loaded:
        Path("bench").mkdir(exist_ok=True)
        for part, rows in read_parts(job).items():
            rows.to_csv(f"bench/bench.{part}.inter", sep="\t", index=False, header=["user_id:token", "item_id:token"])
        loaded.clear()
        loaded[key] = data_preparation(config, create_dataset(config))
    train, valid, test = loaded[key]

    started = time.process_time()
    model = get_model(name)(config, train._dataset)
    trainer = get_trainer(config["MODEL_TYPE"], name)(config, model)
    built = time.process_time()
    best = {}
    # Its best state stays in memory: that is faster, and its checkpoints do not load on current torch.
    trainer._save_checkpoint = lambda *_, **__: best.update(
        {key: value.clone() for key, value in model.state_dict().items()}
    )
    trainer.fit(train, valid, verbose=False)
    result = {"build": built - started, "fit": time.process_time() - built}
    if job["test"]:
        model.load_state_dict(best)
        model.restore_user_e = model.restore_item_e = None
        result["ndcg"] = float(trainer.evaluate(test, load_best_model=False)["ndcg@10"])
    return result


def implicit_fit(job):
    """`implicit`'s BPR with its own defaults; it has no validation."""
    from implicit.cpu.bpr import BayesianPersonalizedRanking
    from scipy.sparse import csr_matrix

    parts = read_parts(job)
    users, items = (pd.Index(pd.concat(rows[side] for rows in parts.values()).unique()) for side in ("user", "item"))
    train, valid, test = (
        csr_matrix(
            (np.ones(len(rows), "f"), (users.get_indexer(rows.user), items.get_indexer(rows.item))),
            (len(users), len(items)),
        )
        for rows in parts.values()
    )
    model = BayesianPersonalizedRanking(factors=64, iterations=job["epochs"], num_threads=1, random_state=job["seed"])
    started = time.process_time()
    model.fit(train, show_progress=False)
    seconds = time.process_time() - started
    top = model.recommend(np.arange(len(users)), train + valid, N=10)[0]
    discount = 1 / np.log2(np.arange(10) + 2)
    ideal = discount.cumsum()[np.minimum(test.getnnz(axis=1), 10) - 1]
    return {
        "build": 0,
        "fit": seconds,
        "ndcg": float(np.mean(np.take_along_axis(test.toarray(), top, 1) @ discount / ideal)),
    }


if __name__ == "__main__":
    jobs, target = json.loads(Path(sys.argv[1]).read_text()), Path(sys.argv[2]).resolve()
    del sys.argv[1:]
    warnings.simplefilter("ignore")
    logging.disable()
    torch.set_num_threads(1)
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        loaded = {}
        results = [implicit_fit(job) if job["model"] == "implicit" else recbole_fit(job, loaded) for job in jobs]
    target.write_text(json.dumps(results))
