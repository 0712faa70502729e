"""Settings that the gradient models share. They import torch only when they train."""

from abc import abstractmethod
from dataclasses import replace
from typing import ClassVar, Literal

from pydantic import Field

from recaudit.models.base import Model, Scorer, Training
from recaudit.models.epochs import Fit, Learner
from recaudit.models.stopping import MOST_CHECKS, Stopping


class Gradient(Model):
    """A model that is trained until its validation score stops rising."""

    stops_early = True
    uses_device = True
    most_checks: ClassVar[int] = MOST_CHECKS
    """The most that the default patience can be."""
    rises_slowly: ClassVar[bool] = False
    """Whether its default patience grows with the time that it has been improving for."""
    first_round: ClassVar[int] = 8
    """The checks on the validation rows before halving may stop it."""

    lr: float = Field(0.001, gt=0, description="The learning rate.")
    epochs: int | None = Field(
        None, ge=1, description="The most epochs. Default: 300, or as many as make 3,000 steps if that is more."
    )
    patience: int | None = Field(
        None,
        ge=1,
        description="Stop after this many checks without a better validation nDCG@10. Default: as many as span "
        "2,000 steps, but at least 10 and at most 80 (20 for `multivae`). `lightgcn` also waits as long as it took "
        "to reach its best.",
    )
    min_steps: int = Field(
        5, ge=1, description="A check follows the first epoch that ends this many steps after the last."
    )

    @abstractmethod
    def learner(self, data: Training) -> Learner:
        """Return the untrained model with its optimizer."""

    def begin(self, data: Training) -> Fit:
        """Return a fit that has not trained yet."""
        learner = self.learner(data)
        limits = Stopping.of(learner.epoch_steps, self.min_steps, self.epochs, self.patience, self.most_checks)
        return Fit(learner, replace(limits, grows=self.rises_slowly and self.patience is None), data)

    def fit(self, data: Training) -> Scorer:
        """Train until the validation score stops rising."""
        return self.begin(data).finish()


class Pairwise(Gradient):
    """A model with embeddings that learns from a user, one of their items and another item."""

    factors: int = Field(64, ge=1, description="Embedding size.")
    l2: float = Field(0.001, ge=0, description="Weight of ½ the squared norms of a batch's embeddings ÷ batch size.")
    batch_size: int | None = Field(
        None,
        ge=1,
        description="Default: 1,024 or, if more, a tenth of users + items, which keeps an epoch linear in the rows.",
    )
    sampling: Literal["rows", "users"] = Field(
        "rows", description="`rows`: each row once an epoch. `users`: a uniform user, then one of their items."
    )

    def memory(self, users: int, items: int, rows: int) -> int:
        """Count the embeddings, their optimizer's state and the sampler."""
        return 4 * 10 * (users + items) * self.factors + 80 * rows
