"""Through the workflow: users who are missing are counted, and nothing that is passed on exposes a person."""

import html

import pandas as pd
import pytest
from support import SHOP, Workflow, shop_config, shop_tables

from recaudit.protocol.pooling import pooled

RATINGS, PEOPLE, _ = shop_tables()
RATINGS["user"], PEOPLE["user"] = (table["user"] + "@example.com" for table in (RATINGS, PEOPLE))
PEOPLE["faith"] = ["Lonely Creed", "Rare Sect", "Rare Sect", *["common"] * 87]


@pytest.fixture(scope="module")
def done(tmp_path_factory):
    """Every woman has two rows, which is too few to split."""
    folder = tmp_path_factory.mktemp("people")
    is_woman = RATINGS["user"].map(PEOPLE.set_index("user")["gender"]) == "F"
    RATINGS[~is_woman | (RATINGS.groupby("user").cumcount() < 2)].to_csv(folder / "ratings.csv", index=False)
    PEOPLE.to_csv(folder / "users.csv", index=False)
    dataset = {"interactions": "ratings.csv", "users": SHOP["users"] | {"also_by": ["faith", ["gender", "faith"]]}}
    dataset["where"] = {"user": {"not": ["u8@example.com", "nobody@example.com"]}}
    workflow = Workflow(folder, shop_config(dataset, interventions={"random": {"n": 5}}, rerankers={"equity": {}}))
    workflow.printed = workflow.call()
    return workflow


def test_a_group_that_was_never_evaluated_is_named_with_the_reason(done):
    assert "44 of 44 users of group F were not evaluated (44 had no test row" in done.printed
    assert "44 of 44 in F" in done.table("audit").set_index("check")["finding"]["users who were never evaluated"]


def test_what_is_passed_on_has_no_user_id_and_no_small_group(done):
    results = done.results()
    files = [results / "report.html", *results.glob("*.csv"), *results.glob("tables/*"), results / "answers.json"]
    text = done.printed + html.unescape("".join(path.read_text(encoding="utf-8") for path in files))
    assert "common" in text and not any(secret in text for secret in ("@example.com", "Lonely", "Rare Sect"))
    by_faith = pd.read_csv(results / "per_group.csv").query("grouping == 'faith'")
    assert by_faith[["group", "size"]].drop_duplicates().values.tolist() == [["common + (small groups)", 45]]


def published(**groupings):
    found = pooled(pd.DataFrame({name: list(labels) for name, labels in groupings.items()}).replace("-", None), 3)
    return [dict(own.fillna("-").value_counts()) for _, own in found.items()]


def test_a_small_group_is_pooled_with_the_next_smallest():
    assert published(seg="aaaaabbbbc") == [{"a": 5, "b + (small groups)": 5}]
    assert published(seg="aaaaabbbb-") == [{"a": 5, "b + (small groups)": 5}]
    assert published(seg="aaaccd") == [{"a": 3, "(small groups)": 3}]
    assert published(seg="aaa----c") == [{"a": 3, "(small groups)": 5}]


def test_a_small_cell_cannot_be_had_from_the_group_that_it_lies_in():
    # F less a and b would give x, although x, y and z are three together.
    assert published(gender="FFFFFFFFMMMM", cell="aaaabbbxyzww")[1] == {"a": 4, "(small groups)": 8}
