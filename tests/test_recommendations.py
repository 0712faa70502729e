"""Fronts, recommended runs and best methods, on runs whose right answer can be worked out by hand."""

import numpy as np
import pandas as pd
import pytest
from made_up import decided, gather, run

from recaudit.config.schema import Questions
from recaudit.questions.trade_offs.fronts import front_tables
from recaudit.replication.rankings import best_method_table
from recaudit.report.cells import change, compared

FULL = np.full(40, 0.5)
BASE = run(FULL, metrics={"gini": 0.9, "ndcg_ratio": 0.8})
GINI = Questions(fronts=[("ndcg", "gini")])


def method(name, loss, gini, on_test=None, weight=None, noise=0.001, ratio=0.8):
    """A re-ranked run with this loss and Gini on validation, and those of `on_test` on test."""
    test_loss, test_gini = on_test or (loss, gini)
    return run(
        FULL * (1 - test_loss),
        FULL * (1 - loss),
        reranker=name,
        weight=weight,
        noise=noise,
        metrics={"gini": test_gini, "ndcg_ratio": ratio},
        valid_metrics={"gini": gini, "ndcg_ratio": ratio},
    )


def recommend(*runs, questions=GINI, base=BASE):
    results = decided([base, *runs], "trade_offs", named=["activity"], **questions.model_dump())
    (found,), (verdict,) = results.answers, results.verdicts
    return found.row(), f"{verdict.question} [{verdict.status}] {verdict.text}"


def test_the_fairest_run_within_the_limit_is_recommended():
    row, said = recommend(method("mild", 0.01, 0.88), method("right", 0.02, 0.85), method("dear", 0.04, 0.7))
    assert (row["run"], row["outcome"], row["loss"]) == ("right", "holds", pytest.approx(0.02))
    # t(39) is 2.0227.
    assert (row["fairness_change"], row["fairness_change_high"]) == pytest.approx((-0.05, -0.05 + 0.0020227), abs=1e-6)
    assert "[holds] Yes. Use right" in said and "It loses 2.0%" in said


def test_choices_follow_validation_where_the_test_disagrees():
    runs = [method("a", 0.01, 0.8, on_test=(0.02, 0.89)), method("b", 0.02, 0.85, on_test=(0.01, 0.7))]
    assert recommend(*runs)[0]["run"] == "a"
    points, _ = front_tables(gather([BASE, *runs]), GINI)
    assert points.loc[points["on_front"], ["run", "y"]].values.tolist() == [["full", 0.9], ["a", 0.89]]


def test_a_front_and_its_hypervolume_by_hand():
    runs = [BASE, method("a", 0.2, 0.7), method("beaten", 0.3, 0.8), method("b", 0.6, 0.4)]
    points, volumes = front_tables(gather(runs), GINI)
    assert points.loc[points["on_front"], "run"].tolist() == ["full", "a", "b"]
    expected = {"all runs": 0.5 * 0.1 + 0.4 * 0.2 + 0.2 * 0.3, "full": 0.05, "a": 0.13, "beaten": 0.085, "b": 0.15}
    assert dict(volumes[["method", "hypervolume"]].values) == pytest.approx(expected)


def test_a_gain_within_noise_is_no_recommendation():
    row, said = recommend(method("lucky", 0, 0.85, noise=0.03))
    assert row["run"] is None and "[too little evidence]" in said
    assert "[no difference that matters]" in recommend(method("idle", 0, 0.9))[1]
    assert recommend(method("lucky", 0, 0.85, noise=0.03), method("sure", 0, 0.89))[0]["run"] == "sure"


def test_trying_many_runs_does_not_buy_a_gain():
    lucky = method("lucky", 0, 0.85, noise=0.022)
    assert recommend(lucky)[0]["run"] == "lucky"
    assert recommend(lucky, *(method("idle", 0, 0.9, weight=weight) for weight in range(5)))[0]["run"] is None


@pytest.mark.parametrize(
    ("on_test", "reason"),
    [
        ((0.01, 0.92), "no gain beyond chance showed"),
        ((0.01, 0.899), "no gain beyond chance showed"),
        ((0.05, 0.8), "it loses 5.0% of the quality"),
    ],
)
def test_a_run_holds_only_if_the_limit_and_the_gain_both_do(on_test, reason):
    row, said = recommend(method("a", 0.01, 0.8, on_test=on_test))
    assert (row["run"], row["holds_on_test"]) == ("a", False)
    assert f"in the second one {reason}" in said and "[fell short]" in said and "Use a" not in said


def test_a_run_that_looks_better_on_test_is_said_to_have_broken_the_limit_on_validation():
    said = recommend(method("a", 0.01, 0.85), method("b", 0.04, 0.7, on_test=(0.02, 0.7)))[1]
    assert (
        "Use a" in said and "b looks better in the second trial, but in the first, which chooses, it loses 4.0%" in said
    )


def test_what_a_run_worsens_is_named():
    row, said = recommend(method("a", 0.01, 0.8, ratio=0.7))
    assert row["worsens"] == "ndcg_ratio" and "measurably worsens “worst-to-best group nDCG”" in said
    assert recommend(method("a", 0.01, 0.8, ratio=0.799))[0]["worsens"] is None


def test_when_no_run_qualifies_the_limit_that_failed_is_named():
    assert (
        "dear comes nearest, but in the first trial it loses 4.0% of the quality, and `max_loss` is 3%"
        in recommend(method("dear", 0.04, 0.7))[1]
    )
    strict = Questions(fronts=[("ndcg", "gini")], limits={"ndcg_ratio": 0.9})
    assert "is 0.8, and `ndcg_ratio` must be at least 0.9" in recommend(method("a", 0, 0.7), questions=strict)[1]


@pytest.mark.parametrize(("sizes", "expected"), [(np.repeat([1, 9], 20), None), (5, "a")])
def test_activity_groups_are_judged_only_at_equal_test_sizes(sizes, expected):
    labels = {"activity": ["low"] * 20 + ["high"] * 20}
    base = run(FULL, labels=labels, metrics={"ndcg_ratio": 0.5}, held_out_rows=sizes)
    better = run(FULL, labels=labels, reranker="a", metrics={"ndcg_ratio": 0.8})
    row, said = recommend(better, base=base, questions=Questions(fronts=[("ndcg", "ndcg_ratio")]))
    assert row["run"] == expected and "users by activity" in said and ("holdout" in said) == (not expected)


def test_the_best_method_at_its_first_setting_and_within_the_limits():
    runs = [
        method("a", 0.1, 0.6, weight=3),
        method("a", 0.02, 0.87, weight=2, on_test=(0.02, 0.88)),
        method("a", 0.01, 0.89, weight=1, on_test=(0.01, 0.5)),
        method("b", 0.01, 0.85),
    ]
    table = best_method_table(gather([BASE, *runs]), GINI).query("metric == 'gini'").set_index("compared_at")
    assert table.loc["first setting", ["best", "second", "lead"]].tolist() == ["a (weight 3)", "b", "real"]
    assert table.loc["within limits", ["best", "second", "second_value"]].tolist() == ["b", "a (weight 2)", 0.88]
    assert table["ndcg_change"].tolist() == pytest.approx([-0.05, -0.005])


def test_an_untested_change_never_looks_significant():
    row = {"metric": "mad", "value": 0.1, "change": 0.05, "percent": 100.0, "place": pd.NA}
    notes = [compared(row | {"p_holm": p}).note for p in (0.01, 0.5, np.nan)]
    assert notes == ["(+100.0%)", "(+100.0%) n.s.", "(+100.0%) untested"] and change("change")(row).note == "untested"
