"""Choose a model's settings on the validation rows: a grid, or Optuna's Bayesian search."""

import gc
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, cast

from recaudit.errors import InputError
from recaudit.models.base import Diverged, Model, Scorer, Training
from recaudit.models.epochs import Fit
from recaudit.models.gradient import Gradient
from recaudit.models.halving import Curve, can_pause, heat_size, rounds, survivors
from recaudit.records import Trial

Space = dict[str, Any]
"""For each setting a list of values, or a range {low, high, log}."""


def grid(space: Space) -> list[dict[str, Any]]:
    """Return every combination of the listed values and of the ranges' ends."""
    axes = [[axis["low"], axis["high"]] if isinstance(axis, dict) else axis for axis in space.values()]
    return [dict(zip(space, values, strict=True)) for values in product(*axes)]


def at_an_edge(space: Space, winner: dict[str, Any]) -> dict[str, str]:
    """Return the settings whose winning value is the `lowest` or the `highest` of those that could be tried.

    Two values have no middle, and nothing lies below 0. In a range, the outer twentieths count as its edges.
    """
    found = {}
    for name, axis in space.items():
        if isinstance(axis, dict):
            scale: Callable[[float], float] = math.log if axis["log"] else float
            low, high, margin = axis["low"], axis["high"], 0.05
        elif len(axis) > 2 and all(type(value) in (int, float) for value in axis):
            low, high, margin, scale = min(axis), max(axis), 0, float
        else:
            continue
        place = (scale(winner[name]) - scale(low)) / (scale(high) - scale(low))
        if place >= 1 - margin or (place <= margin and low != 0):
            found[name] = "highest" if place > 0.5 else "lowest"
    return found


@contextmanager
def recording(trial: Trial) -> Iterator[None]:
    """Add the time of some work to a trial's, and note it there if the fit diverges."""
    started = time.process_time()
    try:
        yield
    except Diverged as cause:
        trial.diverged, trial.valid_ndcg = str(cause), None
    trial.seconds = (trial.seconds or 0) + time.process_time() - started


@dataclass
class Search:
    """The fits of one model on one set of rows, and the best of them so far."""

    make: Callable[[dict[str, Any]], Model]
    data: Training
    halving: bool = False
    trials: list[Trial] = field(default_factory=list)
    best: tuple[float, dict[str, Any], Scorer] | None = None
    best_curve: Curve = field(default_factory=list)

    def data_for(self, trial: Trial) -> Training:
        """Return the data with a fresh context, so that a fit's random numbers do not depend on the other fits."""
        trial.notes = {}
        return replace(self.data, context=replace(self.data.context), notes=trial.notes)

    def enter(self, trial: Trial, scorer: Scorer, curve: Curve) -> None:
        """Score a finished fit, and keep it if it is the best so far."""
        trial.valid_ndcg = self.data.validate(scorer) if self.data.validate else None
        if self.best is None or (trial.valid_ndcg or 0) > self.best[0]:
            self.best, self.best_curve = (trial.valid_ndcg or 0, trial.settings, scorer), curve

    def attempt(self, settings: list[dict[str, Any]]) -> list[Trial]:
        """Fit each of these settings, in full or until it has clearly lost, and return their trials."""
        trials, in_rounds = [Trial(settings=values) for values in settings], can_pause(self.make(settings[0]))
        if self.halving and self.data.validate and in_rounds:
            models = list(map(self.make, settings))
            size = heat_size(models, len(self.data.users), len(self.data.items), self.data.matrix.nnz)
            for first in range(0, len(trials), size):
                self.race(trials[first : first + size])
        else:
            for trial in trials:
                # A model may keep what it has learnt on itself, so none is held beyond its fit.
                with recording(trial):
                    self.enter(trial, self.make(trial.settings).fit(self.data_for(trial)), [])
                # RecBole's trainer and users' models leave arrays in reference cycles, which would pile up over a grid.
                # Our own loop leaves none, and with torch loaded a collection is slow.
                if not in_rounds:
                    gc.collect()
        print(*trials, sep="\n")
        self.trials += trials
        return trials

    def race(self, heat: list[Trial]) -> None:
        """Train these settings in rounds, and stop those that have clearly lost after each."""
        models = [cast(Gradient, self.make(trial.settings)) for trial in heat]
        fits: dict[int, Fit] = {}
        for number, trial in enumerate(heat):
            with recording(trial):
                trial.stopped = False
                fits[number] = models[number].begin(self.data_for(trial))
        for checks in rounds(models[0].first_round):
            for number in sorted(fits):
                with recording(heat[number]):
                    fits[number].train(checks)
                    heat[number].valid_ndcg = fits[number].curve[-1]
                    if fits[number].finished:
                        self.enter(heat[number], fits[number].finish(), fits[number].curve)
            fits = {number: fit for number, fit in fits.items() if not (fit.finished or heat[number].diverged)}
            if not fits:
                break
            to_beat = max(self.best_curve[:checks], default=-1)
            going_on = survivors({number: fit.curve for number, fit in fits.items()}, to_beat)
            for number in fits.keys() - going_on:
                heat[number].stopped = True
                del fits[number]
        # Those that lost to a fit which then diverged get another chance.
        if any(trial.diverged for trial in heat) and (stopped := [trial for trial in heat if trial.stopped]):
            self.race(stopped)

    def run(self, space: Space, trials: int | None) -> tuple[dict[str, Any], Scorer]:
        """Return the winning settings and their scorer. Of equals, the first wins."""
        # The order of the settings decides which comes first, and what Optuna draws for each.
        space = dict(sorted(space.items()))
        if self.data.validate is None and (trials or len(grid(space)) > 1):
            raise InputError(
                "Tuning needs validation rows, and no user has a positive one. Give each setting one value."
            )
        if trials:
            self.bayesian(space, trials)
        else:
            self.attempt(grid(space))
        if self.best is None:
            last = self.trials[-1]
            raise InputError(f"Every setting diverged, the last being {last.settings}: {last.diverged}.")
        return self.best[1:]

    def bayesian(self, space: Space, trials: int) -> None:
        """Let Optuna choose the settings of this many fits."""
        import optuna

        # In a warm job, its messages would go to the terminal. The trials are in the job's log anyway.
        optuna.logging.set_verbosity(optuna.logging.WARNING)

        def suggest(trial: optuna.Trial, name: str, axis: Any) -> Any:
            if isinstance(axis, list):
                return axis[trial.suggest_categorical(name, list(range(len(axis))))] if len(axis) > 1 else axis[0]
            if isinstance(axis["low"], int) and isinstance(axis["high"], int):
                return trial.suggest_int(name, **axis)
            return trial.suggest_float(name, **axis)

        # Optuna's default of ten random trials would leave a short search hardly Bayesian.
        sampler = optuna.samplers.TPESampler(seed=self.data.seed % 2**32, n_startup_trials=max(3, min(10, trials // 3)))
        study = optuna.create_study(direction="maximize", sampler=sampler)
        for _ in range(trials):
            trial = study.ask()
            (tried,) = self.attempt([{name: suggest(trial, name, axis) for name, axis in space.items()}])
            study.tell(trial, tried.valid_ndcg or 0.0)
