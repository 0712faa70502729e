"""Retention studies of logs whose truth is known. `python tests/simulated.py TRIALS` counts the verdicts."""

import sys
from collections import Counter

import numpy as np
import pandas as pd
from made_up import decided, run
from trial import Experiment, rehearsed

from recaudit.models.again import Again
from recaudit.models.blend import Blend
from recaudit.models.pop import Pop
from recaudit.models.trending import Trending
from recaudit.times import DAY, moment

USERS, ITEMS, DAYS, EVENTS, START = 300, 120, 200, 15_000, moment("2024-01-01")
WORLDS = ("no drift", "fast drift", "no taste", "repeats only")
CUTOFFS, HORIZON, WINDOWS, GOAL = (130, 158, 186), 14, (7, 14, 30, 45, 60, 90), 0.9


def log_of(world, seed):
    rng = np.random.default_rng(seed)
    user, day = rng.integers(USERS, size=EVENTS), rng.uniform(0, DAYS, EVENTS)
    if world == "repeats only":
        item = rng.integers(ITEMS, size=(USERS, 12))[user, rng.integers(12, size=EVENTS)]
    elif world == "no taste":
        item = (rng.geometric(0.08, EVENTS) + day // 5).astype(int) % ITEMS
    else:
        # A user keeps to one of eight shelves, for good or for 40 days at a time.
        spell = ((day + rng.uniform(0, 40, USERS)[user]) // 40).astype(int) * (world == "fast drift")
        shelf = rng.integers(8, size=(USERS, 7))[user, spell]
        item = np.where(
            rng.random(EVENTS) < 0.7, shelf * 15 + rng.integers(15, size=EVENTS), rng.integers(ITEMS, size=EVENTS)
        )
    ids = {"user": pd.Series(user).map("u{}".format), "item": pd.Series(item).map("i{}".format)}
    return pd.DataFrame(ids | {"timestamp": (START + day * DAY).astype(int)})


def study(world, seed, model=None):
    """The answer on the budget, as the workflow decides it."""
    events, repeats, ids = log_of(world, seed), [], [f"u{user}" for user in range(USERS)]
    for day in CUTOFFS:
        parts = [Experiment(events, START + day * DAY, HORIZON, part, repeats=True) for part in ("valid", "test")]

        def add(method, days=np.inf, parts=parts, day=day, **about):
            valid, test = (own.reindex(ids).to_numpy() for own in rehearsed(*parts, method, days))
            plan = {"cutoff": str(day), "weighs_time": method.weighs_time, "floor": method.floor}
            repeats.append(run(test, valid, model=type(method).__name__.lower(), plan=plan, **about))

        add(model or Blend())
        for days in WINDOWS:
            add(model or Blend(), days, intervention="window", n=days, unit="days", deleted_events=10 - 10 * days / day)
        for yardstick in (Trending(), Again(), Pop()):
            add(yardstick, yardstick=True)
    return decided(repeats, "budget", exclude_seen="none", keep=GOAL).answers[0]


def trials(world, count):
    """Each trial's answer, and the share that each window keeps in the long run."""
    answers = [study(world, seed) for seed in range(count)]
    kept = pd.DataFrame({policy.size: policy.kept.value for policy in answer.policies} for answer in answers)
    return answers, kept.mean()


if __name__ == "__main__":
    for world in WORLDS:
        answers, truth = trials(world, int(sys.argv[1]))
        said = Counter((str(own.status), own.chosen.size if own.ends_at == "policy" else None) for own in answers)
        false = sum(count for (status, days), count in said.items() if status == "holds" and truth[days] < GOAL)
        print(f"{world}: {false} false confirmations; {dict(said)}; kept {truth.round(3).to_dict()}", flush=True)
