"""The format of `answers.json`: a study's answers for programs. docs/outputs.md describes it."""

import math
from enum import StrEnum
from typing import Any, Literal

from pydantic import BaseModel, model_validator


class Status(StrEnum):
    """How a question came out. Every output reads this, and none works it out again."""

    HOLDS = "holds"
    """The advice, or the limit, was confirmed."""
    FELL_SHORT = "fell short"
    """It was shown not to hold."""
    DIFFERS = "a real difference"
    NO_DIFFERENCE = "no difference that matters"
    """The interval rules out a difference that would matter."""
    AT_OTHERS_COST = "at others' cost"
    """A gap narrows because the better served groups lose."""
    CAUTIONS = "cautions"
    TOO_LITTLE = "too little evidence"


class Share(BaseModel):
    """A share with its 95% interval. What could not be measured is null."""

    value: float | None
    low: float | None
    high: float | None

    @classmethod
    def of(cls, value: float, low: float, high: float, most: float = math.inf) -> "Share":
        """Cut the interval at zero and at `most`, and turn NaN into null."""
        value_, low_, high_ = (None if math.isnan(own) else min(max(own, 0), most) for own in (value, low, high))
        return cls(value=value_, low=low_, high=high_)


class GroupCost(BaseModel):
    """What a policy does to one group of users."""

    grouping: str
    group: str
    users: int
    kept: Share
    test: str | None = None
    """This is `enough`, `cannot tell` or `not enough`."""
    flagged: bool = False
    """Whether its share kept is under the goal."""


class Risk(BaseModel):
    """What one simple attacker achieves under a policy."""

    before: float
    """The measure on the full data."""
    after: Share
    lower: bool
    """Whether it is measurably lower than before."""
    status: Status | None = None


def label_of(name: str, settings: dict[str, Any]) -> str:
    """Write a policy for `recaudit apply --policy`, which finds settings with several values in the study's entry."""
    return " ".join([name, *(f"{key}={own}" for key, own in settings.items() if not isinstance(own, dict | list))])


class PolicyAnswer(BaseModel):
    """One policy that was tried, and how it did."""

    name: str
    method: str
    """The import path of its class."""
    settings: dict[str, Any]
    keeps: str
    """What it keeps, in plain words."""
    size: float
    unit: str
    deleted: float
    most_deleted: float | None = None
    """The greatest share that it deleted in any repeat."""
    deleted_from_log: float | None = None
    """For the chosen policy, the share of all rows that `recaudit apply` deletes as of the log's end."""
    status: Status
    validation: str
    test: str
    """Like `validation`, this is `enough`, `cannot tell` or `not enough`."""
    kept: Share
    kept_on_validation: Share | None = None
    kept_of_the_gain: Share | None = None
    """The share that it keeps of the model's gain over the best list that is the same for everybody."""
    kept_for_new_items: Share | None = None
    kept_with_seen_list: Share | None
    worst_cutoff: str | None
    kept_at_worst_cutoff: Share | None
    chosen: bool
    """Whether the verdict is about it."""
    confirmed: bool
    """Whether its status is `holds`."""
    groups: list[GroupCost]
    returning: GroupCost | None = None
    """Under a cutoff, what it costs the users who come back after all their events are gone."""
    applies: bool = True
    """Whether `recaudit apply` can carry it out."""
    users_harmed: float | None = None
    privacy: dict[str, Risk] = {}
    """Those of `leak_auc`, `leak_auc_lists` and `singled_out` that could be measured."""

    @property
    def label(self) -> str:
        """The policy as `recaudit apply --policy` takes it."""
        return label_of(self.name, self.settings)


class RecommendationAnswer(BaseModel):
    """The recommended run of one model on one front."""

    model: str
    accuracy: str
    fairness: str
    run: str | None
    outcome: str
    status: Status | None = None


class Check(BaseModel):
    """One limit, held against one run on the test rows."""

    subject: str
    limit: str
    """This is `keep`, `max_loss`, or the name of a metric under `limits`."""
    bound: float
    value: float | None
    passed: bool
    status: Status | None = None
    message: str


class Verdict(BaseModel):
    """The answer to one question, in plain words."""

    question: str
    answer: str
    points: dict[str, str] = {}
    """What goes with it, under headings such as `Cost`, `Certainty` and `Conditions`."""
    methods: list[str] = []
    """The study's names of the methods that it advises."""
    topic: str | None = None
    """The kind of question, such as `budget`. A user's own section has neither this nor a status."""
    status: Status | None = None

    @property
    def text(self) -> str:
        """The answer and its points as one paragraph."""
        return " ".join([self.answer, *self.points.values()])


class DatasetAnswers(BaseModel):
    """The answers on one dataset at one length of list."""

    dataset: str
    k: int
    checksums: list[str]
    users: int
    items: int
    rows: int
    first_date: str | None
    last_date: str | None
    cutoffs: list[str]
    horizon_days: float | None
    evaluated_users: int
    """The users with training rows who were evaluated, on average over the seeds or cutoffs."""
    best_model: str
    best_ndcg: float | None = None
    budget_model: str | None = None
    beats_pop: bool | None = None
    """Whether the budget's model, with all the data, is measurably better than the most popular items."""
    best_list: str | None = None
    """The best list that is the same for everybody: `pop` or `trending`."""
    needs_personal_data: bool | None = None
    """Whether the budget's model is measurably better than that list."""
    repeats_count: bool | None = None
    keep: float
    condition: str
    """What the shares kept assume of the deleted items."""
    policies: list[PolicyAnswer] = []
    recommendations: list[RecommendationAnswer] = []
    checks: list[Check] = []
    sentences: list[str] = []
    grouping: str | None = None
    """The main grouping of the users, which gaps and leaks are about."""
    history_days: tuple[int, int] | None = None
    """How far back the data goes at the first cutoff and at the last. Every share kept is of the quality with that."""
    share_of_the_original: float | None = None
    """In a review, the share of the quality that the earlier policy has left. `keep` is then raised to match."""
    participation: dict[str, int] = {}
    """The users by what became of them, on average over the repeats."""
    overview: str = ""
    """What was studied, and on whom."""
    verdicts: list[Verdict] = []
    audit: Verdict | None = None

    @model_validator(mode="before")
    @classmethod
    def with_statuses(cls, values: Any) -> Any:
        """Give a status to the policies of a file from before there were any."""
        for policy in values.get("policies", []) if isinstance(values, dict) else ():
            if isinstance(policy, dict) and "status" not in policy:
                held = policy["confirmed"] and values["beats_pop"] is not False
                fell = policy["test"] == "not enough"
                policy["status"] = Status.HOLDS if held else Status.FELL_SHORT if fell else Status.TOO_LITTLE
        return values

    @property
    def chosen(self) -> PolicyAnswer | None:
        """The policy that validation chose."""
        return next((policy for policy in self.policies if policy.chosen), None)


class Answers(BaseModel):
    """The whole file. Within a version, fields are only ever added."""

    format: Literal["recaudit-answers"] = "recaudit-answers"
    version: Literal[1] = 1
    study: str
    results: list[DatasetAnswers]
