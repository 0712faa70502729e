"""Write a year of an invented shop's events to events.csv, and its customers to customers.csv."""

import numpy as np
import pandas as pd

CUSTOMERS, PRODUCTS, DEPARTMENTS, EVENTS = 1200, 600, 6, 60_000
rng = np.random.default_rng(0)

# Each customer favours a department and two staples in it, and moves on to others about twice a year.
department, appeal = rng.integers(DEPARTMENTS, size=PRODUCTS), rng.lognormal(0, 0.8, PRODUCTS)
activity, joined = rng.lognormal(0, 0.8, CUSTOMERS), rng.uniform(-900, 365, CUSTOMERS)
taste = np.empty((CUSTOMERS, PRODUCTS))

days = []
for day in range(365):
    for changed in np.flatnonzero(rng.random(CUSTOMERS) < (1 / 180 if day else 1)):
        favoured = department == rng.integers(DEPARTMENTS)
        taste[changed] = appeal * np.where(favoured, 15, 1)
        taste[changed, rng.choice(np.flatnonzero(favoured), 2)] = taste[changed].sum() / 8
    weight = activity * (joined <= day)
    customer = rng.choice(CUSTOMERS, EVENTS // 365, p=weight / weight.sum())
    chance = taste[customer]
    product = (chance.cumsum(axis=1) / chance.sum(axis=1, keepdims=True) < rng.random((len(customer), 1))).sum(axis=1)
    seconds = day * 86_400 + np.sort(rng.integers(86_400, size=len(customer)))
    days.append(pd.DataFrame({"customer": customer, "product": product, "seconds": seconds}))
log = pd.concat(days, ignore_index=True)

pd.DataFrame(
    {
        "time": pd.Timestamp("2024-01-01") + pd.to_timedelta(log["seconds"], unit="s"),
        "customer_id": log["customer"].map("C{:04}".format).mask(rng.random(len(log)) < 0.05),
        "sku": log["product"].map("P{:03}".format),
        "event": rng.choice(["view", "cart", "purchase"], len(log), p=[0.6, 0.25, 0.15]),
        "device": rng.choice(["phone", "laptop"], len(log)),
    }
).to_csv("events.csv", index=False)
ids = [f"C{customer:04}" for customer in range(CUSTOMERS)]
pd.DataFrame({"customer_id": ids, "region": rng.choice(["north", "south"], CUSTOMERS)}).to_csv(
    "customers.csv", index=False
)
