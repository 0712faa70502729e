"""How a dataset is described."""

from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, PositiveInt, field_validator, model_validator

from recaudit.config.dialect import Dialect
from recaudit.data.conditions import Condition, as_list, asked_of
from recaudit.data.layout import MISSING_LABELS
from recaudit.method import Settings
from recaudit.times import check_format


class File(Settings):
    """Wherever a file is named, a plain path will do. With a `url` it is downloaded."""

    path: str = Field(
        description="A file or a Parquet folder, relative to the working directory; with a `url`, to `data_dir`."
    )
    url: str | None = Field(None, description="Where to download it from if it is not there.")
    md5: str | None = Field(None, pattern="^[0-9a-f]{32}$", description="Its checksum; required with a `url`.")

    @model_validator(mode="before")
    @classmethod
    def from_path(cls, value: Any) -> Any:
        """Take a plain path for a file."""
        return {"path": value} if isinstance(value, str) else value

    @model_validator(mode="after")
    def pinned(self) -> Self:
        """Refuse a download that cannot be verified."""
        if self.url and not self.md5:
            raise ValueError("a file with a `url` needs its `md5`")
        return self


Grouping = Annotated[list[str], BeforeValidator(as_list), Field(min_length=1)]


class Columns(Settings):
    """The file's names for the four columns. Case and outer spaces do not matter."""

    user: str = Field("user", description="`user_id` in an atomic file.")
    item: str = Field("item", description="`item_id` in an atomic file.")
    rating: str | None = Field("rating", description="Ratings or counts. Used if it is there.")
    timestamp: str | None = Field("timestamp", description="Used if it is there; `null` ignores it.")


class Users(Dialect):
    """A dataset's `users`."""

    path: File | None = Field(None, description="The table of attributes.")
    id: str | None = Field(None, description="Its id column. Default: the name in the interactions.")
    group_by: Grouping | None = Field(
        None, description="An attribute, or a list to intersect. Default: `activity` for users, `popularity` for items."
    )
    also_by: list[Grouping] = Field([], description="More groupings to report. They retrain nothing.")
    bins: dict[str, PositiveInt | list[float]] = Field(
        {}, description="For a numeric attribute, a number of equal-width bins or a list of edges."
    )
    missing_labels: list[str] = Field(
        list(MISSING_LABELS), description="Labels that mean no group, in any case. Ids are never affected."
    )
    conflicts: Literal["error", "drop"] = Field(
        "error", description="Where the rows of one id disagree on an attribute, `drop` gives the id no group."
    )

    @field_validator("missing_labels", mode="before")
    @classmethod
    def null_is_a_word(cls, labels: Any) -> Any:
        """YAML reads a bare NULL as nothing."""
        return ["NULL" if label is None else label for label in as_list(labels)]

    @field_validator("bins")
    @classmethod
    def rising(cls, bins: dict[str, int | list[float]]) -> dict[str, int | list[float]]:
        """Refuse edges that are out of order."""
        if any(isinstance(edges, list) and (not edges or edges != sorted(set(edges))) for edges in bins.values()):
            raise ValueError("edges must rise")
        return bins


class Items(Users):
    """A dataset's `items`: the keys of `users`, and these."""

    categories: str | None = Field(
        None,
        description="`lean`, `groups` or an attribute. Default: `lean` with two user groups, else `groups`.",
    )
    provider: str | None = Field(None, description="The attribute that names who supplies an item. Default: the item.")
    separator: str = Field("|", min_length=1, description="Between several categories of one item.")


class ListColumns(Settings):
    """A lists file's names for its columns."""

    user: str | None = Field(None, description="Default: the dataset's name for it, or `user`.")
    item: str | None = Field(None, description="Default: the dataset's name for it, or `item`.")
    rank: str | None = Field("rank", description="Used if it is there; `null` ignores it.")
    score: str | None = Field("score", description="Used if it is there; `null` ignores it.")


class ReadyLists(Dialect):
    """An entry under `models` that names a file of another system's lists."""

    lists: File = Field(description="The file.")
    columns: ListColumns = Field(ListColumns(), description="Its names for `user`, `item`, `rank` and `score`.")


class Dataset(Dialect):
    """An entry under `datasets`."""

    format: Literal["ml-100k", "ml-1m", "ambar", "lastfm-nl", "lastfm-360k"] | None = Field(
        None, description="Take from this built-in dataset whatever is not given here. `lastfm-360k` is `lastfm-nl`."
    )
    path: str | None = Field(None, description="A folder of other files in that format. They are not verified.")
    interactions: File | None = Field(None, description="One row an interaction, to be split.")
    train: File | None = Field(None, description="With `test`, a ready split, used row for row.")
    valid: File | None = Field(
        None, description="Its validation part. Without one, a tenth of `train` is set aside for tuning."
    )
    test: File | None = Field(None, description="Its test part.")
    feedback: Literal["rating", "count", "implicit"] | None = Field(
        None, description="Default: `rating` if that column exists."
    )
    columns: Columns = Field(Columns(), description="See below.")
    where: dict[str, Condition] = Field(
        {}, description="The rows to use, as in `{event: [cart, purchase], quantity: {above: 0}}`. Others are counted."
    )
    missing_ids: Literal["error", "drop"] = Field(
        "error", description="`drop` leaves out and counts the rows whose user or item is empty."
    )
    missing_times: Literal["error", "drop"] = Field(
        "error",
        description="`drop` leaves out and counts the rows whose time is empty, or a placeholder such as 0 or "
        "9999-12-31. `recaudit apply` keeps them.",
    )
    date_format: str | None = Field(None, description="For dates that are not ISO, such as `%d/%m/%Y %H:%M`.")
    time_unit: Literal["s", "ms", "us", "ns"] = Field("s", description="The unit of timestamps that are epoch numbers.")
    grades: dict[str, dict[str, float]] = Field(
        {},
        max_length=1,
        description="In place of a rating: a column of events and the grade of each, as in `{event: {view: 1, "
        "purchase: 3}}`. A pair keeps its highest.",
    )
    users: Users = Field(Users(), description="See below.")
    items: Items = Field(Items(), description="See below.")

    @field_validator("date_format")
    @classmethod
    def gives_a_date(cls, date_format: str | None) -> str | None:
        """Refuse a format under which every row would land in the wrong month or year."""
        if date_format is not None:
            check_format(date_format)
        return date_format

    @model_validator(mode="after")
    def one_source(self) -> Self:
        """Refuse settings that name the interactions in no way, or in two."""
        if self.train or self.valid or self.test:
            if self.interactions or not (self.train and self.test):
                raise ValueError("give either `interactions`, or a ready split with `train` and `test`")
        elif not (self.interactions or self.format):
            raise ValueError("give `interactions`, a ready split with `train` and `test`, or a `format`")
        elif self.where and not self.interactions:
            raise ValueError("`where` applies to files named by `interactions` or `train`, not to a built-in format")
        if self.grades and (self.feedback or "rating" in self.columns.model_fields_set):
            raise ValueError("`grades` takes the place of `feedback` and of a `rating` column, so leave those out")
        if self.grades and not (self.interactions or self.train):
            raise ValueError("`grades` applies to files named by `interactions` or `train`, not to a built-in format")
        if self.path and not self.format:
            raise ValueError("`path` is a folder in a built-in `format`; name a single file with `interactions`")
        return self

    def reading(self) -> dict[str, Any]:
        """Return the settings with which its interactions are read, apart from their columns and their feedback."""
        plain = self.model_dump(include={"missing_ids", "missing_times", "decimal", "date_format", "time_unit"})
        grades = next(iter(self.grades.values()), None)
        return plain | {"dialect": self.dialect(), "where": asked_of(self.where), "grades": grades}
