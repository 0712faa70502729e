"""EASE. Steck, "Embarrassingly Shallow Autoencoders for Sparse Data", WWW 2019."""

import numpy as np
from pydantic import Field
from scipy.linalg.lapack import get_lapack_funcs
from scipy.sparse import csr_array

from recaudit.models.ages import Decaying, weighted
from recaudit.models.base import Diverged, Scorer, Training
from recaudit.models.top import blocks

WELL_CONDITIONED = 10**4
"""Up to this condition number, single precision gives lists that are as good in half the time."""


class Ease(Decaying):
    """Recommends the items that other users chose together with this user's, by one linear formula.

    This is Steck's EASE on binary data (WWW 2019), solved in the smaller of users and items.
    """

    default_range = {"l2": [10, 30, 100, 200, 300, 500, 1000, 3000, 10_000, 30_000]}
    default_sweep = {"popularity_power": [0.1, 0.2, 0.3], "group_weight": [0.5, 1, 2]}
    match_range = {"popularity_power": (0.01, 1.5), "group_weight": (0.05, 4)}

    l2: float = Field(500.0, gt=0, description="Ridge penalty.")
    popularity_power: float = Field(
        0, ge=0, description="α: each item's scores are multiplied by its training count to the power −α (Steck 2019)."
    )
    group_weight: float = Field(
        0, ge=0, description="β: each user is weighted by their group's size to the power −β. At 1, groups weigh alike."
    )

    @property
    def needs(self) -> frozenset[str]:  # type: ignore[override]
        """The groups are needed only to weight by them."""
        return super().needs | frozenset(["groups"] if self.group_weight else [])

    def memory(self, users: int, items: int, rows: int) -> int:
        """Count the one square matrix."""
        return 8 * min(users, items) ** 2

    def fit(self, data: Training) -> Scorer:
        """Solve for the weights in closed form."""
        # A user's weight in the squared error is that of their row scaled by its root.
        root = np.sqrt(self.user_weights(data))[:, None]
        scorer = solved(csr_array(weighted(data, self.half_life) * root), self.l2)
        damping = data.matrix.sum(axis=0) ** -self.popularity_power
        if not (self.popularity_power or self.group_weight):
            return scorer
        return lambda rows: scorer(rows) / root[rows] * damping

    def user_weights(self, data: Training) -> np.ndarray:
        """Return each user's weight. The mean is 1, and so is the weight of a user without a group."""
        if not self.group_weight:
            return np.ones(len(data.users))
        group = data.context.user_group
        weights = group.map(group.value_counts()).astype(float) ** -self.group_weight
        scaled: np.ndarray = (weights / weights.mean()).fillna(1).to_numpy()
        return scaled


def solved(x: csr_array, l2: float) -> Scorer:
    """Return the function that gives EASE's scores for rows of `x`."""
    # With P = (XᵀX + λI)⁻¹, the scores are X - X P / diag(P).
    users, items = x.shape
    # The largest row sum of XᵀX bounds its eigenvalues, and so the digits that the inversion can lose.
    x = x.astype(np.float32 if (x.T @ x.sum(axis=1)).max() < WELL_CONDITIONED * l2 else np.float64)
    if items <= users:
        p = ridge_inverse(x.T.tocsr(), l2)
        diagonal = p.diagonal()
        return lambda rows: x[rows].toarray() - (x[rows] @ p) / diagonal

    # Woodbury: with K = XXᵀ + λI, X P = K⁻¹X and P = (I - XᵀK⁻¹X) / λ.
    inverse, xt = ridge_inverse(x, l2), x.T.tocsr()
    explained = np.zeros(items)
    for block in blocks(items, users):
        explained[block] = (xt[block] * (xt[block] @ inverse)).sum(axis=1)
    diagonal = (1 - explained) / l2
    x, xt, scale = x.astype(np.float32), xt.astype(np.float32), (-1 / diagonal).astype(np.float32)
    return lambda rows: x[rows].toarray() + (xt @ inverse[rows].T.astype(np.float32)).T * scale


def linear_weights(x: csr_array, l2: float) -> np.ndarray:
    """Return EASE's items × items weights in single precision. A user's scores are the sum of their items' rows."""
    if x.shape[1] <= x.shape[0]:
        inverse = ridge_inverse(x.T.tocsr(), l2)
    else:
        # By Woodbury's identity this is the same up to a factor, which the division below takes out.
        inverse = -(x.T @ (ridge_inverse(x, l2) @ x))
        inverse[np.diag_indices_from(inverse)] += 1
    weights: np.ndarray = np.divide(inverse, -inverse.diagonal().copy(), out=inverse).astype(np.float32, order="C")
    np.fill_diagonal(weights, 0)
    return weights


def ridge_inverse(x: csr_array, l2: float) -> np.ndarray:
    """Return (XXᵀ + λI)⁻¹, which is built and inverted within one square array of the precision of `x`."""
    size, xt = x.shape[0], x.T.tocsr()
    gram = np.empty((size, size), x.dtype)
    factorize, invert = get_lapack_funcs(("potrf", "potri"), (gram,))
    for block in blocks(size, size):
        gram[block] = (x[block] @ xt).toarray()
    gram[np.diag_indices(size)] += l2
    factor, failed = factorize(gram.T, overwrite_a=True)
    if failed:
        raise Diverged("l2 is too small for the matrix to be inverted")
    inverse: np.ndarray = invert(factor, overwrite_c=True)[0].T
    # LAPACK fills one triangle only.
    for block in blocks(size, size):
        inverse[block] += np.triu(inverse[:, block].T, k=block.start + 1)
    return inverse
