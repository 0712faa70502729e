"""The attackers, on data where the truth is known."""

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.preprocessing import normalize
from support import rows

from recaudit.api import evaluate, minimize
from recaudit.pairs import distinct
from recaudit.privacy.inference import FOLDS, Attacker, folds_of, guessable
from recaudit.privacy.linkage import singled_out
from recaudit.privacy.logistic import logistic_scores
from recaudit.privacy.rows import attack
from recaudit.stats.intervals import jackknife_terms, over_users
from recaudit.stats.jackknife import sample_weights

USERS = pd.Index([f"u{n}" for n in range(300)])
WEIGHTS = sample_weights(USERS)


def leak_auc(items, users, codes, weights, seed):
    attacker = Attacker(users, codes, weights, seed)
    return attacker.auc(items, items, attacker.parts(FOLDS))


def population(seed, groups=2, lean=0.0):
    """Each group has five items that its members have with an added chance of `lean`."""
    rng = np.random.default_rng(seed)
    codes = rng.integers(groups, size=len(USERS))
    chance = 0.15 + lean * (np.arange(60) // 5 == codes[:, None])
    return csr_array((rng.random(chance.shape) < chance).astype(float)), codes


def test_random_labels_leak_nothing_and_the_interval_says_so():
    found = [leak_auc(items, USERS, codes, WEIGHTS, 1) for items, codes in map(population, range(60))]
    estimates = [over_users(jackknife_terms(samples[0], samples[1:])[None]) for samples in found]
    assert np.mean([one.value for one in estimates]) == pytest.approx(0.5, abs=0.015)
    assert np.mean([one.low <= 0.5 <= one.high for one in estimates]) >= 0.9


@pytest.mark.parametrize("groups", [2, 4])
def test_planted_labels_are_found(groups):
    items, codes = population(0, groups, lean=0.75)
    assert leak_auc(items, USERS, codes, WEIGHTS, 1)[0] > 0.98


@pytest.mark.parametrize("groups", [2, 3])
def test_the_attacker_is_scikit_learns(groups):
    items, codes = population(3, groups, lean=0.15)
    x, fold, scores = normalize(items), folds_of(USERS, codes, 1), []
    for group in range(groups):
        for test in (fold == number for number in range(5)):
            model = LogisticRegression(C=1, tol=1e-8).fit(x[~test], codes[~test] == group)
            scores.append(roc_auc_score(codes[test] == group, model.decision_function(x[test])))
    assert 0.6 < np.mean(scores) == pytest.approx(leak_auc(items, USERS, codes, WEIGHTS, 1)[0], abs=0.002)


@pytest.mark.parametrize(
    ("users", "share", "lean"), [(20_000, 0.5, 0.9), (20_000, 0.0005, 0.9), (12, 0.5, 0), (500, 0.1, 0.05)]
)
def test_the_regression_converges_on_separable_rare_and_tiny_groups(users, share, lean):
    rng = np.random.default_rng(users)
    labels = np.arange(users) < share * users
    x = csr_array(normalize(rng.random((users, 30)) < 0.05 + lean * (np.arange(30) // 5 == labels[:, None])))
    learns = np.column_stack([np.arange(users) % 5 != fold for fold in range(2)])
    scores = logistic_scores(x, np.column_stack([labels, labels]), learns, x)
    for ours, own in zip(scores.T, learns.T, strict=True):
        theirs = LogisticRegression(C=1, tol=1e-12, solver="newton-cholesky").fit(x[own], labels[own])
        assert ours == pytest.approx(theirs.decision_function(x), abs=1e-3)


def test_users_without_rows_leak_nothing_and_one_group_gives_no_figure():
    items, codes = population(0)
    assert leak_auc(csr_array(items.shape), USERS, codes, WEIGHTS, 1)[0] == 0.5
    assert np.isnan(leak_auc(items, USERS, codes * 0, WEIGHTS, 1)).all()


def test_activity_and_small_groups_are_not_guessed():
    labels = pd.Series(["a"] * 6 + ["b"] * 6 + ["c", None], name="gender")
    assert guessable(labels, 1).tolist() == [0] * 6 + [1] * 6 + [-1, -1]
    assert set(guessable(labels.rename("activity"), 1)) == {-1}


def test_singled_out_by_hand():
    train = rows("a:x a:y a:z b:x b:y c:y c:w d:x e:z back:w back:z")
    # a's x and z occur together for nobody else. b's are both a's, c's w is also back's, and d keeps nothing.
    kept = rows("a:x a:z b:x b:y c:w e:z back:w back:z")
    audience, group = pd.Index(list("abcde")), pd.Series("F", distinct(train["user"]), name="gender")
    assert attack(train, kept, audience, group, 1, 1).samples["singled_out"][0] == 1 / 5
    assert attack(train, train, audience, group, 1, 1).samples["singled_out"][0] == 2 / 5


def test_singled_out_agrees_with_comparing_all_sets():
    rng = np.random.default_rng(0)
    train = rng.random((80, 12)) < 0.4
    kept = train & (rng.random(train.shape) < 0.7)
    expected = [own.any() and (train >= own).all(axis=1).sum() == 1 for own in kept]
    found = singled_out(csr_array(kept), csr_array(train), np.arange(80), np.zeros(80, bool))
    assert found.tolist() == expected and 0 < sum(expected) < 80


def frame_of(items):
    user, item = items.nonzero()
    return pd.DataFrame({"user": USERS[user], "item": item.astype(str)})


def test_nobody_hides_behind_a_crawler():
    train, group = frame_of(population(0)[0]), pd.Series("F", USERS, name="gender")
    crawled = pd.concat([train, pd.DataFrame({"user": "bot", "item": train["item"].unique()})])
    alone, beside = (attack(rows, train, USERS, group, 1, 1).samples["singled_out"][0] for rows in (train, crawled))
    assert alone == beside > 0.8


def leaks(train, labels, n):
    """What the API measures of the rows that `least_revealing` keeps."""
    test = train.drop_duplicates("user").assign(item="new")
    kept = minimize(train, "least_revealing", n=n, user_groups=labels)
    return evaluate(train.assign(score=1.0), train, test, kept=kept, user_groups=labels).metrics


def test_rows_that_were_balanced_over_the_groups_do_not_seem_safer_than_guessing():
    found = [leaks(frame_of(items), pd.Series(codes, USERS), 4) for items, codes in map(population, range(20))]
    assert np.mean([own["leak_auc"] for own in found]) == pytest.approx(0.5, abs=0.02)
    assert np.isnan(found[0]["leak_auc_lists"])


def test_least_revealing_on_a_thousand_users_of_movielens(real_data):
    ratings, users = (
        pd.read_csv(real_data / f"ml-1m/{name}.dat", sep=":", header=None, usecols=[0, 2], names=None)
        for name in ("ratings", "users")
    )
    gender = users.set_index(0)[2].sample(1000, random_state=0)
    train = ratings.set_axis(["user", "item"], axis=1).query("user in @gender.index")
    shuffled = pd.Series(np.random.default_rng(0).permutation(gender), gender.index)
    assert leaks(train, gender, 40)["leak_auc"] == pytest.approx(0.62, abs=0.03)
    assert leaks(train, shuffled, 40)["leak_auc"] == pytest.approx(0.5, abs=0.03)
