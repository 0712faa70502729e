"""Lastfm-NL: the Dutch listeners of Last.fm-360K. Celma 2010; the recipe is Huang's (2025)."""

import glob

import pandas as pd

from recaudit.data.tables import Table, connect

PLAYS = "usersha1-artmbid-artname-plays.tsv"
PROFILES = "usersha1-profile.tsv"
# Names hold bare quotes, so quoting is off.
DIALECT = "delim = '\t', quote = '', escape = '', header = false, auto_detect = false, strict_mode = false"


def scan(*names: str) -> str:
    columns = ", ".join(f"'{name}': 'varchar'" for name in names)
    return f"read_csv($path, {DIALECT}, columns = {{{columns}}})"


def users(files: dict[str, str]) -> pd.DataFrame:
    query = f"""select id, gender, try_cast(age as double) as age
        from {scan("id", "gender", "age", "country", "signup")}
        where country = 'Netherlands' and gender is not null"""
    with Table(files[PROFILES], []).explained():
        found = connect().sql(query, params={"path": glob.escape(files[PROFILES])}).to_arrow_table()
    profiles: pd.DataFrame = found.to_pandas()
    return profiles.set_index("id")


def rows(files: dict[str, str]) -> tuple[pd.DataFrame, dict[str, int]]:
    """DuckDB streams the 17.6 million lines; only the Dutch rows are ever held."""
    database = connect()
    database.register("dutch", users(files).reset_index())
    source, path = scan("user", "item", "name", "plays"), {"path": glob.escape(files[PLAYS])}
    with Table(files[PLAYS], []).explained():
        total = database.execute(f"select count(*) from {source}", path).fetchall()[0][0]
        query = f"select user, item, plays::double as rating from {source} where user in (select id from dutch)"
        dutch: pd.DataFrame = database.sql(query, params=path).to_arrow_table().to_pandas()
    named = dutch.dropna(subset="item")
    summed = named.groupby(["user", "item"], as_index=False)[["rating"]].sum()
    kept = summed[summed.groupby("item")["rating"].transform("sum") > 1]
    return kept, {
        "users outside the Netherlands or without a gender": total - len(dutch),
        "rows without an artist id": len(dutch) - len(named),
        "repeated pairs summed": len(named) - len(summed),
        "artists played at most once": len(summed) - len(kept),
    }
