"""Train in epochs, check on the validation rows, and restore the best state."""

from typing import Any, Protocol

from recaudit.models.base import Diverged, Scorer, Training
from recaudit.models.stopping import Stopping


class Learner(Protocol):
    """A model in training, with its optimizer. `epoch_steps` is the number of batches in an epoch."""

    epoch_steps: int

    def epoch(self) -> bool:
        """Train for one epoch, and say whether the loss is still finite."""

    def scorer(self) -> Scorer:
        """Return a function that scores all items for a block of users."""

    def state(self) -> Any:
        """Return a copy of the weights."""

    def restore(self, state: Any) -> None:
        """Put such a copy back."""


class Fit:
    """One learner's training, which can pause after any check so that a search can compare it with others."""

    def __init__(self, learner: Learner, limits: Stopping, data: Training) -> None:
        self.learner, self.limits, self.data = learner, limits, data
        self.epoch, self.finished = 0, False
        self.best_check, self.best_state = 0, None
        self.curve: list[float] = []
        """The best validation score so far, after each check."""

    def train(self, checks: int | None = None) -> None:
        """Go on until it has had this many checks in all, or else to its end."""
        while not self.finished and (checks is None or len(self.curve) < checks):
            self.epoch += 1
            if not self.learner.epoch():
                raise Diverged(f"its loss is not finite in epoch {self.epoch}")
            self.data.notes["epochs"] = self.epoch
            self.finished = self.epoch == self.limits.epochs
            if self.data.validate and (self.finished or self.epoch % self.limits.check_every == 0):
                self.note(self.data.validate(self.learner.scorer()))
                self.finished |= self.limits.gives_up(len(self.curve), self.best_check)

    def note(self, score: float) -> None:
        """Record a check, and keep the weights if it is the best so far."""
        if not self.curve or score > self.curve[-1]:
            self.best_check, self.best_state = len(self.curve) + 1, self.learner.state()
            self.data.notes["best_epoch"] = self.epoch
        self.curve.append(max([score, *self.curve[-1:]]))
        self.data.notes.update(checks=len(self.curve), best_check=self.best_check)

    def finish(self) -> Scorer:
        """Train to the end, and return the scorer of the best state. Without validation rows, that is the last one."""
        self.train()
        if self.best_state is not None:
            self.learner.restore(self.best_state)
        return self.learner.scorer()
