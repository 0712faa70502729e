"""Supply the little that RecBole's model classes ask of a config and a dataset."""

from typing import Any

from scipy.sparse import coo_matrix, csr_array


def config(**settings: Any) -> dict[str, Any]:
    """Return a dict that stands in for RecBole's config, with the model's own `settings` added."""
    return {"USER_ID_FIELD": "user", "ITEM_ID_FIELD": "item", "NEG_PREFIX": "neg_", "device": "cpu", **settings}


class MatrixDataset:
    """Stand in for RecBole's dataset. Unlike that one, this has no padding user or item."""

    def __init__(self, matrix: csr_array) -> None:
        self.matrix = matrix

    def num(self, field: str) -> int:
        """Return the number of items if `field` is "item", and otherwise the number of users."""
        users, items = self.matrix.shape
        return int(items if field == "item" else users)

    def inter_matrix(self, form: str = "coo") -> Any:
        """Return the users × items matrix in the scipy format `form`."""
        return coo_matrix(self.matrix).asformat(form)
