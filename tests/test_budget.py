"""The data budget and its sentences, on runs whose right answer can be worked out by hand."""

import numpy as np
import pytest
from made_up import decided, gather, run

from recaudit.questions.budget.policies import grade
from recaudit.runs.run import advised_models, best_model
from recaudit.stats.intervals import Estimate

FULL = np.full(40, 0.5)


def keeping(share, spread=0.0):
    """Each user keeps this share of 0.5, give or take `spread`. The share's interval is ± 0.324 × `spread`."""
    return FULL * (share + spread * np.resize([1, -1], 40))


def policy(n, test, valid=None, strategy="recent", **rest):
    return run(test, valid, intervention=strategy, n=n, **rest)


def answer(*runs, full=None, **rest):
    """The budget's rows by way and scope, and its verdict in one text."""
    results = decided([full or run(FULL), *runs], "budget", **rest)
    rows, (verdict,) = results.tables["budget"].replace(np.nan, None).to_dict("records"), results.verdicts
    return {(row["history"], row["scope"]): row for row in rows}, f"[{verdict.status}] {verdict.text}"


@pytest.mark.parametrize(
    ("share", "word"),
    [
        (Estimate(0.95, 0.02, 1e9), "enough"),
        (Estimate(0.93, 0.02, 1e9), "cannot tell"),
        (Estimate(0.89, 0.02, 1e9), "cannot tell"),
        (Estimate(0.85, 0.02, 1e9), "not enough"),
        (Estimate(0.99), "cannot tell"),
    ],
)
def test_the_three_verdicts(share, word):
    assert grade({"all": share}, 0.9).word == word


def test_the_budget_is_the_smallest_sufficient_n():
    rows, said = answer(
        policy(8, keeping(0.99)), policy(1, keeping(0.6)), policy(2, keeping(0.92, 0.1)), policy(4, keeping(0.95, 0.1))
    )
    row = rows["deleted", "overall"]
    assert (row["budget"], row["confirmed"], row["sizes_tried"], row["rows_deleted"]) == (4, True, "1, 2, 4, 8", 0.6)
    # t(39) is 2.0227, and the standard error 0.1 ÷ √39.
    assert (row["kept"], row["kept_low"]) == pytest.approx((0.95, 0.95 - 2.0227 * 0.1 / 39**0.5), abs=1e-5)
    assert said.startswith("[holds] Keep 4 rows a user") and "deletes 60% of the records" in said


def test_the_choice_follows_validation_and_is_no_advice_if_the_test_disagrees():
    tried = policy(1, keeping(0.99), valid=keeping(0.5)), policy(2, keeping(0.7), valid=keeping(0.95))
    said = answer(*tried, policy(4, FULL))[1]
    assert said.startswith("[holds] Keep 4 rows") and "passed the first trial only" in said
    rows, said = answer(*tried)
    row = rows["deleted", "overall"]
    assert (row["budget"], row["confirmed"], row["verdict"], row["kept"]) == (
        2,
        False,
        "not enough",
        pytest.approx(0.7),
    )
    assert said.startswith("[fell short] No policy") and "keeps 70.0%" in said


def test_policies_in_different_units_meet_on_the_share_that_they_delete():
    days = policy(30, keeping(0.95), strategy="window", unit="days", deleted_events=7)
    assert "Keep 30 days, chosen by window" in answer(policy(4, FULL), days)[1]
    assert "Keep 2 rows a user" in answer(policy(2, FULL), days)[1]


def test_less_data_can_be_better():
    assert "measurably better" in answer(policy(4, keeping(1.2, 0.1)))[1]
    assert "measurably better" not in answer(policy(2, keeping(1.02, 0.1)))[1]


def test_of_strategies_the_smallest_n_wins_and_then_the_surest():
    _, said = answer(
        policy(4, FULL, strategy="large"),
        policy(2, keeping(0.97, 0.2), strategy="noisy"),
        policy(2, keeping(0.95), strategy="sure"),
    )
    assert "Keep 2 rows a user, chosen by sure" in said


@pytest.mark.parametrize(
    ("kept", "word", "sentence"),
    [
        (keeping(0.91, 0.1), "cannot tell", "[too little evidence]"),
        (keeping(0.8), "not enough", "[fell short]"),
    ],
)
def test_without_a_budget_the_nearest_policy_and_its_figure_are_given(kept, word, sentence):
    rows, said = answer(policy(1, keeping(0.2)), policy(2, kept))
    row = rows["deleted", "overall"]
    assert (row["budget"], row["at_n"], row["valid_verdict"]) == (None, 2, word)
    assert sentence in said and f"keeps {kept.mean() / 0.5:.1%}" in said


@pytest.mark.parametrize("exclude_seen", ["kept", "history"])
def test_the_seen_list_is_the_second_answer_and_has_its_condition(exclude_seen):
    rows, said = answer(policy(2, keeping(0.53), ndcg_history=keeping(0.98)), exclude_seen=exclude_seen)
    assert [rows[way, "overall"]["budget"] for way in ("deleted", "seen list")] == [None, 2]
    assert said.startswith("[fell short]") and "as much as the full data, is it enough to keep 2 rows" in said


def test_new_users_do_not_decide_a_budget():
    # With the 36 new users, who get the same list either way, the policy would keep 95%.
    known = np.arange(40) < 4
    rows, said = answer(
        policy(2, np.where(known, 0.25, 0.5), train_rows=10 * known, deleted_events=8 * known),
        full=run(FULL, train_rows=10 * known),
    )
    row = rows["deleted", "overall"]
    assert (row["budget"], row["kept"], row["users"]) == (None, 0.5, 4)
    assert said.startswith("[too little evidence]") and "Only 4 users could be tested" in said


def test_the_users_who_lose_rows_have_their_own_share():
    losing = np.arange(40) < 10
    rows, _ = answer(policy(2, np.where(losing, 0.44, 0.5), deleted_events=8 * losing))
    row = rows["deleted", "overall"]
    assert (row["kept"], row["kept_if_losing_rows"], row["rows_deleted"]) == pytest.approx((0.97, 0.88, 0.2))


def test_a_group_with_a_handful_of_hits_has_no_share():
    labels, full = {"gender": ["F"] * 35 + ["M"] * 5}, FULL * np.r_[np.ones(36), np.zeros(4)]
    kept = policy(2, full * (np.arange(40) < 35), labels=labels)
    (found,) = decided([run(full, labels=labels), kept], "budget").answers
    assert [(own.kept.value, own.flagged) for own in found.chosen.groups] == [(1, False), (None, False)]


def test_every_group_can_need_more_than_the_whole():
    labels, women = {"gender": ["F"] * 10 + ["M"] * 30}, np.arange(40) < 10
    rows, said = answer(policy(2, np.where(women, 0.4, 0.5)), policy(4, keeping(0.96)), full=run(FULL, labels=labels))
    assert [rows["deleted", scope]["budget"] for scope in ("overall", "every group")] == [2, 4]
    assert "80.0% (80.0% to 80.0%) for gender F. For every group of returning users to keep 90%, keep 4 rows" in said


def test_a_model_that_does_not_beat_pop_gets_no_budget_as_advice():
    rows, said = answer(policy(2, FULL), pop=keeping(0.99, 0.2))
    assert said.startswith("[no difference that matters]") and not rows["deleted", "overall"]["confirmed"]
    assert answer(policy(2, FULL), pop=keeping(0.9, 0.4))[1].startswith("[too little evidence]")


def test_a_policy_that_does_not_beat_pop_is_said_not_to():
    assert "no measurable gain" in answer(policy(2, keeping(0.92)), pop=keeping(0.93))[1]
    assert "no measurable gain" not in answer(policy(2, keeping(0.92)), pop=keeping(0.5))[1]


def yardstick(name, ndcg):
    return run(ndcg, model=name, yardstick=True, plan={"floor": name == "trending"})


def test_personal_data_must_beat_the_best_common_list():
    said = answer(policy(2, FULL), yardstick("trending", keeping(0.99, 0.2)))[1]
    assert said.startswith("[no difference that matters] No personal history") and "trending" in said
    assert "keeps 90% (90% to 90%) of that gain" in answer(policy(2, keeping(0.95)), yardstick("trending", FULL / 2))[1]


@pytest.mark.parametrize(
    ("kept", "other", "sign"),
    [(1, yardstick("again", 2 * FULL), "beaten by"), (1.4, yardstick("trending", FULL / 2), "keeps 140.0%")],
)
def test_a_weak_model_gives_no_advice_unless_it_is_the_one_in_production(kept, other, sign):
    rows, said = answer(policy(2, keeping(kept)), other)
    assert said.startswith("[too little evidence] The study advises nothing") and sign in said
    assert not rows["deleted", "overall"]["confirmed"] and "{model: ease}" in said
    assert answer(policy(2, keeping(kept)), other, model="ease")[1].startswith("[holds] Keep 2 rows")


def test_a_size_that_deletes_nothing_and_a_run_of_ties_are_no_advice():
    _, said = answer(policy(1, FULL, tied=1.0), policy(100, FULL))
    assert said.startswith("[too little evidence]") and "(n 1)" in said and "so chance, decided" in said


def test_ready_lists_that_win_take_no_answer_from_the_models():
    for valid in (FULL * 0, FULL * 2):
        production = run(FULL * 2, valid, model="production", ready_lists=True)
        rows, said = answer(policy(2, FULL), production)
        assert "[holds]" in said and "“ease”" in said and rows["deleted", "overall"]["share_of_best"] == 0.5
        assert advised_models(gather([run(FULL), production]))[-1].model == "ease"


def test_the_best_model_is_chosen_on_validation():
    arms = gather([run(FULL, FULL / 2, model="lucky"), run(FULL / 2, FULL, model="chosen")])
    assert best_model(arms).model == "chosen"
