"""Gather a study's repeats into runs, and order each method's sweep."""

import numpy as np

from recaudit.metrics.catalogue import Catalogue
from recaudit.pairs import distinct
from recaudit.runs.repeat import Repeat
from recaudit.runs.run import Run, by_model


def gather(repeats: list[Repeat], metrics: Catalogue) -> list[Run]:
    """Return the runs in the config's order, each linked to its baseline."""
    runs: list[Run] = []
    for dataset in dict.fromkeys(repeat.plan.dataset for repeat in repeats):
        own = [repeat for repeat in repeats if repeat.plan.dataset == dataset]
        users = distinct(
            *(one.rows["user"] for one in {table.evaluated for repeat in own for table in repeat.users.tables})
        )
        together: dict[str, list[Repeat]] = {}
        for repeat in own:
            together.setdefault(repeat.plan.run, []).append(repeat)
        runs += [Run(seeds, users, metrics) for seeds in together.values()]
    for group in by_model(runs):
        for run in group:
            run.baseline = group[0]
        for method in {run.method for run in group}:
            number_sweep([run for run in group if run.method == method])
    return runs


def number_sweep(sweep: list[Run]) -> None:
    """Give each of one method's runs its `setting`, and its `step` in the order of those values."""
    varying = [key for key, value in sweep[0].settings.items() if any(run.settings[key] != value for run in sweep)]

    def found(run: Run) -> float:
        return float(np.mean([match.value for match in run.matches])) if run.matches else run.plan.match or 0

    def order(run: Run) -> list[tuple[float, str]]:
        values = (found(run) if is_matched(run, key) else run.settings[key] for key in varying)
        return [(value, "") if isinstance(value, int | float) else (0, str(value)) for value in values]

    for step, run in enumerate(sorted(sweep, key=order)):
        shown = (
            f"{found(run):.3g}" if is_matched(run, key) else str(run.settings[key])
            for key in run.settings
            if key in varying or is_matched(run, key)
        )
        run.step, run.setting = step, ", ".join(shown)


def is_matched(run: Run, setting: str) -> bool:
    """Say whether a search found the value of this one of a run's settings."""
    return run.plan.match is not None and str(run.settings[setting]).startswith("match ")
