"""The model that needs no settings, and knows both the age of events and repeats."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from pydantic import Field
from scipy.sparse import csr_array, vstack

from recaudit.models.ages import Ages, weighted
from recaudit.models.base import Model, Scorer, Sparse, Training
from recaudit.models.ease import linear_weights
from recaudit.models.itemknn import ItemKNN
from recaudit.models.neighbours import scaled
from recaudit.models.ranking import Validator
from recaudit.models.top import blocks, padded, strongest
from recaudit.pairs import lookup

# The values that tuning tries for each setting, from the first of which it starts. `trending` has the weight 1.
CHOICES: dict[str, tuple[float, ...]] = {
    "again": (1, 0, 0.1, 0.3, 0.6, 2, 4, 10, 30, 100, 10_000),
    "together": (1, 0, 0.1, 0.25, 0.5, 2, 5, 20, 10_000),
    "trending_half_life": (7, 0.5, 1, 3, 14, 30, 365),
    "again_half_life": (120, 15, 45, 75, 240, 1000),
    "together_half_life": (60, 7, 1000),
}
HALF_LIFE, L2, LARGEST = 60, 250, 4000
"""The item-to-item part is fitted once, with this half-life. As EASE, it has this penalty and this many items."""
REACH, CANDIDATES = 400, 40
"""The item-to-item part scores this many items for a user, and tuning looks at this many of each part's best."""
Part = Callable[[csr_array], csr_array]


class Blend(Model):
    """Mixes what the user has had before, what is trending, and what other users chose together with the user's items.

    It is a weighted sum of `again`, `trending` and an item-to-item model, and tunes whatever is not set on validation.
    That model is EASE on the 4,000 most used items if they have half of the use, and otherwise nearest neighbours.
    """

    needs = frozenset({"timestamp"})
    stops_early = True
    weighs_time = True
    default_range = {}

    again: float | None = Field(None, ge=0, description="The weight of `again`, where `trending` has 1.")
    together: float | None = Field(None, ge=0, description="The weight of the item-to-item model.")
    trending_half_life: float | None = Field(None, gt=0, description="In days.")
    again_half_life: float | None = Field(None, gt=0, description="In days.")
    together_half_life: float | None = Field(None, gt=0, description="In days, for the user's own items.")

    def for_refit(self, notes: dict[str, Any]) -> Self:
        """Take the values that tuning found."""
        return self.model_copy(update={name: notes[name] for name in CHOICES})

    def memory(self, users: int, items: int, rows: int) -> int:
        """Count EASE's square matrices, and the weights of the pairs."""
        return 16 * min(items, LARGEST) ** 2 + 60 * rows

    def fit(self, data: Training) -> Scorer:
        """Fit each part once, and find their weights."""
        choices = {name: values if (own := getattr(self, name)) is None else (own,) for name, values in CHOICES.items()}
        ages, x = Ages.of(data), weighted(data, HALF_LIFE)
        together = item_to_item(x) if any(choices["together"]) else lambda profiles: profiles * 0
        found = (
            tuned(ages, together, choices, data.validate)
            if data.validate
            else {name: own[0] for name, own in choices.items()}
        )
        data.notes |= found
        again, profiles = ages.every_day(found["again_half_life"]), ages.latest(found["together_half_life"])
        return Sparse(
            ages.trending(found["trending_half_life"]),
            lambda rows: found["again"] * again[rows] + found["together"] * together(profiles[rows]),
        )


def item_to_item(x: csr_array) -> Part:
    """Return the function from some users' weighted items to their best scores, of which each user's top one is 1."""
    use = x.sum(axis=0)
    known = np.sort(np.argsort(-use, kind="stable")[:LARGEST])
    if use[known].sum() < use.sum() / 2:
        # Each item points to its own neighbours, so that a popular one does not reach half of the catalogue.
        links = csr_array(ItemKNN().links(x).T)

        def scores(profiles: csr_array) -> csr_array:
            return strongest(profiles @ links, REACH)
    else:
        weights = linear_weights(x[:, known], L2)

        def scores(profiles: csr_array) -> csr_array:
            dense = profiles[:, known] @ weights
            column = np.argpartition(dense, -min(REACH, len(known)), axis=1)[:, -REACH:]
            kept = np.maximum(np.take_along_axis(dense, column, axis=1), 0)
            starts = np.arange(len(dense) + 1) * column.shape[1]
            return csr_array((kept.ravel(), known[column].ravel(), starts), shape=profiles.shape).sorted_indices()

    def at_most_one(profiles: csr_array) -> csr_array:
        # Old items have tiny weights, whose products would vanish.
        found = scores(scaled(profiles, profiles.max(axis=1).toarray()))
        return scaled(found, found.max(axis=1).toarray())

    return at_most_one


def tuned(ages: Ages, together: Part, choices: dict[str, tuple[float, ...]], validate: Validator) -> dict[str, float]:
    """Return the values with the best nDCG on validation. The weights are tried together, then each half-life."""
    judge = validate.sample()
    # A user without rows has only the trending items.
    rows, has_rows = np.maximum(judge.rows, 0), (judge.rows >= 0).astype(np.float32)[:, None]
    own = {("again", days): ages.every_day(days)[rows] for days in choices["again_half_life"]}
    for days in choices["together_half_life"]:
        profiles = ages.latest(days)[rows]
        own["together", days] = csr_array(vstack([together(profiles[block]) for block in blocks(len(rows), LARGEST)]))
    common = {days: ages.trending(days) for days in choices["trending_half_life"]}
    leading = [judge.leading(scores, CANDIDATES) for scores in (*own.values(), *common.values())]
    columns = padded(csr_array(sum(leading)))[1]
    values = {key: lookup(scores, np.arange(len(rows))[:, None], columns) * has_rows for key, scores in own.items()}
    values |= {("trending", days): scores[columns] for days, scores in common.items()}
    ndcg = judge.among(columns)

    def quality(settings: dict[str, float]) -> float:
        trending, again, other = (
            values[part, settings[f"{part}_half_life"]] for part in ("trending", "again", "together")
        )
        return ndcg(trending + settings["again"] * again + settings["together"] * other)

    found = {name: own[0] for name, own in choices.items()}
    weights = [{"again": again, "together": other} for again in choices["again"] for other in choices["together"]]
    half_lives = [[{name: days} for days in own] for name, own in choices.items() if name.endswith("half_life")]
    for changes in (half_lives[0], weights, *half_lives, weights):
        found = max((found | change for change in [{}, *changes]), key=quality)
    return found
