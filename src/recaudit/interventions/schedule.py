"""Several periods as one policy."""

from collections.abc import Sequence
from typing import Annotated, Any, Self

from pydantic import Field, PlainSerializer, field_validator, model_validator

from recaudit.interventions.inactive import Inactive
from recaudit.interventions.period import Period, Rule
from recaudit.interventions.window import Window
from recaudit.method import Settings


class Line(Settings):
    """One entry under `rules`."""

    window: Window | None = None
    inactive: Inactive | None = None

    @model_validator(mode="after")
    def one_rule(self) -> Self:
        """Refuse an entry that is no single rule in days."""
        if (self.window is None) == (self.inactive is None):
            raise ValueError("each rule is one `window` or one `inactive`, on a line that starts with a dash")
        if self.window and self.window.n:
            raise ValueError("a window in a schedule takes no `n`")
        return self


def as_written(lines: list[Line]) -> list[dict[str, Any]]:
    """Return the rules as a config has them."""
    return [line.model_dump(mode="json", exclude_defaults=True) for line in lines]


class Schedule(Period):
    """Applies several rules as one policy: the windows first, and then `inactive` to the events that they leave."""

    needs_cutoff = True
    unswept = frozenset({"rules"})

    rules: Annotated[list[Line], PlainSerializer(as_written)] = Field(
        min_length=1, description="Such as `[{window: {days: 30, only: {event: view}}}, {inactive: {days: 180}}]`."
    )

    @field_validator("rules")
    @classmethod
    def each_has_an_effect(cls, lines: list[Line]) -> list[Line]:
        """Refuse a rule that another overrules, whose author surely expects its rows to be kept for longer."""
        windows = [line.window for line in lines if line.window]
        for general in (window for window in windows if not window.only):
            if longer := [window for window in windows if window is not general and window.days >= general.days]:
                raise ValueError(
                    f"the window of {general.span()} deletes every kind of event, so that of {longer[0].span()} has no "
                    "effect. To spare some events, leave them out of the first, as in `only: {event: {not: purchase}}`"
                )
        if len(lines) - len(windows) > 1:
            raise ValueError("give `inactive` only once")
        return lines

    @property
    def days(self) -> int:
        """Its longest period, which stands for its size."""
        return max(rule.days for rule in self.in_order())

    def windows(self) -> list[Window]:
        """Return its windows, the shortest first."""
        return sorted((line.window for line in self.rules if line.window), key=lambda window: window.days)

    def in_order(self) -> Sequence[Rule]:
        """Put `inactive` last: nobody can know of deleted events, and a second application must delete nothing."""
        return [*self.windows(), *(line.inactive for line in self.rules if line.inactive)]

    def what_is_kept(self) -> str:
        """Name each period."""
        windows, other = self.windows(), "other " * any(window.only for window in self.windows())
        parts = [f"{window.kinds() if window.only else f'{other}events'} for {window.span()}" for window in windows]
        parts += [f"all {other}events"] if all(window.only for window in windows) else []
        away = [
            f", but nothing of a user who has been away for over {own.span()}"
            for own in self.in_order()[len(windows) :]
        ]
        return ", ".join(parts[:-1]) + ", and " * (len(parts) > 1) + parts[-1] + "".join(away)
