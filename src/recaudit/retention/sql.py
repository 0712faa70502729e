"""Write a policy in days as SQL that deletes the rows which `select` has marked. It connects to no database."""

import csv
import re
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import reduce
from typing import Any, Self

import pandas as pd
import sqlglot
from pandas.api.types import is_datetime64_any_dtype
from sqlglot import exp

from recaudit.data.conditions import Conditions
from recaudit.data.header import BLANKS
from recaudit.data.ids import NO_ID
from recaudit.data.origin import counted
from recaudit.data.times import epoch_numbers, is_blank
from recaudit.data.values import as_text
from recaudit.data.where import comparable
from recaudit.errors import InputError, nearest
from recaudit.interventions.base import Intervention
from recaudit.interventions.inactive import Inactive
from recaudit.interventions.period import Period, Rule
from recaudit.retention.logs import LogFile
from recaudit.retention.select import Log, Selection
from recaudit.times import PER_SECOND, PLAUSIBLE, moment, written

TESTED = ("postgres", "sqlite", "duckdb")
UNTESTED = ("mysql", "redshift", "snowflake", "bigquery")
BOUNDS = {"above": ">", "below": "<", "at_least": ">=", "at_most": "<="}
SQLITE_READS = r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)? ?(Z|[-+]\d\d:\d\d)?)?"
IN_UTC = {
    "postgres": "SET LOCAL TIME ZONE 'UTC'",
    "duckdb": "SET TimeZone = 'UTC'",
    "mysql": "SET time_zone = '+00:00'",
    "redshift": "SET timezone TO 'UTC'",
}
Sql = exp.Expression


def sql(template: str, **parts: Any) -> Sql:
    """Fill the `:name`s of our own SQL with expressions, or with values, which are quoted."""
    return exp.replace_placeholders(sqlglot.parse_one(template, dialect="postgres"), **parts)  # type: ignore[return-value]


@dataclass
class Database:
    """The table that a log was exported from."""

    dialect: str
    table: exp.Table

    @classmethod
    def named(cls, dialect: str | None, table: str | None) -> Self | None:
        """Check `--sql` and `--table`. Dots part a schema from its table, unless they stand in double quotes."""
        if dialect is None and table is None:
            return None
        if not (dialect and table):
            raise InputError("give --sql and --table together, as in --sql postgres --table events.")
        if (known := dialect.casefold().replace("postgresql", "postgres")) not in (*TESTED, *UNTESTED):
            raise InputError(f"--sql: no dialect '{dialect}'. {nearest(dialect, [*TESTED, *UNTESTED])}")
        if not all(parts := next(csv.reader([table], delimiter="."))) or len(parts) > 3:
            raise InputError(f"--table: '{table}' is no name such as events or shop.events.")
        names = (exp.to_identifier(part, quoted=True) for part in reversed(parts))
        return cls(known, exp.Table(**dict(zip(("this", "db", "catalog"), names, strict=False))))

    @property
    def caution(self) -> str:
        """What a user must know of a dialect that was never run."""
        untested = f"The dialect {self.dialect} is untested. Try the file on a copy first, with UTC as the time zone."
        return untested if self.dialect in UNTESTED else ""

    def script(self, method: Intervention, as_of: float, file: LogFile, log: Log, selection: Selection) -> str:
        """Return one transaction, with a statement for each rule."""
        if not isinstance(method, Period) or getattr(method, "n", None):
            raise InputError(
                "--sql is for a policy in days, without a limit on items. Delete by the file of rows instead."
            )
        writer = Writer(self, file, log)
        lines = [comment(f"As of {written(as_of)} (UTC), keep {method.what_is_kept()}. {self.caution}")]
        lines += ["BEGIN;", *([f"{IN_UTC[self.dialect]};"] if self.dialect in IN_UTC else [])]
        for place, rule in enumerate(method.in_order()):
            count = counted(int((selection.rule == place).sum()), "row")
            statement = exp.Delete(this=self.table.copy(), where=exp.Where(this=writer.overdue(rule, as_of)))
            lines += ["", comment(f"Rule: {rule.as_a_rule()}. In the export, that is {count}.")]
            lines.append(f"{statement.sql(self.dialect, pretty=True, max_text_width=100)};")
        return "\n".join([*lines, "", "COMMIT;", ""])


def comment(text: str) -> str:
    """Return text as a comment that no line break in a user's value can end."""
    return f"-- {' '.join(text.split())}"


@dataclass
class Clock:
    """A column's times in SQL, and the way to write a moment that can be compared with them."""

    time: Sql
    per_second: int | None = None
    """If they are epoch numbers, how many make a second."""

    def at(self, seconds: float) -> Sql:
        """Return a moment as a literal."""
        if self.per_second:
            return exp.Literal.number(int(seconds) * self.per_second)
        return sql("CAST(:at AS TIMESTAMPTZ)", at=datetime.fromtimestamp(seconds, UTC).isoformat(" "))


@dataclass
class Writer:
    """Says in SQL what recaudit read from the export's cells."""

    database: Database
    file: LogFile
    log: Log

    def column(self, name: str) -> Sql:
        """Name a column as the export spells it. Without its table, SQLite would take an unknown one for text."""
        spelled = self.file.table.header.cells[self.file.table.position(name)].strip(BLANKS)
        return exp.Column(this=exp.to_identifier(spelled, quoted=True), table=self.database.table.this.copy())

    def text(self, name: str) -> Sql:
        """Return a column as trimmed text, which is empty for NULL."""
        return sql("COALESCE(TRIM(CAST(:column AS TEXT)), '')", column=self.column(name))

    def overdue(self, rule: Rule, as_of: float) -> Sql:
        """Return the condition under which a rule deletes a row. A placeholder, such as 0 or 9999-12-31, is no time."""
        columns = self.file.reading["columns"]["interactions"]
        clock = self.clock(columns["timestamp"], self.file.cells["timestamp"], self.log.rows["timestamp"].isna())
        at = {"time": clock.time, "first": clock.at(PLAUSIBLE[0]), "start": clock.at(rule.start(as_of))}
        tests = [sql(":time >= :first AND :time < :start", **at), *self.matches(rule.limited_to())]
        if isinstance(rule, Inactive):
            self.refuse_two_spellings()
            lapsed = (
                ":user IN (SELECT who FROM (SELECT :user AS who FROM events WHERE :text <> '' AND :time >= :first AND "
                ":time < :last GROUP BY :user HAVING MAX(:time) < :start) AS lapsed)"
            )
            user = {"user": self.column(columns["user"]), "text": self.text(columns["user"])}
            tests.append(test := sql(lapsed, last=clock.at(PLAUSIBLE[1]), **user, **at))
            next(test.find_all(exp.Table)).replace(self.database.table.copy())
        return exp.and_(*tests, wrap=False)  # type: ignore[return-value]

    def clock(self, name: str, cells: pd.Series, undated: pd.Series) -> Clock:
        """Read a column of times, in which the `undated` cells hold none."""
        date_format, typed = self.file.reading["date_format"], is_datetime64_any_dtype(cells)
        column, dated = self.column(name), cells[~undated]
        if undated.any() and not typed:
            # In a column of text, these would make the conversion fail.
            odd = exp.In(this=self.text(name), expressions=literals(as_text(cells[undated]).fillna("").unique()))
            column = sql("CASE WHEN NOT :odd THEN :column END", odd=odd, column=column)
        if not (date_format or typed) and epoch_numbers(self.file.table.origin, dated) is not None:
            kind = "BIGINT" if as_text(dated).str.isdecimal().all() else "DOUBLE PRECISION"
            return Clock(sql(f"CAST(:column AS {kind})", column=column), PER_SECOND[self.file.reading["time_unit"]])
        is_iso = typed or re.match("ISO8601|%Y-%m-%d", date_format or "ISO8601")
        if self.database.dialect != "sqlite":
            # Left to guess, a database could take the day for the month. Without a cast, it refuses a column of text.
            return Clock(sql("CAST(:column AS TIMESTAMPTZ)", column=column) if is_iso else column)
        if not typed and (unread := ~as_text(dated).str.fullmatch(SQLITE_READS) | (not is_iso)).any():
            self.file.table.origin.fail(
                unread, f"SQLite cannot read the time '{dated[unread].iloc[0]}'. Delete by the file of rows instead."
            )
        # SQLite would round a fraction of a second up, perhaps into the period.
        whole = sql("SUBSTR(:column, 1, 19) || LTRIM(SUBSTR(:column, 20), '.0123456789')", column=column)
        seconds = exp.Anonymous(this="STRFTIME", expressions=[exp.Literal.string("%s"), whole])
        return Clock(sql("CAST(:seconds AS BIGINT)", seconds=seconds), 1)

    def matches(self, conditions: Conditions) -> list[Sql]:
        """Return the tests of a window's `only`."""
        tests: list[Any] = []
        for name, condition in conditions.items():
            if "in" in condition:
                tests.append(exp.Paren(this=self.is_one_of(name, condition["in"])))
            if "not" in condition:
                tests.append(sql("NOT COALESCE(:listed, FALSE)", listed=self.is_one_of(name, condition["not"])))
            for key in (key for key in BOUNDS if key in condition):
                value, bound = sql("CAST(NULLIF(:text, '') AS DOUBLE PRECISION)", text=self.text(name)), condition[key]
                if isinstance(bound, str):
                    clock = self.clock(name, self.file.tested[name], is_blank(self.file.tested[name]))
                    value, bound = clock.time, clock.at(moment(bound))
                tests.append(sql(f":value {BOUNDS[key]} :bound", value=value, bound=bound))
        return tests

    def is_one_of(self, name: str, wanted: list[str]) -> Sql:
        """List the values in every spelling that the export has, since case matters to a database and not to us."""
        present, meant = self.file.tested[name].dropna().unique().tolist(), set(comparable(wanted)) - {""}
        found = [value for value, form in zip(present, comparable(present), strict=True) if form in meant]
        found += [value for value in wanted if value and comparable([value])[0] not in comparable(found)]
        column = self.column(name)
        if self.database.dialect == "sqlite" and all(isinstance(value, str) for value in found):
            # It never finds a number equal to text.
            column = sql("CAST(:column AS TEXT)", column=column)
        tests: list[Any] = [exp.In(this=column, expressions=literals(found))] if found else []
        return reduce(exp.or_, tests + [sql(":text = ''", text=self.text(name))] * ("" in wanted))

    def refuse_two_spellings(self) -> None:
        """Raise if a database would take one of our users for two, of whom one may seem to have left."""
        named = self.log.rows["user"] != NO_ID
        if self.file.cells.loc[named, "user"].nunique() > self.log.rows.loc[named, "user"].nunique():
            raise InputError(
                "the export spells one user in two ways, such as 12 and 12.0 or with a space, which a database takes "
                "for two. Mend the ids there, or delete by the file of rows instead."
            )


def literals(values: Any) -> list[Sql]:
    """Return values as SQL, in a fixed order."""
    return [exp.convert(value) for value in sorted(values, key=str)]  # type: ignore[misc]
