"""Successive halving stops the settings that have clearly lost, and leaves the winner's fit as it would have been."""

from functools import partial
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import torch

from recaudit import registry
from recaudit.config.load import load
from recaudit.method import build
from recaudit.models import halving
from recaudit.models.bpr import BPR
from recaudit.models.gradient import Gradient
from recaudit.models.multivae import MultiVAE
from recaudit.models.nets import loop
from recaudit.models.training import prepare
from recaudit.models.tuning import Search
from recaudit.pairs import distinct
from recaudit.protocol.seen import Rows


def training():
    rng = np.random.default_rng(0)
    pairs = [(f"u{u}", f"i{u % 3 * 20 + i}") for u in range(60) for i in rng.choice(20, 10, replace=False)]
    rows = pd.DataFrame(pairs, columns=["user", "item"])
    valid = rows.iloc[::5]
    train = rows.drop(valid.index)
    rules = {"positive_threshold": None, "train_on": "all", "exclude_seen": "kept"}
    return prepare(Rows(train, valid, valid.iloc[:0], train), distinct(train["user"]), 1, "model", **rules)[0]


class Scripted(Gradient):
    """Its score rises in a straight line to `top`, which it reaches after `takes` epochs."""

    plan: tuple[float, int]
    fails: int | None = None

    def learner(self, data):
        return Line(*self.plan, self.fails if self.plan[0] == 1 else None)


class Line:
    epoch_steps = 5

    def __init__(self, top, takes, fails):
        self.top, self.takes, self.fails, self.epochs = top, takes, fails, 0

    def epoch(self):
        self.epochs += 1
        return self.epochs != self.fails

    def scorer(self):
        return self.top * min(self.epochs / self.takes, 1)

    def state(self):
        return self.epochs

    def restore(self, state):
        self.epochs = state


def scripted(plans, halves=True, trials=None, **fixed):
    data = training()
    data.validate = lambda score: score
    search = Search(lambda settings: Scripted(**settings, **fixed, patience=40), data, halves)
    winner, score = search.run({"plan": plans}, trials)
    return winner["plan"], score, search.trials


def test_a_slow_starter_wins_and_those_that_have_stalled_stop_after_the_first_round():
    # After eight checks, the last has 0.2 against 0.5, and has gained 0.1 in the last four.
    winner, score, trials = scripted([(0.5, 2), (0.4, 2), (0.3, 2), (0.8, 32)])
    assert (winner, score) == ((0.8, 32), 0.8)
    assert [trial.notes["epochs"] for trial in trials] == [32, 8, 8, 72]
    assert [trial.stopped for trial in trials] == [True, True, True, False]
    assert [trial.valid_ndcg for trial in trials] == [0.5, 0.4, 0.3, 0.8]


def test_multivaes_first_round_outlasts_a_plateau(monkeypatch):
    def resting(line):
        """The better fit stays at 0.1 until its tenth check."""
        return 0.5 if line.top == 0.5 else float(np.interp(line.epochs, [10, 32], [0.1, line.top]))

    monkeypatch.setattr(Line, "scorer", resting)
    assert scripted([(0.5, 2), (0.8, 32)])[1] == 0.5
    monkeypatch.setattr(Scripted, "first_round", MultiVAE.first_round)
    assert scripted([(0.5, 2), (0.8, 32)])[1] == 0.8


def test_without_halving_every_setting_trains_to_its_end():
    _, _, trials = scripted([(0.5, 2), (0.4, 2), (0.8, 32)], halves=False)
    assert [(trial.notes["epochs"], trial.stopped) for trial in trials] == [(42, False), (42, False), (72, False)]


def test_at_most_half_go_on_and_the_leader_is_among_them():
    curves = {0: [0.5, 0.5], 1: [0.1, 0.3], 2: [0.1, 0.4], 3: [0.1, 0.2], 4: [0.1, 0.35]}
    assert halving.survivors(curves, -1) == [0, 2, 4]
    assert halving.survivors(curves, 2) == [2]


def test_the_stopped_settings_train_again_if_the_leader_diverges():
    winner, score, trials = scripted([(1, 2), (0.4, 2), (0.3, 2)], fails=20)
    assert (winner, score) == ((0.4, 2), 0.4)
    assert [(bool(trial.diverged), trial.stopped) for trial in trials] == [(True, False), (False, False), (False, True)]


def test_a_bayesian_search_stops_a_fit_that_cannot_reach_the_best_so_far():
    winner, _, trials = scripted([(0.5, 2), (0.2, 2)], trials=8)
    assert winner == (0.5, 2)
    first_best = [trial.settings["plan"] for trial in trials].index(winner)
    later = [trial for trial in trials[first_best:] if trial.settings["plan"] != winner]
    assert later and all(trial.stopped and trial.notes["epochs"] == 8 for trial in later)


def test_fits_too_large_to_take_turns_are_raced_against_the_best_so_far(monkeypatch):
    monkeypatch.setattr(halving, "HEAT_BYTES", 0)
    _, _, trials = scripted([(0.4, 2), (0.5, 2), (0.3, 2)])
    assert [trial.stopped for trial in trials] == [False, False, True]


def test_a_search_asks_for_the_memory_of_all_the_fits_that_take_turns():
    grid = [BPR()] * 9
    small, large = (BPR().memory(1000, 1000, rows) for rows in (10**4, 10**8))
    assert halving.search_memory(grid, 1000, 1000, 10**4) == 9 * small
    assert halving.heat_size(grid, 1000, 1000, 10**8) == 1
    assert halving.search_memory(grid, 1000, 1000, 10**8) == 2 * large


@pytest.mark.parametrize(
    ("name", "fixed"), [("bpr", {}), ("bpr", {"optimizer": "adagrad"}), ("lightgcn", {}), ("multivae", {"noise": 1})]
)
def test_the_winner_is_the_fit_that_its_settings_give_alone(name, fixed):
    make, users = partial(build, registry.MODELS[name]), np.arange(60)
    space = {key: [value] for key, value in (fixed | {"epochs": 40, "min_steps": 1}).items()}
    search = Search(make, training(), halving=True)
    winner, scorer = search.run(space | {"lr": [1e-7, 0.01, 0.02, 0.03]}, None)
    assert any(trial.stopped for trial in search.trials)
    np.testing.assert_array_equal(scorer(users), make(winner).fit(training())(users))


def test_fits_that_take_turns_keep_their_own_draws_on_a_gpu(monkeypatch):
    # A second generator on the CPU stands in for the GPU's.
    gpu = torch.Generator()
    monkeypatch.setattr(torch.cuda, "default_generators", (gpu,))
    monkeypatch.setattr(loop, "start", lambda data: gpu.manual_seed(data.seed))

    def learner(drawn):
        def batches(rng):
            drawn.append(torch.rand(1, generator=gpu).item())
            return iter(())

        net = SimpleNamespace(weights=[], epoch_steps=1, batches=batches)
        return loop.NetLearner(lambda: net, 0.1, SimpleNamespace(seed=1, device="cuda"))

    first, second = [], []
    for fit in [learner(first), learner(second)] * 2:
        fit.epoch()
    assert first == second and first[0] != first[1]


def test_a_subclass_with_its_own_fit_is_trained_by_it():
    class Own(BPR):
        def fit(self, data):
            data.notes["own"] = True
            return super().fit(data)

    search = Search(lambda settings: Own(**settings), training(), halving=True)
    search.run({"lr": [1e-7, 0.01], "epochs": [12], "min_steps": [1]}, None)
    assert all(trial.notes["own"] and not trial.stopped for trial in search.trials)


def test_the_published_grids_are_tried_in_full():
    studies = load({}).studies
    assert studies["minimization"].halving and not studies["minimization-published"].halving
