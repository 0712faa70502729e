"""All the classes that a study names, checked once for all its datasets."""

import inspect
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

from recaudit import registry
from recaudit.config.families import Family, families
from recaudit.config.methods import Choice, single, sweep
from recaudit.config.mistakes import ConfigError, Mistakes, Place
from recaudit.config.schema import Study
from recaudit.errors import nearest
from recaudit.interventions.base import Intervention
from recaudit.metrics.base import Metric
from recaudit.metrics.catalogue import Catalogue, MetricInfo
from recaudit.metrics.privacy import OF_THE_ROWS
from recaudit.rerankers.base import Reranker
from recaudit.runs.summaries import SUMMARIES
from recaudit.sections.base import Section
from recaudit.sections.folder import Folder

# The other columns of metrics.csv, per_user.parquet and per_group.csv.
COLUMNS = {
    *("dataset", "seed", "cutoff", "k", "intervention", "model", "reranker", "run", "users", "part", "user", "code"),
    *("intervention_params", "model_params", "reranker_params", "split_dir", "train_file", "lists_file"),
    *("tied_lists", "tied_places", "train_rows", "deleted_rows", "held_out_rows", "relevant_rows"),
    *("side", "grouping", "group", "size", "measured", "coverage_compared", "exposure", "rate"),
    *("catalogue_share", "training_share", "baseline"),
    *("seen", "users_without_list", "item_groups", "method", "deleted", "older_than_kept", "deleted_events"),
    *OF_THE_ROWS,
}


@cache
def built_in(name: str, base: type) -> Choice:
    """Return one of the metrics or sections that every study has."""
    if base is Metric:
        return single(name, {}, registry.METRICS | registry.NEW_ITEMS, base, ())
    folder = Folder(package=registry.SECTIONS[name])
    return Choice(name, f"{Folder.__module__}:Folder", folder.model_dump(), folder)


@dataclass
class Grid:
    """A study's methods, metrics and sections."""

    interventions: list[Choice]
    families: list[Family]
    rerankers: list[Choice]
    metrics: list[Choice]
    sections: list[Choice]

    @classmethod
    def of(cls, name: str, study: Study, mistakes: Mistakes) -> "Grid":
        """Check each entry by itself. One that has a mistake is noted and left out."""
        place, losses = ("studies", name), study.questions.losses

        def swept(key: str, builtin: dict[str, str], base: type, neutral: str) -> list[Choice]:
            found = []
            for entry in getattr(study, key).items():
                with mistakes.noting():
                    found += sweep(
                        dict([entry]), builtin, base, neutral, (*place, key), losses if base is Reranker else None
                    )
            return found

        def added(key: str, builtin: dict[str, str], base: type) -> list[Choice]:
            found = [built_in(own, base) for own in builtin]
            for own, entry in getattr(study, key).items():
                with mistakes.noting():
                    if own in builtin and not entry:
                        continue
                    check_name(own, {*builtin, *(COLUMNS | set(SUMMARIES) if base is Metric else ())}, (*place, key))
                    found.append(single(own, entry, builtin, base, (*place, key, own)))
            return found

        protocols = map(study.protocol_for, study.datasets)
        repeats_count = any(own.cutoff and own.exclude_seen == "none" for own in protocols)
        grid = cls(
            interventions=swept("interventions", registry.INTERVENTIONS, Intervention, "full"),
            families=families(study.models, (*place, "models"), mistakes, losses),
            rerankers=swept("rerankers", registry.RERANKERS, Reranker, "none"),
            metrics=added("metrics", registry.METRICS | (registry.NEW_ITEMS if repeats_count else {}), Metric),
            sections=added("sections", registry.SECTIONS, Section),
        )
        grid.check_questions(study, place, mistakes)
        return grid

    def check_questions(self, study: Study, place: Place, mistakes: Mistakes) -> None:
        """Note each axis and limit that names no metric, and each metric that its level does not suit."""
        metrics, names = catalogue(self.metrics), [*catalogue(self.metrics), *study.metrics]
        asked: list[tuple[Place, str]] = [(("limits", name), name) for name in study.questions.limits]
        asked += [(("fronts",), name) for axes in study.questions.fronts for name in axes]
        asked += [(("goals", goal), name) for goal, name in study.questions.goals.items()]
        for inner, name in asked:
            if name not in names:
                mistakes.add((*place, "questions", *inner), f"no metric '{name}'. {nearest(name, names)}")
        for first, _ in study.questions.fronts:
            if first in metrics and not metrics[first].higher_is_better:
                problem = (
                    f"`max_loss` applies to the first axis, so more of it must be better, and of '{first}' less is."
                )
                mistakes.add((*place, "questions", "fronts"), problem)
        for choice in self.metrics:
            if choice.method.level not in ("user", "overall"):
                mistakes.add((*place, "metrics", choice.name), "its `level` must be 'user' or 'overall'.")

    def size(self, combine: bool) -> int:
        """Count the runs for one dataset, seed and k."""
        rankings, rerankings = 1 + len(self.interventions), 1 + len(self.rerankers)
        per_model = rankings * rerankings if combine else rankings + rerankings - 1
        variants = sum(len(family.variants) for family in self.families)
        return len(self.families) * per_model + variants * (per_model if combine else 1)


def check_name(name: str, taken: set[str], place: Place) -> None:
    """Refuse a name of the user's that cannot be a column, or that is one already."""
    if name in taken:
        raise ConfigError((*place, name), "recaudit uses this name itself. Give yours another.")
    if not re.fullmatch(r"[A-Za-z][\w@.-]*", name):
        raise ConfigError(
            (*place, name), "this name must start with a letter, and hold only letters, digits and _ @ . -"
        )


def catalogue(metrics: list[Choice]) -> Catalogue:
    """Describe the metrics to the analysis and the report."""
    return {choice.name: described(choice.name, choice.method) for choice in metrics} | OF_THE_ROWS


def paragraphs(method: Any) -> list[str]:
    """Return the paragraphs of the docstring of a method's class, each on one line."""
    return [" ".join(part.split()) for part in inspect.cleandoc(type(method).__doc__ or "").split("\n\n")]


def described(name: str, metric: Any) -> MetricInfo:
    """Return what a metric's class says about it. The first paragraph of its docstring is its meaning."""
    meaning = paragraphs(metric)[0]
    declared = {key: getattr(metric, key) for key in MetricInfo.model_fields.keys() - {"label", "meaning"}}
    return MetricInfo(label=metric.label or name, meaning=meaning, **declared)
