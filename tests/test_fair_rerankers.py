"""One contract that every re-ranker passes, and the newer ones by hand or by brute force."""

from dataclasses import replace
from functools import cache
from itertools import combinations, pairwise

import numpy as np
import pandas as pd
import pytest
from scipy.optimize import linprog, minimize
from scipy.sparse import csr_array, eye_array, hstack, vstack
from scipy.special import gammaln

from recaudit import registry
from recaudit.context import Context, Known, Validation
from recaudit.method import build
from recaudit.metrics.exposure import Exposure
from recaudit.metrics.fairness import miscalibration
from recaudit.protocol.categories import mix
from recaudit.protocol.items import ItemFacts
from recaudit.protocol.pool import Pool
from recaudit.rerankers.pmmf import projected

K = 10


def setting(item, score, groups, popularity=None, provider=None, categories=None, kept=None, hits=None):
    """Items of the group `t` are the tail. Users are F and M in turn, and F did worse on validation."""
    item, count = np.array(item), len(groups)
    users, items = pd.Index([f"u{n}" for n in range(len(item))]), pd.Index([f"i{n}" for n in range(count)])
    facts = pd.DataFrame({"popularity": 1 if popularity is None else popularity}, index=items)
    facts["popularity_group"] = np.where(np.array(list(groups)) == "t", "tail", "head")
    facts["lean"] = np.resize(np.array(["F", "M", None]), count)
    if provider is not None:
        facts["provider"] = list(provider)
    labels = pd.DataFrame({"item": items, "category": categories or list(groups)})
    labels = labels.assign(category=labels["category"].map(list)).explode("category")
    described = ItemFacts(facts, pd.DataFrame({"group": list(groups)}, index=items), labels)
    pool, gender = Pool(users, items, item, np.array(score, float)), np.resize(["F", "M"], len(users))
    hits = np.broadcast_to(np.arange(item.shape[1]) < 3 if hits is None else hits, item.shape)
    by_user = pd.DataFrame({"ndcg": np.where(gender == "F", 0.1, 0.3)}, index=users)
    validation = Validation(by_user, pool.frame().assign(hit=hits[item >= 0]))
    known = Known(pd.DataFrame({"gender": gender}, index=users), described, validation)
    kept = csr_array(np.ones((len(users), count)) if kept is None else np.array(kept, float))
    return pool, Context(users=users, items=items, seed=1, known=known, kept=kept)


@cache
def skewed(users=300, items=150, depth=50, providers=None):
    """Scores favour the popular items, as a model's do."""
    rng = np.random.default_rng(0)
    popularity = 1000 // (np.arange(items) + 10)
    scores = np.log(popularity) + rng.normal(0, 0.35, (users, items))
    item = np.argsort(-scores, axis=1)[:, :depth]
    groups, categories = (
        "a" * 12 + "b" * 18 + "t" * (items - 30),
        [f"{n % 5}{n % 3}"[: 1 + n % 2] for n in range(items)],
    )
    categories = ["".join(set(own)) for own in categories]
    provider = providers and rng.integers(providers, size=items).astype(str)
    kept = rng.random((users, items)) < popularity / 250
    return setting(item, np.take_along_axis(scores, item, axis=1), groups, popularity, provider, categories, kept)


def rerank(name, pool, context, k=K, **settings):
    return build(registry.RERANKERS[name], settings).apply(pool, k, context).item


def shown(lists, context):
    return csr_array((np.ones(lists.size), (np.repeat(range(len(lists)), K), lists.ravel())), context.kept.shape)


def evenness(lists, context):
    return -Exposure(shown(lists, context).sum(axis=0)[None], context.kept.shape[1]).gini().item()


def tail_share(lists, context):
    return context.tail[lists].mean()


def least_met_target(lists, context):
    exposure = pd.Series(shown(lists, context).sum(axis=0), context.items).groupby(context.item_group).sum()
    return (exposure / context.item_facts["popularity"].groupby(context.item_group).sum()).min()


def closeness_to_training(lists, context):
    exposure, rows = shown(lists, context).sum(axis=0), context.item_facts["popularity"].to_numpy()
    return -abs(exposure / exposure.sum() - rows / rows.sum()).sum()


def calibration(lists, context):
    return -np.nanmean(miscalibration(*(mix(own, context.categories) for own in (context.kept, shown(lists, context)))))


def variety(lists, context):
    return (shown(lists, context) @ context.categories).count_nonzero(axis=1).mean() - np.mean(
        (mix(shown(lists, context), context.categories) ** 2).sum(axis=1)
    )


GOALS = {
    **dict.fromkeys(["equity", "balance", "fairrec"], evenness),
    **dict.fromkeys(["fair", "cpfair", "xquad", "detconstsort", "elastic"], tail_share),
    "pmmf": least_met_target,
    "min_regularizer": closeness_to_training,
    "calibration": calibration,
    "mmr": variety,
}
EVERY = pytest.mark.parametrize("name", registry.RERANKERS)


def main_sweep(name):
    return next(iter(build(registry.RERANKERS[name], {}).default_sweep.items()))


@EVERY
def test_lists_are_k_distinct_candidates_as_far_as_the_pool_goes_and_repeat(name):
    pool, context = skewed()
    item = pool.item.copy()
    item[0, 3:], item[1], item[2, K:] = -1, -1, -1
    pool = replace(pool, item=item)
    lists = rerank(name, pool, context)
    for candidates, chosen in zip(item.tolist(), lists.tolist(), strict=True):
        length = min(K, sum(own >= 0 for own in candidates))
        assert len(set(chosen[:length]) & set(candidates) - {-1}) == length and set(chosen[length:]) <= {-1}
    assert (lists == rerank(name, pool, replace(context))).all() and (lists != item[:, :K]).any()


@EVERY
def test_the_neutral_setting_changes_nothing(name):
    pool, context = skewed()
    neutral = {"own": 0, "other": 0, "neutral": 0} if name == "quota" else {main_sweep(name)[0]: 0}
    assert (rerank(name, pool, context, **neutral) == pool.item[:, :K]).all()


@pytest.mark.parametrize("name", [name for name in registry.RERANKERS if name != "quota"])
def test_its_own_goal_improves_along_its_default_sweep(name):
    (pool, context), (key, values) = skewed(), main_sweep(name)
    reached = [GOALS[name](rerank(name, pool, context, **{key: value}), context) for value in [0, *values]]
    assert all(later >= earlier for earlier, later in pairwise(reached)) and reached[-1] > reached[0], reached


def flow_optimum(scores, owner, weight):
    """Solve the min-cost flow as a linear program: each user sends K units, and an owner's j-th costs ln j."""
    (users, depth), owners = scores.shape, owner.max() + 1
    capacity = np.bincount(owner.ravel())
    unit_owner, nth = np.repeat(range(owners), capacity), np.concatenate([np.arange(size) + 1 for size in capacity])
    sends = csr_array(eye_array(users, format="csr")[np.repeat(range(users), depth)].T)
    arrives, leaves = (eye_array(owners, format="csr")[own].T for own in (owner.ravel(), unit_owner))
    rules = vstack([hstack([sends, csr_array((users, len(nth)))]), hstack([arrives, -leaves])])
    cost = np.append(-scores.ravel(), weight * np.log(nth))
    return -linprog(cost, A_eq=rules, b_eq=np.append(np.full(users, K), np.zeros(owners)), bounds=(0, 1)).fun


@pytest.mark.parametrize(("providers", "weight"), [(None, 0.1), (None, 0.3), (20, 0.2)])
def test_balance_reaches_99_percent_of_the_exact_optimums_gain(providers, weight):
    pool, context = skewed(120, 100, 40, providers)
    method = build(registry.RERANKERS["balance"], {"weight": weight})
    scores, owner = method.scores(pool), context.provider_code[pool.item]

    def value(places):
        exposure = np.bincount(np.take_along_axis(owner, places, axis=1).ravel())
        return np.take_along_axis(scores, places, axis=1).sum() - weight * gammaln(exposure + 1).sum()

    before, found = value(np.tile(range(K), (120, 1))), value(method.choose(pool, K, context))
    assert 0.99 <= (found - before) / (flow_optimum(scores, owner, weight) - before) <= 1 + 1e-9


def counts(name, users, score, groups, k=1, **settings):
    """How often each item is recommended to this many users who are all alike."""
    given = {key: settings.pop(key) for key in ("popularity", "provider") if key in settings}
    pool, context = setting([range(len(score))] * users, [score] * users, groups, **given)
    return np.bincount(rerank(name, pool, context, k, **settings).ravel(), minlength=len(score)).tolist()


def test_min_regularizer_by_hand():
    # Each target is 2 of the 4 users. The first item's lead of 0.3 outlasts a lead in exposure of 1, at 0.2, but not 2.
    assert counts("min_regularizer", 4, [1, 0.7], "aa", weight=0.4, scale="raw") == [3, 1]
    assert counts("min_regularizer", 4, [1, 0.7], "aa", weight=0.4, scale="raw", provider="pp") == [4, 0]


def test_elastic_by_hand():
    # The tax on a is (1 − √(v_b ÷ v_a)) ÷ 2: 0.146 after one user and 0.211 after two. After b's turn it is 0.113.
    assert counts("elastic", 3, [1, 0.8], "ab", weight=1, scale="raw") == [2, 1]
    assert counts("elastic", 2, [1, 0.8], "ab", weight=1, scale="raw") == [2, 0]


def test_pmmf_keeps_to_its_budgets_by_hand():
    # With prices that cannot move, a's budget is 8 × 1.5 × 1/4 = 3 places.
    assert counts("pmmf", 8, [1, 0], "ab", popularity=[1, 3], rate=1e-9) == [3, 5]


def test_pmmfs_first_step_by_hand():
    # ρ is 0.75 for both. After the first user the gradients are (0.5 ÷ 2 − 1, 1.5 ÷ 2), so each price moves by
    # 0.1 ÷ √2 × 0.75 ÷ 0.75² = 0.094. The limit then cuts b's bonus to 0.03 ÷ 0.75, which leaves a margin of 0.134.
    how = {"weight": 0.03, "rate": 0.1, "momentum": 0, "scale": "raw"}
    assert counts("pmmf", 2, [1, 0.87], "ab", **how) == [1, 1] and counts("pmmf", 2, [1, 0.86], "ab", **how) == [2, 0]


@pytest.mark.parametrize("seed", range(4))
def test_pmmfs_projection_is_a_solvers(seed):
    values = np.random.default_rng(seed).normal(size=4)
    subsets = [list(own) for size in range(1, 5) for own in combinations(range(4), size)]
    rules = [{"type": "ineq", "fun": lambda x, own=own: x[own].sum() + 0.3} for own in subsets]
    solved = minimize(lambda x: ((x - values) ** 2).sum(), np.zeros(4), constraints=rules, tol=1e-12).x
    assert projected(values, 0.3) == pytest.approx(solved, abs=1e-5)


def test_fairrec_by_hand():
    # Four users and two places give each of four items ⌊alpha × 2⌋ copies.
    assert counts("fairrec", 4, [4, 3, 2, 1], "aaaa", 2, alpha=1) == [2, 2, 2, 2]
    assert counts("fairrec", 4, [4, 3, 2, 1], "aaaa", 2, alpha=0.5) == [4, 2, 1, 1]
    pool, context = setting([[0, 1, 2]] * 4, [[3, 2, 1]] * 4, "aaaa")
    for alpha, notes in ((0.5, (1, 0.25)), (0.4, (0, 0))):
        rerank("fairrec", pool, context, 2, alpha=alpha)
        assert (context.notes["guarantee"], context.notes["guarantee_unmet"]) == notes


def test_cpfair_by_hand():
    # Only the first rank ever hit. The tail bonus of 0.3 beats its lead of 0.2, unless the chance of a hit adds to it.
    pool, context = setting([[0, 1]] * 20, [[1, 0.8]] * 20, "at", hits=[True, False])
    for weight, user_weight, women, men in ((0.3, 0, 1, 1), (0.3, 0.15, 0, 1), (0.1, 0, 0, 0), (0.1, 0.15, 0, 1)):
        lists = rerank("cpfair", pool, context, 1, weight=weight, user_weight=user_weight, scale="raw")
        assert lists.ravel().tolist() == [women, men] * 10


def test_xquad_by_hand():
    # The user's rows are half head and half tail. After a head item, a tail item gains 0.25, and needs 0.1.
    pool, context = setting([[0, 1, 2, 3]], [[1, 0.9, 0.7, 0.6]], "aatt")
    assert rerank("xquad", pool, context, 4, weight=0.5, scale="raw").tolist() == [[0, 2, 1, 3]]
    assert rerank("xquad", pool, context, 4, weight=0.25, scale="raw").tolist() == [[0, 1, 2, 3]]


def test_detconstsort_by_hand():
    # With equal shares, 0 and 3 are due at 2, and 1 and 4 at 4. The item 1 cannot pass 3, which must stay second.
    pool, context = setting([range(6)], [range(6, 0, -1)], "aaabbb")
    assert rerank("detconstsort", pool, context, 4).tolist() == [[0, 3, 1, 4]]
    # At shares of 1/4 and 3/4, b's first two are due at 2 and 3. Then a's best, due at 4, moves up past both.
    pool, context = setting([range(8)], [range(8, 0, -1)], "aabbbbbb")
    assert rerank("detconstsort", pool, context, 4).tolist() == [[0, 2, 3, 4]]


def test_detconstsort_meets_every_minimum_at_every_length():
    pool, context = skewed(40, 150, 150)
    group = context.item_group.to_numpy()[rerank("detconstsort", pool, context, 30)]
    for name, share in context.item_group.value_counts(normalize=True).items():
        assert ((group == name).cumsum(axis=1) >= np.floor(np.arange(1, 31) * share + 1e-9)).all()


def test_mmr_agrees_with_a_plain_loop():
    pool, context = skewed(140, 60, 20)
    vectors, scores = context.categories.toarray(), build(registry.RERANKERS["mmr"], {}).scores(pool)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    for item, score, found in zip(pool.item, scores, rerank("mmr", pool, context, weight=0.4), strict=True):
        chosen = []
        for _ in range(K):
            nearest = (vectors[item] @ vectors[chosen].T).max(axis=1, initial=0)
            chosen.append(item[np.argmax(np.where(np.isin(item, chosen), -np.inf, 0.6 * score - 0.4 * nearest))])
        assert found.tolist() == chosen
