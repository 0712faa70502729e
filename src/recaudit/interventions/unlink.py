"""The policy that remembers what was chosen together, but not by whom."""

import numpy as np
import pandas as pd

from recaudit.context import Context
from recaudit.interventions.period import Rule
from recaudit.pairs import coded
from recaudit.times import DAY


class Unlink(Rule):
    """Takes the user off the events that are more than so many days old. Each user's day becomes a basket of its own.

    The baskets train the model, and are never evaluated. It can be studied but not applied, since a log's other
    columns could still name the person.
    """

    needs_cutoff = True
    applies = False

    def apply(self, rows: pd.DataFrame, context: Context) -> pd.DataFrame:
        """Give each older basket a number in place of its user."""
        older = self.is_deleted(rows, context)
        day = rows["timestamp"].to_numpy()[older] // DAY
        basket = pd.factorize(coded(rows["user"])[0][older].astype(np.int64) * 10**6 + day.astype(np.int64))[0]
        # No real id starts with a space, since ids are trimmed.
        user = rows["user"].astype("str")
        user[older] = (" basket " + pd.Series(basket, dtype="str")).to_numpy()
        return rows.assign(user=user)

    def what_is_kept(self) -> str:
        """Name the period, and what stays of the time before it."""
        return f"the events of {self.last()}, and older ones as daily baskets without their user"
