"""A period that counts from a user's last event."""

import numpy as np
import pandas as pd

from recaudit.data.ids import NO_ID
from recaudit.interventions.period import Rule
from recaudit.pairs import among, distinct


class Inactive(Rule):
    """Deletes all events of a user whose last event is more than so many days old."""

    needs_cutoff = True

    def overdue(self, rows: pd.DataFrame, start: float) -> np.ndarray:
        """Mark the rows of the users who have no event in the period. A row without a user is nobody's."""
        active = distinct(rows.loc[~super().overdue(rows, start), "user"], pd.Series([NO_ID]))
        return ~among(rows["user"], active)

    def as_a_rule(self) -> str:
        """Say what it deletes, and when."""
        return f"all events of a user are deleted {self.span()} after their last one"

    def what_is_kept(self) -> str:
        """Name the period."""
        return f"all events of the users who were active in {self.last()}"
