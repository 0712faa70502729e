"""The league table, on runs with made-up results."""

import numpy as np
import pandas as pd
import pytest
from made_up import METRICS, decided, gather, run

from recaudit.config.schema import Questions
from recaudit.questions.audit.of_the_runs import exposure_checks
from recaudit.questions.league.decide import NO_SETTING, league_rows
from recaudit.questions.league.show import entry

FULL = np.tile([0.4, 0.6], 50)


def tried(method, weight, kept, gini, kept_on_test=None, gini_on_test=None):
    on_test = {"gini": gini_on_test or gini}
    return run(
        FULL * (kept_on_test or kept),
        FULL * kept,
        reranker=method,
        weight=weight,
        metrics=on_test,
        valid_metrics={"gini": gini},
    )


def test_each_method_enters_with_its_best_setting_on_validation_within_each_limit():
    runs = [run(FULL, metrics={"gini": 0.9}), tried("a", 1, 0.995, 0.85), tried("a", 2, 0.98, 0.8, 0.96, 0.82)]
    runs += [tried("a", 3, 0.95, 0.7), tried("b", 1, 0.975, 0.81, gini_on_test=0.78), tried("c", 1, 0.5, 0.1)]
    league = pd.DataFrame(league_rows(gather(runs), Questions(), has_providers=False)).set_index(["max_loss", "method"])
    assert set(league["goal"]) == {"item exposure"} and len(league) == 9
    assert league["setting"].xs("a", level="method").tolist() == ["1", "2", "3"]
    assert list(league.index[league["outcome"] == NO_SETTING]) == [(0.01, "b"), (0.01, "c"), (0.03, "c"), (0.1, "c")]
    # Validation put a first. On test it is over the limit and behind b, and the table says both.
    leader, second = league.loc[0.03, "a"], league.loc[0.03, "b"]
    assert (leader["place"], leader["outcome"], leader["against"]) == (1, "over it on test", "b (weight 1)")
    assert list(leader[["value", "change", "loss", "difference"]]) == pytest.approx([0.82, -0.08, 0.04, 0.04])
    assert (second["place"], second["outcome"], second["p_holm"]) == (2, "within the limit", leader["p_holm"])
    assert second["change_low"] < -0.12 < second["change_high"] and np.isnan(league.loc[(0.01, "a"), "p_holm"])


def test_a_lead_over_a_sweep_that_ends_short_of_the_limit_is_no_finding():
    runs = [run(FULL, metrics={"gini": 0.9}), tried("ours", 2, 0.975, 0.7), tried("theirs", 1, 0.995, 0.85)]
    (verdict,) = (results := decided(runs, "league")).verdicts
    assert verdict.status == "too little evidence" and "Write `match`" in verdict.text
    ours, theirs = (entry(row, METRICS["gini"])[1] for row in results.table("league", max_loss=0.03).to_dict("records"))
    assert ours.mark == "top" and theirs.text.endswith("?")
    assert results.table("league", max_loss=0.03)["sweep_too_short"].tolist() == [False, True]


@pytest.mark.parametrize("seed", range(20))
def test_a_method_under_two_names_never_leads_itself(seed):
    rng = np.random.default_rng(seed)
    # Each further loss buys less, and the two sweeps try other strengths of the same method.
    losses = {name: np.sort(rng.uniform(0.001, 0.13, rng.integers(1, 6))) for name in "ab"}
    runs = [tried(name, lost, 1 - lost, 0.9 - lost**0.5) for name in losses for lost in losses[name]]
    rows = list(league_rows(gather([run(FULL, metrics={"gini": 0.9}), *runs]), Questions(), has_providers=False))
    cells = [entry(row, METRICS["gini"])[1] for row in rows]
    assert not any(cell.mark == "winner" or "†" in cell.text for cell in cells)


def test_a_better_method_at_the_same_cost_does_lead():
    runs = [run(FULL, metrics={"gini": 0.9}), tried("ours", 1, 0.971, 0.7), tried("theirs", 1, 0.972, 0.8)]
    assert decided(runs, "league").verdicts[0].status == "a real difference"


@pytest.mark.parametrize(
    ("women", "noise", "men", "status"),
    [(0.41, 0, 0.59, "holds"), (0.4, 0, 0.58, "at others' cost"), (0.42, 0.2, 0.605, "holds")],
)
def test_a_gap_is_closed_at_others_cost_only_if_they_lose(women, noise, men, status):
    labels, after = {"gender": ["F", "M"] * 50}, np.tile([women + noise, men, women - noise, men], 25)
    runs = [run(FULL, labels=labels, metrics={"ndcg_ratio": 0.4 / 0.6})]
    runs += [run(after, reranker="a", labels=labels, metrics={"ndcg_ratio": women / men})]
    (found,) = decided(runs, "trade_offs").answers
    assert found.status == found.row()["outcome"] == status


def test_the_audit_names_an_item_group_that_a_method_takes_out_of_every_list():
    repeats = [run(FULL), tried("a", 1, 0.99, 0.8), tried("b", 1, 0.99, 0.8)]
    for repeat, shares in zip(repeats, ([0.1, 0.9, 0], [0, 1, 0], [0.01, 0.99, 0]), strict=True):
        periods = {"part": "test", "side": "item", "grouping": "year", "group": ["old", "new", "never"]}
        repeat.groups = pd.concat([repeat.groups, pd.DataFrame(periods | {"exposure": shares})])
    ((_, finding),) = exposure_checks(gather(repeats))
    assert finding == "These are then in nobody's list: year old under ease with a (weight 1)."


def matched(method, limit, kept, gini):
    plan = {"match": limit, "reranker_params": {"weight": f"match {limit:.0%}"}}
    return run(FULL * kept, reranker=method, metrics={"gini": gini}, plan=plan)


@pytest.mark.parametrize(("stronger", "status"), [(0.6, "a real difference"), (0.85, "too little evidence")])
def test_a_matched_method_is_fairly_beaten_unless_it_has_overshot(stronger, status):
    runs = [run(FULL, metrics={"gini": 0.9}), matched("ours", 0.03, 0.9712, 0.7)]
    runs += [matched("theirs", 0.03, 0.9712, 0.706), matched("theirs", 0.1, 0.903, stronger)]
    assert decided(runs, "league").verdicts[0].status == status


def test_the_seeds_of_a_matched_method_are_one_run_although_each_has_its_own_search():
    plain = [run(FULL, seed=seed) for seed in (1, 2)]
    searched = [run(FULL, reranker="a", seed=seed, plan={"searches": [f"match_reranking/{seed}"]}) for seed in (1, 2)]
    assert [len(own.repeats) for own in gather(plain + searched)] == [2, 2]


def test_advice_names_a_run_that_gains_more_but_too_unsteadily_to_be_chosen():
    runs = [run(FULL, metrics={"gini": 0.9}), tried("steady", 1, 0.99, 0.85)]
    runs += [run(FULL * 0.99, reranker="wild", metrics={"gini": 0.7}, noise=0.15)]
    (verdict,) = decided(runs, "trade_offs").verdicts
    assert "Use steady" in verdict.answer and verdict.points["May be better"].startswith("wild gains more")
