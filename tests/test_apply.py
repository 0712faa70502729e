"""`recaudit apply` splits a log exactly, or not at all."""

import csv
import gzip
import subprocess
import sys
from datetime import datetime
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from recaudit.api import minimize
from recaudit.retention.select import select
from recaudit.times import DAY

HEADER = "who;what;event;at;note\r\n"
OLD = ['ann;tea;buy;2024-01-01;"two\r\nlines"\r\n', ";tea;buy;2024-01-02;guest\r\n", "bob;jam;view;2024-01-03;=1+1\r\n"]
NEW = [
    "ann;tea;buy;2024-03-01;é\r\n",
    "007;jam;buy;2024-03-02;\r\n",
    "ann;pie;buy;2024-03-03;\r\n",
    "ann;pie;view;2024-03-04;",
]
DATASET = {"interactions": "log.csv", "columns": {"user": "who", "item": "what", "timestamp": "at"}}
DATASET |= {"where": {"event": "buy"}, "missing_ids": "drop"}
WINDOW = ["--policy", "window", "days=10", "--as-of", "2024-03-11"]


@pytest.fixture
def recaudit(command):
    """Run the command in a folder that has the log, and return its exit status and all that it printed."""
    Path("log.csv").write_bytes("".join(["Export of March\r\n", HEADER, OLD[0], NEW[0], *OLD[1:], *NEW[1:]]).encode())
    return lambda *words, **dataset: command(*words, dataset=DATASET | dataset, protocol={"min_user_rows": 99})


def body(name):
    """A file's bytes as text, after the title and the header."""
    return Path(name).read_bytes().decode().removeprefix("Export of March\r\n" + HEADER)


def test_a_window_reaches_every_row_and_the_files_are_the_input_byte_for_byte(recaudit):
    before = Path("log.csv").read_bytes()
    status, said = recaudit("apply", *WINDOW)
    assert status == 0 and "Delete 3 of 7 rows (42.9%)" in said and "what the policy costs is not known" in said
    assert (body("delete.csv"), body("keep.csv")) == ("".join(OLD), "".join(NEW)) and Path(
        "log.csv"
    ).read_bytes() == before
    assert "delete.csv exists already" in recaudit("apply", *WINDOW)[1]
    assert "Delete 0 of 4 rows" in recaudit("apply", *WINDOW, "--input", "keep.csv", "--out", "again")[1]
    assert "Delete 0 of 0 rows" in recaudit("apply", *WINDOW, "--input", "again/delete.csv", "--out", "empty")[1]


@pytest.mark.parametrize(
    ("policy", "deleted"),
    [
        (["most_recent", "n=1"], [OLD[0], NEW[0]]),
        (["window", "days=10", "n=1", "--as-of", "2024-03-11"], [OLD[0], NEW[0], *OLD[1:]]),
    ],
)
def test_a_limit_on_items_takes_every_event_of_a_pair(recaudit, policy, deleted):
    assert recaudit("apply", "--policy", *policy)[0] == 0 and body("delete.csv") == "".join(deleted)
    assert "Delete 0 of" in recaudit("apply", "--input", "keep.csv", "--out", "again", "--policy", *policy)[1]


@pytest.mark.parametrize("form", ["parquet", "folder", "jsonl", "xlsx", "gz"])
def test_other_formats_keep_all_their_columns(recaudit, form):
    log = pd.DataFrame({"who": ["007", "7", None], "what": [1, 2, 3], "event": "buy", "price": [0.1, 2.5, None]})
    log["at"] = pd.to_datetime(["2024-03-05 10:00", "2024-01-01 00:00", "2024-03-06 00:00"])
    {
        "parquet": lambda: log.to_parquet("log"),
        "folder": lambda: log.to_parquet("log", partition_cols=["event"]),
        "jsonl": lambda: log.to_json("log", orient="records", lines=True, date_format="iso"),
        "xlsx": lambda: (log.to_excel("log.xlsx", index=False), Path("log.xlsx").rename("log")),
        "gz": lambda: Path("log").write_bytes(gzip.compress(log.to_csv(index=False).encode())),
    }[form]()
    assert recaudit("apply", *WINDOW, interactions="log")[0] == 0
    for name, places in (("keep", [0, 2]), ("delete", [1])):
        if form in ("parquet", "folder"):
            found = pd.read_parquet(f"{name}.parquet")[list(log)]
        else:
            found = pd.read_csv(f"{name}.csv", dtype={"who": str}, parse_dates=["at"], date_format="ISO8601")[list(log)]
        pd.testing.assert_frame_equal(found, log.iloc[places].reset_index(drop=True), check_dtype=False)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "'s' has no results yet"),
        (["--policy", "window", "days=10"], "Give it, as in --as-of"),
        (["--policy", "window", "60"], "as in --policy window days=60"),
        (["--policy", "windw", "days=1"], "Did you mean 'window'"),
        (["--policy", "window", "days=1", "--as-of", "1.2.24"], "expected a date"),
        (["--policy", "window", "days=1", "--as-of", ""], "expected a date"),
        (["--policy", "window", "days=1", "--as-of", "2099-12-31"], "in the future"),
        (["--policy", "window", "days=1", "--as-of", "0224-12-31"], "too long ago"),
        (["--policy", "window", "days=10", "--as-of", "2025-03-11"], "give --delete-up-to 100"),
        ([*WINDOW, "--delete-up-to", "40%"], "would delete 42.9% of the rows"),
        (["--policy", "undersample"], "no policy that deletes rows"),
        (["--policy", "most_favorite", "n=1"], "needs ratings"),
        (["t"], "no study 't'"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(recaudit, words, message):
    status, said = recaudit("apply", *words)
    assert status == 1 and message in said and {path.name for path in Path().iterdir()} == {"log.csv", "recaudit.yaml"}


def test_a_row_without_a_time_stops_a_policy_in_days(recaudit):
    Path("log.csv").write_text(HEADER + "ann;tea;buy;;\n" + NEW[0])
    assert "line 2: the timestamp is empty" in recaudit("apply", *WINDOW)[1] and not Path("keep.csv").exists()
    assert "1 row without a real time" in recaudit("apply", *WINDOW, missing_times="drop")[1]


def test_rows_after_the_date_are_kept_and_take_no_place_under_a_limit_on_items(recaudit):
    status, said = recaudit("apply", "--policy", "most_recent", "n=1", "--as-of", "2024-03-02")
    assert status == 0 and body("delete.csv") == "" and "2 rows after the date" in said


@pytest.mark.parametrize("times", [["1704067200000", "1735500000"], ["9999-12-31", "2024-12-30"]])
@pytest.mark.parametrize("policy", [["most_recent", "n=1"], ["window", "days=9", "--as-of", "2024-12-31"]])
def test_a_placeholder_is_refused_under_every_policy_and_the_advice_works(recaudit, times, policy):
    Path("log.csv").write_text(f"{HEADER}a;odd;buy;{times[0]};\na;new;buy;{times[1]};\n")
    assert "`missing_times: drop`" in recaudit("apply", "--policy", *policy)[1]
    assert "Delete 0 of 2" in recaudit("apply", "--policy", *policy, missing_times="drop")[1]


def test_a_placeholder_that_where_leaves_out_is_kept_and_counted(recaudit):
    Path("log.csv").write_text(f"{HEADER}a;x;buy;0;\na;y;buy;1704067200;\na;z;buy;1710000000;\n")
    said = recaudit("apply", *WINDOW, where={"at": {"above": 0}})[1]
    assert "Delete 1 of 3" in said and "1 row without a real time" in said and ";y;" in Path("delete.csv").read_text()


@pytest.mark.parametrize("date_format", ["%d-%M-%Y", "%Y-%m", "%d/%m", "%Y-%m-%d %H:%m", "mixed"])
def test_a_format_that_cannot_give_a_date_is_refused(recaudit, date_format):
    assert "cannot give a date" in recaudit("apply", *WINDOW, date_format=date_format)[1]


def test_a_log_that_changes_while_it_is_read_is_refused(recaudit, monkeypatch):
    def appending(*arguments):
        with open("log.csv", "a") as log:
            log.write("\ncy;tea;buy;2024-03-10;\n")
        return select(*arguments)

    monkeypatch.setattr("recaudit.commands.apply.select", appending)
    assert "changed while it was read" in recaudit("apply", *WINDOW)[1]
    assert {path.name for path in Path().iterdir()} == {"log.csv", "recaudit.yaml"}


KILLED = """
import os, sys
from pathlib import Path
from recaudit.retention.files import all_or_none
if sys.argv[2] == "named":
    del os.O_TMPFILE
with all_or_none([Path("keep.csv"), Path("delete.csv")]) as files:
    files[0].write(b"rows" * 10**5)
    os.kill(os.getpid(), int(sys.argv[1]))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs files without a name")
@pytest.mark.parametrize(("number", "form"), [(9, "unnamed"), (15, "unnamed"), (15, "named"), (1, "named")])
def test_a_signal_leaves_no_copy_of_the_rows(tmp_path, number, form):
    done = subprocess.run([sys.executable, "-c", KILLED, str(number), form], cwd=tmp_path, check=False)
    assert done.returncode in (-number, 128 + number) and not list(tmp_path.iterdir())


def cells(name):
    if (parquet := Path(name).with_suffix(".parquet")).exists():
        return pq.read_table(parquet).to_pylist()
    with open(name, newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_every_value_of_a_json_file_comes_out_as_it_went_in(recaudit):
    old = '{"who":"a","what":1,"event":"buy","at":"2024-01-01","note":"x\\r2 \\ud83d","p":1.10,"o":{"q":[1.50,"z"]}}\n'
    Path("log").write_text(old + '{"who":"b","what":1,"event":"buy","at":"2024-03-09 10:00:00.5 UTC"}\n')
    assert recaudit("apply", *WINDOW, interactions="log")[0] == 0 and len(cells("keep.csv")) == 1
    (row,) = cells("delete.csv")
    assert (row["note"], row["p"], row["o"]) == ("x\r2 \\ud83d", "1.10", '{"q": [1.50, "z"]}')


def test_every_value_of_a_parquet_file_comes_out_as_it_went_in(recaudit):
    at = pa.array([datetime(2024, 1, 1), datetime(2024, 3, 9), datetime(9999, 12, 31)])
    table = {"who": ["a", "b", "c"], "what": [2**63 - 1] * 3, "event": ["buy"] * 3, "at": at, "note": ["x\ry"] * 3}
    table |= {"key": [b"\\x80\xff"] * 3, "single": pa.array([4.1] * 3, pa.float32())}
    table["fine"] = pa.array([1704067200123456789] * 3, pa.timestamp("ns"))
    pq.write_table(pa.table(table), "log", use_deprecated_int96_timestamps=True)
    assert recaudit("apply", *WINDOW, interactions="log", where={"at": {"below": "2100-01-01"}})[0] == 0
    assert pq.read_metadata("keep.parquet").schema.equals(pq.read_metadata("log").schema)
    for unit, columns in (("ns", ["fine"]), ("us", list(table)[:-1])):
        log, keep, delete = (
            pq.read_table(name, columns=columns, coerce_int96_timestamp_unit=unit)
            for name in ("log", "keep.parquet", "delete.parquet")
        )
        assert delete.equals(log[:1]) and keep.equals(log[1:])


WRITTEN = {
    "iso": (lambda time: time.isoformat(), {}, ["", "NULL", "0000-00-00", "9999-12-31", "1970-01-01"]),
    "offset": (lambda time: time.tz_localize("UTC").tz_convert("Asia/Tokyo").isoformat(), {}, ["", "1900-01-01"]),
    "bigquery": (lambda time: f"{time} UTC", {}, ["", "0001-01-01 00:00:00 UTC"]),
    "seconds": (lambda time: str(time.value // 10**9), {}, ["", "0", "-1", "NA"]),
    "ms": (lambda time: str(time.value // 10**6), {"time_unit": "ms"}, ["0", "253402214400000"]),
    "day first": (
        lambda time: f"{time:%d/%m/%Y %H:%M:%S}",
        {"date_format": "%d/%m/%Y %H:%M:%S"},
        ["", "01/01/1900 00:00:00"],
    ),
}
SAVED = {
    "csv": lambda log: log.to_csv("log", index=False),
    "gz": lambda log: log.to_csv("log", index=False, compression="gzip", lineterminator="\r\n"),
    "jsonl": lambda log: log.to_json("log", orient="records", lines=True),
    "parquet": lambda log: log.to_parquet("log", row_group_size=50),
    "xlsx": lambda log: (log.to_excel("log.xlsx", index=False), Path("log.xlsx").rename("log")),
}
POLICIES = [
    ("window", {"days": 20}),
    ("window", {"days": 45, "n": 3}),
    ("most_recent", {"n": 2}),
    ("most_rated", {"n": 3}),
]


@pytest.mark.parametrize("seed", range(60))
def test_keep_and_delete_are_the_input_and_keep_meets_the_policy(recaudit, seed):
    rng, size, date = np.random.default_rng(seed), 150, pd.Timestamp("2024-03-11")
    write, reading, placeholders = list(WRITTEN.values())[rng.integers(len(WRITTEN))]
    name, settings = POLICIES[seed % len(POLICIES)]
    # Some rows are exactly on a boundary, some after the date, and two far from all others.
    age = np.concatenate([rng.integers(-5 * DAY, 90 * DAY, size - 5), np.array([0, 20, 45, 3000, -6000]) * DAY])
    dirty = rng.random(size) < 0.05
    log = pd.DataFrame({"who": rng.choice(["a", "007", "NA", "é"], size), "what": rng.choice(list("pqrstuvw"), size)})
    log["at"] = np.where(
        dirty, rng.choice(placeholders, size), [write(date - pd.Timedelta(seconds=own)) for own in age]
    )
    log = log.assign(id=[f"r{number}" for number in range(size)], note=rng.choice(["", 'a,"b"', "x\ny", "é"], size))
    list(SAVED.values())[seed % len(SAVED)](log)
    words = ["--policy", name, *(f"{key}={value}" for key, value in settings.items()), "--as-of", "2024-03-11"]
    assert recaudit("apply", *words, interactions="log", where={}, missing_times="drop", **reading)[0] == 0

    keep, delete = cells("keep.csv"), cells("delete.csv")
    assert sorted(keep + delete, key=lambda row: int(row["id"][1:])) == log.to_dict("records")
    kept, judged = log["id"].isin([row["id"] for row in keep]).to_numpy(), ~dirty & (age >= 0)
    young = age <= settings.get("days", np.inf) * DAY
    assert kept[~judged].all() and young[kept & judged].all() and delete
    if "n" not in settings:
        assert kept[young].all()
    else:
        items = log[judged & young].groupby("who")["what"].nunique().clip(upper=settings["n"])
        assert log[kept & judged].groupby("who")["what"].nunique().equals(items)
    frame = log.rename(columns={"who": "user", "what": "item", "at": "timestamp"})
    assert minimize(frame, name, as_of=date, missing_times="drop", **reading, **settings).index.equals(log.index[kept])
