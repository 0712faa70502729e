"""Train RecBole's BPR, with the L2 term that it lacks."""

from recbole.model.general_recommender import BPR

from recaudit.models.base import Training
from recaudit.models.gradient import Pairwise
from recaudit.models.nets import shim
from recaudit.models.nets.pairwise import PairwiseNet
from recaudit.models.weighting import RowWeights


class Net(BPR, PairwiseNet):
    """This network is RecBole's BPR, trained with the sampler and the gradient of `PairwiseNet`."""

    def __init__(self, settings: Pairwise, data: Training, row_weights: RowWeights | None = None) -> None:
        super().__init__(shim.config(embedding_size=settings.factors), shim.MatrixDataset(data.matrix))
        self.join(settings, data)
        self.row_weights = row_weights
