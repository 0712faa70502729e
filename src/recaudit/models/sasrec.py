"""SASRec. Kang and McAuley, ICDM 2018."""

from typing import Self

from pydantic import Field, model_validator

from recaudit.models.base import Training
from recaudit.models.epochs import Learner
from recaudit.models.gradient import Gradient


class SASRec(Gradient):
    """Predicts a user's next item from the order of their earlier ones, with a small transformer.

    This is the model of Kang and McAuley (ICDM 2018), trained on every position at once with a sampled softmax. It
    needs a `cutoff` or `order: time`.
    """

    needs = frozenset({"timestamp"})
    in_sequence = True
    most_checks = 10
    first_round = 4
    default_range = {"lr": [0.001, 0.003, 0.01], "dropout": [0.1, 0.3]}

    lr: float = Field(0.003, gt=0, description="The learning rate.")
    min_steps: int = Field(
        100, ge=1, description="A check follows the first epoch that ends this many steps after the last."
    )
    factors: int = Field(64, ge=1, description="Embedding size.")
    blocks: int = Field(2, ge=1, description="Layers of attention.")
    heads: int = Field(1, ge=1, description="Attention heads in each.")
    dropout: float = Field(
        0.1, ge=0, lt=1, description="The share of the embeddings and of each layer's output that is hidden."
    )
    length: int = Field(200, ge=1, description="It reads each user's latest events, up to this many.")
    negatives: int = Field(256, ge=1, description="Random items that the next one is to be told from.")
    batch_size: int = Field(128, ge=1, description="Users in a batch.")

    @model_validator(mode="after")
    def heads_fit(self) -> Self:
        """Refuse a size that the heads cannot share."""
        if self.factors % self.heads:
            raise ValueError("`factors` must be a multiple of `heads`")
        return self

    def memory(self, users: int, items: int, rows: int) -> int:
        """Count the embeddings with their optimizer's state, and one batch."""
        return 4 * (8 * items * self.factors + self.batch_size * self.length * (20 * self.factors + self.negatives))

    def learner(self, data: Training) -> Learner:
        """Set up the transformer."""
        from recaudit.models.nets.loop import NetLearner
        from recaudit.models.nets.sasrec import Net

        return NetLearner(lambda: Net(self, data), self.lr, data)
