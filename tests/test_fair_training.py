"""The five kinds of fair training, and BPR's compiled loop."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.sparse import csr_array

from recaudit.context import Context, Known
from recaudit.models.adagrad import steps
from recaudit.models.base import Diverged, Training
from recaudit.models.bpr import BPR
from recaudit.models.ease import Ease
from recaudit.models.multivae import MultiVAE
from recaudit.models.nets.adversary import Adversary
from recaudit.models.weighting import RowWeights
from recaudit.privacy.inference import FOLDS, Attacker
from recaudit.stats.jackknife import sample_weights


def training(pairs, groups):
    users, items = (pd.Index([str(n) for n in range(size)]) for size in pairs.shape)
    known, matrix = Known(pd.DataFrame({"group": groups}, index=users)), csr_array(pairs.astype(np.float32))
    return Training(matrix, matrix, users, items, 1, Context(users=users, items=items, seed=1, known=known))


def two_tastes(users=300, items=80):
    """A fifth of the users form group b, which likes other items and is harder to predict."""
    rng, minority = np.random.default_rng(0), np.arange(users) % 5 == 0
    chance = np.where(minority[:, None], 2.5 / (np.arange(items)[::-1] + 10), 4 / (np.arange(items) + 5))
    pairs = rng.random((users, items)) < chance
    pairs[np.arange(users), np.arange(users) % items] = True
    return training(pairs, np.where(minority, "b", "a")), minority


DATA, MINORITY = two_tastes()


def scores(model):
    return model.fit(replace(DATA))(np.arange(len(DATA.users)))


def lists(model):
    return np.argsort(-np.where(DATA.matrix.toarray(), -np.inf, scores(model)), axis=1)[:, :10]


def rarity(model):
    return -DATA.matrix.sum(axis=0)[lists(model)].mean()


def minority_fit(model):
    """The minority's chance of ranking an own item above another, less the majority's."""
    ranks, own = scores(model).argsort(axis=1).argsort(axis=1), DATA.matrix.toarray()
    by_user = (ranks * own).sum(axis=1) / own.sum(axis=1)
    return by_user[MINORITY].mean() - by_user[~MINORITY].mean()


def secrecy(model):
    shown = np.zeros(DATA.matrix.shape)
    np.put_along_axis(shown, np.argsort(-scores(model), axis=1)[:, :10], 1, axis=1)
    attacker = Attacker(DATA.users, MINORITY.astype(int), sample_weights(DATA.users), 1)
    return -attacker.auc(csr_array(shown), csr_array(shown), attacker.parts(FOLDS))[0]


ADAM, ADAGRAD = {"lr": 0.03, "epochs": 30, "factors": 4}, {"optimizer": "adagrad", "epochs": 30, "factors": 4}


@pytest.mark.parametrize(
    ("kind", "base", "key", "goal"),
    [
        (Ease, {"l2": 50}, "popularity_power", rarity),
        (Ease, {"l2": 50}, "group_weight", minority_fit),
        *((BPR, base, "inverse_propensity", rarity) for base in (ADAM, ADAGRAD)),
        *((BPR, base, "robust", minority_fit) for base in (ADAM, ADAGRAD)),
        (MultiVAE, {"lr": 0.003, "epochs": 300, "hidden": 32, "latent": 8}, "adversary", secrecy),
    ],
)
def test_neutral_at_zero_repeatable_and_better_at_its_goal_along_the_sweep(kind, base, key, goal):
    plain, *swept = (kind(**base, **{key: value}) for value in [0, *kind.default_sweep[key]])
    assert (scores(plain) == scores(kind(**base))).all() and (scores(swept[0]) == scores(swept[0])).all()
    reached = [goal(model) for model in (plain, *swept)]
    assert all(later >= earlier for earlier, later in pairwise(reached)) and reached[-1] > reached[0], reached


@pytest.mark.parametrize("shape", [(40, 12), (12, 40)])
def test_eases_variants_are_the_weighted_closed_form(shape):
    x = (np.random.default_rng(0).random(shape) < 0.5).astype(float)
    small = np.arange(shape[0]) % 4 == 0
    # At β = 1, a quarter of the users weigh as much as the other three quarters.
    inverse = np.linalg.inv(x.T @ (np.where(small, 2, 2 / 3)[:, None] * x) + 5 * np.eye(shape[1]))
    expected = x @ (np.eye(shape[1]) - inverse / inverse.diagonal()) / x.sum(axis=0) ** 0.3
    scorer = Ease(l2=5, group_weight=1, popularity_power=0.3).fit(training(x, small.astype(str)))
    assert np.allclose(scorer(np.arange(shape[0])), expected, atol=1e-5)


def test_row_weights_by_hand():
    data, user = training(np.array([[1, 1, 0], [1, 0, 1], [1, 0, 0], [1, 0, 0]]), ["a", "b", "b", None]), np.arange(4)
    # Four rows weigh 1/2 and two weigh 1, whose mean is 2/3.
    assert RowWeights(data, 0.5, 0).of(user[:3], np.arange(3)) == pytest.approx([0.75, 1.5, 1.5])
    weights = RowWeights(data, 0, 30)
    weights.update(user[:2], np.array([1.0, 0.0]))
    # a's running loss is 0.1, and the batch is a third of an epoch. The groups have two rows and three.
    assert weights.of(user, user * 0) == pytest.approx([*(np.array([np.e, 1, 1]) * 5 / (2 * np.e + 3)), 1])


def test_the_adversarys_gradient_is_reversed_for_the_encoder_alone():
    adversary, latent = Adversary(pd.Series(["a", "b", "b", None]), 3, 7), torch.randn(4, 3, requires_grad=True)
    losses = -adversary.layers(latent).log_softmax(dim=1)
    expected = (losses[0, 0] + (losses[1, 1] + losses[2, 1]) / 2) / 2
    wanted = [latent, adversary.layers[0].weight]
    ours, theirs = (torch.autograd.grad(loss, wanted) for loss in (adversary.loss(latent, np.arange(4)), expected))
    assert torch.allclose(ours[0], -7 * theirs[0], atol=1e-6) and torch.allclose(ours[1], theirs[1], atol=1e-6)


def test_a_compiled_step_follows_autograds_gradient():
    table = torch.randn(3, 5, generator=torch.Generator().manual_seed(0), requires_grad=True)
    (2 * torch.nn.functional.softplus(-table[0] @ (table[1] - table[2])) + 0.3 * table.square().sum() / 2).backward()
    expected = table - 0.2 * table.grad / (0.1 + table.grad.square().mean(dim=1, keepdim=True)).sqrt()
    found = table.detach().numpy().copy()
    steps(found, np.full(3, 0.1, np.float32), np.array([[0, 1, 2]], np.int32), np.full(1, 2, np.float32), 0.2, 0.3)
    assert np.allclose(found, expected.detach(), atol=1e-6)


def test_the_compiled_loop_notices_divergence():
    with pytest.raises(Diverged):
        scores(BPR(optimizer="adagrad", lr=1e30))
