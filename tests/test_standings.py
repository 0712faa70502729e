"""The order of strategies and of models over a whole grid, on made-up runs."""

import made_up
import numpy as np
import pytest
from made_up import gather

from recaudit.replication.orders import orders
from recaudit.replication.rankings import robustness_table, standing_table


def run(model, strategy, n, ndcg, tied=0.0, distance=np.nan):
    return made_up.run(ndcg, model=model, intervention=strategy, n=n, tied=tied, metrics={"distance": distance})


def standing(runs, question, measure):
    return standing_table(gather(runs)).query("question == @question and measure == @measure")


def test_by_hand_with_a_tied_cell_left_out_for_every_strategy():
    runs = [
        run("ease", "full", None, [0.4, 0.6, 0.5]),
        run("ease", "old", 1, [0.9, 0.9, 0.9]),
        run("ease", "new", 1, [0.0, 0.0, 0.0], tied=1.0),
        run("ease", "old", 3, [0.1, 0.2, 0.0]),
        run("ease", "new", 3, [0.3, 0.41, 0.19]),
    ]
    kept = standing(runs, "strategy", "kept")
    assert kept["name"].tolist() == ["new", "old"] and kept["value"].tolist() == pytest.approx([0.6, 0.2])
    # Three users differ widely, but each gains about 0.2: pairing makes the lead real with one seed.
    assert kept["cells"].tolist() == [1, 1] and kept["lead"].iloc[0] == "real"


def test_models_that_keep_the_same_share_rarely_have_a_winner():
    rng, leads = np.random.default_rng(0), []
    for _ in range(200):
        runs = []
        for model, level in (("weak", 0.1), ("strong", 0.3)):
            # Nearly all the noise is in `full`, the share's denominator.
            runs.append(run(model, "full", None, rng.exponential(level, 100)))
            runs.append(run(model, "new", 3, rng.normal(level / 2, 0.001, 100)))
        leads.append(standing(runs, "model", "kept")["lead"].iloc[0])
    assert 0.01 <= leads.count("real") / len(leads) <= 0.1


def test_robustness_is_judged_at_every_n_among_the_models_that_ties_never_decide():
    runs = []
    for model, tied, at_one, at_three in (("knn", 1, 0.0, 0.1), ("bpr", 0, 0.8, 0.2), ("gcn", 0, 0.3, 0.3)):
        runs.append(run(model, "full", None, [0.4, 0.6]))
        runs += [run(model, "new", 1, [0.1, 0.2], tied, at_one), run(model, "new", 3, [0.2, 0.3], 0, at_three)]
    arms = gather(runs)
    every_n, shared, *_ = orders(arms, {"robustness": robustness_table(arms), "standings": standing_table(arms)})[
        "model"
    ]
    assert every_n.order == [("gcn", 0.3), ("bpr", 0.5)]
    assert shared.order == [("knn", 0.1), ("bpr", 0.2), ("gcn", 0.3)]
