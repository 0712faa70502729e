"""What an intervention did to the rows."""

import pandas as pd

from recaudit.errors import InputError
from recaudit.pairs import pair_codes
from recaudit.protocol.labels import is_positive


def checked(kept: object, rows: pd.DataFrame, name: str) -> pd.DataFrame:
    needed = [column for column in ("user", "item", "rating") if column in rows]
    if not isinstance(kept, pd.DataFrame) or not set(needed) <= set(kept) or kept[needed].isna().any(axis=None):
        raise InputError(f"{name}.apply must return a data frame with a {', '.join(needed)} in every row.")
    return kept.astype({"user": "str", "item": "str"})


def effect(rows: pd.DataFrame, kept: pd.DataFrame, threshold: float | None) -> dict[str, int]:
    """Rows added and deleted, and how many pairs changed for a model of all rows or of the positives."""
    before, after = (pd.Series(codes) for codes in pair_codes(rows, kept))
    added = int((~after.isin(before)).sum())

    def changed(old: pd.Series, new: pd.Series) -> int:
        return int((~old.isin(new)).sum() + (~new.isin(old)).sum())

    return {
        "added": added,
        "deleted": len(rows) - len(kept) + added,
        "changed_all": changed(before, after),
        "changed_positives": changed(before[is_positive(rows, threshold)], after[is_positive(kept, threshold)]),
    }
