"""Awkward logs and policies in days, with a plain reference for which rows each policy deletes."""

import numpy as np
import pandas as pd

from recaudit.times import DAY

DATE = pd.Timestamp("2024-03-11")
WHO, AT, KIND = 'the "user"', "when; --", "Order"
KINDS = ["view", "View", "it's \\ a %s :click", "buy", ""]
WEAK = {KIND: ["VIEW", "it's \\ a %s :click"]}
POLICIES = {
    "window": {"days": 20},
    "inactive": {"days": 20},
    "weak": {"method": "window", "days": 10, "only": WEAK},
    "unbought": {"method": "window", "days": 10, "only": {KIND: {"not": "buy"}}},
    "cheap": {"method": "window", "days": 10, "only": {KIND: {"not": ["view", None]}, "price": {"below": 2.5}}},
    "proposal": {
        "method": "schedule",
        "rules": [{"inactive": {"days": 30}}, {"window": {"days": 60}}, {"window": {"days": 10, "only": WEAK}}],
    },
}
DATASET = {"interactions": "log.csv", "columns": {"user": WHO, "item": "item", "timestamp": AT}}
DATASET |= {"missing_ids": "drop", "missing_times": "drop"}


def awkward_log(seed, size=240):
    """The rows, and their ages in seconds. Many lie on a boundary or just beside it, and some have no time."""
    rng = np.random.default_rng(seed)
    edges = rng.choice([0, 10, 20, 30, 60], size) * DAY + rng.choice([-1, -1e-4, 0, 0, 1e-4, 1], size)
    age = np.where(rng.random(size) < 0.4, edges, rng.integers(-3 * DAY, 90 * DAY, size))
    users = ["", "007", "7", "O'Neil", "é", "É", *(f"u{number}" for number in range(size // 3))]
    log = pd.DataFrame({"id": range(size), WHO: rng.choice(users, size), "item": rng.choice(list("abc"), size)})
    log.loc[:5, WHO] = ""
    log[KIND], log["price"] = rng.choice(KINDS, size), rng.choice(["1", "2.5", "10", ""], size)
    return log, pd.Series(age).mask(rng.random(size) < 0.05)


def moments(age):
    return DATE - pd.to_timedelta((age * 10**6).round(), unit="us")


def due(name, log, age):
    """The ids of the rows that a policy deletes, worked out one rule at a time."""
    kind, price = log[KIND].str.lower(), pd.to_numeric(log["price"])
    weak = kind.isin([value.lower() for value in WEAK[KIND]]) & (age > 10 * DAY)

    def lapsed(gone, days):
        newest = age[~gone].groupby(log[WHO]).min()
        return gone | (age.notna() & (log[WHO] != "") & (log[WHO].map(newest) > days * DAY))

    marked = {
        "window": age > 20 * DAY,
        "inactive": lapsed(weak & False, 20),
        "weak": weak,
        "unbought": (kind != "buy") & (age > 10 * DAY),
        "cheap": ~kind.isin(["view", ""]) & (price < 2.5) & (age > 10 * DAY),
        "proposal": lapsed(weak | (age > 60 * DAY), 30),
    }
    return sorted(log["id"][marked[name]])
