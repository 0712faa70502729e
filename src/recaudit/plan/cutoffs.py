"""Plan the two experiments behind a cutoff or a `refit`: a rehearsal for the validation, and the test after it."""

from collections.abc import Sequence
from dataclasses import asdict, replace
from itertools import chain

from recaudit.config import protocol as keys
from recaudit.config.methods import Choice, Tuned
from recaudit.config.protocol import Protocol
from recaudit.plan.pipeline import Pipeline, TrainingRows
from recaudit.plan.steps import Step
from recaudit.splitters.cutoff import AUTO, Cutoff
from recaudit.times import moment, written


def cutoffs(protocol: Protocol) -> list[Cutoff]:
    """Return the protocol's cutoffs in the order of time. If given by number, their dates depend on the data."""
    if isinstance(protocol.cutoff, str | int):
        count = AUTO if protocol.cutoff == "auto" else int(protocol.cutoff)
        return [Cutoff(None, place, protocol.horizon_days, "test", count) for place in range(count, 0, -1)]
    return [Cutoff(at, 0, protocol.horizon_days, "test") for at in sorted(map(moment, protocol.cutoff or []))]


class Experiment(Pipeline):
    """Plans the steps of an experiment in which either the validation or the test rows are held out."""

    def __init__(self, like: Pipeline, part: str, cutoff: Cutoff | None) -> None:
        super().__init__(like.config, like.study, like.source, like.splitter, like.seed)
        self.part, self.moment = part, cutoff and replace(cutoff, part=part)
        if cutoff:
            self.cutoff = f"auto{cutoff.count + 1 - cutoff.from_the_end}" if cutoff.at is None else written(cutoff.at)
            self.repeat += f"-{self.cutoff[:10]}"
        self.repeat += "-valid" if part == "valid" else ""

    def split(self, tunes: bool = False, splitter: Choice | None = None) -> Step:
        """Plan the split at its cutoff, or else its share of the plain split."""
        if not self.moment:
            return super().split(tunes, splitter)
        settings = {"seed": self.seed, "feedback": self.source.feedback, "cutoff": asdict(self.moment)}
        settings |= self.protocol.pick("duplicates", "equal_times", "evaluate_users", *keys.SAMPLING)
        settings["repeats_count"] = self.protocol.exclude_seen == "none"
        return self.add("split", self.source.rows.label, settings, {"read": self.source.rows})


class Rehearsed(Experiment):
    """Plans each step of the test together with its counterpart in the rehearsal."""

    def __init__(self, like: Pipeline, cutoff: Cutoff | None) -> None:
        super().__init__(like, "test", cutoff)
        self.rehearsal = Experiment(like, "valid", cutoff)

    def under_seed(self, seed: int) -> Pipeline:
        """Return the same planner for another seed."""
        return Rehearsed(super().under_seed(seed), self.moment)

    def before(self, rows: TrainingRows) -> TrainingRows:
        """Return the rehearsal's counterpart of these training rows."""
        return replace(rows, split=self.rehearsal.split(), kept=rows.kept and self.earlier[rows.kept])

    def intervene(self, split: Step, choice: Choice, validation: Step | None) -> TrainingRows:
        """Plan the intervention in both experiments."""
        rows, earlier = super().intervene(split, choice, validation), self.rehearsal.split()
        kept = self.rehearsal.intervene(earlier, choice, validation).kept
        assert rows.kept and kept
        self.earlier[rows.kept] = kept
        return rows

    def train(
        self,
        rows: TrainingRows,
        model: Tuned,
        tuned: Step | None = None,
        validation: Step | None = None,
        matched: Step | None = None,
    ) -> Step:
        """Plan the tuning in the rehearsal, and a fit of its winner for the test."""
        tuning = self.rehearsal.train(
            self.before(rows), model, tuned and self.earlier.get(tuned, tuned), validation, matched
        )
        chooses = model.searches or model.candidates[0].stops_early
        step = super().train(rows, model, tuning if chooses else None, validation, matched)
        self.earlier[step] = tuning
        return step

    def match_training(self, rows: TrainingRows, model: Tuned, plain: Step, validation: Step | None) -> Step:
        """Plan the search in the rehearsal."""
        return self.rehearsal.match_training(self.before(rows), model, self.earlier[plain], validation)

    def match_reranking(self, rows: TrainingRows, ranking: Step, choice: Choice, k: int) -> Step:
        """Plan the search in the rehearsal."""
        return self.rehearsal.match_reranking(self.before(rows), self.earlier[ranking], choice, k)

    def validate(self, rows: TrainingRows, ranking: Step) -> Step:
        """Plan the validation results, which are the rehearsal's."""
        return self.rehearsal.validate(self.before(rows), self.earlier[ranking])

    def rerank(self, rows: TrainingRows, ranking: Step, choice: Choice, k: int) -> Step:
        """Plan the re-ranking in both experiments."""
        step = super().rerank(rows, ranking, choice, k)
        self.earlier[step] = self.rehearsal.rerank(self.before(rows), self.earlier[ranking], choice, k)
        return step

    def evaluate(
        self, rows: TrainingRows, ranking: Step, reranked: Step | None, metrics: Sequence[Choice], k: int
    ) -> Step:
        """Plan the evaluation of both experiments."""
        step = super().evaluate(rows, ranking, reranked, metrics, k)
        lists = self.earlier[ranking], reranked and self.earlier[reranked]
        self.earlier[step] = self.rehearsal.evaluate(self.before(rows), *lists, metrics, k)
        return step

    def attack(self, rows: TrainingRows) -> Step:
        """Plan the attack, and in the rehearsal too if a front, a goal or a limit chooses by its results."""
        step, questions = super().attack(rows), self.study.questions
        if {"leak_auc", "leak_auc_lists", "singled_out"} & {
            *questions.limits,
            *chain(questions.goals.values(), *questions.fronts),
        }:
            self.earlier[step] = self.rehearsal.attack(self.before(rows))
        return step
