"""The config's top level, and a study."""

from typing import Annotated, Any, Literal

from pydantic import AliasChoices, BeforeValidator, Field, NonNegativeInt, field_validator

from recaudit.config import limits
from recaudit.config.datasets import Dataset
from recaudit.config.paper import Paper
from recaudit.config.protocol import Entry, Protocol
from recaudit.data.conditions import Names, as_list
from recaudit.data.spelling import text_of
from recaudit.method import Settings

Methods = Annotated[dict[str, Entry], BeforeValidator(lambda value: {} if value is None else value)]
Model = Annotated[Entry, BeforeValidator(lambda value: {"tune": True} if value == "tune" else value)]
Models = Annotated[dict[str, Model], BeforeValidator(lambda value: {} if value is None else value)]
Length = Annotated[int, Field(ge=1, le=limits.K)]
Lengths = Annotated[list[Length], BeforeValidator(as_list)]


class Questions(Settings):
    """A study's `questions`. Changing them reruns only the tables and the report, and any search by `match`."""

    keep: float = Field(0.9, gt=0, le=1, description="The share of full nDCG that a data budget must keep.")
    model: str | None = Field(
        None, description="The model in production, which the verdict on deleting is then about. Default: the best."
    )
    earlier_policy: str | None = Field(
        None,
        description="For a review: the `policy.yaml` by which the log has already been cut. `keep` is then a share of "
        "the quality that the log had before it.",
    )
    user_loss: float = Field(0.1, ge=0, lt=1, description="A user counts as harmed by losing more nDCG than this.")
    max_loss: float = Field(0.03, ge=0, le=1, description="The share of nDCG that a recommended run may lose.")
    negligible: float = Field(
        0.05,
        gt=0,
        lt=1,
        description="A relative difference under this does not matter. A verdict says that there is no difference "
        "only if its interval rules out a larger one.",
    )
    limits: dict[str, float] = Field(
        {},
        description="For a recommended run, the worst allowed value of a metric, as in `{ndcg_ratio: 0.8}`.",
    )
    fronts: list[tuple[str, str]] = Field(
        [("ndcg", "gini"), ("ndcg", "rsp"), ("ndcg", "ndcg_ratio")],
        description="The two axes of each trade-off front: a metric of which little may be lost, and one to improve. "
        "If a dataset names its providers, the default also has `provider_gini`.",
    )
    goals: dict[str, str] = Field(
        {"item exposure": "gini", "item groups": "rsp", "providers": "provider_gini", "user groups": "ndcg_ratio"},
        description="The goals of the league table, each with its metric.",
    )
    losses: Annotated[list[Annotated[float, Field(ge=0, le=1)]], BeforeValidator(as_list)] = Field(
        [0.01, 0.03, 0.1],
        description="The shares of nDCG within which the league table compares the methods, and which `match` aims at.",
    )


class Departure(Settings):
    """Why some printed cells cannot be compared with ours."""

    where: dict[Literal["dataset", "table", "intervention", "n", "model", "reranker", "metric"], Names] = Field(
        description="The cells, by any of their columns."
    )
    reason: str = Field(description="Shown beside each of them.")


class Printed(Settings):
    """A study's `printed`: values from a paper to set beside its own."""

    values: str = Field(description="A CSV file, in the working directory or in `resources/printed`.")
    differences: list[Departure] = Field([], description="Known differences in the inputs.")


class NecessityRecord(Settings):
    """A study's `record`: what `summary.html` needs from you. It leaves a blank line for each that is missing."""

    purpose: str | None = Field(None, description="What the data is kept for.")
    recommender: str | None = Field(None, description="The recommender, in words.")
    owner: str | None = Field(None, description="Who answers for the policy.")
    review: Annotated[str | None, BeforeValidator(lambda value: text_of(value) or None)] = Field(
        None, validation_alias=AliasChoices("review", "review_date"), description="The date of the next review."
    )


class Study(Settings):
    """An entry under `studies`."""

    extends: str | None = Field(
        None, description="A study to start from, built in or yours. Each key given here replaces its key."
    )
    datasets: Names = Field(min_length=1, description="Yours, or `ml-100k`, `ml-1m`, `ambar`, `lastfm-nl`.")
    seeds: list[NonNegativeInt] = Field(
        [1], min_length=1, max_length=limits.SEEDS, description="Each gives another split and another training."
    )
    k: Lengths = Field([10], min_length=1, description="The length of a list, or several. No model is trained again.")
    protocol: Protocol = Field(Protocol(), description="See below.")
    overrides: dict[str, Protocol] = Field({}, description="Protocol settings for one dataset.")
    interventions: Methods = Field({}, description="A list is a sweep, one run a value. `full` is always run.")
    models: Models = Field(
        min_length=1,
        description="A list is a tuning grid, and `{low, high, log}` a range to search. `ease: tune` searches the "
        "model's default range, and `{tune: true, factors: 64}` does so for the settings that are not given.",
    )
    rerankers: Methods = Field(
        {},
        description="A list is a sweep. `weight: match` finds a value for each limit. `none` is always run.",
    )
    metrics: Methods = Field({}, description="Your own metrics, each as `name: {class: module:Class}`.")
    sections: Methods = Field({}, description="Your own sections of the report, named in the same way.")
    combine: bool = Field(False, description="Re-rank after every intervention, not only after `full`.")
    tune: Literal["each", "once", "across_seeds"] = Field(
        "each",
        description="`once` tunes on `full` and reuses the winner. `across_seeds` gives all seeds of a run the "
        "settings that are best on average, and needs lists of values in place of ranges.",
    )
    halving: bool = Field(
        True,
        description="Tuning stops the settings of `bpr`, `lightgcn`, `multivae` and `sasrec` that have clearly lost. "
        "With `false`, every setting is trained to its end.",
    )
    questions: Questions = Field(Questions(), description="See below.")
    record: NecessityRecord = Field(NecessityRecord(), description="For the officer's record. See below.")
    paper: Paper = Field(Paper(), description="Tables and figures for an article. See below.")
    sound: str | None = Field(None, description="The study with the sound protocol, linked from this one's report.")
    printed: Printed | None = Field(None, description="See below.")

    @field_validator("datasets", "seeds", "k")
    @classmethod
    def no_repeats(cls, values: list[Any]) -> list[Any]:
        """Refuse a value that would give the same runs twice."""
        if len(set(values)) < len(values):
            raise ValueError("a value is listed twice")
        return values

    def protocol_for(self, dataset: str) -> Protocol:
        """Return the protocol with this dataset's overrides."""
        return self.protocol.model_copy(update=self.overrides.get(dataset, Protocol()).model_dump(exclude_unset=True))


class Claim(Settings):
    """An entry under `claims`: what a paper concludes, to set beside what the runs show."""

    source: str = Field(description="The paper.")
    text: str = Field(description="Its conclusion.")
    question: Literal["strategy", "model", "accuracy", "user_fairness", "item_fairness"] = Field(
        description="Which of the computed verdicts answers it."
    )
    best: Names = Field([], description="The strategies, models or methods that it puts first. The page marks them.")
    studies: Names = Field(min_length=1, description="The studies to ask.")


class Config(Settings):
    """The top level."""

    run: Names = Field(description="What the default target builds. Default: the studies that your file defines.")
    data_dir: str = Field("resources/data", description="Downloads. Files already there are used, and never changed.")
    mirrors: dict[str, str] = Field(
        {},
        description="Other addresses for downloads. Where an address starts with a key, the value takes that part's "
        "place. The checksums stay the same.",
    )
    results_dir: str = Field("results", description="Reports, and the cache that they share.")
    device: str = Field("cpu", pattern=r"^(cpu|cuda)$", description="`cuda` trains the gradient models on a GPU.")
    threads: int = Field(
        1, ge=1, description="Threads for each training job. More than one can change the last digits."
    )
    datasets: dict[str, Dataset] = Field({}, description="See below.")
    studies: dict[str, Study] = Field({}, description="See below.")
    record: NecessityRecord = Field(NecessityRecord(), description="The `record` of each study that has none.")
    claims: list[Claim] = Field([], description="For the target `claims`.")
    provenance: dict[str, Any] = Field(
        {}, description="Written into `config.resolved.yaml`. A run of that file reports which checksums differ."
    )
