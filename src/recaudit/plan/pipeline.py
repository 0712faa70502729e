"""Plan the steps of one dataset under one seed, from its split to the evaluation of its lists."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from recaudit.config import protocol as keys
from recaudit.config.families import Imported
from recaudit.config.methods import Choice, Matched, Tuned, splitter_of
from recaudit.config.protocol import Protocol
from recaudit.config.schema import Config, Study
from recaudit.errors import InputError
from recaudit.interventions.base import Intervention, Selector
from recaudit.method import OF_THE_ITEMS
from recaudit.models.halving import can_pause
from recaudit.plan.datasets import Source
from recaudit.plan.files import inspect
from recaudit.plan.steps import Step, label_of

Inputs = dict[str, Step | None]
CARVE = 0.1


@dataclass(frozen=True)
class TrainingRows:
    """The rows that a model learns from: a split, and perhaps an intervention on it."""

    split: Step
    kept: Step | None = None
    deletes: bool = False

    @property
    def inputs(self) -> Inputs:
        """The steps by their roles."""
        return {"split": self.split, "kept": self.kept}


def sizing(method: Intervention) -> list[Intervention]:
    """Return the intervention if it can tell how much memory it needs."""
    return [method] if isinstance(method, Selector) else []


class Pipeline:
    """Each method plans one stage. It gives the step only the settings that it uses, so that no other reruns it."""

    def __init__(self, config: Config, study: Study, source: Source, splitter: Choice, seed: int) -> None:
        self.config, self.study, self.source, self.splitter, self.seed = config, study, source, splitter, seed
        self.protocol = study.protocol_for(source.name)
        self.labelled: dict[Any, Step] = {}
        self.repeat = f"seed{seed}"
        self.cutoff: str | None = None
        self.part: str | None = None
        """If validation and test are experiments of their own, which of the two this is."""
        self.earlier: dict[Step, Step] = {}
        """In such a test, each step's counterpart in the rehearsal."""

    def add(self, stage: str, label: str, settings: dict[str, Any], inputs: Inputs, **rest: Any) -> Step:
        """Plan a step whose name shows the seed, and any cutoff."""
        return self.source.steps.add(stage, label, settings, inputs, repeat=self.repeat, **rest)

    def plain(self) -> "Pipeline":
        """Return the planner for this seed in which validation and test are one experiment."""
        return Pipeline.under_seed(self, self.seed)

    def under_seed(self, seed: int) -> "Pipeline":
        """Return the same planner for another seed."""
        return Pipeline(self.config, self.study, self.source, self.splitter, seed)

    def split(self, tunes: bool = False, splitter: Choice | None = None) -> Step:
        """Plan the split. Of a ready one, only the models that need validation rows give up training rows for them."""
        settings = {
            "seed": self.seed,
            "feedback": self.source.feedback,
            **self.protocol.pick("duplicates", "equal_times"),
        }
        settings |= {"part": self.part} if self.part else {}
        inputs: Inputs = {"read": self.source.rows}
        if self.source.ready:
            settings["carve"] = CARVE if (tunes or self.part) and not self.source.settings.valid else 0
            return self.add("split", self.source.rows.label, settings | self.protocol.pick("order"), inputs)
        splitter = splitter or self.splitter
        if splitter.method.needs & {"groups", *OF_THE_ITEMS}:
            # Activity and popularity come from training rows, so a plain split comes first and supplies them.
            inputs |= self.known(self.plain().split(splitter=splitter_of(Protocol())), splitter.method.needs)
        settings |= {"splitter": splitter.spec(), **self.protocol.pick(*keys.SAMPLING)}
        return self.add("split", self.source.rows.label, settings, inputs, methods=[splitter.path])

    def user_groups(self, split: Step, every: bool = False) -> Step:
        """Plan the main grouping and that by activity, or `every` one: what needs the first must not rerun for more."""
        if (key := ("users", split, every)) not in self.labelled:
            groupings = self.source.groupings("user")[: None if every else 1]
            if ["activity"] not in groupings:
                groupings.append(["activity"])
            reading = self.source.attributes("user", [name for grouping in groupings for name in grouping])
            reading["settings"]["groupings"] = groupings
            self.labelled[key] = self.add("user_groups", "-".join(groupings[0]), inputs={"split": split}, **reading)
        return self.labelled[key]

    def item_groups(self, split: Step, every: bool = False, categories: str | None = None) -> Step:
        """Plan the items' main grouping or every one, with these categories or else the dataset's."""
        if (key := ("items", split, every, categories)) not in self.labelled:
            table, groupings = self.source.settings.items, self.source.groupings("item")[: None if every else 1]
            categories = categories or table.categories
            names = [name for grouping in groupings for name in grouping]
            names += [categories] if categories and categories not in ("lean", "groups") else []
            reading = self.source.attributes("item", names + ([table.provider] if table.provider else []))
            reading["settings"] |= {"groupings": groupings, "categories": categories, "separator": table.separator}
            reading["settings"] |= {"provider": table.provider, "seed": self.seed, **self.protocol.pick(*keys.ITEMS)}
            inputs: Inputs = {"split": split, "user_groups": self.user_groups(split)}
            self.labelled[key] = self.add("item_groups", "-".join(groupings[0]), inputs=inputs, **reading)
        return self.labelled[key]

    def known(self, split: Step, needs: Collection[str], validation: Step | None = None) -> Inputs:
        """Return the steps from which a method with these needs gets its context."""
        return {
            "user_groups": self.user_groups(split) if "groups" in needs else None,
            "item_groups": self.item_groups(split) if OF_THE_ITEMS.intersection(needs) else None,
            "validation": validation if "validation" in needs else None,
        }

    def intervene(self, split: Step, choice: Choice, validation: Step | None) -> TrainingRows:
        """Plan an intervention on the split's training rows."""
        method, label = choice.method, label_of(choice.path, choice.settings)
        settings = {"method": choice.spec(), "seed": self.seed, **self.protocol.pick("positive_threshold")}
        settings |= {"feedback": self.source.feedback, **self.protocol.pick("duplicates", "equal_times")}
        settings |= self.protocol.pick(*method.needs & {"exclude_seen"})
        inputs = {"split": split, "prepared": self.prepare(split, choice), "marked": self.source.marked(method)}
        inputs |= self.known(split, method.needs, validation)
        kept = self.add("intervene", label, settings, inputs, methods=[choice.path], sized_by=sizing(method))
        return TrainingRows(split, kept, method.deletes or method.budget_setting is not None)

    def prepare(self, split: Step, choice: Choice) -> Step | None:
        """Plan what an intervention's sizes have in common, if it has such work."""
        if choice.method.prepared_by is None:
            return None
        shared = choice.method.model_dump(mode="json", include=choice.method.prepared_by)
        settings = {"method": choice.path, "settings": shared, "seed": self.seed}
        settings |= self.protocol.pick("positive_threshold")
        how: dict[str, Any] = {"methods": [choice.path], "sized_by": sizing(choice.method)}
        return self.add("prepare_strategy", label_of(choice.path, {}), settings, {"split": split}, **how)

    def attack(self, rows: TrainingRows) -> Step:
        """Plan the attack on the rows that are on file. An intervention that deletes nothing leaves them all."""
        kept = rows.kept if rows.deletes else None
        inputs: Inputs = {"split": rows.split, "kept": kept, "user_groups": self.user_groups(rows.split)}
        settings: dict[str, Any] = {"seed": self.seed, **self.protocol.pick("min_group_size")}
        if kept and "user_groups" in kept.inputs:
            # The attack applies the policy again, without the groups of the users whom it learns from.
            how: dict[str, Any] = {"methods": [kept.settings["method"]["path"]], "sized_by": kept.sized_by}
            return self.add(
                "attack_rows", kept.label, settings | {"policy": kept.settings}, kept.inputs | inputs, **how
            )
        return self.add("attack_rows", kept.label if kept else "full", settings, inputs)

    def train(
        self,
        rows: TrainingRows,
        model: Tuned,
        tuned: Step | None = None,
        validation: Step | None = None,
        matched: Step | None = None,
    ) -> Step:
        """Plan a model's tuning, or one fit of the winner of `tuned`, or of what `matched` found for its limit."""
        settings, inputs, how = self.fitting(rows, model, validation)
        settings["limit"] = model.match and model.match.limit
        name = getattr(model.candidates[0], "recbole", None) or label_of(model.path, model.own)
        label = f"{name}-{rows.kept.label if rows.kept else 'full'}"
        return self.add("train", label, settings, inputs | {"tuned": tuned, "matched": matched}, **how)

    def fitting(
        self, rows: TrainingRows, model: Tuned, validation: Step | None
    ) -> tuple[dict[str, Any], Inputs, dict[str, Any]]:
        """Return the settings, the inputs and the other fields of a step that fits a model."""
        first = model.candidates[0]
        settings = {"model": model.path, "space": model.space, "trials": model.trials, "seed": self.seed}
        settings |= {
            "halving": self.study.halving and model.searches and can_pause(first),
            "deletes": rows.deletes,
            "protocol": self.protocol.pick(*keys.TRAINING),
            "pool": self.protocol.pool if self.protocol.keep_candidates else max(self.study.k) + 1,
            "for_everyone": self.protocol.keep_candidates,
            "timed": "timestamp" in model.needs,
            "by_user": not (self.cutoff or self.source.ready),
        }
        on_device = any(candidate.uses_device for candidate in model.candidates)
        settings |= {"device": self.config.device if on_device else "cpu", "threads": self.config.threads}
        code = {path: inspect(Path(path).expanduser(), self.source.steps.cache_dir) for path in first.files()}
        inputs = {**rows.inputs, **self.known(rows.split, model.needs, validation)}
        return settings, inputs, {"files": code, "methods": [model.path], "sized_by": model.candidates}

    def search(self, match: Matched, k: int) -> dict[str, Any]:
        """Return the settings of a search, which serves all limits at once."""
        return {"setting": match.setting, "limits": sorted(set(self.study.questions.losses) - {0}), "k": k}

    def match_training(self, rows: TrainingRows, model: Tuned, plain: Step, validation: Step | None) -> Step:
        """Plan the search for the strength of a variant, with the plain model's winning settings otherwise."""
        assert model.match
        settings, inputs, how = self.fitting(rows, model, validation)
        settings |= self.search(model.match, self.study.k[0])
        return self.add(
            "match_training", f"{model.match.setting}-{plain.label}", settings, inputs | {"ranking": plain}, **how
        )

    def lists(self, split: Step, entry: Imported) -> Step:
        """Plan the reading of another system's lists."""
        reading = self.source.lists(entry.settings)
        reading["settings"]["seed"] = self.seed
        return self.add("lists", reading["files"]["lists"].path.stem, inputs={"split": split}, **reading)

    def need_candidates(self) -> None:
        """Refuse a step that would read candidates which the study does not keep."""
        if not self.protocol.keep_candidates:
            raise InputError(
                "A re-ranker, or a method that learns from validation lists, needs each user's candidates. Remove "
                "`keep_candidates: false` from the study's protocol."
            )

    def validate(self, rows: TrainingRows, ranking: Step) -> Step:
        """Plan the validation results of a ranking."""
        self.need_candidates()
        rules = self.protocol.pick("positive_threshold", "exclude_seen", "pool")
        inputs = {**rows.inputs, "ranking": ranking}
        return self.add("validate", ranking.label, {"deletes": rows.deletes, "protocol": rules}, inputs)

    def reranking(self, rows: TrainingRows, ranking: Step, choice: Choice, k: int) -> tuple[dict[str, Any], Inputs]:
        """Return the settings and the inputs of a step that re-ranks."""
        self.need_candidates()
        settings = {"method": choice.spec(), "seed": self.seed, "k": k, "deletes": rows.deletes}
        settings |= {"protocol": self.protocol.pick("exclude_seen", "pool"), **self.protocol.pick("positive_threshold")}
        return settings, {
            **rows.inputs,
            "ranking": ranking,
            "user_groups": self.user_groups(rows.split),
            "item_groups": self.item_groups(rows.split, categories=getattr(choice.method, "categories", None)),
            "validation": self.validate(rows, ranking) if "validation" in choice.method.needs else None,
        }

    def match_reranking(self, rows: TrainingRows, ranking: Step, choice: Choice, k: int) -> Step:
        """Plan the search for a re-ranker's strength."""
        assert choice.match
        settings, inputs = self.reranking(rows, ranking, choice, k)
        label = f"{label_of(choice.path, {})}-{ranking.label}"
        return self.add(
            "match_reranking", label, settings | self.search(choice.match, k), inputs, methods=[choice.path]
        )

    def rerank(self, rows: TrainingRows, ranking: Step, choice: Choice, k: int) -> Step:
        """Plan the re-ranking of a ranking."""
        settings, inputs = self.reranking(rows, ranking, choice, k)
        if choice.match:
            settings["limit"], inputs["matched"] = choice.match.limit, self.match_reranking(rows, ranking, choice, k)
        label = f"{label_of(choice.path, choice.shown)}-{ranking.label}"
        return self.add("rerank", label, settings, inputs, methods=[choice.path])

    def evaluate(
        self, rows: TrainingRows, ranking: Step, reranked: Step | None, metrics: Sequence[Choice], k: int
    ) -> Step:
        """Plan the evaluation of a ranking, or of its re-ranked lists."""
        settings = {
            "k": k,
            "seed": self.seed,
            "deletes": rows.deletes,
            "protocol": self.protocol.pick(*keys.EVALUATION),
        }
        settings["metrics"] = {choice.name: choice.spec() for choice in metrics}
        validates = any("validation" in choice.method.needs for choice in metrics)
        inputs = {
            **rows.inputs,
            "reranked" if reranked else "ranking": reranked or ranking,
            "strangers": ranking if self.cutoff else None,
            "user_groups": self.user_groups(rows.split, every=True),
            "item_groups": self.item_groups(rows.split, every=True),
            "validation": self.validate(rows, ranking) if validates else None,
        }
        return self.add(
            "evaluate", (reranked or ranking).label, settings, inputs, methods=[one.path for one in metrics]
        )
