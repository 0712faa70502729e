from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from scipy.stats import binom, entropy

from recaudit import registry
from recaudit.errors import InputError
from recaudit.method import build
from recaudit.protocol.pool import Pool
from recaudit.rerankers.fair import Fair, failure

ITEMS = 30


def setting(item, score=None):
    """Items from 20 on are tail. Items lean F, M and neutral in turn. Users are F and M in turn."""
    item, rng = np.array(item), np.random.default_rng(0)
    score = -np.sort(-rng.random(item.shape)) if score is None else np.array(score)
    mixes = rng.random((ITEMS, 4)) < 0.4
    mixes[np.arange(ITEMS), np.arange(ITEMS) % 4] = True
    context = SimpleNamespace(
        user_group=pd.Series(np.resize(["F", "M"], len(item))),
        item_group=pd.Series(["old"] * 5 + ["new"] * 25),
        tail=np.arange(ITEMS) >= 20,
        lean=pd.Series(["F", "M", None] * 10),
        categories=csr_array(mixes / mixes.sum(axis=1, keepdims=True)),
        kept=csr_array((rng.random((len(item), ITEMS)) < 0.2).astype(float)),
        seed=1,
        notes={},
    )
    return Pool(pd.Index([str(n + 9) for n in range(len(item))]), pd.RangeIndex(ITEMS), item, score), context


def random_pools(users=40):
    item = np.random.default_rng(1).permuted(np.tile(np.arange(ITEMS), (users, 1)), axis=1)[:, :20]
    item[0, 3:], item[1] = -1, -1
    return setting(item)


def rerank(name, pool, context, k, **settings):
    return build(registry.RERANKERS[name], settings).apply(pool, k, context).item.tolist()


@pytest.mark.parametrize("name", ["calibration", "equity"])
def test_a_weight_means_the_same_on_any_scale_of_scores(name):
    pool, context = random_pools()
    stretched = Pool(pool.users, pool.items, pool.item, 64 * pool.score)
    assert rerank(name, pool, context, 10) == rerank(name, stretched, context, 10) != pool.item[:, :10].tolist()


def test_fair_by_hand():
    pool, context = setting([[1, 2, 3, 4, 21, 22], [21, 1, 22, 2, 3, 4], [1, 2, 3, 4, 5, 21]])
    # The second list is fair already, and the third has too few protected candidates.
    assert rerank("fair", pool, context, 4, share=0.5) == [[1, 21, 2, 22], [21, 1, 22, 2], [1, 21, 2, 3]]
    assert context.notes["quota_unmet"] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("item", "expected"), [([[10, 11, 12, 1], [13, 14, 2, 15]], [[10, 1], [13, 2]]), ([[1, 2, 10, 3]], [[1, 10]])]
)
def test_fair_protects_whichever_group_the_model_shows_too_little(item, expected):
    pool, context = setting(item)
    context.item_facts = pd.DataFrame({"popularity": np.ones(ITEMS)})
    assert rerank("fair", pool, context, 2, share=0.5, protected="underexposed") == expected


def test_fair_protects_a_named_group():
    pool, context = setting([[10, 11, 12, 1]])
    assert rerank("fair", pool, context, 2, share=0.5, protected="old") == [[10, 1]]
    with pytest.raises(InputError, match="Did you mean 'old'"):
        rerank("fair", pool, context, 2, protected="olde")


def test_zehlikes_adjusted_minimum():
    table = Fair(share=0.5, significance=0.1).minimum(10)
    assert "".join(map(str, table)) == "0000111223"
    rankings = np.array([[(bits >> place) & 1 for place in range(10)] for bits in range(1024)])
    assert failure(table, 0.5) == pytest.approx((rankings.cumsum(axis=1) < table).any(axis=1).mean())
    assert failure(table, 0.5) <= 0.1 < failure(binom.ppf(0.1, np.arange(1, 11), 0.5).astype(int), 0.5)


def test_a_minimum_of_all_zeros_is_noted():
    pool, context = random_pools()
    rerank("fair", pool, context, 10, share=0.2, significance=0.1)
    assert context.notes["inert"]


def test_calibration_agrees_with_the_plain_greedy_definition():
    pool, context = random_pools(150)
    found, categories = rerank("calibration", pool, context, 5, weight=0.7, scale="raw"), context.categories.toarray()
    for user in (2, 3, 4, 140):
        taste, score = (
            context.kept.toarray()[user] @ categories,
            dict(zip(pool.item[user], pool.score[user], strict=True)),
        )
        taste, chosen = taste / taste.sum(), []
        for _ in range(5):
            value = {
                item: 0.3 * score[item]
                - 0.7 * entropy(taste, 0.99 * categories[[*chosen, item]].mean(axis=0) + 0.01 * taste)
                for item in score
                if item not in chosen
            }
            chosen.append(max(value, key=value.get))
        assert found[user] == chosen


def test_quota_by_hand():
    pool, context = setting([[0, 3, 6, 1, 4, 2]] * 2)
    assert rerank("quota", pool, context, 5, own=2, other=1, neutral=1) == [[0, 3, 1, 2, 6], [0, 1, 4, 2, 3]]


def test_equity_by_hand():
    # User 9 comes before user 10, whose item 0 then costs 0.5 ln 2 = 0.35.
    pool, context = setting([[0, 1], [0, 2]], [[1.0, 0.9], [1.0, 0.7]])
    assert rerank("equity", pool, context, 1, weight=0.5, scale="raw", start="zero", order="id") == [[0], [2]]
    # Counted over the pools, item 0 starts 0.5 ln 1.5 = 0.20 behind.
    assert rerank("equity", pool, context, 1, weight=0.5, scale="raw", order="id") == [[1], [0]]
