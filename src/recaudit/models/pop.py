"""The popularity floor."""

from recaudit.models.base import Model, Scorer, Sparse, Training


class Pop(Model):
    """Shows everyone the items that have the most users."""

    floor = True
    default_range = {}

    def fit(self, data: Training) -> Scorer:
        """Count each item's users."""
        return Sparse(data.matrix.sum(axis=0))
