"""A study's protocol. Every default is the sound choice."""

from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, field_validator

from recaudit.config import limits
from recaudit.method import Settings
from recaudit.times import moment, written


def by_name(value: Any) -> Any:
    """Sort settings by name at every depth, so that the order in which they are written changes nothing."""
    if isinstance(value, dict):
        return {key: by_name(value[key]) for key in sorted(value, key=str)}
    return [by_name(item) for item in value] if isinstance(value, list) else value


Entry = Annotated[dict[str, Any], BeforeValidator(lambda value: {} if value is None else by_name(value))]
"""One method in a config: its settings, and perhaps a key that names its class."""


class Protocol(Settings):
    """These go under a study's `protocol`, or for one dataset under its `overrides`."""

    duplicates: Literal["merge", "keep"] = Field("merge", description="`merge` leaves one row a user-item pair.")
    min_user_rows: int = Field(0, ge=0, description="Drop users with fewer rows.")
    min_item_rows: int = Field(0, ge=0, description="Drop items with fewer rows. Both filters repeat until they hold.")
    filter_counts: Literal["pairs", "rows"] = Field("pairs", description="Whether the filters count repeats.")
    sample_users: int | None = Field(None, ge=1, description="Keep a random sample of this many users.")
    minimizing_share: float = Field(
        1.0, gt=0, le=1, description="The share of users who are split, minimized and evaluated."
    )
    background: Literal["full", "none"] = Field("full", description="Whether the other users' rows train the model.")
    split: tuple[float, float, float] = Field(
        (0.8, 0.1, 0.1), description="Each user's training, validation and test shares."
    )
    holdout: int | None = Field(
        None,
        ge=1,
        description="In place of `split`: this many test rows, and as many validation rows, for each user. "
        "A user who would have no row left is trained on but not evaluated.",
    )
    cutoff: Literal["auto"] | int | list[str] | None = Field(
        None,
        description="In place of `split`: a date, or several, at which everybody's rows are cut. A number gives so "
        "many, as late as the data allows and two horizons apart, and `auto` gives three. "
        "See [Methods](methods.md#cutoffs).",
    )
    horizon_days: float | None = Field(
        None,
        gt=0,
        description="The time after a cutoff whose rows are the test. Default: a tenth of the data's span, or less "
        "if a number of cutoffs needs that.",
    )
    evaluate_users: int | None = Field(
        None,
        ge=1,
        description="Under a cutoff, evaluate only a random sample of this many users. Unlike under `sample_users`, "
        "the policy and the model still get everybody's rows.",
    )
    splitter: Entry = Field(
        {}, description="In place of `split` and `holdout`: a splitter of your own, as `{class: module:Class}`."
    )
    order: Literal["random", "time", "file", "recbole"] = Field(
        "random",
        description="`time` holds out the latest rows, and says of a ready split that it was made so. `file` keeps "
        "the order of the file, which then breaks ties too. `recbole` is RecBole's split for the same file and seed.",
    )
    equal_times: Literal["random", "file"] = Field(
        "random",
        description="With `file`, the later line counts as the later event where a user has several at one time.",
    )
    refit: bool | None = Field(
        None,
        description="For `order: time` or a ready split: validation is an experiment of its own, and for the test the "
        "policy and the winning settings are applied to the training and validation rows together. Default: only "
        "where `tune` would otherwise cost a ready split some of its training rows.",
    )
    positive_threshold: float | None = Field(
        None, description="The lowest positive rating or count. Default: every row is positive."
    )
    train_on: Literal["positives", "all"] = Field(
        "positives", description="Whether models also learn from negative rows."
    )
    exclude_seen: Literal["kept", "history", "held", "none"] = Field(
        "kept",
        description="What is never recommended: the rows that are still on file; everything that the user has seen, "
        "deleted or not; the rows that the model was given; or nothing. See [Methods](methods.md#seen-items).",
    )
    pool: int = Field(200, ge=1, description="Candidates stored for each user, for the re-rankers.")
    keep_candidates: bool = Field(
        True,
        description="If false, lists are made only for the users who are evaluated, and no deeper than k. The results "
        "are the same and come much sooner on a large log, but no re-ranker can be used.",
    )
    catalogue: Literal["study", "known", "train"] = Field(
        "study", description="Exposure is measured over the split's items, the item table's too, or the training rows'."
    )
    min_group_size: int = Field(
        20, ge=1, description="Smaller groups are left out of gaps. Smaller user groups are not named in the results."
    )
    tail_share: float = Field(0.8, gt=0, lt=1, description="The share of training items that count as tail.")
    mad_gain: Literal["binary", "exponential"] = Field("binary", description="The gain in the nDCG behind `mad`.")
    coverage_gap: Literal["equal_size", "raw"] = Field(
        "equal_size", description="Whether groups' coverage is compared at the smallest group's size."
    )
    entropy_over: Literal["catalogue", "recommended"] = Field(
        "catalogue", description="The items whose number normalizes entropy."
    )
    hypervolume_reference: tuple[float, float, float] | None = Field(
        None, description="A reference point for (−nDCG, raw RSP, MAD). Default: (0, 1, 1), on scaled RSP."
    )

    @field_validator("split")
    @classmethod
    def adds_up(cls, shares: tuple[float, float, float]) -> tuple[float, float, float]:
        """Refuse shares that make no split."""
        if abs(sum(shares) - 1) > 1e-6 or min(shares) < 0 or not (shares[0] and shares[2]):
            raise ValueError("the three shares must add up to 1, with training and test above 0")
        return shares

    @field_validator("cutoff", mode="before")
    @classmethod
    def dates(cls, given: Any) -> Any:
        """Write each date in one way, whether YAML read it as a date or as text."""
        if given is None or given == "auto":
            return given
        if type(given) is int and 1 <= given <= limits.CUTOFFS:
            return given
        dates = [written(moment(one)) for one in (given if isinstance(given, list) else [given])]
        if not 0 < len(set(dates)) == len(dates) <= limits.SEEDS:
            raise ValueError(f"give `auto`, a number, or from 1 to {limits.SEEDS:,} different dates")
        return dates

    def pick(self, *names: str) -> dict[str, Any]:
        """Return only the settings that a step uses, so that no other reruns it."""
        return self.model_dump(mode="json", include=set(names))


SAMPLING = (
    "min_user_rows",
    "min_item_rows",
    "filter_counts",
    "sample_users",
    "minimizing_share",
    "background",
    "order",
)
SPLITTING = ("split", "holdout", "splitter", "cutoff", "horizon_days")
TRAINING = ("positive_threshold", "train_on", "exclude_seen")
ITEMS = ("catalogue", "tail_share", "positive_threshold", "min_group_size")
EVALUATION = ("positive_threshold", "exclude_seen", "min_group_size", "mad_gain", "coverage_gap", "entropy_over")
