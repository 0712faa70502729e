"""The plan: a lookup from a step's name to its settings and inputs. A study is planned when it is first asked for."""

from collections.abc import Collection, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from recaudit import registry
from recaudit.config.methods import Choice
from recaudit.config.mistakes import ConfigError, Mistakes
from recaudit.config.protocol import Protocol
from recaudit.config.schema import Config, Questions, Study
from recaudit.errors import InputError
from recaudit.paths import PACKAGE, ROOT
from recaudit.plan import checks
from recaudit.plan.datasets import Source, blaming
from recaudit.plan.files import Input, inspect, results_folder
from recaudit.plan.grid import Grid, built_in, catalogue
from recaudit.plan.paper import check_paper
from recaudit.plan.provenance import provenance
from recaudit.plan.runs import Runs
from recaudit.plan.steps import Step, Steps, upstream_of
from recaudit.retention.policy_file import PolicyFile
from recaudit.runs.plan import DatasetPlan, EarlierPolicy, StudyPlan
from recaudit.runs.summaries import SUMMARIES
from recaudit.sections.base import Section

# Settings that a paper's own experiments chose differently from the sound default.
CONVENTIONS = (
    *("duplicates", "train_on", "exclude_seen", "catalogue", "min_group_size", "tail_share", "mad_gain"),
    *("coverage_gap", "entropy_over", "hypervolume_reference"),
)


class Unread(Source):
    """Stands in for a dataset whose interactions have a mistake, so that its tables and lists are still checked."""

    def plan_rows(self) -> Step:
        """Plan nothing real. Whatever the interactions turn out to have, no setting is refused for the lack of it."""
        self.feedback, self.has = "rating", {"rating", "timestamp"}
        return self.steps.add("read", "unread", {})


class Plan:
    """The steps of a config's studies."""

    def __init__(self, config: Config, own: Collection[str] = (), mistakes: Mistakes | None = None) -> None:
        """Check the classes and settings that the user's `own` studies name, without opening a data file.

        `mistakes` are those found in loading the config. If there are any, the files are checked too, so that all
        is raised at once.
        """
        self.config, mistakes = config, mistakes or Mistakes()
        self.results_dir = results_folder(config.results_dir, mistakes)
        self.steps = Steps(self.results_dir / "cache")
        self.sources: dict[str, Source] = {}
        self.grids = {name: Grid.of(name, config.studies[name], mistakes) for name in own if name in config.studies}
        self.tables: dict[str, Step] = {}
        self.reports: dict[str, Step] = {}
        """The last step of each target that has been planned."""
        if mistakes.found:
            self.prepare([name for name in [*own, *config.run] if name in config.studies], mistakes)

    @property
    def targets(self) -> list[str]:
        """The names that can be asked for: those in `run` first, and then the others."""
        return list(dict.fromkeys([*self.config.run, *self.config.studies, "claims"]))

    def sections(self) -> list[Choice]:
        """Return every section that a report of this config can have."""
        own = [section for grid in self.grids.values() for section in grid.sections]
        return [*(built_in(name, Section) for name in registry.SECTIONS), *own]

    def prepare(self, targets: Iterable[str], mistakes: Mistakes | None = None) -> None:
        """Check these targets, raise all their mistakes at once, and otherwise plan their steps."""
        targets, mistakes = [name for name in targets if name not in self.reports], mistakes or Mistakes()
        claimed = [name for claim in self.config.claims for name in claim.studies] if "claims" in targets else []
        names = [name for name in dict.fromkeys([*targets, *claimed]) if name != "claims" and name not in self.reports]
        checked = {name: self.check(name, mistakes) for name in names}
        checks.check_size(checked, mistakes)
        mistakes.refuse()
        for name, parts in checked.items():
            self.reports[name] = self.plan_study(name, parts)
        if "claims" in targets:
            tables = {name: self.tables[name] for name in claimed}
            settings = {"claims": [claim.model_dump() for claim in self.config.claims], "studies": list(tables)}
            self.reports["claims"] = self.steps.add("compare", "claims", settings, tables, self.templates())

    def report(self, target: str) -> Step:
        """Return the last step of a target."""
        self.prepare([target])
        return self.reports[target]

    def step(self, name: str) -> Step:
        """Return the step of this name. A job on a cluster's node knows only that, so targets are planned in turn."""
        for target in self.targets if name not in self.steps.by_name else ():
            with suppress(ConfigError):
                self.prepare([target])
            if name in self.steps.by_name:
                break
        return self.steps.by_name[name]

    def source(self, name: str, mistakes: Mistakes) -> Source:
        """Return a dataset, and note its mistakes."""
        if name not in self.sources:
            with mistakes.noting():
                self.sources[name] = Source(name, self.config, self.steps)
        return self.sources.get(name) or Unread(name, self.config, self.steps)

    def templates(self) -> dict[str, Input]:
        """Return the files from which the pages are made."""
        paths = sorted((PACKAGE / "report/templates").glob("*.*"))
        return {path.name: inspect(path, self.steps.cache_dir) for path in paths}

    def check(self, name: str, mistakes: Mistakes) -> list[Runs]:
        """Return a study's part for each dataset, and note its mistakes, those in its files' headers included."""
        study, parts = self.config.studies[name], []
        grid = self.grids.get(name) or Grid.of(name, study, mistakes)
        # A dataset that is unknown or faulty has been noted in loading the config.
        for dataset in (dataset for dataset in study.datasets if dataset in self.config.datasets):
            part = Runs(name, self.config, grid, self.source(dataset, mistakes), mistakes)
            for check in (checks.check_protocol, checks.check_methods, checks.check_files):
                check(part, mistakes)
            if grid.families and not part.grid.families:
                mistakes.add(("studies", name, "models"), f"no model is left: {'; '.join(part.left_out.values())}.")
            parts.append(part)
        compared = any(part.grid.interventions or part.grid.rerankers for part in parts)
        if not mistakes.found and grid.interventions and not compared:
            reasons = "; ".join(parts[0].left_out.values())
            mistakes.add(("studies", name, "interventions"), f"nothing is left to run: {reasons}.")
        with mistakes.noting():
            self.printed(name)
        with mistakes.noting():
            self.earlier_policy(name)
        return parts

    def earlier_policy(self, name: str) -> tuple[dict[str, Input], EarlierPolicy | None]:
        """Return the file of the policy that a study reviews, and what it says, if there is one."""
        if (path := self.config.studies[name].questions.earlier_policy) is None:
            return {}, None
        with blaming("studies", name, "questions", "earlier_policy"):
            file = inspect(Path(path).expanduser(), self.steps.cache_dir)
            found = (stored := PolicyFile.read(file.path)).evidence
            if not (found and found.kept_of_the_original):
                raise InputError("that policy was applied without a study, so what it has cost is not known.")
        earlier = EarlierPolicy(keeps=stored.keeps, kept=found.kept_of_the_original, windows=found.windows)
        return {"earlier_policy": file}, earlier

    def printed(self, name: str) -> dict[str, Input]:
        """Return the file of a study's printed values, if it has one."""
        if (printed := self.config.studies[name].printed) is None:
            return {}
        own = Path(printed.values).expanduser()
        with blaming("studies", name, "printed", "values"):
            return {"printed": inspect(own if own.exists() else ROOT / "resources/printed" / own, self.steps.cache_dir)}

    def plan_study(self, name: str, parts: list[Runs]) -> Step:
        """Plan a checked study, and return its report."""
        study, grid = self.config.studies[name], parts[0].grid
        runs = [run for part in parts for run in part.plan()]
        ids = [*(part.source.rows.id for part in parts), *(step for run in runs for step in run.all_steps)]
        inputs = {step: self.steps.by_name[step.partition("/")[2]] for step in ids}
        reviewed, earlier = self.earlier_policy(name)
        described = StudyPlan(
            name=name,
            seeds=study.seeds,
            k=study.k,
            datasets={part.source.name: describe(part, earlier) for part in parts},
            questions=questions_of(study, parts),
            metrics=catalogue(grid.metrics) | SUMMARIES,
            differences=study.printed.differences if study.printed else [],
        )
        check_paper(study.paper, described, runs)
        sections = [choice.spec() for choice in grid.sections]

        def code(*modules: str) -> list[str]:
            folders = [f"{package}.{module}" for package in registry.SECTIONS.values() for module in modules]
            return [*(choice.path for choice in grid.sections), *folders]

        settings: dict[str, Any] = {"study": described.model_dump(), "sections": sections}
        settings |= {"runs": [run.model_dump() for run in runs], "logs": {}}
        files, methods = self.printed(name) | reviewed, code("decide")
        for part in (part for part in parts if any(own.method.budget_setting for own in part.grid.interventions)):
            # The verdict says how much of the whole log the chosen policy deletes.
            needs = {need for choice in part.grid.interventions for need in choice.method.needs}
            settings["logs"][part.source.name], own = part.source.whole_log("groups" in needs)
            files |= {f"{part.source.name}/{role}": file for role, file in own.items()}
            methods += [choice.path for choice in part.grid.interventions]
        tables = self.tables[name] = self.steps.add("aggregate", name, settings, inputs, files, methods)
        settings = {"sections": sections, "paper": study.paper.model_dump(), "record": study.record.model_dump()}
        settings["provenance"] = provenance(name, self.config, parts, upstream_of([tables])).model_dump(mode="json")
        return self.steps.add("report", name, settings, {"tables": tables}, self.templates(), code("words", "show"))


def questions_of(study: Study, parts: list[Runs]) -> Questions:
    """Return a study's questions. Unless it gives its own fronts, named providers get one too."""
    questions = study.questions
    if "fronts" in questions.model_fields_set or not any(part.source.settings.items.provider for part in parts):
        return questions
    return questions.model_copy(update={"fronts": [*questions.fronts, ("ndcg", "provider_gini")]})


def describe(part: Runs, earlier: EarlierPolicy | None) -> DatasetPlan:
    """Return what the analysis needs to know of one dataset."""
    sound, own = Protocol().pick(*CONVENTIONS), part.protocol.pick(*CONVENTIONS)
    if part.cutoffs and own["exclude_seen"] == "none":
        # Under a cutoff this says that buying again is a success, which is as sound as that it is none.
        del own["exclude_seen"]
    return DatasetPlan(
        family=part.source.family,
        read=part.source.rows.id,
        checksums=[file.md5 for file in part.source.rows.files.values()],
        notes=part.notes(),
        protocol=part.protocol,
        conventions={key: (value, sound[key]) for key, value in own.items() if value != sound[key]},
        unverified=part.source.unverified(),
        has_providers=part.source.settings.items.provider is not None,
        named_groupings=[" × ".join(own) for own in part.source.named_groupings()],
        earlier=earlier,
    )
