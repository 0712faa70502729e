"""Gaps between user groups where the truth is known, and who is counted and named."""

import numpy as np
import pandas as pd
import pytest
from made_up import decided, gather, run

from recaudit.questions.groups.table import group_table
from recaudit.runs.people import participation
from recaudit.stats.strata import adjusted_gap, permutation_p, strata_of


def ndcg_like(rng, mean):
    """Zero for about a third of the users, and skewed for the others."""
    return (rng.random(mean.shape) < 0.65) * rng.gamma(2, mean / 1.3)


def test_rare_sizes_join_their_neighbours():
    sizes = np.repeat([1, 2, 3, 4, 9, 50], [30, 4, 8, 10, 3, 1])
    assert strata_of(sizes).tolist() == np.repeat([0, 1, 1, 2, 2, 2], [30, 4, 8, 10, 3, 1]).tolist()


def test_the_gap_within_strata_by_hand():
    # The strata's gaps are 0.1 and 0.3, and their effective sizes 1 × 3 ÷ 4 and 2 × 2 ÷ 4. The last has one group.
    values = np.array([[0.3, 0.1, 0.2, 0.3, 0.9, 0.7, 0.4, 0.6, 1.0]])
    first = np.array([[1, 0, 0, 0, 1, 1, 0, 0, 1]], bool)
    found = adjusted_gap(values, np.array([[0, 0, 0, 0, 1, 1, 1, 1, 2]]), first, ~first)
    assert found.value == pytest.approx((0.75 * 0.1 + 1 * 0.3) / 1.75)
    assert np.isnan(adjusted_gap(values, first.astype(int), first, ~first).value)


@pytest.mark.parametrize("true_gap", [0, 0.05])
def test_test_size_alone_makes_no_gap_and_a_true_one_is_covered(true_gap):
    rng, first = np.random.default_rng(0), np.arange(400) < 120
    sizes = np.ceil(rng.lognormal(np.where(first, 2.2, 1.6), 0.8))
    strata, mean = strata_of(sizes), 0.1 + 0.08 * np.log(sizes) + true_gap * first
    values = ndcg_like(rng, np.tile(mean, (500, 1)))
    gaps = [adjusted_gap(one[None], strata[None], first[None], ~first[None]) for one in values]
    assert 0.92 <= np.mean([gap.low <= true_gap <= gap.high for gap in gaps]) <= 0.98
    if not true_gap:
        assert (permutation_p(values.T, first, strata, 499) < 0.05).mean() <= 0.07
        assert (permutation_p(values.T, first, 0 * strata, 499) < 0.05).mean() > 0.3


def test_a_small_third_group_costs_the_test_no_power():
    rng, group = np.random.default_rng(0), np.repeat([0, 1, 2], [1700, 4300, 20])

    def found(ratio):
        values = ndcg_like(rng, np.tile(np.where(group == 0, 0.3 * ratio, 0.3), (300, 1)))
        return (permutation_p(values.T, group, 0 * group, 399) < 0.05).mean()

    assert found(0.83) >= 0.98 and 0.02 <= found(1) <= 0.07


def answers(ndcg, labels, **columns):
    return [own.text for own in decided([run(ndcg, labels=labels, **columns)], "groups", named=list(labels)).verdicts]


def test_every_grouping_gets_its_sentence_with_the_raw_and_the_adjusted_gap():
    # Everyone with 9 test rows scores 0.4 more, and those are a quarter of the women and three quarters of the men.
    sizes = np.repeat([1, 9, 1, 9], [30, 10, 15, 45])
    labels = {"gender": np.repeat(["F", "M"], [40, 60]), "activity": np.where(sizes == 1, "low", "high")}
    ndcg = 0.1 + 0.4 * (sizes == 9) + np.random.default_rng(0).normal(0, 1e-5, 100)
    gender, activity = answers(ndcg, labels, held_out_rows=sizes, relevant_rows=sizes)
    assert "0.200 for “F” and 0.400 for “M”" in gender and "too small to matter" in gender
    assert "cannot tell" in activity and "0." not in activity
    assert "gap is -0.400" in answers(ndcg, labels)[1]


def test_the_sentence_names_the_clearest_gap_and_not_the_noisiest_group():
    groups = np.repeat(["F", "M", "X"], [200, 400, 20])
    ndcg = np.select([groups == "F", groups == "M"], [0.4, 0.5], 0.3) + np.resize([0.3, -0.3], 620)
    (said,) = answers(ndcg, {"gender": groups})
    assert "0.400 for “F” and 0.500 for “M”" in said and "“F” gets worse" in said


def test_new_users_are_reported_but_count_in_no_gap():
    labels = {"activity": np.repeat(["low", "high", "new"], [20, 30, 50])}
    table = group_table(gather([run(np.repeat([0.2, 0.3, 0.0], [20, 30, 50]), labels=labels)])).set_index("group")
    assert table["compared"].to_dict() == {"high": True, "low": True, "new": False}
    assert set(table["against"]) == {"high"} and table["gap"].dropna().to_dict() == {"low": pytest.approx(-0.1)}


def test_users_who_were_never_evaluated_are_counted_by_group():
    labels = pd.DataFrame({"gender": list("FFFMMMMX")}, index=list("abcdefgh"))
    fates = pd.Series(
        ["no_test_row"] * 2 + ["filtered", "tested", "tested", "tested", "not_drawn", "tested"], labels.index
    )
    found = participation(labels, fates, pd.Series(list("deh")), 2, False).set_index("group").drop(columns="grouping")
    assert list(found) == ["users", "evaluated", "no_positive_test_row", "no_test_row", "filtered", "not_drawn"]
    assert found.T.to_dict("list") == {"F + (small groups)": [4, 1, 0, 2, 1, 0], "M": [4, 2, 1, 0, 0, 1]}
