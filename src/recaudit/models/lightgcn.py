"""LightGCN. He, Deng, Wang, Li, Zhang and Wang, SIGIR 2020."""

from pydantic import Field

from recaudit.models.base import Training
from recaudit.models.epochs import Learner
from recaudit.models.gradient import Pairwise


class LightGCN(Pairwise):
    """Learns a short list of numbers for each user and item, and blends each with those that it is linked to.

    This is LightGCN (He et al., SIGIR 2020): embeddings averaged over rounds of propagation on the user-item graph.
    """

    rises_slowly = True
    default_range = {"lr": [0.001, 0.005, 0.02], "l2": [0.0001, 0.001, 0.01], "layers": [2, 3]}

    layers: int = Field(2, ge=1, description="Rounds of propagation.")

    def learner(self, data: Training) -> Learner:
        """Set up the embeddings."""
        from recaudit.models.nets.lightgcn import Net
        from recaudit.models.nets.loop import NetLearner

        return NetLearner(lambda: Net(self, self.layers, data), self.lr, data)
