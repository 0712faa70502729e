import numpy as np
import pandas as pd
import pytest
from support import rows, shop_tables

from recaudit import registry
from recaudit.context import Context, Known
from recaudit.interventions.base import Minimizer
from recaudit.interventions.effect import effect, intervene
from recaudit.method import build
from recaudit.pairs import distinct, occurs_in

RATINGS, USERS, _ = shop_tables()
GENDER = USERS.set_index("user")["gender"]
THREE = pd.Series(np.arange(90) % 2 + (np.arange(90) > 60), index=GENDER.index).astype("str")
STRATEGIES = list(registry.INTERVENTIONS)[:7]


def apply(name, frame=RATINGS, audience=None, groups=GENDER, **settings):
    users, items, known = distinct(frame["user"]), distinct(frame["item"]), Known(groups.to_frame())
    context = Context(
        users=users,
        items=items,
        seed=0,
        known=known,
        audience=users if audience is None else pd.Index(audience),
        threshold=3,
    )
    return build(registry.INTERVENTIONS[name], settings).apply(frame, context)


def per_user(frame, groups):
    """Positives and negatives per user, by group."""
    return pd.crosstab(frame["user"].map(groups), frame["rating"] >= 3).div(groups.value_counts(), axis=0)


@pytest.mark.parametrize("name", STRATEGIES)
def test_a_strategy_keeps_n_nested_rows_and_spares_the_background(name):
    audience = GENDER.index[:30]
    small, large = (apply(name, audience=audience, n=n) for n in (3, 12))
    before, after = (frame.groupby("user").size() for frame in (RATINGS, large))
    assert after.equals(before.mask(before.index.isin(audience), before.clip(upper=12)))
    assert occurs_in(small, large).all() and occurs_in(large, RATINGS).all()


@pytest.mark.parametrize(
    ("name", "item"),
    [
        ("most_recent", "w"),
        ("most_favorite", "x"),
        ("least_favorite", "z"),
        ("most_rated", "y"),
        ("highest_variance", "z"),
    ],
)
def test_a_strategy_by_hand(name, item):
    # x and y tie on rating, and the earlier row wins. In the background, y is rated most and z most variously.
    frame = rows("a:w:3:9 a:x:5:1 a:y:5:2 a:z:1:3 b:y:4:0 c:y:4:0 d:y:5:0 b:z:1:0 c:z:5:0 b:x:1:0")
    assert apply(name, frame, ["a"], n=1).query("user == 'a'")["item"].tolist() == [item]


def test_most_characteristic_agrees_with_dense_distances():
    rated = pd.crosstab(RATINGS["item"], RATINGS["user"])
    distance = np.sqrt(((rated - rated.mean()) ** 2).sum(axis=1))
    kept = apply("most_characteristic", n=1).set_index("user")["item"].map(distance).sort_index()
    assert np.allclose(kept, RATINGS["item"].map(distance).groupby(RATINGS["user"]).min())


@pytest.mark.parametrize("groups", [GENDER, THREE])
def test_relabel_equalises_rates_with_the_fewest_flips(groups):
    after = apply("relabel", groups=groups)
    was, now, group = RATINGS["rating"] >= 3, after["rating"] >= 3, RATINGS["user"].map(groups)
    assert now.sum() == was.sum()
    assert (abs(now.groupby(group).sum() - was.mean() * group.value_counts()) < 1).all()
    assert (was != now).sum() == abs(now.groupby(group).sum() - was.groupby(group).sum()).sum() > 0
    assert set(RATINGS["rating"][was != now]) == {2, 3}


@pytest.mark.parametrize("groups", [GENDER, THREE])
@pytest.mark.parametrize(("name", "target"), [("undersample", "min"), ("oversample", "max")])
@pytest.mark.parametrize("strength", [1, 0.5, 0])
def test_resampling_closes_that_share_of_the_gap(groups, name, target, strength):
    after, before = apply(name, groups=groups, strength=strength), per_user(RATINGS, groups)
    assert np.allclose(per_user(after, groups), before + strength * (before.agg(target) - before), atol=0.04)
    assert not after.duplicated(["user", "item"]).any()
    assert occurs_in(*((after, RATINGS) if name == "undersample" else (RATINGS, after))).all()


def test_undersample_spares_each_last_positive():
    frame = rows("f:x:5 g:x:1 m:x:5 n:x:5 n:y:5")
    kept = apply("undersample", frame, groups=pd.Series({"f": "F", "g": "F", "m": "M", "n": "M"}))
    assert set(kept.query("rating >= 3")["user"]) == {"f", "m", "n"}


def test_oversample_draws_from_the_group_and_stops_when_nothing_is_left():
    frame = rows("f:x:5 g:y:5 m:a:5 m:b:5 m:c:5 m:d:5")
    added = apply("oversample", frame, groups=pd.Series({"f": "F", "g": "F", "m": "M"})).iloc[len(frame) :]
    assert sorted(added["user"] + added["item"]) == ["fy", "gx"]


def test_relabel_changes_nothing_for_a_model_of_all_rows():
    found = effect(RATINGS, apply("relabel"), 3)
    assert found.changed_all == found.added == found.deleted == 0 < found.changed_positives


def test_a_users_minimizer_may_have_helpers_under_names_that_other_strategies_use():
    class Mine(Minimizer):
        memory: float = 0.5

        def prepare(self, rows):
            return rows["rating"]

        def select(self, ratings):
            return self.memory * ratings

        def priority(self, rows, population, rng):
            return self.select(self.prepare(rows))

    assert intervene(Mine(n=1), rows("a:x:1 a:y:5"), pd.Index(["a"]), 1)["item"].tolist() == ["y"]
