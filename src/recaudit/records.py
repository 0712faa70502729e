"""What each step of a run records beside its tables. The audit and the report are made from these."""

import math
from typing import Any

from recaudit.store import Record, StepRecord


class ReadRecord(StepRecord):
    """A dataset as it was read, before the protocol."""

    parts: dict[str, int]
    """The number of rows in `interactions`, or in each part of a ready split."""
    users: int
    items: int
    rows: int
    pairs: int
    ratings_up_to_zero: int
    span: tuple[float, float] | None
    """The first and the last timestamp, stray ones aside."""
    stray_rows: int = 0
    removed: dict[str, int]
    """The rows that reading left out, by reason."""
    notes: list[str]


class Sizes(Record):
    """The size of a split, and the repeats and overlaps in it that would flatter a model."""

    users: int
    items: int
    minimizing_users: int
    minimizing_rows: int
    train_rows: int
    valid_rows: int
    test_rows: int
    repeated_rows: int
    valid_in_train: int
    test_in_train: int
    test_only_users: int


class Period(Record):
    """The time whose rows are held out, in seconds since 1970. Its end is not part of it."""

    start: float
    end: float


class Timing(Record):
    """How far a split that holds out each user's latest rows is one by time."""

    test_before_training: float
    """The share of test rows that are older than some training row."""
    tied_users: float
    """The share of users for whom the split falls between two rows of the same time."""


class SplitRecord(StepRecord):
    """How the rows were divided."""

    sizes: Sizes
    removed: dict[str, int]
    """The rows that are in no part, by reason."""
    notes: list[str]
    by_time: bool
    """Whether each user's test rows come after their other rows."""
    period: Period | None = None
    """Under a cutoff, the held-out time."""
    timing: Timing | None = None
    crawlers: list[float] = []
    """For each account that seems to be no single person, its share of the training events."""


class GroupsRecord(StepRecord):
    """How the users or the items were labelled."""

    unmatched: int
    """The ids of the split that the table lacks."""
    notes: list[str]


class InterventionRecord(StepRecord):
    """What an intervention did to the training rows."""

    added: int
    deleted: int
    changed_all: int
    """The pairs that changed for a model that learns from all rows."""
    changed_positives: int
    """The pairs that changed for a model that learns from the positives."""
    tied_users: float = 0
    """Of the users who lose rows, the share whose oldest kept row is as old as their latest deleted one."""


class AttackRecord(StepRecord):
    """What an attacker learns from the kept rows."""

    samples: dict[str, list[float]]
    """Each measure for everyone, and then with each block of users left out."""
    balanced: bool = False
    """Whether the rows were chosen by their own users' groups. An attack on their lists would then seem too weak."""

    def measures(self) -> dict[str, list[float]]:
        """Return the samples, and empty ones in place of those that would understate the risk."""
        return self.samples | ({"leak_auc_lists": [math.nan] * len(self.samples["leak_auc"])} if self.balanced else {})


class Trial(Record):
    """One fit during tuning."""

    settings: dict[str, Any]
    diverged: str | None = None
    """Why the fit was passed over, if it was."""
    stopped: bool = False
    """Whether halving ended it early. Its score is then the best that it had reached."""
    valid_ndcg: float | None = None
    seconds: float | None = None
    notes: dict[str, Any] = {}
    """What the model noted, such as its `best_epoch`."""


class Mismatches(Record):
    """Where ready lists and their split do not match."""

    users_without_list: int
    unknown_users: int
    unknown_items: int
    seen_in_top_ten: int = 0


class Match(Record):
    """The strength at which a fairness method uses up one of the league's limits on validation."""

    limit: float
    value: float
    loss: float
    saturated: bool
    """Whether it leaves over a fifth of the limit unused, since it has no stronger setting within the limit."""


class MatchRecord(StepRecord):
    """A method's strength for each limit."""

    setting: str
    matches: list[Match]
    others: dict[str, Any] = {}
    """For a model, the other settings that it was fitted with."""

    def at(self, limit: float) -> Match:
        """Return the strength for one limit."""
        return next(match for match in self.matches if match.limit == limit)


class RankingRecord(StepRecord):
    """Where a ranking came from: a tuned model, or ready lists."""

    settings: dict[str, Any] = {}
    """The winning settings."""
    at_an_edge: dict[str, str] = {}
    """Those of them that are the `lowest` or the `highest` that the search could try."""
    trials: list[Trial] = []
    users_without_rows: int = 0
    match: Match | None = None
    mismatches: Mismatches | None = None
    notes: list[str] = []

    @property
    def winner(self) -> Trial | None:
        """The fit whose ranking was stored."""
        return next((trial for trial in self.trials if trial.settings == self.settings and not trial.stopped), None)


class RerankRecord(StepRecord):
    """What a re-ranker noted while it made the test lists."""

    notes: dict[str, float]
    match: Match | None = None


class Ties(Record):
    """How much the tie rule decided: the shares of lists, and of their places, in a tie across the cutoff."""

    tied_lists: float
    tied_places: float


class EvaluationRecord(StepRecord):
    """The overall results of one run."""

    metrics: dict[str, dict[str, float]]
    """The values, by part and then by metric."""
    chance: dict[str, dict[str, float]]
    """For each spread between groups, by part, how far noise alone moves it."""
    ties: Ties | None
    """Re-ranked lists have none of their own."""
    lists_checksum: str
