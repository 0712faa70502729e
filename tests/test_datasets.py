"""A dataset's settings, from the config through planning to the tables that its steps read."""

from pathlib import Path

import pandas as pd
import pytest
import yaml
from support import SHOP, Workflow, shop_config

from recaudit.config.datasets import ReadyLists
from recaudit.config.load import load
from recaudit.config.mistakes import ConfigError
from recaudit.data import attributes, plain
from recaudit.data.origin import Ledger
from recaudit.errors import InputError
from recaudit.plan.datasets import Source
from recaudit.plan.steps import Steps

EVENTS = """user,item,event,quantity,at
1,a,view,many,2024-01-01
1,b,Cart,2,2024-01-02
,c,cart,1,2024-01-03
2,d,purchase,-1,2024-01-04
2,,purchase,1,2024-01-05
2.0,f,purchase,3.0,2024-01-06
3,g,,,2024-01-07
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write({"events.csv": EVENTS, "pairs.csv": "user,item\n1,a\n"})


def write(files):
    for name, content in files.items():
        Path(name).write_text(content, encoding="utf-8")


def planned(settings):
    return Source("shop", load({"datasets": {"shop": yaml.safe_load(f"{{{settings}}}")}}), Steps(Path("cache")))


def paths(files):
    return {name: str(file.path) for name, file in files.items()}


def rows(source, ledger=None):
    return plain.parts(paths(source.rows.files), ledger or Ledger(), **source.rows.settings)["interactions"]


def table(source, side, name, ledger=None):
    step = source.attributes(side, [name])
    return attributes.load(step["settings"]["table"], paths(step["files"]), ledger)[name]


def test_where_and_missing_ids_count_every_row_that_they_drop():
    ledger = Ledger()
    where = "where: {quantity: {above: 0}, event: [cart, purchase]}"
    kept = rows(planned(f"interactions: events.csv, missing_ids: drop, {where}"), ledger)
    assert kept.values.tolist() == [["1", "b"], ["2", "f"]]
    assert ledger.removed == {
        "rows outside `where` on event": 2,
        "rows outside `where` on quantity": 1,
        "rows without a user": 1,
        "rows without an item": 1,
    }
    with pytest.raises(InputError, match=r"line 4: the user is empty.*missing_ids: drop"):
        rows(planned(f"interactions: events.csv, {where}"))


@pytest.mark.parametrize(
    ("where", "items"),
    [
        ("event: view", "a"),
        ("quantity: [2, 3]", "bf"),
        ("event: {not: [view, null]}", "bdf"),
        ("event: {not: view}, quantity: {at_least: 2, below: 3}", "b"),
        ("event: {not: view}, quantity: {at_most: 2}", "bd"),
        ("at: {at_least: 2024-01-04, below: '2024-01-07'}", "df"),
        ("user: {not: 2}", "abg"),
    ],
)
def test_conditions(where, items):
    assert "".join(rows(planned(f"interactions: events.csv, missing_ids: drop, where: {{{where}}}"))["item"]) == items


def test_a_value_that_no_row_has_is_pointed_out_without_naming_a_user():
    ledger = Ledger()
    where = "where: {event: [cart, purchse], user: {not: [secret]}}"
    rows(planned(f"interactions: events.csv, missing_ids: drop, {where}"), ledger)
    assert "value number 2" in ledger.notes[0] and "for user" in ledger.notes[1] and "secret" not in str(ledger.notes)
    with pytest.raises(InputError, match="no row is left by `where` on 'event', which has values such as 'view'"):
        rows(planned("interactions: events.csv, where: {event: buy}"))


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("where: {evnt: cart}", "no column 'evnt'. Did you mean 'event'"),
        ("where: {quantity: {abov: 0}}", "Did you mean 'above'"),
        ("where: {quantity: {above: few}}", "a bound is a number or a date"),
        ("where: {quantity: {}}", "give a value"),
        ("encoding: klingon", "no text encoding 'klingon'"),
        ("encoding: base64", "no text encoding"),
        ("quote: ','", "cannot be a space or the delimiter"),
        ("header: false", "needs `names`"),
    ],
)
def test_a_wrong_setting_is_refused_while_planning(settings, message):
    with pytest.raises(ConfigError, match=message):
        planned(f"interactions: events.csv, {settings}")


def test_words_for_a_missing_value_are_no_group_but_stay_ids():
    write({"users.csv": "user,land,age\nNA,NA,NULL\nnan,null,\\N\n3.0,N/A,nan\n4,\\N,30\n5,Peru,NA\n6,NaN,\n"})
    ledger, settings = Ledger(), "interactions: pairs.csv, users: {path: users.csv, bins: {age: 2}%s}"
    land = table(planned(settings % ""), "user", "land", ledger)
    assert list(land.index) == ["NA", "nan", "3", "4", "5", "6"] and land.dropna().to_dict() == {"5": "Peru"}
    assert "the land of 5 rows" in ledger.notes[-1]
    assert table(planned(settings % ""), "user", "age").dropna().to_dict() == {"4": 30}
    land = table(planned(settings % ", missing_labels: [NULL, N/A, '\\N', nan]"), "user", "land")
    assert land.dropna().tolist() == ["NA", "Peru"]


def test_an_event_log_can_be_its_own_user_table():
    settings = "interactions: events.csv, missing_ids: drop, users: {path: events.csv%s}"
    with pytest.raises(InputError, match=r"line 3: the id '1'.*conflicts: drop"):
        table(planned(settings % ""), "user", "event")
    assert table(planned(settings % ", conflicts: drop"), "user", "event").dropna().to_dict() == {"2": "purchase"}


def test_atomic_files_need_no_setting_and_their_extensions_force_nothing():
    write({"a.inter": "user_id:token\titem_id:token\n1\t5\n", "u.user": "1|b\n2|a\n", "b.inter": "user,item\n1,5\n"})
    write({"a.item": "item_id:token\tclass:token_seq\n5\talpha  beta\n"})
    for name in ("a.inter", "b.inter"):
        source = planned(f"interactions: {name}, items: {{path: a.item}}, users: {{path: u.user, names: [user, s]}}")
        assert rows(source).values.tolist() == [["1", "5"]]
        assert table(source, "item", "class").to_dict() == {"5": "alpha|beta"}
        assert table(source, "user", "s").to_dict() == {"1": "b", "2": "a"}


def lists(header, **settings):
    write({"train.csv": "who,what\n1,a\n", "recs.csv": f"{header}\n1.0,b,1\n"})
    source = planned("train: train.csv, test: train.csv, columns: {user: who, item: what}")
    return source.lists(ReadyLists(lists="recs.csv", **settings))["settings"]


@pytest.mark.parametrize(
    ("header", "columns"),
    [("who,what,rank", {}), ("user,item,rank", {}), ("who,sku,place", {"item": "sku", "rank": "place"})],
)
def test_lists_take_their_own_columns_or_the_dataset_s_or_the_plain_ones(header, columns):
    params = lists(header, columns=columns)
    found = plain.lists("recs.csv", params["dialect"], params["decimal"], params["columns"])
    assert found.to_dict("records") == [{"user": "1", "item": "b", "rank": 1}]


@pytest.mark.parametrize(
    ("header", "columns", "message"),
    [
        ("whom,what,rank", {}, "no column 'who'"),
        ("who,what,place", {}, "need a column `rank` or `score`"),
        ("who,what,rank", {"score": "p"}, "no column 'p'"),
    ],
)
def test_the_header_of_lists_is_checked_while_planning(header, columns, message):
    with pytest.raises(InputError, match=message):
        lists(header, columns=columns)


def test_the_report_accounts_for_the_rows_of_an_export(shop):
    ratings = pd.read_csv("ratings.csv", dtype=str, keep_default_na=False)
    extra = pd.DataFrame({"user": ["", "u9", "u9"], "item": "i9", "rating": ["5", "0", "0"], "timestamp": "1"})
    pd.concat([ratings, extra]).to_json("ratings.jsonl", orient="records", lines=True)
    settings = {"interactions": "ratings.jsonl", "missing_ids": "drop", "where": {"rating": {"above": 0}}}
    workflow = Workflow(shop, shop_config(SHOP | settings, models={"pop": {}}))
    workflow.call()
    assert "rows outside" in (workflow.results() / "report.html").read_text(encoding="utf-8")
    (info,) = (yaml.safe_load(path.read_text()) for path in shop.glob("results/cache/read/*/step.json"))
    assert (sum(info["removed"].values()), info["rows"]) == (3, len(ratings))


def needs(path):
    if not path.exists():
        pytest.skip(f"needs {path.name} in the real data")
    return path


def test_online_retail_loads_as_it_is(real_data):
    path, ledger = needs(real_data / "online-retail") / "online_retail.csv.gz", Ledger()
    columns = "columns: {user: CustomerID, item: StockCode, timestamp: InvoiceDate}"
    kept = rows(
        planned(f"interactions: {path}, {columns}, where: {{Quantity: {{above: 0}}}}, missing_ids: drop"), ledger
    )
    assert (len(kept), len(kept) + ledger.removed.total()) == (397_924, 541_909)
    assert kept.iloc[0].tolist() == ["17850", "85123A", pd.Timestamp("2010-12-01 08:26", tz="UTC").timestamp()]


def test_lastfm_2k_loads_as_it_is(real_data):
    folder = needs(real_data / "lastfm-2k")
    source = planned(
        f"interactions: {folder}/user_artists.dat, columns: {{user: userID, item: artistID, rating: weight}}, "
        f"feedback: count, items: {{path: {folder}/artists.dat, id: id}}"
    )
    assert (len(rows(source)), len(table(source, "item", "url"))) == (92_834, 17_632)


def test_complete_journey_loads_as_it_is(real_data):
    folder = needs(real_data / "completejourney")
    source = planned(
        f"interactions: {folder}/transactions.parquet, users: {{path: {folder}/demographics.parquet}}, "
        "columns: {user: household_id, item: product_id, timestamp: transaction_timestamp}"
    )
    kept, income = rows(source), table(source, "user", "income")
    assert (len(kept), kept["user"].nunique(), income.index.isin(kept["user"].unique()).sum()) == (1_469_307, 2469, 801)
