"""The intervals of changes in the metrics of all lists together, by simulation.

Every trial draws new users. On a fixed split the seeds share their test rows and nearly all of their lists; on
re-drawn splits they share only the users' own levels. With 200 trials a rate of 5% has a standard error of 1.5%.
"""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from made_up import by_user, gather, plan_of
from scipy.sparse import csr_array

from recaudit import registry
from recaudit.method import build
from recaudit.metrics.exposure import Exposure
from recaudit.metrics.lists import Conventions
from recaudit.runs.repeat import Repeat
from recaudit.stats.jackknife import sample_weights

TRIALS, USERS, ITEMS, K = 200, 300, 120, 4
IDS = pd.Index([f"u{user:03}" for user in range(USERS)])
WEIGHTS = sample_weights(IDS)
ONE_EACH = csr_array(np.ones((USERS, 1)))
DESIGNS = pytest.mark.parametrize(
    ("seeds", "shared"), [(1, 0), (3, 0.98), (3, 0)], ids=["one seed", "fixed split", "re-drawn splits"]
)


def over_seeds(rng, seeds, shared, *shape):
    """Uniform numbers for each seed and user. A share of the users has the same ones in every seed."""
    own = rng.random((seeds, USERS, *shape))
    same = rng.random(USERS) < shared
    own[:, same] = own[0, same]
    return own


def sampled(names, **lists):
    """The samples of these metrics, and what chance does to them, for lists of which only these facts are known."""
    conventions = Conventions(None, "kept", 20, "binary", "equal_size", "catalogue")
    lists = SimpleNamespace(weights=WEIGHTS, item=IDS, conventions=conventions, **lists)
    metrics = {name: build(registry.METRICS[name], {}) for name in names}
    return SimpleNamespace(
        samples={name: metric.samples(lists) for name, metric in metrics.items()},
        chance={name: metric.chance(lists) for name, metric in metrics.items()},
    )


def difference(before, after, group=None):
    """Two arms from each seed's sampled metrics, and a function that gives the change in one of them."""
    group = np.zeros(USERS, int) if group is None else group
    users = pd.DataFrame({"part": "test", "user": IDS, "ndcg": 0.0})
    labels = pd.DataFrame({"kind": group}, index=IDS)
    groups = pd.DataFrame(
        {"part": "test", "side": "user", "grouping": "kind", "group": np.unique(group), "measured": True}
    )
    runs = [
        Repeat(
            plan_of(seed=seed, reranker=name),
            None,
            {"test": {metric: values[0] for metric, values in found.samples.items()} | {"users": USERS}},
            by_user(users),
            groups,
            labels,
            None,
            replicates={"test": {metric: values[1:] for metric, values in found.samples.items()}},
            chance={"test": found.chance},
        )
        for name, arm in (("none", before), ("changed", after))
        for seed, found in enumerate(arm)
    ]
    baseline, changed = gather(runs)
    return lambda metric: changed.minus(baseline, metric)


def gap_change(rng, seeds, shared, group, before, after):
    """`before` and `after` scale each user's chance of a hit. Four users in five have the same luck in both runs."""
    level, luck = rng.uniform(0.2, 0.8, USERS), over_seeds(rng, seeds, shared, 3)
    members = [np.flatnonzero(group == code) for code in np.unique(group)]

    def measure(hits):
        return sampled(["ndcg_ratio", "ugf_ndcg", "mad"], hits=hits[:, None], relevant=ONE_EACH, user_members=members)

    other_luck = np.where(luck[..., 1] < 0.8, luck[..., 0], luck[..., 2])
    arms = luck[..., 0] < level * before, other_luck < level * after
    return difference(*([measure(hits) for hits in arm] for arm in arms), group)


def rates(estimates, truths):
    """The share of intervals that miss the truth, for each metric."""
    return {
        name: np.mean([not found[name].low <= truth <= found[name].high for found in estimates])
        for name, truth in truths.items()
    }


@DESIGNS
@pytest.mark.parametrize("sizes", [(90, 210), (20, 20, 30, 50, 80, 100)], ids=["two groups", "six groups"])
def test_random_groups_show_no_change_in_fairness_even_where_accuracy_halves(seeds, shared, sizes):
    rng, group = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    truths = dict.fromkeys(["ndcg_ratio", "ugf_ndcg", "mad"], 0)
    changes = (gap_change(rng, seeds, shared, group, 1, 0.5) for _ in range(TRIALS))
    assert max(rates([{name: change(name) for name in truths} for change in changes], truths).values()) <= 0.07


@DESIGNS
def test_a_true_change_in_a_gap_is_covered_and_found(seeds, shared):
    rng, group = np.random.default_rng(0), np.repeat([0, 1], [120, 180])
    truths = {"ndcg_ratio": 0.4, "ugf_ndcg": -0.2}
    before, after = np.where(group, 1, 0.3), np.where(group, 1, 0.7)
    changes = (gap_change(rng, seeds, shared, group, before, after) for _ in range(TRIALS))
    estimates = [{name: change(name) for name in truths} for change in changes]
    assert max(rates(estimates, truths).values()) <= 0.08
    assert np.mean([found["ndcg_ratio"].low > 0 for found in estimates]) > 0.8


def exposure(luck, skew):
    """Each user gets K distinct items, the earlier ones more often."""
    item = np.argpartition(np.log(-np.log(luck)) + skew * np.log(np.arange(ITEMS) + 1), K, axis=1)[:, :K]
    shown = csr_array((np.ones(item.size), item.ravel(), np.arange(USERS + 1) * K), shape=(USERS, ITEMS))
    return sampled(
        ["gini", "coverage", "entropy", "rsp", "ugf_coverage"],
        shown=shown,
        exposure=Exposure.of(shown, WEIGHTS),
        excluded=0 * shown,
        in_catalogue=slice(None),
        item_membership=csr_array(np.eye(3)[np.arange(ITEMS) * 3 // ITEMS]),
        item_members=np.array_split(np.arange(ITEMS), 3),
        user_members=np.split(np.arange(USERS), [100]),
    )


@DESIGNS
@pytest.mark.parametrize("skew", [1.6, 1.3], ids=["no change", "a true change"])
def test_changes_in_exposure_are_covered(seeds, shared, skew):
    rng, estimates, names = np.random.default_rng(0), [], ["gini", "coverage", "entropy", "rsp"]
    for _ in range(TRIALS):
        luck = over_seeds(rng, seeds, shared, 2, ITEMS)
        other_luck = np.where(np.arange(USERS)[:, None] % 2, luck[:, :, 0], luck[:, :, 1])
        change = difference([exposure(one, 1.6) for one in luck[:, :, 0]], [exposure(one, skew) for one in other_luck])
        estimates.append({name: change(name) for name in [*names, "ugf_coverage"]})
    # These metrics depend on the number of users, so the truth is their mean change over samples of this size.
    truths = {name: np.mean([found[name].value for found in estimates]) if skew != 1.6 else 0 for name in names}
    assert max(rates(estimates, truths | {"ugf_coverage": 0}).values()) <= 0.07
    assert skew == 1.6 or np.mean([found["gini"].high < 0 for found in estimates]) > 0.9
