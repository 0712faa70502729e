import numpy as np
import pandas as pd
import pytest
from support import rows, shop_tables

from recaudit.config.protocol import SAMPLING, Protocol
from recaudit.errors import InputError
from recaudit.pairs import distinct, occurs_in
from recaudit.protocol import groups
from recaudit.protocol.categories import lean, long_form, weights
from recaudit.protocol.prepare import filter_rows, merge_repeats
from recaudit.protocol.seen import Seen
from recaudit.protocol.split import describe, make_split, ready_split

RATINGS = shop_tables()[0]


def split(frame=RATINGS, seed=1, **settings):
    return make_split(frame, seed, "rating", **Protocol(**settings).pick("duplicates", *SAMPLING))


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
    assert describe(split(pd.concat([RATINGS, RATINGS]), duplicates="keep"))["test_in_train"] > 0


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
    assert ready_split(parts, 1, "implicit", "keep", 0).train.equals(parts["train"])


def test_validation_is_carved_from_training_and_said_so():
    given = split(split=(0.8, 0, 0.2))
    carved = ready_split({"train": given.train, "test": given.test}, 1, "rating", "merge", 0.1)
    assert carved.valid["user"].nunique() == 90 and len(carved.train) + len(carved.valid) == len(given.train)
    assert carved.test.equals(given.test) and "set aside" in carved.notes[0]


def test_what_each_mode_excludes():
    items = pd.Index(list("vwxyz"))
    seen = Seen.of(rows("a:x a:y"), rows("a:v"), rows("a:x a:z"), pd.Index(["a"]), items)
    cases = {("history", "test"): "vxy", ("history", "valid"): "xy", ("held", "test"): "x", ("none", "test"): ""}
    assert {case: "".join(items[seen.excluded(*case).nonzero()[1]]) for case in cases} == cases


def test_activity_thirds_and_head():
    train = rows("a:x b:x b:y c:x c:y c:z")
    users = distinct(train["user"])
    assert groups.activity(train, users, users).tolist() == ["low", "medium", "high"]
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
