"""BPR. Rendle, Freudenthaler, Gantner and Schmidt-Thieme, UAI 2009."""

from typing import Any, Literal

from pydantic import Field, model_validator

from recaudit.models.base import Training
from recaudit.models.epochs import Learner
from recaudit.models.gradient import Pairwise
from recaudit.models.weighting import RowWeights

ADAGRAD = {"lr": 0.2, "l2": 0.01}


class BPR(Pairwise):
    """Learns a short list of numbers for each user and item, so that a user's own items score above the others.

    This is matrix factorization under the pairwise ranking loss (Rendle et al., UAI 2009).
    """

    default_range = {"optimizer": "adagrad", "lr": {"low": 0.02, "high": 0.5, "log": True}, "trials": 15}
    default_range |= {"l2": {"low": 0.001, "high": 0.2, "log": True}, "factors": {"low": 16, "high": 256, "log": True}}
    default_sweep = {"inverse_propensity": [0.1, 0.25, 0.5], "robust": [0.3, 1]}
    match_range = {"inverse_propensity": (0.01, 2), "robust": (0.02, 3)}

    optimizer: Literal["adam", "adagrad"] = Field(
        "adam",
        description="`adagrad` steps after every row in a compiled loop, and is several times faster on a CPU. Its "
        "`lr` defaults to 0.2 and its `l2` to 0.01, and it uses no GPU.",
    )
    inverse_propensity: float = Field(
        0, ge=0, description="γ: a row is weighted by its item's count to the power −γ, clipped and scaled to mean 1."
    )
    robust: float = Field(
        0,
        ge=0,
        description="η: in each epoch, a user group's weight is multiplied by exp(η × its loss), and all are "
        "normalized (group DRO; Wen et al., WWW 2022).",
    )

    @model_validator(mode="before")
    @classmethod
    def suited(cls, given: dict[str, Any]) -> dict[str, Any]:
        """Give Adagrad its own defaults."""
        return ADAGRAD | given if given.get("optimizer") == "adagrad" else given

    @property
    def needs(self) -> frozenset[str]:  # type: ignore[override]
        """The groups are needed only to weight them."""
        return frozenset(["groups"] if self.robust else [])

    @property
    def uses_device(self) -> bool:  # type: ignore[override]
        """Only Adam runs on a GPU."""
        return self.optimizer == "adam"

    def learner(self, data: Training) -> Learner:
        """Set up the embeddings."""
        weights = RowWeights(data, self.inverse_propensity, self.robust)
        if self.optimizer == "adagrad":
            from recaudit.models.adagrad import Factors

            return Factors(self, data, weights)
        from recaudit.models.nets.bpr import Net
        from recaudit.models.nets.loop import NetLearner

        weighted = self.inverse_propensity or self.robust
        return NetLearner(lambda: Net(self, data, weights if weighted else None), self.lr, data)
