"""The best list that is the same for everybody. A study with a split by time runs it as a yardstick."""

from pydantic import Field

from recaudit.models.ages import TRENDING, Ages
from recaudit.models.base import Model, Scorer, Sparse, Training

PERIODS = (1, 3, 7, 14, 30, 60, 90, 180, 365)


class Trending(Model):
    """Shows everyone the items that the most users have had lately.

    Each user of an item counts 2^(−age of their last event ÷ `half_life`).
    """

    needs = frozenset({"timestamp"})
    floor = True
    default_range = {"half_life": [0.5, 1, 3, 7, 14, 30, 90, 365]}

    half_life: float = Field(TRENDING, gt=0, description="In days.")

    def fit(self, data: Training) -> Scorer:
        """Count each item's recent users, and note how well the counts of the last days alone would do."""
        ages = Ages.of(data)
        if data.validate:
            judge = data.validate.sample()
            data.notes |= {
                f"valid_ndcg_{days}_days": judge(Sparse(ages.trending(self.half_life, days))) for days in PERIODS
            }
        return Sparse(ages.trending(self.half_life))
