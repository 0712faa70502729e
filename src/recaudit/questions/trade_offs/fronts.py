"""Trade-off fronts. They are chosen on validation and reported on test."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from recaudit.config.schema import Questions
from recaudit.runs.run import Run, by_model
from recaudit.runs.summaries import hypervolume


def costs(runs: list[Run], axes: Sequence[str], part: str) -> np.ndarray:
    """Return an runs × axes array in which less is better."""
    signs = [-1 if runs[0].metrics[axis].higher_is_better else 1 for axis in axes]
    return np.array([[run.mean(axis, part) for axis in axes] for run in runs]) * signs


def area(runs: list[Run], axes: Sequence[str]) -> float:
    """Return the share of the axes' range that the runs dominate on test, or NaN if an axis has no end."""
    infos = [runs[0].metrics[axis] for axis in axes]
    ranges = np.array([info.bounds[1] - info.bounds[0] for info in infos])
    if np.isinf(ranges).any():
        return np.nan
    worst = [-info.bounds[0] if info.higher_is_better else info.bounds[1] for info in infos]
    return hypervolume(costs(runs, axes, "test"), worst) / float(ranges.prod())


def front(runs: list[Run], axes: Sequence[str]) -> list[Run]:
    """Return the runs that no other beats on both axes on validation."""
    from pymoo.util.nds.non_dominated_sorting import NonDominatedSorting

    usable = [run for run in runs if run.ranked and not np.isnan(costs([run], axes, "valid")).any()]
    if not usable:
        return []
    chosen = NonDominatedSorting().do(costs(usable, axes, "valid"), only_non_dominated_front=True)
    return [usable[position] for position in sorted(chosen)]


def contenders(runs: list[Run]) -> list[list[Run]]:
    """Return the runs of each model that has a choice to make, and validation rows to make it on."""
    return [family for family in by_model(runs) if len(family) > 1 and family[0].validated and not family[0].floor]


def front_tables(runs: list[Run], questions: Questions) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Return every run's place on each front, and the hypervolume of each front and of each method's own."""
    points, volumes = [], []
    for family in contenders(runs):
        for axes in questions.fronts:
            if not (best := front(family, axes)):
                continue
            names = {"accuracy": axes[0], "fairness": axes[1]}
            for run in family:
                place: dict[str, object] = {"x": run.mean(axes[0]), "y": run.mean(axes[1]), "on_front": run in best}
                place |= {"setting": run.setting, "step": run.step}
                points.append(run.key() | {"method": run.method} | names | place)
            methods = {"all runs": family} | {
                method: [family[0], *(run for run in family[1:] if run.method == method)]
                for method in dict.fromkeys(run.method for run in family)
            }
            for method, own in methods.items():
                if chosen := front(own, axes):
                    volume = {"method": method, "runs": len(chosen), "hypervolume": area(chosen, axes)}
                    volumes.append({"dataset": family[0].dataset, "model": family[0].model} | names | volume)
    return pd.DataFrame(points), pd.DataFrame(volumes)
