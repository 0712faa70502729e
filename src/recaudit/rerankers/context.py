"""Line the group tables up with a pool."""

import pandas as pd
from scipy.sparse import csr_array

from recaudit.protocol.categories import weights
from recaudit.protocol.items import Items
from recaudit.rerankers.base import Context


def make_context(user_group: pd.Series, items: Items, index: pd.Index, held: csr_array, seed: int) -> Context:
    facts = items.facts.reindex(index)
    return Context(
        user_group=user_group,
        item_group=items.groups.iloc[:, 0].reindex(index),
        tail=(facts["popularity_group"] != "head").to_numpy(),
        lean=facts.get("lean"),
        categories=weights(items.categories, index),
        held=held,
        seed=seed,
    )
