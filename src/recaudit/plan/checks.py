"""Check a study against one of its datasets, before any of its runs is planned."""

from pathlib import Path

from recaudit.config import limits
from recaudit.config.families import Imported
from recaudit.config.methods import Tuned
from recaudit.config.mistakes import Mistakes
from recaudit.errors import nearest
from recaudit.plan.datasets import blaming
from recaudit.plan.files import inspect
from recaudit.plan.runs import Runs


def check_protocol(part: Runs, mistakes: Mistakes) -> None:
    """Note the settings of the protocol that do not suit the dataset."""
    protocol, source = part.protocol, part.source

    def refuse(key: str, problem: str) -> None:
        mistakes.add((*part.holder_of(key), key), problem)

    if protocol.pool > limits.POOL:
        refuse("pool", f"it is {protocol.pool:,}, and the limit is {limits.POOL:,}.")
    if protocol.positive_threshold is not None and "rating" not in source.has:
        refuse("positive_threshold", f"'{source.name}' has no ratings to compare with it.")
    if protocol.mad_gain == "exponential" and source.feedback != "rating":
        refuse("mad_gain", f"exponential gain needs ratings, and '{source.name}' has none.")
    if protocol.order == "time" and "timestamp" not in source.has and not source.ready:
        refuse("order", f"'{source.name}' has no timestamps to order by.")
    if part.cutoffs and "timestamp" not in source.has:
        refuse("cutoff", f"'{source.name}' has no timestamps to cut by. Name them under its `columns`.")
    for key in ("horizon_days", "evaluate_users"):
        if getattr(protocol, key) and not protocol.cutoff:
            refuse(key, "it needs a `cutoff`, such as a date or `auto`.")
    if protocol.refit and not (part.cutoffs or source.ready or protocol.order == "time"):
        refuse("refit", "it is for a ready split, or for `order: time`.")
    if protocol.refit and not validates(part):
        refuse("refit", "it needs a validation share above 0 in `split`.")
    if protocol.equal_times == "file" and "timestamp" not in source.has:
        refuse("equal_times", f"'{source.name}' has no timestamps.")
    if not source.ready and (reason := part.lacks("it", part.splitter.method)):
        refuse("splitter", f"{reason}.")
    if "validation" in part.splitter.method.needs:
        refuse("splitter", "there are no validation results before the split, so it cannot need them.")


def validates(part: Runs) -> bool:
    """Return whether the protocol can leave rows for validation."""
    protocol = part.protocol
    return bool(protocol.split[1] or protocol.holdout or protocol.splitter or part.cutoffs or part.source.ready)


def check_methods(part: Runs, mistakes: Mistakes) -> None:
    """Note the methods that do not suit the dataset or the protocol."""
    protocol, source, longest = part.protocol, part.source, max(part.study.k)

    def refuse(problem: str, *place: str) -> None:
        mistakes.add((*part.place, *place), problem)

    if longest >= protocol.pool:
        refuse(f"k must be below the protocol's `pool`, which is {protocol.pool}.", "k")
    for choice in part.grid.rerankers:
        if choice.method.pool and not longest <= choice.method.pool <= protocol.pool:
            refuse(
                f"it must lie between k and the protocol's `pool`, {protocol.pool}.", "rerankers", choice.name, "pool"
            )
    for choice in part.grid.interventions:
        setting = choice.method.budget_setting
        if setting and not isinstance(getattr(choice.method, setting, None), int | float):
            refuse(
                f"its `budget_setting`, '{setting}', must name a setting that is a number.",
                "interventions",
                choice.name,
            )
        if choice.method.needs_cutoff and not part.cutoffs:
            refuse(
                "it is judged as of past dates. Give `protocol` a `cutoff`, such as `auto`.",
                "interventions",
                choice.name,
            )
            continue
        with mistakes.noting(), blaming(*part.place, "interventions", choice.name):
            source.marked(choice.method)
    for choice in part.grid.metrics:
        if reason := part.lacks("it", choice.method):
            refuse(f"{reason}.", "metrics", choice.name)
    for model in (model for family in part.grid.families for model in family.members):
        if isinstance(model, Imported) and not source.ready:
            problem = (
                f"ready lists need a ready split. If '{source.name}' were split here, their model might have been "
                "trained on the test rows, and that leak would inflate every metric. Give `train:` and `test:`."
            )
            refuse(problem, "models", model.name)
        if isinstance(model, Tuned) and (model.searches or model.match) and not validates(part):
            refuse("tuning needs a validation share above 0 in `split`.", "models", model.name)
        if (
            isinstance(model, Tuned)
            and model.candidates[0].in_sequence
            and not (part.cutoffs or protocol.order == "time")
        ):
            problem = (
                "it predicts what comes next, and a random split would have it learn from events after those that it "
                "is tested on. Give `protocol` a `cutoff`, or `order: time`."
            )
            refuse(problem, "models", model.name)
        if isinstance(model, Tuned) and model.trials and part.study.tune == "across_seeds":
            refuse(
                "each seed would try other values in a range, so `tune: across_seeds` needs lists.",
                "models",
                model.name,
            )
        for path in model.candidates[0].files() if isinstance(model, Tuned) else ():
            with mistakes.noting(), blaming(*part.place, "models", model.name, "code"):
                inspect(Path(path).expanduser(), source.steps.cache_dir)
    plain = [family.plain.name for family in part.grid.families]
    if (named := part.study.questions.model) and named not in plain:
        refuse(f"no model '{named}' without a `baseline`. {nearest(named, plain)}", "questions", "model")


def check_files(part: Runs, mistakes: Mistakes) -> None:
    """Note what is wrong with each table and lists file. Planning the step that reads one checks its header."""
    pipeline = next(part.pipelines())
    with mistakes.noting():
        split = pipeline.split()
        with mistakes.noting():
            pipeline.user_groups(split, every=True)
        with mistakes.noting():
            pipeline.item_groups(split, every=True)
        for choice in part.grid.rerankers:
            with mistakes.noting():
                pipeline.item_groups(split, categories=getattr(choice.method, "categories", None))
        for model in (model for family in part.grid.families for model in family.members):
            if isinstance(model, Imported) and part.source.ready:
                with mistakes.noting(), blaming(*part.place, "models", model.name, "lists"):
                    pipeline.lists(split, model)


def check_size(studies: dict[str, list[Runs]], mistakes: Mistakes) -> None:
    """Count the runs before any is planned, since planning millions of them would take hours."""

    def count(part: Runs) -> int:
        repeats = len(part.study.seeds) * max(len(part.cutoffs), 1)
        return repeats * len(part.study.k) * part.grid.size(part.study.combine)

    runs = {name: sum(map(count, parts)) for name, parts in studies.items()}
    if (total := sum(runs.values())) > limits.RUNS:
        largest = max(runs, key=runs.__getitem__)
        mistakes.add(
            ("studies", largest),
            f"the config has {total:,} runs, {runs[largest]:,} of them in this study, and the limit is "
            f"{limits.RUNS:,}. Use fewer seeds or values.",
        )
