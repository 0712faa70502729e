"""Train a peer's SASRec on the files that sequential.py wrote, in the peer's own environment.

python sequential_peers.py rectools|recbole FOLDER SECONDS GOAL

Both get our sizes and learning rate, but 50 events a user. With 200, an epoch takes minutes on a CPU.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd
import torch

name, folder, limit, goal = sys.argv[1], Path(sys.argv[2]), float(sys.argv[3]), float(sys.argv[4])
train, test = (pd.read_csv(folder / f"sequential-{part}.csv") for part in ("train", "test"))
train["order"] = train.groupby("user").cumcount()
torch.set_num_threads(1)


def is_done(spent, lists):
    """Print the test nDCG@10 of lists with `user`, `item` and `rank`."""
    ndcg = (1 / np.log2(lists.merge(test, on=["user", "item"])["rank"] + 1)).sum() / len(test)
    print(f"{name}: {spent:.0f} s, nDCG {ndcg:.4f}", flush=True)
    return ndcg >= goal or spent >= limit


def rectools():
    from pytorch_lightning import Trainer
    from rectools.dataset import Dataset
    from rectools.models import SASRecModel

    def trainer():
        quiet = dict.fromkeys(["logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"], False)
        return Trainer(max_epochs=1, accelerator="cpu", **quiet)

    events = train.assign(weight=1, datetime=pd.to_datetime(train["order"], unit="s"))
    dataset = Dataset.construct(events.rename(columns={"user": "user_id", "item": "item_id"}))
    sizes = {"n_factors": 64, "n_blocks": 2, "n_heads": 1, "dropout_rate": 0.1, "session_max_len": 50}
    model = SASRecModel(loss="sampled_softmax", n_negatives=16, lr=0.003, get_trainer_func=trainer, **sizes)
    spent = 0
    while True:
        started = time.process_time()
        model.fit_partial(dataset, 1, 1)
        spent += time.process_time() - started
        lists = model.recommend(test["user"], dataset, k=10, filter_viewed=True)
        if is_done(spent, lists.rename(columns={"user_id": "user", "item_id": "item"})):
            return


def recbole():
    from recbole.config import Config
    from recbole.data import create_dataset, data_preparation
    from recbole.model.sequential_recommender import SASRec

    # RecBole splits by itself, so it gets the test item too, as each user's last.
    rows = pd.concat([train, test.assign(order=10**6)])[["user", "item", "order"]]
    (folder / "sequences").mkdir(exist_ok=True)
    header = ["user_id:token", "item_id:token", "timestamp:float"]
    rows.to_csv(folder / "sequences/sequences.inter", sep="\t", index=False, header=header)
    settings = {"data_path": str(folder), "load_col": {"inter": ["user_id", "item_id", "timestamp"]}, "use_gpu": False}
    settings |= {"n_heads": 1, "inner_size": 64, "hidden_dropout_prob": 0.1, "attn_dropout_prob": 0.1}
    settings |= {"train_batch_size": 256, "train_neg_sample_args": None, "MAX_ITEM_LIST_LENGTH": 50}
    settings["eval_args"] = {"split": {"LS": "test_only"}, "order": "TO", "group_by": "user", "mode": "full"}
    config = Config("SASRec", "sequences", config_dict=settings)
    dataset = create_dataset(config)
    batches, _, tested = data_preparation(config, dataset)
    model, seen = SASRec(config, batches.dataset), train.groupby("user")["item"].agg(list)
    adam, started = torch.optim.Adam(model.parameters(), lr=0.003), time.process_time()
    while (spent := time.process_time() - started) < limit:
        for batch in batches:
            adam.zero_grad()
            model.calculate_loss(batch).backward()
            adam.step()
            if time.process_time() - started >= limit:
                break
    model.eval()
    lists = []
    for batch, *_ in tested:
        users, scores = dataset.id2token("user_id", batch["user_id"].numpy()), model.full_sort_predict(batch).detach()
        for user, own in zip(users.astype(int), scores, strict=True):
            own[[0, *dataset.token2id("item_id", list(map(str, seen[user])))]] = -np.inf
            items = dataset.id2token("item_id", own.topk(10).indices.numpy()).astype(int)
            lists += [(user, item, rank) for rank, item in enumerate(items, start=1)]
    is_done(spent, pd.DataFrame(lists, columns=["user", "item", "rank"]))


sys.argv[1:] = []
{"rectools": rectools, "recbole": recbole}[name]()
