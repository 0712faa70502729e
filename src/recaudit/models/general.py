"""Any of RecBole's general models, by name and with RecBole's own settings."""

import re
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import yaml
from pydantic import ConfigDict, Field, model_validator

from recaudit.errors import nearest
from recaudit.models.base import Model, Scorer, Training

REFUSED = {
    "AsymKNN": "it came with RecBole 1.2.1, which cannot be installed on Python 3.12 or later",
    "Pop": "RecBole's version counts sampled negatives, and an item once a batch. Use the built-in `pop`",
    "RaCT": "it needs two separate pre-training runs, and without them only its actor would be trained",
    "Random": "RecBole's version gives every user of a batch the same list. Use the built-in `random`",
}
# Fitted in one go, without epochs.
DIRECT = {"ADMMSLIM", "EASE", "ItemKNN", "NCEPLRec", "SLIMElastic"}
TRAINER = {
    "learning_rate": 0.001,
    "train_batch_size": 2048,
    "weight_decay": 0.0,
    "learner": "adam",
    "epochs": 300,
    "stopping_step": 10,
}
TRAINER |= {"train_neg_sample_args": None, "clip_grad_norm": None}
NESTED = {
    "train_neg_sample_args": ("distribution", "sample_num", "alpha", "dynamic", "candidate_num"),
    "clip_grad_norm": ("max_norm", "norm_type"),
}
LEARNERS = ("adam", "adamw", "sgd", "adagrad", "rmsprop")


def recbole_folder() -> Path:
    """Return where RecBole is installed, without importing it and torch."""
    spec = find_spec("recbole")
    assert spec and spec.origin
    return Path(spec.origin).parent


@cache
def catalogue() -> dict[str, dict[str, Any]]:
    """Return each general model's settings and their defaults."""
    root = recbole_folder()
    return {
        path.stem: {
            key: as_number(value) for key, value in (yaml.safe_load(path.read_text(encoding="utf-8")) or {}).items()
        }
        for path in sorted((root / "properties/model").glob("*.yaml"))
        if (root / "model/general_recommender" / f"{path.stem.lower()}.py").exists()
    }


def as_number(value: Any) -> Any:
    """Return a number for text such as `1e-3`, which YAML does not read as one. Text such as `01` stays text."""
    if isinstance(value, list):
        return list(map(as_number, value))
    if isinstance(value, dict):
        return {key: as_number(inner) for key, inner in value.items()}
    is_number = isinstance(value, str) and re.fullmatch(r"-?(0|[1-9]\d*)(\.\d*)?([eE][-+]?\d+)?", value)
    return float(value) if is_number else value


def kind(value: Any) -> str:
    """Name a value's type as a message would."""
    return {
        bool: "true or false",
        int: "a number",
        float: "a number",
        list: "a list, inside the list of values to try",
    }.get(type(value), "text")


class General(Model):
    """A RecBole general model, trained by RecBole's own trainer and stopped on validation nDCG@10."""

    model_config = ConfigDict(extra="allow")
    uses_device = True

    recbole: str = Field(description="The model's class name, such as `NeuMF`. Every other key is RecBole's.")
    min_steps: int = Field(5, ge=1, description="The fewest steps between two checks on the validation rows.")

    @property
    def stops_early(self) -> bool:  # type: ignore[override]
        """Whether the model is trained in epochs."""
        return self.recbole not in DIRECT

    @model_validator(mode="before")
    @classmethod
    def known(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Refuse a model that is not supported, and a setting that it does not have."""
        name = str(given.get("recbole"))
        if name in REFUSED:
            raise ValueError(f"{name} is not supported: {REFUSED[name]}")
        if name not in catalogue():
            raise ValueError(f"'{name}' is not one of RecBole's general models. {nearest(name, catalogue())}")
        valid = ({} if name in DIRECT else TRAINER) | catalogue()[name] | {"recbole": name, "min_steps": 5}
        given = {key: as_number(value) for key, value in given.items()}
        for key, value in given.items():
            if "pretrain" in key or key in ("pre_model_path", "train_method"):
                raise ValueError(f"{key} is not supported: weights trained elsewhere may have seen the test rows")
            if key not in valid:
                raise ValueError(
                    f"{name} has no setting '{key}'. {nearest('learning_rate' if key == 'lr' else key, valid)}"
                )
            if valid[key] is not None and kind(value) != kind(valid[key]):
                raise ValueError(f"{key} must be {kind(valid[key])}, not {value!r}")
            # RecBole would pass over a key that it does not know, and train with its default.
            for inner in value if key in NESTED and isinstance(value, dict) else ():
                if inner not in NESTED[key]:
                    raise ValueError(f"{key} has no setting '{inner}'. {nearest(str(inner), NESTED[key])}")
        if given.get("learner", "adam") not in LEARNERS:
            raise ValueError(f"no learner '{given['learner']}'. {nearest(given['learner'], LEARNERS)}")
        return given

    def memory(self, users: int, items: int, rows: int) -> int:
        """Estimate the memory. Only two models' dense matrices are known here."""
        squares = {"ADMMSLIM": 56, "EASE": 24}.get(self.recbole, 0)
        return squares * items**2 + 400 * rows + 4000 * (users + items)

    def fit(self, data: Training) -> Scorer:
        """Train the model with RecBole's trainer."""
        from recaudit.models.nets.general import fit

        return fit(self.recbole, self.model_extra or {}, self.min_steps, data)
