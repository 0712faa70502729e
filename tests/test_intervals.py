"""Coverage and false positives, by simulation. With 1,000 trials a rate of 5% has a standard error of 0.7%."""

import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from recaudit.runs.run import lead
from recaudit.stats.intervals import Estimate, between_groups, holm, jackknife_terms, over_users, share_of

TRIALS = 1000


def study(rng, seeds=3, seed_effect=0.0, sampled=1.0, users=200):
    """Skewed scores with mean 0.2: a user's own level, a seed's, and noise."""
    values = rng.exponential(0.1, users) + rng.exponential(0.1, (seeds, users)) + rng.normal(0, seed_effect, (seeds, 1))
    return np.where(rng.random(values.shape) < sampled, values, np.nan)


def coverage(truth, estimate):
    rng = np.random.default_rng(0)
    return np.mean([found.low <= truth <= found.high for found in (estimate(rng) for _ in range(TRIALS))])


@pytest.mark.parametrize(
    "design",
    [
        {"seeds": 1},
        {},
        {"seed_effect": 0.02},
        {"seed_effect": 0.2},
        {"seed_effect": 0.02, "sampled": 0.3},
        {"seeds": 2, "seed_effect": 0.03},
    ],
)
def test_a_mean_is_covered_over_users_and_seeds(design):
    assert 0.93 <= coverage(0.2, lambda rng: over_users(study(rng, **design))) <= 0.995


def test_users_alone_would_not_cover_seed_variation():
    assert coverage(0.2, lambda rng: over_users(study(rng, seed_effect=0.05).mean(axis=0)[None])) < 0.6


def test_a_share_is_covered():
    def estimate(rng):
        full = study(rng, seeds=1)
        return share_of(full * rng.uniform(0.6, 1, full.shape), full)

    assert 0.93 <= coverage(0.8, estimate) <= 0.97


def test_a_signed_gap_is_covered():
    small = np.tile(np.arange(200) < 40, (3, 1))
    assert 0.93 <= coverage(0.05, lambda rng: between_groups(study(rng) + 0.05 * small, small, ~small)) <= 0.995


def test_the_jackknife_of_a_mean_is_its_t_interval():
    values = np.random.default_rng(0).random(12)
    replicates = np.array([np.delete(values, left_out).mean() for left_out in range(12)])
    found = over_users(jackknife_terms(values.mean(), replicates)[None])
    assert (found.low, found.high) == pytest.approx(tuple(stats.ttest_1samp(values, 0).confidence_interval()))


def test_one_seed_gives_the_paired_t_test():
    first, second = study(np.random.default_rng(1), seeds=2)
    expected, found = stats.ttest_rel(first, second), over_users((first - second)[None])
    assert (found.p, found.low, found.high) == pytest.approx((expected.pvalue, *expected.confidence_interval()))


def test_holm_by_hand_and_its_family_error():
    assert holm(np.array([0.01, np.nan, 0.04, 0.03])) == pytest.approx([0.03, np.nan, 0.06, 0.06], nan_ok=True)
    rng = np.random.default_rng(0)
    p = rng.random(30) ** 4
    assert holm(p) == pytest.approx(multipletests(p, method="holm")[1])
    families = [[over_users(study(rng, seed_effect=0.02) - study(rng)).p for _ in range(4)] for _ in range(200)]
    assert np.mean([min(holm(np.array(family))) < 0.05 for family in families]) <= 0.05


def test_equal_methods_rarely_have_a_winner():
    rng, winners = np.random.default_rng(0), []
    for _ in range(400):
        best, *others = sorted((study(rng, seeds=1) for _ in range(3)), key=np.mean, reverse=True)
        winners.append(lead(over_users(best - other) for other in others) == "real")
    assert np.mean(winners) <= 0.05
    assert [lead([Estimate(1.0, 0.1, 50)]), lead([Estimate(1.0)])] == ["real", "untested"]
