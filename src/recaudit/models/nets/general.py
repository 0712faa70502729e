"""Train a RecBole general model with RecBole's own dataset, loader and trainer, on current libraries.

RecBole has no public hooks for what this module changes, so it uses private members. Its version is pinned.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

import numpy as np
import pandas as pd
import torch
from recbole.config import Config
from recbole.data.dataset import Dataset
from recbole.data.interaction import Interaction
from recbole.data.utils import get_dataloader
from recbole.sampler import Sampler
from recbole.utils import get_model, get_trainer, init_seed
from scipy.sparse import dok_matrix

from recaudit.errors import InputError
from recaudit.models.base import Diverged, Scorer, Training
from recaudit.models.general import DIRECT
from recaudit.models.nets.device import start
from recaudit.models.stopping import Stopping

PAIRS_AT_ONCE = 4096


class IsolatedConfig(Config):
    """This is RecBole's config, without the parts that read or change the rest of the process."""

    def compatibility_settings(self) -> None:
        """Leave numpy as it is. `old_libraries` supplies the missing names for as long as they are needed."""
        pass

    def _load_cmd_line(self) -> dict[str, Any]:
        # RecBole would take the job's own command-line arguments for settings.
        return {}

    def _convert_config_dict(self, config_dict: dict[str, Any]) -> dict[str, Any]:
        # RecBole would pass each text to `eval`, which runs it as Python. Our settings have their types already.
        return config_dict

    def _init_device(self) -> None:
        # RecBole would overwrite CUDA_VISIBLE_DEVICES, and choose a device by itself.
        self.final_config_dict.update(
            single_spec=True, local_rank=0, device=torch.device(self.final_config_dict["device"])
        )


@contextmanager
def old_libraries() -> Iterator[None]:
    """Restore what RecBole expects and numpy and scipy have removed, and keep it from making a TensorBoard folder."""
    with (
        # The graph models call `_update`. Writing to `_dict` avoids the public `update`'s check of each cell.
        mock.patch.object(dok_matrix, "_update", lambda self, cells: self._dict.update(cells), create=True),
        mock.patch.dict(np.__dict__, {"float": float, "int": int}),
        mock.patch("recbole.trainer.trainer.get_tensorboard"),
    ):
        yield


def load(config: Config, data: Training, folder: Path) -> tuple[Dataset, np.ndarray, np.ndarray]:
    """Return the training pairs as a RecBole dataset, with RecBole's ids for our users and for our items.

    RecBole reads only files, so the pairs are written below `folder`, which must be the config's `data_path`.
    """
    pairs = data.ratings.tocoo()
    rows = pd.DataFrame({"user_id:token": pairs.row, "item_id:token": pairs.col, "rating:float": pairs.data})
    (folder / "rows").mkdir()
    rows.to_csv(folder / "rows/rows.inter", sep="\t", index=False)
    dataset = Dataset(config)
    # The loader needs tensors. The public `build` makes them too, but also reorders and splits the rows.
    dataset._change_feat_format()
    users, items = (
        dataset.token2id(field, list(map(str, range(size))))
        for field, size in zip(("user_id", "item_id"), pairs.shape, strict=True)
    )
    return dataset, users, items


def refuse_full_rows(name: str, data: Training) -> None:
    """Raise if a user has every item, since RecBole's sampler can draw no negative for them."""
    full = data.users[np.diff(data.matrix.indptr) == len(data.items)]
    if len(full):
        raise InputError(
            f"{name} needs an item that a user does not have, and user '{full[0]}' has all {len(data.items):,} that "
            "are trained on. Remove that user's rows, or use the built-in `bpr` or `lightgcn`, which pass over them."
        )


def cluster(model: Any, points: np.ndarray) -> tuple[torch.Tensor, torch.Tensor]:
    """Return NCL's prototypes and each point's cluster, found by scikit-learn's k-means in place of faiss's."""
    from sklearn.cluster import KMeans

    if model.k > len(points):
        raise InputError(f"NCL: num_clusters is {model.k}, but there are only {len(points)} users or items. Lower it.")
    found = KMeans(model.k, init="random", n_init=1, max_iter=25, random_state=0).fit(points)
    centres = torch.nn.functional.normalize(torch.from_numpy(found.cluster_centers_).float(), dim=1)
    return centres.to(model.device), torch.from_numpy(found.labels_).long().to(model.device)


def scorer_of(model: Any, users: np.ndarray, items: np.ndarray) -> Scorer:
    """Return a scorer for a RecBole model. `users` and `items` are RecBole's ids for our rows and columns."""

    @torch.no_grad()
    def score(rows: np.ndarray) -> np.ndarray:
        model.eval()
        user = torch.from_numpy(users[rows]).to(model.device)
        # NGCF makes a new dropout layer in each pass, which `eval` does not reach.
        with old_libraries(), mock.patch.object(model, "message_dropout", 0.0, create=True):
            try:
                scores = model.full_sort_predict(Interaction({"user_id": user}))
            except NotImplementedError:
                pairs = torch.cartesian_prod(user, torch.arange(model.n_items, device=model.device))
                chunks = (
                    Interaction({"user_id": chunk[:, 0], "item_id": chunk[:, 1]})
                    for chunk in pairs.split(PAIRS_AT_ONCE)
                )
                scores = torch.cat([model.predict(chunk).view(-1) for chunk in chunks])
        table: np.ndarray = scores.reshape(len(rows), model.n_items).cpu().numpy()
        return table[:, items]

    return score


def fit(name: str, settings: dict[str, Any], min_steps: int, data: Training) -> Scorer:
    """Train the RecBole model called `name`, and return the scorer of its best state.

    `settings` go into RecBole's config. `min_steps` is the fewest optimizer steps between two validations.
    """
    start(data)
    seed = data.seed % 2**32
    with TemporaryDirectory() as folder, old_libraries():
        fixed = {"data_path": folder, "checkpoint_dir": folder, "seed": seed, "device": data.device}
        config = IsolatedConfig(
            name,
            "rows",
            config_dict=deepcopy(settings) | fixed | {"load_col": {"inter": ["user_id", "item_id", "rating"]}},
        )
        init_seed(seed, reproducibility=True)
        dataset, users, items = load(config, data, Path(folder))
        negatives = config["train_neg_sample_args"]
        sampler = None
        if negatives["distribution"] != "none":
            refuse_full_rows(name, data)
            sampler = Sampler("train", dataset, negatives["distribution"], negatives["alpha"]).set_phase("train")
        loader = get_dataloader(config, "train")(config, dataset, sampler, shuffle=True)
        limits = Stopping.of(len(loader), min_steps, settings.get("epochs"), settings.get("stopping_step"))
        config["epochs"], config["eval_step"] = limits.epochs, limits.check_every
        config["stopping_step"] = settings.get("stopping_step", limits.patience)

        model = get_model(name)(config, dataset).to(config["device"])
        if name == "NCL":
            model.run_kmeans = lambda points: cluster(model, points)
        trainer, scorer = get_trainer(config["MODEL_TYPE"], name)(config, model), scorer_of(model, users, items)
        best: dict[str, Any] = {}
        if name in DIRECT:
            return scorer

        def check(loss: torch.Tensor) -> None:
            if not loss.isfinite().all():
                raise Diverged("its loss is not finite")

        def remember(epoch: int, **_: Any) -> None:
            # The graph models cache their final embeddings among the "other" parameters.
            best.update(weights=deepcopy(model.state_dict()), other=model.other_parameter())
            data.notes.update(best_epoch=epoch + 1, best_check=data.notes["checks"])

        def validate(score: Callable[[Scorer], float], **_: Any) -> tuple[float, dict[str, float]]:
            data.notes["checks"] = data.notes.get("checks", 0) + 1
            return score(scorer), {}

        # RecBole's trainer keeps its own loop, but reports divergence as ours does, holds the best state in memory and
        # not in a file, and stops by the same validation score as every other model.
        trainer._check_nan, trainer._save_checkpoint = check, remember
        trainer._valid_epoch = validate
        trainer.fit(loader, data.validate, verbose=False, saved=data.validate is not None)
    if best:
        model.load_state_dict(best["weights"])
        model.load_other_parameter(best["other"])
    return scorer
