"""The little that RecBole's model classes ask of a config and a dataset."""

import sys
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any

import recbole  # noqa: F401  (so that its version is part of the cache key)
from scipy.sparse import coo_matrix, csr_array

PACKAGE = "recbole.model.general_recommender"


def model_class(name: str) -> Any:
    """One model's class. Running its package's `__init__` would load all the others, and scikit-learn."""
    if PACKAGE in sys.modules:
        return getattr(import_module(f"{PACKAGE}.{name.lower()}"), name)
    spec = find_spec(PACKAGE)
    assert spec
    sys.modules[PACKAGE] = module_from_spec(spec)
    try:
        return model_class(name)
    finally:
        del sys.modules[PACKAGE]


def config(**settings: Any) -> dict[str, Any]:
    return {"USER_ID_FIELD": "user", "ITEM_ID_FIELD": "item", "NEG_PREFIX": "neg_", "device": "cpu", **settings}


class Dataset:
    """Unlike RecBole's own, it has no padding user or item."""

    def __init__(self, matrix: csr_array) -> None:
        self.matrix = matrix

    def num(self, field: str) -> int:
        return int(self.matrix.shape[field == "item"])

    def inter_matrix(self, form: str = "coo") -> Any:
        return coo_matrix(self.matrix).asformat(form)
