"""Cutoffs, the policies in days, and what the audit says about time."""

import numpy as np
import pandas as pd
import pytest
from support import SHOP, Workflow, planned, rows, shop_config, shop_tables, write_shop

from recaudit.api import minimize
from recaudit.config.protocol import SAMPLING, Protocol
from recaudit.data import plain
from recaudit.errors import InputError
from recaudit.interventions.effect import intervene
from recaudit.interventions.window import Window
from recaudit.interventions.without_ratings import WithoutRatings
from recaudit.protocol.prepare import merge_repeats
from recaudit.splitters.cutoff import Cutoff, cutoff_split
from recaudit.times import DAY, moment, written

START = moment("2024-01-01")


def log(text):
    """Rows from words such as `ann:tea:5:3`, whose last number is the day."""
    found = rows(text)
    return found.assign(timestamp=(START + found["timestamp"] * DAY).astype(int))


def cut(frame, day=10, horizon=5, part="test", feedback="count", repeats_count=False, **protocol):
    cutoff = Cutoff(START + day * DAY, 0, horizon, part)
    settings = Protocol(**protocol).pick("duplicates", *SAMPLING)
    return cutoff_split(frame, 1, feedback, cutoff, repeats_count=repeats_count, **settings)


def pairs(frame):
    return sorted(frame["user"].astype(str) + frame["item"].astype(str))


LOG = log("u:a:1:0 u:a:2:4 u:b:1:6 u:a:1:9 v:a:1:1 v:c:1:9 u:a:1:10 u:c:1:10 u:c:5:14 w:a:1:12 v:d:1:15")


def test_the_parts_by_hand():
    test = cut(LOG)
    assert (pairs(test.train), pairs(test.test), len(test.valid)) == (["ua", "ub", "va", "vc"], ["uc", "wa"], 0)
    assert test.train.query("user == 'u' and item == 'a'")[["rating", "events"]].values.tolist() == [[4, 3]]
    assert test.test.query("user == 'u'")["rating"].tolist() == [6] and list(test.audience) == ["u", "v"]
    assert sum(test.removed.values()) + len(test.train) + len(test.test) == len(LOG)
    assert test.removed["held-out pairs that the user already had"] == 1
    assert pairs(cut(LOG, repeats_count=True).test) == ["ua", "uc", "wa"]
    valid = cut(LOG, part="valid")
    assert (pairs(valid.train), pairs(valid.valid), len(valid.test)) == (["ua", "va"], ["ub", "vc"], 0)


def test_filters_count_only_the_rows_before_the_cutoff():
    found = cut(pd.concat([LOG, log("x:a:1:2 x:b:1:11 x:c:1:12")]), min_user_rows=2)
    assert list(found.filtered) == ["x"] and "x" not in set(found.test["user"])


def auto(frame):
    return [round((Cutoff(None, back, None, "test").period(frame, True)[0].start - START) / DAY) for back in (3, 2, 1)]


def test_auto_is_three_cutoffs_two_horizons_apart_where_the_rows_are():
    assert auto(events()) == [50, 70, 90] == auto(pd.concat([events(), log("u:a:1:6000 u:a:1:-900")]))
    # After day 53, too few users come back within the horizon of ten days.
    assert auto(events().query("not @START + 55 * @DAY < timestamp < @START + 75 * @DAY"))[1:] == [53, 90]


@pytest.mark.parametrize(
    ("frame", "day", "message"),
    [
        (LOG, 40, "outside the data, which runs from 2024-01-01 to 2024-01-16"),
        (LOG.assign(timestamp=LOG["timestamp"] * 1000), 10, "`time_unit`"),
        (LOG.assign(timestamp=range(len(LOG))), 10, "`time_unit`"),
        (LOG, 2, "No earlier user has a new item from 2024-01-03"),
    ],
)
def test_a_cutoff_that_cannot_work_names_the_cause(frame, day, message):
    with pytest.raises(InputError, match=message):
        cut(frame, day, horizon=1)


def test_a_time_unit_and_grades_are_read(tmp_path):
    (tmp_path / "e.csv").write_text("user,item,event,at\nu,a,Purchase,1704067200000\nu,a,view,1704153600500\n")
    columns = {"user": "user", "item": "item", "rating": "event", "timestamp": "at"}

    def read(**grades):
        return plain.interactions(str(tmp_path / "e.csv"), columns, "grade", {}, time_unit="ms", grades=grades)

    merged = merge_repeats(read(view=1, purchase=3), "grade")
    assert merged[["rating", "timestamp"]].values.tolist() == [[3, START + DAY + 0.5]]
    with pytest.raises(InputError, match="line 3: the event 'view' has no grade"):
        read(purchase=3)


def test_a_window_deletes_events_and_then_keeps_the_latest_items():
    events, users = cut(LOG).events, pd.Index(["u"])

    def kept(**settings):
        found = intervene(Window(**settings), events, users, 1, as_of=START + 10 * DAY)
        return sorted(zip(found["user"], found["item"], (found["timestamp"] - START) // DAY, strict=True))

    background = [("v", "a", 1), ("v", "c", 9)]
    assert kept(days=6) == [("u", "a", 4), ("u", "a", 9), ("u", "b", 6), *background]
    assert kept(days=5) == [("u", "a", 9), ("u", "b", 6), *background]
    assert kept(days=6, n=1) == [("u", "a", 4), ("u", "a", 9), *background]
    assert pairs(minimize(LOG, "window", days=3)) == ["uc", "vd", "wa"]


def test_the_api_counts_items_and_not_events_and_no_stray_time_sets_its_date():
    assert pairs(minimize(log("u:a:1:1 u:b:1:2 u:c:1:3 u:c:1:4 u:c:1:5"), "most_recent", n=2)) == ["ub", *["uc"] * 3]
    days = log(" ".join(f"u:i{day}:1:{day}" for day in [*range(100), 4000]))
    assert list(minimize(days, "window", days=30).index) == list(range(69, 101))
    in_ms = days.assign(timestamp=days["timestamp"] * 1000)
    assert len(minimize(in_ms, "window", days=30, as_of="2024-03-01", time_unit="ms")) == 71
    with pytest.raises(InputError, match="`time_unit`"):
        minimize(in_ms, "window", days=30)


def test_without_ratings_keeps_every_pair_as_a_positive():
    found = intervene(WithoutRatings(), rows("u:a:1 u:b:5 v:a:1"), pd.Index(["u"]), 1, threshold=4)
    assert found["rating"].tolist() == [4, 4, 1]


@pytest.mark.parametrize(
    ("dataset", "protocol", "message"),
    [
        (SHOP, {"cutoff": "last week"}, "expected a date such as"),
        (SHOP, {"cutoff": ["2024-01-01", "2024-01-01 00:00"]}, "different dates"),
        (SHOP, {"horizon_days": 30}, "it needs a `cutoff`"),
        (SHOP | {"columns": {"timestamp": None}}, {"cutoff": "auto"}, "no timestamps to cut by"),
    ],
)
def test_a_mistake_about_time_is_named_before_any_job(shop, dataset, protocol, message):
    with pytest.raises(InputError, match=message):
        planned(shop_config(dataset, protocol=protocol))


def events(seed=0):
    """The shop's ratings over 100 days, some of them twice. The first five users come only after day 80."""
    rng, found = np.random.default_rng(seed), shop_tables()[0]
    found = pd.concat([found, found.sample(300, random_state=seed)], ignore_index=True)
    late = found["user"].isin(found["user"].unique()[:5])
    return found.assign(timestamp=(START + DAY * rng.uniform(np.where(late, 80, 0), 100)).astype(int))


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cutoff")
    write_shop(folder)
    events().to_csv(folder / "ratings.csv", index=False)
    study = {
        "protocol": {
            "cutoff": [written(START + 80 * DAY)],
            "horizon_days": 20,
            "minimizing_share": 0.9,
            "min_user_rows": 5,
            "min_group_size": 2,
        },
        "interventions": {"window": {"days": 30}},
        "models": {"bpr": {"lr": [0.03, 0.001], "epochs": 30}},
        "rerankers": {"equity": {}},
    }
    workflow = Workflow(folder, shop_config(**study))
    workflow.printed = workflow.call()
    return workflow


def test_the_winner_of_the_rehearsal_is_fitted_again_for_its_best_epochs(done):
    winners = done.table("tuning").query("chosen").set_index("intervention")
    assert done.metrics().query("reranker == 'none'")["model_params"].tolist() == winners["settings"].tolist()
    (refit,) = (
        path for path in done.folder.glob("results/cache/train/bpr-full*/step.json") if "-valid-" not in str(path)
    )
    (trial,) = pd.read_json(refit, typ="series")["trials"]
    assert trial["notes"] == {"epochs": winners.loc["full", "best_epoch"]}
    assert set(done.metrics()["cutoff"]) == {"2024-03-21"} and "rests on one cutoff" in done.page_text()


def test_new_users_get_the_popular_items_of_the_kept_rows_and_the_share_deleted_counts_events(done):
    run = next(done.metrics().query("intervention == 'window'").itertuples())
    lists, kept = (pd.read_parquet(done.results() / path) for path in (run.lists_file, run.train_file))
    users = pd.read_parquet(done.results() / run.split_dir / "users.parquet").query("minimizing")["user"]
    new = lists[~lists["user"].isin(users)]
    assert 0 < new["user"].nunique() <= 5
    assert (new["item"].map(kept["item"].value_counts()) == np.resize(kept["item"].value_counts()[:10], len(new))).all()
    groups = pd.read_csv(done.results() / "per_group.csv").query("grouping == 'activity' and part == 'test'")
    assert groups.groupby(["intervention", "reranker"])["size"].sum().eq(run.users).all()

    day = events().query("user in @users")["timestamp"].sub(START).div(DAY).loc[lambda day: day < 80]
    assert done.table("policies")["rows_deleted"].iloc[0] == pytest.approx((day < 50).mean())


def test_no_row_at_or_after_the_cutoff_changes_a_kept_row_a_setting_or_a_list(done):
    def outcome():
        found = []
        for run in done.metrics().itertuples():
            lists, kept = (pd.read_parquet(done.results() / path) for path in (run.lists_file, run.train_file))
            earlier = lists[lists["user"].isin(before["user"])]
            found.append((run.model_params, kept.values.tolist(), earlier.values.tolist()))
        return found, pd.read_csv(done.results() / "validation.csv").to_csv()

    before = events().query("timestamp < @START + 80 * @DAY")
    first, ndcg = outcome(), done.metrics()["ndcg"]
    other = events(seed=1).query("timestamp >= @START + 80 * @DAY")
    strangers = other.head(40).assign(user=lambda own: "x" + own["user"], item=lambda own: "x" + own["item"])
    at_the_cutoff = before.head(30).assign(timestamp=int(START + 80 * DAY))
    pd.concat([strangers, at_the_cutoff, before, other]).to_csv(done.folder / "ratings.csv", index=False)
    done.call()
    assert outcome() == first and not done.metrics()["ndcg"].equals(ndcg)


def test_seeds_are_averaged_within_a_cutoff_and_an_idle_window_is_no_evidence(shop):
    events().to_csv(shop / "ratings.csv", index=False)
    protocol = {"cutoff": [written(START + day * DAY) for day in (40, 80)], "horizon_days": 15}
    study = {"protocol": protocol, "seeds": [1, 2], "interventions": {"window": {"days": 50}}, "models": {"pop": {}}}
    workflow = Workflow(shop, shop_config(**study))
    workflow.call()
    assert len(workflow.metrics()) == 8 and "window (days 50) at 2024-02-10" in workflow.page_text()
    policy, (only,) = (
        workflow.table("policies").iloc[0],
        workflow.table("cutoffs").query("history == 'deleted'").itertuples(),
    )
    assert (policy["worst_cutoff"], policy["kept"]) == ("2024-03-21", pytest.approx(only.kept))
    by_user = pd.read_parquet(workflow.results() / "per_user.parquet")
    means = (
        by_user.query("part == 'test' and train_rows > 0 and cutoff == '2024-03-21'")
        .groupby("intervention")["ndcg"]
        .mean()
    )
    assert only.kept == pytest.approx(means["window"] / means["full"])


def test_a_window_that_deletes_only_stray_rows_is_not_advised_and_a_crawler_supplies_no_share(shop):
    strays = events().head(60).assign(timestamp=int(START - 900 * DAY), item="gone")
    crawler = events().assign(user="bot")
    pd.concat([events(), strays, crawler]).to_csv(shop / "ratings.csv", index=False)
    protocol = {"cutoff": [written(START + 80 * DAY)], "horizon_days": 15}
    policies = {"window": {"days": 365}, "most_recent": {"n": 30}}
    workflow = Workflow(shop, shop_config(protocol=protocol, interventions=policies, models={"pop": {}}))
    workflow.call()
    assert (
        set(workflow.table("policies")["rows_deleted"])
        == {0}
        == {len(workflow.table("budget").dropna(subset="budget"))}
    )
    findings = " ".join(workflow.table("audit")["finding"].dropna())
    assert "One user holds" in findings and "60 rows far outside" in findings and "bot" not in findings


@pytest.mark.parametrize(
    ("order", "tied", "expected"),
    [
        (
            "time",
            True,
            ["For 100% of the users, the first test row has the same", "100% of them under most_recent (n 3)"],
        ),
        ("time", False, ["of the test rows are older than some training row"]),
        ("random", False, ["many test rows are older than all that their user keeps"]),
    ],
)
def test_the_audit_says_how_far_time_decided(shop, order, tied, expected):
    if tied:
        shop_tables()[0].assign(timestamp=10**9).to_csv(shop / "ratings.csv", index=False)
    workflow = Workflow(
        shop, shop_config(protocol={"order": order}, interventions={"most_recent": {"n": 3}}, models={"pop": {}})
    )
    workflow.call("results/audit/tables/audit.csv")
    findings = " ".join(workflow.table("audit")["finding"].dropna())
    assert all(words in findings for words in expected) and ("chance decided" in findings) == tied
