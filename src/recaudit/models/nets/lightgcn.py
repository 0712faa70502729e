"""Train RecBole's LightGCN, with a faster product by the adjacency matrix."""

import torch
from recbole.model.general_recommender import LightGCN
from scipy.sparse import block_array, diags_array, eye_array

from recaudit.models.base import Training
from recaudit.models.gradient import Pairwise
from recaudit.models.nets import shim
from recaudit.models.nets.pairwise import PairwiseNet
from recaudit.models.nets.sparse import Sparse


class Net(LightGCN, PairwiseNet):
    """This network is RecBole's LightGCN, trained with the sampler and the gradient of `PairwiseNet`."""

    def __init__(self, settings: Pairwise, layers: int, data: Training) -> None:
        config = shim.config(embedding_size=settings.factors, n_layers=layers, reg_weight=settings.l2, require_pow=True)
        super().__init__(config, shim.MatrixDataset(data.matrix))
        self.join(settings, data)
        graph = block_array([[None, data.matrix], [data.matrix.T, None]], format="csr")
        self.scale, norm = 1 / (layers + 1), diags_array(graph.sum(axis=1) ** -0.5)
        graph = norm @ graph @ norm
        # With self-loops, the first product also does the first addition.
        self.adjacency, self.looped = (
            Sparse.of(matrix.tocsr().sorted_indices(), data.device)
            for matrix in (graph, graph + eye_array(graph.shape[0]))
        )

    def get_norm_adj_mat(self) -> torch.Tensor:
        """Skip RecBole's adjacency matrix, which it builds pair by pair in Python. `adjacency` takes its place."""
        return torch.empty(0)

    def smooth(self, table: torch.Tensor) -> torch.Tensor:
        """Return the sum of the embeddings of all layers, which `scale` turns into their mean."""
        # Horner's rule gives E + AE + A²E + ... as E + A(E + A(...)), without keeping each layer's embeddings.
        total = self.looped @ table
        for _ in range(self.n_layers - 1):
            total = (self.adjacency @ total).add_(table)
        return total
