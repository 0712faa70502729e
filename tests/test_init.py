"""`recaudit init --data` decides only what the file settles."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from support import planned

from recaudit.commands.init import init
from recaudit.commands.studies import plan_of
from recaudit.errors import InputError


@pytest.fixture
def config_for(tmp_path, monkeypatch, capsys):
    """Save a table, and return the dataset and the study that `init` writes for it, and what it prints."""
    monkeypatch.chdir(tmp_path)

    def run(table, **saving):
        Path("recaudit.yaml").unlink(missing_ok=True)
        table.to_csv("my: data.csv", index=False, **saving)
        init(Path(), Path("my: data.csv"))
        config = yaml.safe_load(Path("recaudit.yaml").read_text(encoding="utf-8"))
        said = capsys.readouterr().out
        assert "FILL_IN" in said or planned(config).tables
        return config["datasets"]["log"], config["studies"]["retention"], said

    return run


def year(rows=2000):
    rng = np.random.default_rng(0)
    times = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.sort(rng.integers(0, 360 * 1440, rows)), unit="min")
    return pd.DataFrame(
        {"user_id": rng.integers(1, 80, rows), "product_id": rng.integers(1, 300, rows), "t_dat": times}
    )


def by(ids):
    return pd.Timestamp("1995-01-01") + pd.to_timedelta(ids * 11, unit="D")


def test_a_config_fits_the_file(config_for):
    log = year().rename(columns={"user_id": "Client No", "product_id": "#SKU"}).assign(plays=2)
    dataset, study, said = config_for(log.assign(t_dat=log["t_dat"].astype("datetime64[ms]").astype(int)))
    assert dataset["columns"] == {"user": "Client No", "item": "#SKU", "timestamp": "t_dat", "rating": "plays"}
    assert (dataset["feedback"], dataset["time_unit"], study["protocol"]["horizon_days"]) == ("count", "ms", 14)
    assert set(np.diff(study["protocol"]["cutoff"])) == {pd.Timedelta(days=28)} and "window" in study["interventions"]
    assert f"run from {log['t_dat'].min()} to {log['t_dat'].max()}" in said


def test_what_competes_is_left_to_the_user(config_for):
    table = pd.DataFrame({"user": ["a", "b"], "artist_id": "x", "track_id": "y", "date": "01/02/2024"})
    dataset, _, said = config_for(table)
    assert dataset["columns"] == {"user": "user", "item": "FILL_IN", "timestamp": "date"}
    assert dataset["date_format"] == "FILL_IN" and "%d/%m/%Y or as %m/%d/%Y" in said
    with pytest.raises(InputError, match=r"(?s)Replace FILL_IN.*Replace FILL_IN"):
        plan_of(Path("recaudit.yaml"))


@pytest.mark.parametrize(
    "date_format", ["%d-%m-%Y", "%m/%d/%Y %H:%M", "%d.%m.%Y %H:%M:%S", "%Y%m%d", "%Y%m%d%H", "%Y%m%d%H%M", "%d %b %Y"]
)
def test_the_only_format_that_fits_is_written(config_for, date_format):
    dataset, study, _ = config_for(year(), date_format=date_format)
    assert dataset["date_format"] == date_format and "time_unit" not in dataset and study["protocol"]["horizon_days"]


@pytest.mark.parametrize(
    ("more", "time"),
    [
        (lambda log: {"release_date": by(log["product_id"]), "since": by(log["user_id"])}, "t_dat"),
        (
            lambda log: {"timestamp": by(log["user_id"]), "candidate": "yes", "phone": 1_700_000_000 + log.index},
            "t_dat",
        ),
        (lambda log: {"last_update": log["t_dat"] + pd.Timedelta(days=3), "date": log["t_dat"].dt.date}, "t_dat"),
        (lambda log: {"ship_date": log["t_dat"] + pd.Timedelta(days=3)}, "FILL_IN"),
        (lambda log: {"t_dat": 1, "timestamp": by(log["product_id"])}, None),
    ],
)
def test_the_time_is_the_column_that_varies_as_an_events_does(config_for, more, time):
    assert config_for(year().assign(**more(year())))[0]["columns"]["timestamp"] == time


def test_the_id_of_an_orders_line_is_no_item(config_for):
    assert config_for(year().assign(item_id=range(2000)))[0]["columns"]["item"] == "product_id"
    assert config_for(year().assign(item_id=np.arange(2000) % 4))[0]["columns"]["item"] == "FILL_IN"


def test_a_header_is_found_though_its_last_name_is_empty_and_times_are_found_without_one(config_for):
    dataset = config_for(pd.DataFrame({"user-id": [1, 1, 2], "game": list("aba"), "hours": 3, "": [1, None, 1]}))[0]
    assert (dataset["columns"]["user"], dataset["names"][3], dataset["header"]) == ("user-id", "column4", True)
    dataset, study, _ = config_for(year(), header=False)
    assert dataset["columns"] == {"user": "FILL_IN", "item": "FILL_IN", "timestamp": "column3"}
    assert len(study["protocol"]["cutoff"]) >= 5


def test_placeholders_strays_and_a_crawler_are_named_and_set_no_date(config_for):
    clean, log = config_for(year())[1]["protocol"], year().astype(str)
    odd = log.head(3).assign(t_dat=["2042-03-01", "1970-01-01", "2019-05-05"])
    others = [log.iloc[:-1].assign(user_id="NA"), log.iloc[:-1:2].assign(user_id="bot")]
    dataset, study, said = config_for(pd.concat([odd, log, *others]))
    assert (dataset["where"], dataset["missing_times"]) == ({"user_id": {"not": ["NA"]}}, "drop")
    assert "1,999 of 5,002 rows have the user NA" in said and "'bot' holds" in said and study["protocol"] == clean
    assert "2 rows, such as '2042-03-01' in line 2" in said and "1 row, such as '1970-01-01' in line 3" in said


def test_no_cutoff_and_no_validation_falls_into_a_gap(config_for):
    start, end = pd.Timestamp("2024-10-01"), pd.Timestamp("2024-11-10")
    protocol = config_for(year().query("not @start < t_dat < @end"))[1]["protocol"]
    moments = [pd.Timestamp(day) - pd.Timedelta(days=back) for day in protocol["cutoff"] for back in (0, 14)]
    assert len(moments) >= 10 and not any(start < moment < end for moment in moments)
