"""Plan the fits of one model and its variants under one seed and cutoff, and what each takes from another."""

from recaudit.config.families import Family, Imported
from recaudit.config.methods import Choice, Tuned
from recaudit.plan.pipeline import Pipeline, TrainingRows
from recaudit.plan.steps import Step


class Fits:
    """`others` are the study's interventions and re-rankers, of which some need validation rows."""

    def __init__(self, pipeline: Pipeline, family: Family, others: list[Choice]) -> None:
        self.pipeline, self.family, self.others = pipeline, family, others
        models = [model for model in family.members if isinstance(model, Tuned)]
        tunes = any(own.searches or own.match or own.candidates[0].stops_early or learns(own) for own in models)
        tunes |= bool(models) and any(choice.match or "validation" in choice.method.needs for choice in others)
        self.full = TrainingRows(pipeline.split(tunes))

    def rows(self, policy: Choice | None) -> TrainingRows:
        """Plan the training rows after an intervention, or without one."""
        if policy is None:
            return self.full
        validation = self.validation(None) if "validation" in policy.method.needs else None
        return self.pipeline.intervene(self.full.split, policy, validation)

    def validation(self, policy: Choice | None) -> Step:
        """Plan the plain model's validation results."""
        return self.pipeline.validate(self.rows(policy), self.ranking(self.family.plain, policy))

    def ranking(self, model: Tuned | Imported, policy: Choice | None, by_itself: bool = False) -> Step:
        """Plan a model's ranking. `by_itself`, it is tuned on these rows whatever the study's `tune` is."""
        pipeline, rows = self.pipeline, self.rows(policy)
        if isinstance(model, Imported):
            return pipeline.lists(rows.split, model)
        validation = self.validation(policy) if learns(model) else None
        if model.match:
            matched = pipeline.match_training(rows, model, self.ranking(self.family.plain, policy), validation)
            return pipeline.train(rows, model, None, validation, matched)
        tune = pipeline.study.tune if model.searches and not by_itself else "each"
        if tune == "across_seeds":
            return pipeline.train(rows, model, self.agreed(model, policy), validation)
        return pipeline.train(rows, model, self.ranking(model, None) if tune == "once" and policy else None, validation)

    def agreed(self, model: Tuned, policy: Choice | None) -> Step:
        """Plan the choice of the settings that are best on average over the seeds' own searches."""
        searches = {}
        for seed in self.pipeline.study.seeds:
            other = self.pipeline.under_seed(seed)
            step = Fits(other, self.family, self.others).ranking(model, policy, by_itself=True)
            searches[f"seed{seed}"] = other.earlier.get(step, step)
        return self.pipeline.source.steps.add("agree", step.label, {"space": model.space}, searches)


def learns(model: Tuned | Imported) -> bool:
    """Say whether a model needs the validation results of its baseline."""
    return isinstance(model, Tuned) and "validation" in model.candidates[0].needs
