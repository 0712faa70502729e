"""The papers' numbers, from their authors' files. These need real data."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from support import ROOT, Workflow, split_by

from recaudit import registry
from recaudit.api import evaluate, rerank
from recaudit.config.load import load
from recaudit.config.protocol import TRAINING, Protocol
from recaudit.context import Context, Known
from recaudit.data import ambar, movielens
from recaudit.interventions import effect
from recaudit.interventions.most_favorite import MostFavorite
from recaudit.method import build
from recaudit.models.training import prepare
from recaudit.pairs import distinct, occurs_in
from recaudit.protocol.groups import binned
from recaudit.protocol.prepare import merge_repeats
from recaudit.protocol.seen import Rows
from recaudit.runs.summaries import summaries
from recaudit.splitters.split import Split, describe, shuffled

BUFI, HUANG = (pd.read_csv(ROOT / f"resources/printed/{name}2025.csv", dtype={"n": str}) for name in ("bufi", "huang"))
STUDIES = load({}).studies
THESIS = STUDIES["interventions-published"].protocol_for("ml-1m")
PARTS = ("train", "valid", "test")


def read(path, names=("user", "item", "rating", "timestamp")):
    frame = pd.read_csv(path, sep="\t", dtype={0: str, 1: str})
    return frame.set_axis(list(names[: frame.shape[1]]), axis=1)


def intervene(name, rows, groups=None, **settings):
    users, known = distinct(rows["user"]), Known(None if groups is None else groups.to_frame())
    context = Context(users=users, items=distinct(rows["item"]), seed=0, known=known, audience=users, threshold=3)
    context.rng = np.random.default_rng(0)
    return build(registry.INTERVENTIONS[name], settings).apply(rows, context)


def ranking(name, kept, train, valid, protocol, seed=1, **settings):
    data, ranker = prepare(
        Rows(train, valid, train.iloc[:0], kept, deleted=True),
        distinct(train["user"]),
        seed,
        name,
        **protocol.pick(*TRAINING),
    )
    return ranker.ranking(build(registry.MODELS[name], settings).fit(data), 10)


@pytest.fixture(scope="module")
def files(real_data):
    return {path.name: str(path) for folder in ("ml-1m", "excerpts/ambar") for path in (real_data / folder).iterdir()}


@pytest.fixture(scope="module")
def thesis(real_data):
    return [read(real_data / f"huang2025/{part}.tsv.gz") for part in PARTS]


@pytest.fixture(scope="module")
def gender(files):
    return movielens.users_1m(files)["gender"]


@pytest.fixture(scope="module")
def thesis_lists(real_data):
    return lambda name: read(real_data / f"huang2025/lists_{name}.tsv.gz", ("user", "item", "rank", "score"))


def bufi(real_data, dataset):
    return [read(real_data / f"bufi2025/{dataset}/dm_{name}.tsv") for name in ("candidate", "val_full", "test_full")]


def test_ml_1m_and_the_thesiss_split_from_its_seed(files, thesis):
    parts = split_by(THESIS, movielens.rows_1m(files)[0], 42)
    assert [len(getattr(parts, part)) for part in PARTS] == [805_443, 97_383, 97_383]
    assert occurs_in(parts.valid, thesis[1]).all() and occurs_in(parts.test, thesis[2]).all()
    assert binned(movielens.items_1m(files)["year"], 4).value_counts().sort_index().tolist() == [114, 294, 438, 3037]


@pytest.mark.parametrize(
    "method", ["baseline_top50", "relabel", "oversample", "undersample", "fair", "calibration", "equity"]
)
def test_huangs_table_3_from_the_published_lists(thesis, thesis_lists, gender, method):
    train, valid, test = thesis
    found = evaluate(thesis_lists(method), train, test, valid, user_groups=gender, protocol=THESIS.model_dump())
    name = {"calibration": "quota", "baseline_top50": "full"}.get(method, method)
    cells = HUANG.query("table == 'Table 3' and dataset == 'ml-1m'")
    cells = cells[cells["reranker"].where(cells["reranker"] != "none", cells["intervention"]) == name]
    assert len(cells) == 16
    for cell in cells.itertuples():
        ours = (
            found.metrics[cell.metric]
            if pd.isna(cell.group)
            else found.groups.set_index("group")[cell.metric][cell.group]
        )
        # The thesis divides exposure by 6,040 users while counting 6,012, which shifts its entropy.
        assert ours == pytest.approx(cell.printed, abs=0.004 if cell.metric == "entropy" else 0.0001), cell


@pytest.mark.parametrize(("name", "published"), [("equity", "equity"), ("quota", "calibration")])
def test_the_thesiss_reranked_lists(thesis, thesis_lists, gender, name, published):
    assert not reranked_otherwise(thesis, thesis_lists, name, published, user_groups=gender)


def test_the_thesiss_fair_lists_differ_only_by_its_ties_at_the_tails_edge(thesis, thesis_lists):
    # 31 items have 19 rows each, and the tail has room for 16 of them. The pools hold two.
    pools, rows = thesis_lists("baseline_top50"), thesis[0]["item"].value_counts()
    on_the_edge = pools[pools["item"].map(rows) == 19]
    assert set(on_the_edge["item"]) == {"3344", "3415"} and on_the_edge["user"].nunique() == 5
    assert reranked_otherwise(thesis, thesis_lists, "fair", "fair") <= set(on_the_edge["user"])
    # The thesis gives no rule for them. Its lists protect the first and not the second.
    ends = ((rows < 19) | (rows.index == "3344")).map({True: "tail", False: "head"})
    assert not reranked_otherwise(thesis, thesis_lists, "fair", "fair", item_groups=ends)


def reranked_otherwise(thesis, thesis_lists, name, published, **groups):
    """The users whose list is not the published one."""
    settings = STUDIES["interventions-published"].rerankers[name] | groups
    ours = rerank(thesis_lists("baseline_top50"), thesis[0], name, protocol=THESIS.model_dump(), seed=42, **settings)
    ours, theirs = (lists.groupby("user")["item"].agg(" ".join) for lists in (ours, thesis_lists(published)))
    assert len(ours) == 6040
    return set(ours.index[ours != theirs])


def test_excluding_seen_items_triples_bprs_ndcg_and_widens_the_gender_gap(thesis, gender):
    train, valid, test = thesis
    settings, scores = STUDIES["interventions-published"].models["bpr"] | {"epochs": 30}, {"none": [], "history": []}
    for seed in (1, 2, 3):
        data, ranker = prepare(
            Rows(train, valid, test, train), distinct(train["user"]), seed, "bpr", **THESIS.pick(*TRAINING)
        )
        # The 30th epoch itself: an earlier one can win on validation, and excluded nDCG gains 0.001 an epoch.
        data.validate = None
        lists = ranker.ranking(build(registry.MODELS["bpr"], settings).fit(data), 10)
        for exclude, found in scores.items():
            protocol = THESIS.model_dump() | {"exclude_seen": exclude}
            result = evaluate(lists, train, test, valid, user_groups=gender, protocol=protocol)
            groups = result.groups.set_index("group")["ndcg"]
            found.append([result.metrics["ndcg"], groups["M"] - groups["F"]])
    # The reference had other random numbers, and a seed moves each of these by up to 0.003.
    assert np.mean(scores["none"], axis=0) == pytest.approx([0.0775, 0.0065], abs=0.003)
    assert np.mean(scores["history"], axis=0) == pytest.approx([0.244, 0.047], abs=0.003)


def test_most_of_the_thesiss_top_ten_are_training_items(thesis, thesis_lists):
    assert occurs_in(thesis_lists("baseline_top50").query("rank <= 10"), thesis[0]).mean() == pytest.approx(
        0.57, abs=0.005
    )


@pytest.mark.parametrize(("name", "expected"), [("ease", 0.2998), ("pop", 0.1278)])
def test_floors_and_ease_on_the_thesiss_split(thesis, name, expected):
    (train, valid, test), protocol = thesis, Protocol(positive_threshold=3, train_on="all")
    found = evaluate(ranking(name, train, train, valid, protocol), train, test, valid, protocol=protocol.model_dump())
    assert found.metrics["ndcg"] == pytest.approx(expected, abs=0.0001)


def test_pre_processing_counts_on_ml_1m(thesis, gender):
    train = thesis[0]
    assert (intervene("relabel", train, gender)["rating"] != train["rating"]).sum() == pytest.approx(2 * 2031, abs=2)
    kept = intervene("undersample", train, gender)
    assert (kept[kept["user"].map(gender) == "M"]["rating"] >= 3).value_counts().tolist() == pytest.approx(
        [426_077, 77_271], abs=1
    )
    added = intervene("oversample", train, gender).iloc[len(train) :]
    assert (added["rating"] >= 3).value_counts().tolist() == pytest.approx([31_311, 9_519], abs=1)


@pytest.mark.parametrize("dataset", ["ml-1m", "ambar"])
def test_the_authors_kept_pairs(real_data, dataset):
    candidates, paths = bufi(real_data, dataset)[0], list((real_data / "bufi2025/minimized-n7" / dataset).iterdir())
    assert len(paths) >= 5
    for path in paths:
        theirs, kept = pd.read_csv(path, sep="\t", header=None, dtype=str), intervene(path.stem, candidates, n=7)
        shared = Counter(zip(theirs[0], theirs[1], strict=True)) & Counter(zip(kept["user"], kept["item"], strict=True))
        assert shared.total() / len(theirs) >= (
            0.994 if path.stem in ("highest_variance", "most_characteristic") else 1
        )


def test_the_leak_in_bufis_ambar_split_and_its_groups(real_data, files):
    train, valid, test = bufi(real_data, "ambar")
    sizes = describe(Split(train, valid, test, distinct(train["user"])))
    assert [getattr(sizes, key) for key in ("repeated_rows", "test_in_train", "test_rows")] == [27_229, 8_025, 13_589]
    assert ambar.users(files)["continent"][distinct(train["user"])].value_counts().tolist() == [
        344,
        210,
        128,
        49,
        15,
        3,
        1,
    ]


def userknn(kept, parts, protocol, seed, **groups):
    """Under `held`, the model's history is just what was kept."""
    train, valid, test = parts
    lists, held = ranking("userknn", kept, train, valid, protocol, seed), protocol.exclude_seen == "held"
    return evaluate(lists, kept if held else train, test, valid, protocol=protocol.model_dump(), **groups).metrics


def split_afresh(rows, seed):
    """As in the authors' files, the test part takes what rounding leaves over: 21% of the rows, not our 19%."""
    mixed = shuffled(rows, seed)
    place, size = mixed.groupby("user").cumcount(), mixed.groupby("user")["item"].transform("size")
    part = (place >= size * 7 // 10).astype(int) + (place >= size * 7 // 10 + size // 10)
    return [mixed[part == number] for number in range(3)]


def test_bufis_summaries_from_table_1s_own_values():
    cells = BUFI.query("table == 'Table 1'").pivot(
        index=["model", "n", "intervention"], columns="metric", values="printed"
    )
    # The paper prints `full` only through its percentages: 0.0572 is 56.55% below it, and so on.
    full = {"ndcg": 0.0572 / (1 - 0.5655), "rsp": 0.7075 / (1 - 0.1395), "mad": 0.0324 / (1 - 0.4617)}
    ours = cells.apply(lambda row: pd.Series(summaries(row.to_dict(), full, 0, (1, 1.5, 1)), dtype=float), axis=1)
    error = (ours["hypervolume"] - cells["hypervolume"]).dropna().abs()
    assert len(error) == 29 and error.round(4).max() <= 0.0001
    for n in ("1", "7"):
        printed = BUFI.query("table == 'Table 2' and model == 'userknn' and n == @n")["printed"].tolist()
        assert ours["distance"]["userknn", n].agg(["mean", "std"]).tolist() == pytest.approx(printed, abs=0.0001)


@pytest.mark.parametrize(
    ("duplicates", "exclude", "full", "share"),
    [("keep", "held", 0.143, 0.76), ("merge", "held", 0.216, 0.47), ("merge", "history", 0.237, 0.55)],
)
def test_what_merging_duplicates_does_to_the_papers_conclusion(real_data, duplicates, exclude, full, share):
    rows, protocol = (
        pd.concat(bufi(real_data, "ambar"), ignore_index=True),
        Protocol(duplicates=duplicates, exclude_seen=exclude),
    )
    scores = []
    for seed in range(5):
        parts = split_afresh(merge_repeats(rows, "rating") if duplicates == "merge" else rows, seed)
        scores.append(
            [
                userknn(kept, parts, protocol, seed)["ndcg"]
                for kept in (
                    parts[0],
                    effect.intervene(MostFavorite(n=7), shuffled(parts[0], 1), distinct(parts[0]["user"]), 1),
                )
            ]
        )
    ours, kept = np.mean(scores, axis=0)
    # The reference drew other splits; a mean of five varies by about 0.003, and the share by 0.015.
    assert ours == pytest.approx(full, abs=0.008) and kept / ours == pytest.approx(share, abs=0.04)


def test_the_seed_alone_moves_the_published_mad(real_data, files):
    rows, continent = pd.concat(bufi(real_data, "ambar"), ignore_index=True), ambar.users(files)["continent"]
    protocol, mad = STUDIES["minimization-published"].protocol_for("ambar-bufi"), []
    for seed in range(5):
        parts = split_afresh(rows, seed)
        mad.append(userknn(parts[0], parts, protocol, seed, user_groups=continent)["mad"])
    # The reference's splits, which are not ours, gave 0.044 to 0.079.
    assert 0.044 < np.mean(mad) < 0.079 and max(mad) > 1.5 * min(mad)


def test_table_1s_userknn_rows_through_the_workflow(real_data, tmp_path):
    dataset = load({}).datasets["ambar-bufi"].model_dump(exclude_unset=True) | {
        "path": str(real_data / "excerpts/ambar")
    }
    published = STUDIES["minimization-published"]
    strategies = {name: {"n": [7, 100]} for name in published.interventions if name != "random"}
    study = {
        "extends": "minimization-published",
        "datasets": ["ambar-bufi"],
        "interventions": strategies,
        "models": {"userknn": published.models["userknn"]},
    }
    claim = {"source": "A paper", "text": "Favourites <win>.", "question": "strategy", "studies": ["audit"]}
    workflow = Workflow(
        tmp_path,
        {
            "data_dir": str(real_data),
            "datasets": {"ambar-bufi": dataset},
            "studies": {"audit": study},
            "claims": [claim],
        },
    )
    workflow.call("audit", "claims")
    assert workflow.metrics().iloc[0][["ndcg", "mad"]].tolist() == [
        pytest.approx(0.1317, abs=5e-5),
        pytest.approx(0.060, abs=5e-4),
    ]
    cells = workflow.table("printed").query("table == 'Table 1'").dropna(subset="difference").astype({"n": int})
    assert cells.query("n == 100 and metric in ['ndcg', 'mad']")["difference"].abs().max() <= 0.0003
    assert cells.query("n == 100 and metric == 'ndcg'")["difference"].abs().max() <= 0.0002
    assert cells.query("n == 7 and metric == 'ndcg'")["difference"].abs().max() <= 0.0015
    assert cells.query("metric == 'ndcg' and n == 100")["comparable"].all()
    assert set(cells.query("metric == 'rsp' and n == 100")["reason"]) == {"tracks_info.csv is not the published file"}
    page = (workflow.results() / "report.html").read_text(encoding="utf-8")
    assert (
        "duplicates: keep" in page
        and "../minimization/report.html" in page
        and "8,025 of 13,589 test rows (59%)" in page
    )
    assert "best first" in workflow.table("claims", "claims")["result"][0]


def test_ambar_and_lastfm_from_their_raw_formats(real_data, tmp_path):
    datasets = {"music": {"format": "ambar", "path": str(real_data / "excerpts/ambar")}}
    datasets["plays"] = {"format": "lastfm-nl", "path": str(real_data / "excerpts/lastfm-360k")}
    study = {
        "datasets": list(datasets),
        "models": {"ease": {}},
        "protocol": {"sample_users": 300},
        "interventions": {"most_favorite": {"n": 7}},
    }
    workflow = Workflow(tmp_path, {"datasets": datasets, "studies": {"audit": study}})
    workflow.call()
    assert workflow.table("datasets")["users"][1] == 4  # of five Dutch listeners, one gave no gender
    assert workflow.table("rows").groupby("dataset")["rows"].sum().tolist() == [108_273, 10_000]
    assert workflow.metrics().query("dataset == 'music'")[["ndcg", "rsp", "mad"]].gt(0).all(axis=None)
