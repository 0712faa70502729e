"""Plan a study's runs on one dataset: seed × model × intervention × re-ranker × k."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from recaudit.config import protocol as keys
from recaudit.config.families import Family, Imported
from recaudit.config.methods import Choice, Tuned, splitter_of, tuned
from recaudit.config.mistakes import Mistakes
from recaudit.config.protocol import Protocol
from recaudit.config.schema import Config
from recaudit.method import OF_THE_DATA, Method
from recaudit.plan.cutoffs import Rehearsed, cutoffs
from recaudit.plan.datasets import Source
from recaudit.plan.fits import Fits, learns
from recaudit.plan.grid import Grid
from recaudit.plan.pipeline import Pipeline, TrainingRows
from recaudit.plan.steps import Step, upstream_of
from recaudit.runs.plan import Budget, RepeatPlan, RepeatSteps

SEARCHES = ("match_reranking", "match_training", "prepare_strategy", "validate")


class Runs:
    """The part of a study that concerns one dataset."""

    def __init__(self, name: str, config: Config, grid: Grid, source: Source, mistakes: Mistakes) -> None:
        self.config, self.study, self.source, self.place = config, config.studies[name], source, ("studies", name)
        self.protocol = self.study.protocol_for(source.name)
        self.splitter = splitter_of(Protocol())
        with mistakes.noting():
            self.splitter = splitter_of(self.protocol, self.holder_of("splitter"))
        self.cutoffs = [] if source.ready else cutoffs(self.protocol)
        self.left_out: dict[str, str] = {}
        """Why each method that does not apply to this dataset does not."""
        self.grid = self.applicable(grid)

    @property
    def repeats_count(self) -> bool:
        """Whether a test row can repeat a training pair, and is then a hit."""
        return bool(self.cutoffs) and self.protocol.exclude_seen == "none"

    @property
    def refits(self) -> bool:
        """Whether the test's model also learns from the validation rows."""
        carved = self.source.ready and not self.source.settings.valid
        default = carved and any(
            entry.get("tune") is True and "class" not in entry for entry in self.study.models.values()
        )
        return default if self.protocol.refit is None else self.protocol.refit

    def holder_of(self, key: str) -> tuple[str, ...]:
        """Return the place in the config that gives this setting of the protocol."""
        overridden = key in self.study.overrides.get(self.source.name, Protocol()).model_fields_set
        return (*self.place, "overrides", self.source.name) if overridden else (*self.place, "protocol")

    def lacks(self, name: str, method: Method | Tuned) -> str | None:
        """Say what the method needs and this dataset lacks, if anything."""
        has = self.source.has | ({"threshold"} if self.protocol.positive_threshold is not None else set())
        lacking = [words for need, words in OF_THE_DATA.items() if need in method.needs and need not in has]
        return f"{name} needs {' and '.join(lacking)}, which '{self.source.name}' lacks" if lacking else None

    def applicable(self, grid: Grid) -> Grid:
        """Return the grid without the methods that need what this dataset lacks."""

        def applies(entry: Choice | Tuned | Imported) -> bool:
            if isinstance(entry, Imported):
                return True
            if reason := self.lacks(entry.name, entry.method if isinstance(entry, Choice) else entry):
                self.left_out[entry.name] = reason
            return not reason

        return replace(
            grid,
            interventions=list(filter(applies, grid.interventions)),
            families=[
                Family(own.plain, list(filter(applies, own.variants))) for own in grid.families if applies(own.plain)
            ],
            rerankers=list(filter(applies, grid.rerankers)),
        )

    def notes(self) -> list[str]:
        """Return what the audit should say about the plan."""
        notes, names = [], (*keys.SAMPLING, *keys.SPLITTING)
        defaults = Protocol().pick(*names)
        unused = [key for key, value in self.protocol.pick(*names).items() if value != defaults[key] and key != "order"]
        if self.source.ready and unused:
            notes.append(f"The split is a ready one, used row for row, so {', '.join(unused)} had no effect.")
        elif self.cutoffs and (unused := [key for key in unused if key in ("split", "holdout", "splitter")]):
            notes.append(f"The rows are split at a cutoff, so {', '.join(unused)} had no effect.")
        notes += [f"Left out: {reason}." for reason in self.left_out.values()]
        learning = {choice.name for choice in self.grid.interventions if "validation" in choice.method.needs}
        learning |= {model.name for family in self.grid.families for model in family.variants if learns(model)}
        notes += [
            f"{name} learns from validation results, so its own flatter it. Its test results are sound."
            for name in sorted(learning)
        ]
        return notes

    def pipelines(self) -> Iterator[Pipeline]:
        """Yield the planner of this dataset's steps for each seed and cutoff."""
        for seed in self.study.seeds:
            plain = Pipeline(self.config, self.study, self.source, self.splitter, seed)
            if self.cutoffs:
                yield from (Rehearsed(plain, cutoff) for cutoff in self.cutoffs)
            else:
                yield Rehearsed(plain, None) if self.refits else plain

    def plan(self) -> Iterator[RepeatPlan]:
        """Yield every run, and the yardsticks on full data with which the budgets and the audit compare them."""
        yardsticks = [tuned("pop", {}, ())]
        if "timestamp" in self.source.has and (self.cutoffs or self.protocol.order == "time"):
            yardsticks += [tuned("trending", {"half_life": [7, 0.5, 1, 3, 14, 30]} if self.cutoffs else {}, ())]
            yardsticks += [tuned("again", {}, ())] if self.repeats_count else []
        for pipeline in self.pipelines():
            for family in self.grid.families:
                # Another system's lists cannot be made again, and may have been trained on the validation rows.
                imported = any(isinstance(model, Imported) for model in family.members)
                yield from self.plan_family(pipeline.plain() if imported else pipeline, family)
            rows = TrainingRows(pipeline.split())
            for model in yardsticks:
                about = {"model": model.name, "floor": model.candidates[0].floor, "yardstick": True}
                yield from self.plan_lists(pipeline, rows, pipeline.train(rows, model), [None], about)

    def plan_family(self, pipeline: Pipeline, family: Family) -> Iterator[RepeatPlan]:
        """Yield the runs of one model and its variants, which share a split so that they can be compared."""
        fits = Fits(pipeline, family, [*self.grid.interventions, *self.grid.rerankers])
        for model in family.members:
            plain, trained = model is family.plain, isinstance(model, Tuned) and isinstance(family.plain, Tuned)
            about: dict[str, Any] = {"model": family.plain.name}
            about["floor"] = isinstance(family.plain, Tuned) and family.plain.candidates[0].floor
            about["weighs_time"] = isinstance(family.plain, Tuned) and family.plain.candidates[0].weighs_time
            about |= {} if plain else {"variant": model.name, "variant_params": model.own} | strength_of(model)
            for first in [None, *(self.grid.interventions if trained and (plain or self.study.combine) else [])]:
                rows = fits.rows(first)
                rerankers = self.grid.rerankers if self.study.combine or (plain and first is None) else []
                yield from self.plan_lists(
                    pipeline, rows, fits.ranking(model, first), [None, *rerankers], about | applied(first)
                )

    def plan_lists(
        self, pipeline: Pipeline, rows: TrainingRows, ranking: Step, rerankers: list[Any], about: dict[str, Any]
    ) -> Iterator[RepeatPlan]:
        """Yield a ranking's run for each k and each of these re-rankers, of which None leaves it as it is."""
        # Rows that have only lost their user are still on file, and our attacker would miss what they reveal.
        attack = pipeline.attack(rows) if about.get("applies", True) else None
        for k in self.study.k:
            for last in rerankers:
                reranked = pipeline.rerank(rows, ranking, last, k) if last else None
                evaluation = pipeline.evaluate(rows, ranking, reranked, self.grid.metrics, k)
                fields = {"dataset": self.source.name, "seed": pipeline.seed, "cutoff": pipeline.cutoff, "k": k}
                fields |= about | (
                    {"reranker": last.name, "reranker_params": last.shown} | strength_of(last) if last else {}
                )
                if earlier := pipeline.earlier:
                    fields["rehearsal"] = steps_of(
                        earlier[evaluation], earlier[ranking], attack and earlier.get(attack)
                    )
                fields["searches"] = [step.id for step in upstream_of([evaluation]) if step.stage in SEARCHES]
                yield RepeatPlan(steps=steps_of(evaluation, ranking, attack), **fields)


def steps_of(evaluation: Step, ranking: Step, attack: Step | None) -> RepeatSteps:
    """Return the steps behind an evaluation."""
    roles = {role: step.id for role, step in evaluation.inputs.items() if role in RepeatSteps.model_fields}
    return RepeatSteps(**roles | {"ranking": ranking.id, "evaluation": evaluation.id, "attack": attack and attack.id})


def strength_of(entry: Choice | Tuned | Imported) -> dict[str, Any]:
    """Return the fields of a `RepeatPlan` that say how far a fairness method was pushed."""
    if isinstance(entry, Imported):
        return {"strongest": True}
    method = entry.method if isinstance(entry, Choice) else entry.candidates[0]
    return {"match": entry.match and entry.match.limit, "strongest": not entry.match and method.is_strongest()}


def applied(intervention: Choice | None) -> dict[str, Any]:
    """Return the fields of a `RepeatPlan` that describe an intervention."""
    if intervention is None:
        return {}
    method, setting = intervention.method, intervention.method.budget_setting
    budget = Budget(value=getattr(method, setting), unit=method.budget_unit, setting=setting) if setting else None
    return {
        "intervention": intervention.name,
        "intervention_params": intervention.settings,
        "intervention_class": intervention.path,
        "budget": budget,
        "keeps": method.what_is_kept(),
        "applies": method.applies,
        "strongest": method.is_strongest(),
        "uses_time": "timestamp" in method.needs,
    }
