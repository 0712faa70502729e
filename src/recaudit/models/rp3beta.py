"""A random walk over users and items."""

from pydantic import Field
from scipy.sparse import csr_array, vstack

from recaudit.models.neighbours import Neighbours, scaled
from recaudit.models.top import blocks, strongest


class RP3beta(Neighbours):
    """Recommends the items that a short random walk from the user's own reaches, with popular ones marked down.

    This is the model of Paudel, Christoffel, Newell and Bernstein (TiiS 2016), as Anelli et al. (UMAP 2022) ran it.
    """

    default_range = {"alpha": {"low": 0.2, "high": 2}, "beta": {"low": 0, "high": 1}}
    default_range |= {"neighbours": {"low": 20, "high": 800, "log": True}, "trials": 40}

    alpha: float = Field(1.0, gt=0, description="The power to which each step's probability is raised.")
    beta: float = Field(0.5, ge=0, description="An item's scores are divided by its popularity to this power.")

    def links(self, x: csr_array) -> csr_array:
        """Keep each item's likeliest targets, scale them to a sum of 1, and keep each target's strongest sources."""
        popularity = x.sum(axis=0)
        to_users, to_items = (
            scaled(x.T.tocsr(), popularity).power(self.alpha),
            scaled(x, x.sum(axis=1)).power(self.alpha),
        )
        links = self.nearest(to_users, csr_array(scaled(to_items.T.tocsr(), popularity**self.beta).T))
        by_target = scaled(links, links.sum(axis=1)).T.tocsr()
        parts = [strongest(by_target[block], self.neighbours) for block in blocks(len(popularity), 2**12)]
        return csr_array(vstack(parts, format="csr").T)
