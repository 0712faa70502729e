import numpy as np
import pandas as pd
import pytest
from support import rows, shop_tables, split_by

from recaudit.config.protocol import Protocol
from recaudit.errors import InputError
from recaudit.pairs import distinct, occurs_in
from recaudit.protocol import groups
from recaudit.protocol.categories import lean, long_form, weights
from recaudit.protocol.prepare import filter_rows, merge_repeats
from recaudit.protocol.seen import Rows
from recaudit.splitters.ready import ready_split, refuse_foreign_ids
from recaudit.splitters.split import describe, fates

RATINGS = shop_tables()[0]


def split(frame=RATINGS, seed=1, **settings):
    return split_by(Protocol(**settings), frame, seed)


@pytest.mark.parametrize(
    ("text", "feedback", "kept"),
    [("a:x:5:1 a:x:2:9 a:x:4:3", "rating", 2), ("a:x:2 a:x:5 a:x:4", "rating", 5), ("a:x:2 a:x:5 a:x:4", "count", 11)],
)
def test_merging_does_not_depend_on_row_order(text, feedback, kept):
    for frame in (rows(text), rows(text).iloc[::-1]):
        assert merge_repeats(frame, feedback)["rating"].tolist() == [kept]


def test_filters_repeat_until_they_hold():
    # Dropping z leaves c too small, which leaves w too small.
    assert len(filter_rows(rows("a:x a:y a:w b:x b:y c:w c:z"), 2, 2, "pairs")) == 4


def test_filters_count_pairs_or_rows():
    assert len(filter_rows(rows("a:x a:x"), 2, 0, "rows")) == 2
    with pytest.raises(InputError, match="No row is left"):
        filter_rows(rows("a:x a:x"), 2, 0, "pairs")


@pytest.mark.parametrize(("size", "expected"), [(2, [2, 0, 0]), (3, [1, 1, 1]), (19, [15, 1, 3]), (30, [21, 3, 6])])
def test_held_out_sizes_are_rounded_down(size, expected):
    parts = split(rows(" ".join([f"a:{n}" for n in range(size)] + ["b:1", "b:2", "b:3"])), split=(0.7, 0.1, 0.2))
    assert [(part["user"] == "a").sum() for part in (parts.train, parts.valid, parts.test)] == expected


def test_a_repeated_pair_is_counted_and_never_on_both_sides():
    parts = split(pd.concat([RATINGS, RATINGS.head(400)]))
    assert parts.removed["repeated pairs merged"] == 400
    assert not occurs_in(parts.test, parts.train).any()
    assert describe(split(pd.concat([RATINGS, RATINGS]), duplicates="keep")).test_in_train > 0


def test_the_split_depends_on_the_seed_and_not_on_row_order():
    assert split().test.values.tolist() == split(RATINGS.iloc[::-1]).test.values.tolist()
    assert not occurs_in(split().test, split(seed=2).test).all()


def test_time_order_holds_out_the_latest():
    parts = split(order="time")
    train, valid, test = (part.groupby("user")["timestamp"] for part in (parts.train, parts.valid, parts.test))
    assert (train.max() < valid.min()).all() and (valid.max() < test.min()).all()


def test_background_changes_only_who_else_trains_and_every_row_is_accounted_for():
    full, none = (split(sample_users=60, minimizing_share=0.3, background=kind) for kind in ("full", "none"))
    assert full.test.equals(none.test) and set(full.test["user"]) == set(full.audience)
    assert (full.train["user"].nunique(), none.train["user"].nunique()) == (60, 18)
    for parts in (full, none):
        assert sum(parts.removed.values()) + len(parts.train) + len(parts.valid) + len(parts.test) == len(RATINGS)


def test_sampling_more_users_than_exist_says_so():
    assert "only 90 users" in split(sample_users=2500).notes[0]


def test_a_ready_split_that_overlaps_is_refused_unless_kept():
    parts = {"train": rows("a:x a:y b:x"), "test": rows("a:x b:x b:z")}
    with pytest.raises(InputError, match="2 rows of `test` are also in `train`"):
        ready_split(parts, 1, "implicit", "merge", 0)
    assert ready_split(parts, 1, "implicit", "keep", 0, "file").train.equals(parts["train"])


def test_validation_is_carved_from_training_and_said_so():
    given = split(split=(0.8, 0, 0.2))
    carved = ready_split({"train": given.train, "test": given.test}, 1, "rating", "merge", 0.1)
    assert carved.valid["user"].nunique() == 90 and len(carved.train) + len(carved.valid) == len(given.train)
    assert carved.test.sort_index().equals(given.test.sort_index()) and "set aside" in carved.notes[0]


def test_a_ready_splits_row_order_counts_only_if_it_is_asked_for():
    given = split()

    def train(frame, order):
        parts = {"train": frame.reset_index(drop=True), "test": given.test}
        return ready_split(parts, 1, "rating", "merge", 0.1, order).train.values.tolist()

    assert train(given.train, "random") == train(given.train.iloc[::-1], "random")
    assert train(given.train, "file") == train(given.train.iloc[::-1], "file")[::-1]


@pytest.mark.parametrize(
    ("made", "declared", "columns", "expected"),
    [
        ("time", "random", 4, True),
        ("random", "random", 4, False),
        ("time", "random", 3, False),
        ("time", "time", 3, True),
    ],
)
def test_a_ready_split_is_by_time_if_its_timestamps_or_the_config_say_so(made, declared, columns, expected):
    given = split(order=made)
    parts = {name: getattr(given, name).iloc[:, :columns] for name in ("train", "valid", "test")}
    assert ready_split(parts, 1, "rating", "merge", 0, declared).by_time == expected


def test_a_test_part_with_ids_of_another_kind_is_refused_with_one_from_each_side():
    with pytest.raises(InputError, match=r"No item of `test` occurs in `train`.*'SKU-1'.*'1'"):
        refuse_foreign_ids({"train": rows("a:1 b:2"), "test": rows("a:SKU-2 b:SKU-1")})


def test_holdout_gives_every_evaluated_user_equally_many_rows():
    sizes = {"few": 4, "enough": 5, "many": 40}
    frame = rows(" ".join(f"{user}:{n}" for user, size in sizes.items() for n in range(size)))
    parts = split(frame, holdout=2)
    assert parts.train["user"].value_counts().to_dict() == {"few": 4, "enough": 1, "many": 36}
    for held_out in (parts.valid, parts.test):
        assert held_out["user"].value_counts().to_dict() == {"enough": 2, "many": 2}
    with pytest.raises(InputError, match="needs 41 rows"):
        split(frame, holdout=20)


def test_a_holdout_of_one_by_time_leaves_the_last_out():
    parts = split(rows("a:w:1:3 a:x:1:9 a:y:1:1 a:z:1:5"), holdout=1, order="time")
    assert [sorted(part["item"]) for part in (parts.train, parts.valid, parts.test)] == [["w", "y"], ["z"], ["x"]]


def test_under_order_time_a_repeated_pair_takes_its_place_by_its_first_event():
    found = split(rows("u:a:1:1 u:b:1:2 u:c:1:3 u:d:1:4 u:e:1:5 u:a:1:6"), order="time")
    assert ["".join(sorted(part["item"])) for part in (found.train, found.valid, found.test)] == ["abc", "d", "e"]


def test_every_user_has_a_fate():
    frame = rows("one:x two:x two:y three:x three:y three:z")
    found = fates(split(frame, min_user_rows=2), distinct(frame["user"]))
    assert dict(found[["user", "fate"]].values) == {"one": "filtered", "two": "no_test_row", "three": "tested"}
    drawn = fates(split(sample_users=60, minimizing_share=0.5), distinct(RATINGS["user"]))
    assert drawn["fate"].value_counts().to_dict() == {"not_drawn": 60, "tested": 30}


@pytest.mark.parametrize(
    ("mode", "how", "for_valid", "for_test"),
    [
        ("kept", {"deleted": True}, "tx", "vx"),
        ("kept", {"deleted": False}, "txy", "vxy"),
        ("kept", {"deleted": True, "by_time": True}, "x", "vx"),
        ("history", {"deleted": True}, "txy", "vxy"),
        ("history", {"deleted": True, "by_time": True}, "xy", "vxy"),
        ("held", {"deleted": False}, "x", "x"),
        ("none", {"deleted": True}, "", ""),
    ],
)
def test_what_each_mode_excludes(mode, how, for_valid, for_test):
    # The intervention drops y and adds z.
    items = pd.Index(list("tvxyz"))
    seen = Rows(rows("a:x a:y"), rows("a:v"), rows("a:t"), rows("a:x a:z"), **how).seen(pd.Index(["a"]), items)
    views = seen.for_each_view(mode, lambda excluded, _: "".join(sorted(items[excluded.nonzero()[1]])))
    assert (views[mode, "valid"], views[mode, "test"]) == (for_valid, for_test)


def test_activity_thirds_and_head():
    train = rows("a:x b:x b:y c:x c:y c:z")
    users = distinct(train["user"])
    assert groups.activity(train, users, users).tolist() == ["low", "medium", "high"]
    everyone = users.union(pd.Index(list("defg")))
    assert groups.activity(train, everyone, everyone).tolist() == ["low", "medium", "high", *["new"] * 4]
    assert groups.head_and_tail(train, pd.Index(list("wxyz")), 0.7, 1).tolist() == ["tail", "head", "tail", "tail"]


def test_bins_and_intersections():
    table = pd.DataFrame({"age": [20, 30, 60, np.nan], "gender": list("FMFM")}, index=list("abcd"))
    derived = pd.Series("", index=list("abcde"))
    found = groups.group_table(derived, table, [["gender", "age"]], {"age": [30, 50]}).iloc[:, 0]
    assert found.fillna("?").tolist() == ["F × under 30", "M × 30 to under 50", "F × 50 and over", "?", "?"]
    assert groups.binned(table["age"], 4).dropna().tolist() == ["20 to 30", "20 to 30", "50 to 60"]


def test_ids_that_match_nothing_show_an_example_from_each_side():
    table = pd.DataFrame(index=["C-1", "C-2"])
    with pytest.raises(InputError, match=r"'1'.*'C-1'"):
        groups.match(table, pd.Index(["1", "2"]), "user")
    assert groups.match(table, pd.Index(["C-1", "9"]), "user") == 1


def test_lean_compares_shares_of_each_group():
    positives = rows("f:x f:y m:y m:z n:y n:z")
    found = lean(positives, pd.Series({"f": "F", "m": "M", "n": "M"}), pd.Index(list("wxyz")), 1)
    assert found.fillna("neutral").tolist() == ["neutral", "F", "neutral", "M"]


def test_an_item_with_several_categories_splits_its_weight():
    categories = long_form(pd.Series({"x": "a|B", "y": "b", "z": None}, dtype="str"), "|")
    assert weights(categories, pd.Index(list("xyz"))).toarray().tolist() == [[0.5, 0.5, 0], [0, 1, 0], [0, 0, 1]]
