"""Mult-VAE. Liang, Krishnan, Hoffman and Jebara, WWW 2018."""

from pydantic import Field

from recaudit.models.base import Training
from recaudit.models.epochs import Learner
from recaudit.models.gradient import Gradient


class MultiVAE(Gradient):
    """A neural network that compresses a user's history, and predicts their items from what it kept.

    This is the variational autoencoder of Liang et al. (WWW 2018), as RecBole defines it.
    """

    default_range = {"lr": [0.001, 0.003, 0.01], "hidden": [200, 600], "anneal_cap": [0.05, 0.2], "batch_size": 256}
    default_sweep = {"adversary": [3, 30]}
    match_range = {"adversary": (0.3, 400)}

    # Each of its steps sees a thousand users, so it is both dearer and steadier than a pairwise model's.
    most_checks = 20
    # At a low learning rate it rests on a ranking by popularity for a dozen checks, and then often wins.
    first_round = 16

    hidden: int = Field(200, ge=1, description="Width of the hidden layers.")
    latent: int = Field(100, ge=1, description="Size of the latent vector.")
    dropout: float = Field(0.5, ge=0, lt=1, description="Share of a user's items hidden from the encoder in training.")
    batch_size: int = Field(1024, ge=1, description="Users in a batch.")
    anneal_cap: float = Field(0.2, ge=0, description="Largest weight of the KL term.")
    anneal_steps: int = Field(200, ge=0, description="Steps over which that weight would rise to 1.")
    noise: float = Field(
        0.01,
        ge=0,
        description="Standard deviation of the latent noise in training: 1 in Liang et al., 0.01 in RecBole.",
    )

    adversary: float = Field(
        0,
        ge=0,
        description="The weight of an adversary's reversed gradient, which removes the user's group from the latent "
        "vector (Ganhör et al., SIGIR 2022). It aims at `leak_auc_lists`, and not at the gap between groups.",
    )

    @property
    def needs(self) -> frozenset[str]:  # type: ignore[override]
        """Only the adversary needs the groups."""
        return frozenset(["groups"] if self.adversary else [])

    def memory(self, users: int, items: int, rows: int) -> int:
        """Count the outer layers and one dense batch."""
        return 4 * items * (12 * self.hidden + 3 * min(users, self.batch_size))

    def learner(self, data: Training) -> Learner:
        """Set up the autoencoder."""
        from recaudit.models.nets.loop import NetLearner
        from recaudit.models.nets.multivae import Net

        return NetLearner(lambda: Net(data, **self.model_dump(exclude=set(Gradient.model_fields))), self.lr, data)
