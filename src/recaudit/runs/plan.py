"""A study as the plan describes it to the analysis, and as the analysis describes it to the report."""

from typing import Any

from recaudit.answers import DatasetAnswers
from recaudit.config.protocol import Protocol
from recaudit.config.schema import Departure, Questions
from recaudit.metrics.catalogue import Catalogue
from recaudit.runs.naming import Used
from recaudit.store import Record, StepRecord


class Budget(Record, frozen=True):
    """How much an intervention keeps."""

    value: int | float
    unit: str
    setting: str
    """The name of the setting that has the value, such as `n`."""

    def __str__(self) -> str:
        first, *rest = self.unit.split()
        return " ".join([str(self.value), first.removesuffix("s") if self.value == 1 else first, *rest])


class RepeatSteps(Record):
    """The cached steps behind a run, each as `stage/name`."""

    split: str
    kept: str | None = None
    ranking: str
    reranked: str | None = None
    user_groups: str
    item_groups: str
    evaluation: str
    attack: str | None


class RepeatPlan(Record):
    """One repeat of a run: what was done to the data, by which model, and how its lists were re-ranked."""

    dataset: str
    seed: int
    cutoff: str | None = None
    """A date, or `auto1` and so on."""
    k: int
    intervention: str = "full"
    intervention_params: dict[str, Any] = {}
    intervention_class: str | None = None
    budget: Budget | None = None
    keeps: str | None = None
    """What the intervention keeps, in plain words."""
    uses_time: bool = False
    applies: bool = True
    """Whether the intervention can be carried out by deleting rows."""
    model: str
    """The plain model. A variant's runs have their baseline here."""
    variant: str | None = None
    variant_params: dict[str, Any] = {}
    reranker: str = "none"
    reranker_params: dict[str, Any] = {}
    match: float | None = None
    """The limit on the loss of nDCG for which a search set the method's strength."""
    strongest: bool = False
    """Whether the method can be made no stronger."""
    floor: bool = False
    weighs_time: bool = False
    yardstick: bool = False
    """Whether this is `pop`, `trending` or `again` as run for comparison, rather than one of the study's models."""
    steps: RepeatSteps
    rehearsal: RepeatSteps | None = None
    """Under a cutoff, the same run a horizon earlier, from which the validation results come."""
    searches: list[str] = []
    """The steps that found a strength or prepared an intervention. Only their cost is reported."""

    @property
    def used(self) -> Used:
        """The methods that set it apart from its model on full data, each with its settings."""
        used = [(self.intervention, self.intervention_params)] if self.intervention != "full" else []
        used += [(self.variant, self.variant_params)] if self.variant else []
        return used + ([(self.reranker, self.reranker_params)] if self.reranker != "none" else [])

    @property
    def run(self) -> str:
        """What it has in common with the other repeats of its run."""
        return self.model_dump_json(exclude={"seed", "cutoff", "steps", "rehearsal", "searches"})

    @property
    def all_steps(self) -> list[str]:
        """The steps of the run and of its rehearsal."""
        return [step for steps in (self.steps, self.rehearsal) if steps for _, step in steps if step] + self.searches


class EarlierPolicy(Record):
    """The policy by which a log had been cut before this study."""

    keeps: str
    kept: float
    """The share of the original quality that it kept."""
    windows: dict[int, float]
    """The same for each plain window that was tried then, by its days."""


class DatasetPlan(Record):
    """One dataset of a study."""

    family: str
    """The built-in dataset whose format it has, or else its own name."""
    read: str
    """The step that reads it."""
    checksums: list[str]
    """Those of its files of interactions."""
    notes: list[str]
    protocol: Protocol
    conventions: dict[str, tuple[Any, Any]]
    """The settings that depart from the sound defaults, each with its value and that default."""
    unverified: dict[str, str]
    """For `rows`, `user` and `item`, a file of it that is not known to be the published one."""
    has_providers: bool = False
    """Whether it names its items' providers. Otherwise each item is its own."""
    named_groupings: list[str] = []
    """The groupings of the users that the config itself asks for."""
    earlier: EarlierPolicy | None = None


class StudyPlan(Record):
    """All that the analysis is told about a study, apart from its runs."""

    name: str
    seeds: list[int]
    k: list[int]
    datasets: dict[str, DatasetPlan]
    questions: Questions
    metrics: Catalogue
    differences: list[Departure] = []


class Order(Record):
    """Contenders in order on one measure, for the page that sets the papers' claims beside the results."""

    measure: str
    higher: bool
    order: list[tuple[str, float]]
    lead: str


class Outcome(Record):
    """What a study found on one dataset at one length of list."""

    answers: DatasetAnswers
    """What `answers.json` has, as yet without words."""
    decided: list[tuple[str, str]] = []
    """Each typed answer, as the import path of its class and its JSON."""
    orders: dict[str, list[Order]]
    """The orders by the question that they answer."""
    pop: dict[str, float]
    """The accuracy of `pop` on full data, by metric."""
    trending: float | None = None
    """The nDCG of `trending`, if the study ran it."""


class StudyRecord(StepRecord):
    """What the analysis records beside its tables."""

    plan: StudyPlan
    outcomes: list[Outcome]


class ReportRecord(StepRecord):
    """What the terminal says once a report is published."""

    headlines: list[str] = []
