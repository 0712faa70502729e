"""Open a study's results, and compare any two of its runs. `recaudit.api` offers these."""

import json
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from recaudit.csvfiles import read_csv
from recaudit.errors import InputError, nearest
from recaudit.runs.naming import label_of, matching
from recaudit.stats.intervals import Estimate
from recaudit.stats.paired import Measured

IDENTITY = ["dataset", "model", "intervention", "intervention_params", "reranker", "reranker_params", "k", "run"]
LABELS = [*(name for name in IDENTITY if name != "k"), "baseline", "cutoff", "grouping", "group"]


@dataclass
class StoredStudy:
    """The results of one study."""

    folder: Path
    runs: pd.DataFrame = field(repr=False)
    """A row for each run under each seed and cutoff, with its results on test, as in `metrics.csv`."""

    @cached_property
    def users(self) -> pd.DataFrame:
        """Every run's results for each user, on both parts."""
        return pd.read_parquet(self.folder / "per_user.parquet")

    @cached_property
    def groups(self) -> pd.DataFrame:
        """Every run's results for each group of users and of items."""
        return read_csv(self.folder / "per_group.csv", LABELS)

    @cached_property
    def replicates(self) -> pd.DataFrame | None:
        """What the intervals of the metrics of all lists together come from. Release 0.1.0 stored none."""
        path = self.folder / "replicates.parquet"
        return pd.read_parquet(path) if path.exists() else None

    def table(self, name: str) -> pd.DataFrame:
        """Return one of the report's tables, such as `league` or `summary`."""
        paths = {path.stem: path for path in (self.folder / "tables").glob("*.csv")}
        if name not in paths:
            raise InputError(f"the study has no table '{name}'. {nearest(name, paths)}")
        return read_csv(paths[name], LABELS)

    def run(
        self, name: str = "full", *, model: str | None = None, dataset: str | None = None, k: int | None = None
    ) -> "StoredRun":
        """Return one run, with all its seeds and cutoffs.

        Args:
            name: Its label as the report shows it, such as `"equity (weight 0.1)"`, or its method if that has one.
            model: Its plain model, if the study has several.
            dataset: Its dataset, if the study has several.
            k: Its length of list, if the study has several.
        """
        rows, wanted = self.runs, {"dataset": dataset, "baseline": model, "k": k}
        for column, value in ((column, value) for column, value in wanted.items() if value is not None):
            if value not in set(rows[column]):
                raise InputError(f"the study has no run with '{value}'. {nearest(str(value), map(str, rows[column]))}")
            rows = rows[rows[column] == value]
        names = pd.MultiIndex.from_frame(rows[["baseline", "run"]])
        rows = rows[names.isin(matching(names, name))]
        for column, argument in {"dataset": "dataset", "baseline": "model", "k": "k", "run": "name"}.items():
            if rows[column].nunique() > 1:
                raise InputError(f"several runs match. Give `{argument}` as one of: {rows[column].unique().tolist()}.")
        return StoredRun(self, rows)


@dataclass
class StoredRun:
    """One combination of methods on one dataset."""

    study: StoredStudy = field(repr=False)
    metrics: pd.DataFrame
    """Its rows of `metrics.csv`, one for each seed and cutoff."""

    @cached_property
    def users(self) -> pd.DataFrame:
        """Its results on test, with a row for each seed, cutoff and evaluated user."""
        import pyarrow.parquet as pq

        path, first = self.study.folder / "per_user.parquet", self.metrics.iloc[0]
        same = [(name, "==", first[name]) for name in IDENTITY if name in pq.read_schema(path).names]
        return pd.read_parquet(path, filters=[*same, ("part", "==", "test")])

    def lists(self, seed: int | None = None, cutoff: str | None = None) -> pd.DataFrame:
        """Return its test lists as `user`, `item`, `rank` and `score`, under one seed and cutoff or under each."""
        repeats = self.metrics[[name for name in ("seed", "cutoff", "lists_file") if name in self.metrics]]
        frames = []
        for repeat in repeats.dropna(axis=1, how="all").to_dict("records"):
            path = self.study.folder / repeat.pop("lists_file")
            if seed in (None, repeat["seed"]) and cutoff in (None, repeat.get("cutoff")):
                if not path.exists():
                    raise InputError(f"the lists were in the cache, at {path}, and are gone. Run the study again.")
                frames.append(pd.read_parquet(path).assign(**repeat))
        if not frames:
            raise InputError("the run has no such seed or cutoff.")
        return pd.concat(frames, ignore_index=True)

    def measured(self, metric: str) -> Measured:
        """Return what a metric's interval and comparisons need."""
        if metric not in (known := self.metrics.select_dtypes("number").columns):
            raise InputError(f"no metric '{metric}'. {nearest(metric, known)}")
        if metric in self.users:
            # The seeds of one cutoff are no independent repeats, as several cutoffs are.
            repeat = "cutoff" if "cutoff" in self.users and self.users["cutoff"].nunique() > 1 else "seed"
            return Measured(self.users.groupby([repeat, "user"])[metric].mean().unstack().to_numpy(float))
        if (stored := self.study.replicates) is not None:
            key = self.metrics.iloc[0][["dataset", "baseline", "run", "k"]].to_dict() | {"metric": metric}
            if len(own := stored[(stored[list(key)] == pd.Series(key)).all(axis=1)]):
                return Measured(np.stack(own["terms"]), own["value"].to_numpy(), *own[["chance", "freedom"]].iloc[0])
        values = self.metrics[metric].to_numpy(float)
        return Measured(np.full((len(values), 1), np.nan), values)


def load(study: str | Path) -> StoredStudy:
    """Open the results of a study, from this release or an earlier one.

    Args:
        study: Its folder, or its name if the folder is under `results`.
    """
    folders = [folder for folder in (Path(study), Path("results", study)) if (folder / "metrics.csv").is_file()]
    if not folders:
        raise InputError(f"neither {study} nor {Path('results', study)} holds a study's metrics.csv.")
    runs = read_csv(folders[0] / "metrics.csv", LABELS)
    if "run" not in runs:
        runs = runs.assign(baseline=runs["model"], run=[label_in(row) for row in runs.to_dict("records")])
    return StoredStudy(folders[0].absolute(), runs)


def label_in(row: dict[str, Any]) -> str:
    """Return the label of a run from release 0.1.0, which did not store it."""
    plain = {"intervention": "full", "reranker": "none"}
    return label_of([(row[kind], json.loads(row[f"{kind}_params"])) for kind in plain if row[kind] != plain[kind]])


@dataclass(frozen=True)
class Difference:
    """One run's metric minus another's on test, with its 95% interval and its p-value, which is not adjusted."""

    value: float
    low: float
    high: float
    p: float


def difference(a: StoredRun, b: StoredRun, metric: str, test: str = "seeds") -> Estimate:
    """Estimate a − b, and refuse runs that were not tested alike."""
    for column in ("dataset", "k"):
        if a.metrics[column].iloc[0] != b.metrics[column].iloc[0]:
            raise InputError(f"the two runs differ in their {column}, so they cannot be paired.")
    if a.study.folder != b.study.folder:
        raise InputError("the two runs are from different studies, whose splits may differ. Put both into one study.")
    if test not in ("seeds", "users"):
        raise InputError(f"`test` is 'seeds' or 'users', not {test!r}.")
    first, second = (own.measured(metric).over_repeats() if test == "users" else own.measured(metric) for own in (a, b))
    return first.minus(second)


def compare(a: StoredRun, b: StoredRun, metric: str = "ndcg", test: str = "seeds") -> Difference:
    """Return a − b, paired within each seed and user, as the report computes a change from `full`.

    Args:
        a: A run, as `load(study).run(...)` returns it.
        b: Another run of the same study, dataset and k. It may be of another model.
        metric: A column of `metrics.csv`. In a folder from release 0.1.0, only a mean over users has an interval.
        test: With `"users"`, the seeds are averaged first, so that the result holds for these seeds only.
    """
    found = difference(a, b, metric, test)
    return Difference(found.value, found.low, found.high, found.p)
