"""delete.sql removes exactly the rows of delete.csv, on real databases."""

import os
import sqlite3
import subprocess
from pathlib import Path

import duckdb
import pandas as pd
import pytest
import sqlglot
from periods import AT, DATASET, POLICIES, WHO, awkward_log, due, moments

from recaudit.retention.sql import UNTESTED

QUOTED = '"my ""events"".log"'


def epoch(scale):
    return lambda times: times.map(lambda time: str(time.value * scale // 10**9), na_action="ignore")


def in_zones(times):
    zones = ["Asia/Tokyo", "America/New_York", "UTC"]
    return times.map(
        lambda time: time.tz_localize("UTC").tz_convert(zones[time.day % 3]).isoformat(), na_action="ignore"
    )


def plain(times):
    return times.map(str, na_action="ignore")


# How a database has its times: their type, their text, the dataset's settings, and what stands for none.
CLOCKS = {
    "local": ("TIMESTAMP", plain, {}, ["", "9999-12-31 00:00:00"]),
    "zones": ("TIMESTAMPTZ", in_zones, {}, ["", "1970-01-01T00:00:00+00:00"]),
    "text": ("TEXT", in_zones, {}, ["", "0000-00-00", "NULL"]),
    "seconds": ("BIGINT", epoch(1), {}, ["", "0", "-1"]),
    "nanoseconds": ("BIGINT", epoch(10**9), {"time_unit": "ns"}, ["", "0"]),
    "epoch text": ("TEXT", epoch(1000), {"time_unit": "ms"}, ["", "NA", "253402214400000"]),
}


def in_process(connect, run):
    def execute(script):
        with connect() as database:
            run(database, script)
            return [row[0] for row in database.execute(f"SELECT id FROM {QUOTED}").fetchall()]

    return execute


def on_postgres(script):
    # The session's own time zone must not matter.
    script = f"SET TIME ZONE 'Pacific/Auckland'; {script} SELECT id FROM {QUOTED};"
    psql = ["psql", os.environ["RECAUDIT_TEST_POSTGRES"], "-XqAt", "-v", "ON_ERROR_STOP=1"]
    done = subprocess.run(psql, input=script, text=True, capture_output=True, check=False)
    assert done.returncode == 0, done.stderr
    return list(map(int, done.stdout.split()))


DATABASES = {
    "sqlite": in_process(lambda: sqlite3.connect(":memory:"), sqlite3.Connection.executescript),
    "duckdb": in_process(
        duckdb.connect, lambda database, script: database.execute(f"SET TimeZone = 'Asia/Tokyo'; {script}")
    ),
    "postgres": on_postgres,
}


def filled(log, time_type):
    """The statements that make the table. Half of the missing users are NULL, and half empty."""

    def literal(value, empty="NULL"):
        return "'" + str(value).replace("'", "''") + "'" if value != "" else empty

    types = {"id": "INTEGER", "price": "DOUBLE PRECISION", AT: time_type}
    columns = ", ".join('"' + name.replace('"', '""') + f'" {types.get(name, "TEXT")}' for name in log)
    rows = (
        ", ".join(literal(value, "''" if name == WHO and row["id"] % 2 else "NULL") for name, value in row.items())
        for row in log.to_dict("records")
    )
    return f"CREATE TEMPORARY TABLE {QUOTED} ({columns}); INSERT INTO {QUOTED} VALUES ({'), ('.join(rows)});"


def split(command, policy, *words, **dataset):
    given = {"dataset": DATASET | dataset, "interventions": POLICIES, "protocol": {"cutoff": "auto"}}
    return command("apply", "--policy", *policy.split(), "--as-of", "2024-03-11", *words, **given)


@pytest.mark.parametrize("clock", CLOCKS)
@pytest.mark.parametrize("dialect", DATABASES)
def test_the_script_deletes_the_rows_of_the_file_and_no_others(command, dialect, clock):
    if dialect == "postgres" and not os.environ.get("RECAUDIT_TEST_POSTGRES"):
        pytest.skip("needs PostgreSQL: set RECAUDIT_TEST_POSTGRES (see docs/code.md)")
    time_type, write, reading, nothing = CLOCKS[clock]
    log, age = awkward_log(list(CLOCKS).index(clock))
    log[AT] = write(moments(age)).astype(object).fillna(log["id"].map(lambda number: nothing[number % len(nothing)]))
    log.to_csv("log.csv", index=False)
    for policy in POLICIES:
        status, said = split(command, policy, "--out", policy, "--sql", dialect, "--table", QUOTED, **reading)
        assert status == 0 and "untested" not in said, said
        deleted = pd.read_csv(f"{policy}/delete.csv")["id"].tolist()
        left = DATABASES[dialect](filled(log, time_type) + Path(policy, "delete.sql").read_text(encoding="utf-8"))
        assert sorted(set(log["id"]) - set(left)) == deleted == due(policy, log, age) != []


@pytest.fixture
def log(command):
    rows, age = awkward_log(0)
    rows.assign(**{AT: moments(age)}).to_csv("log.csv", index=False)
    return rows.assign(**{AT: moments(age)})


@pytest.mark.parametrize("dialect", UNTESTED)
def test_a_dialect_that_was_never_run_says_so(command, log, dialect):
    said = split(command, "proposal", "--sql", dialect, "--table", "shop.events")[1]
    script = Path("delete.sql").read_text(encoding="utf-8")
    deletions = [own for own in sqlglot.parse(script, dialect=dialect) if isinstance(own, sqlglot.exp.Delete)]
    assert "untested" in said and "untested" in script and [own.this.db for own in deletions] == ["shop"] * 3


def test_a_column_that_the_table_lacks_fails_and_deletes_nothing(command, log):
    split(command, "unbought", "--sql", "sqlite", "--table", QUOTED)
    table = filled(log.astype({AT: str}).fillna("").rename(columns={"Order": "kind"}), "TEXT")
    with pytest.raises(sqlite3.OperationalError, match="no such column"):
        DATABASES["sqlite"](table + Path("delete.sql").read_text(encoding="utf-8"))


@pytest.mark.parametrize(
    ("policy", "words", "message"),
    [
        ("window", ["--sql", "postgres"], "--sql and --table together"),
        ("window", ["--sql", "postgress", "--table", "t"], "Did you mean 'postgres'"),
        ("window", ["--sql", "sqlite", "--table", "a..b"], "is no name"),
        ("window n=2", ["--sql", "sqlite", "--table", "t"], "without a limit on items"),
        ("most_recent n=1", ["--sql", "sqlite", "--table", "t"], "for a policy in days"),
    ],
)
def test_what_sql_cannot_say_is_refused_and_nothing_is_written(command, log, policy, words, message):
    assert message in split(command, policy, *words)[1] and not Path("keep.csv").exists()


def test_cells_that_a_database_would_read_differently_are_refused(command, log):
    log.replace({"u1": "7.0"}).to_csv("log.csv", index=False)
    assert "one user in two ways" in split(command, "inactive", "--sql", "postgres", "--table", "t")[1]
    log.to_csv("log.csv", index=False, date_format="%d/%m/%Y")
    said = split(command, "window", "--sql", "sqlite", "--table", "t", date_format="%d/%m/%Y")[1]
    assert "SQLite cannot read the time" in said and not Path("delete.sql").exists()
