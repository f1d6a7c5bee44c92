"""What is asked of a table, and what that means in the table's own columns and rows."""

import re
from collections import Counter
from collections.abc import Callable
from datetime import date
from functools import cache
from typing import Annotated

from pydantic import BeforeValidator

from skillrail import DataError, File, SkillError
from skillrail.sdk.tables import Column, ReadOptions, Table, Wanted
from skillrail.sdk.tables.query.lookup import Values
from skillrail.sdk.tables.query.measures import Aggregate, Measure
from skillrail.sdk.tables.query.phrases import Texts, readings
from skillrail.sdk.tables.query.selection import Selection, span
from skillrail.sdk.tables.values.dates import date_reader, day_numbers

from .conditions import apply_condition
from .names import (
    MONEY,
    column_called,
    hint,
    in_english,
    money_names,
    not_found,
    note_taken,
    synonyms,
    the_one,
    titles,
)
from .spelling import holds_days
from .subjects import Subject, Subjects, agreed_filter, hinted_names

_IDLE_IN_NAME = re.compile(
    r"(?i)^(?:sales|order|expense) |^(?:销售|订单)| (?:name|column)s?$|名称$|列$"
)
_PEOPLE = ("customer", "supplier", "salesperson", "person")


_PERIODS: dict[str, Callable[[date], str]] = {
    "date": str,
    "day": str,
    "week": lambda day: f"{day:%G-W%V}",
    "month": lambda day: f"{day:%Y-%m}",
    "quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}


class Query(ReadOptions):
    file: File
    group_by: Texts = ()
    sum: Texts = ()
    aggregate: Annotated[
        tuple[Aggregate, ...], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)
    ] = ("sum",)
    start: date | None = None
    end: date | None = None
    date_column: str | None = None
    only: Texts = ()
    exclude: Texts = ()
    where: Texts = ()
    keep_duplicates: bool | None = None
    fill_down: bool = False

    def hints(self) -> dict[str, Wanted]:
        """The names by which the header and the sheet are found."""
        needs_money = not self.sum and self.aggregate != ("count",)
        hints = {"": hint(MONEY, required=needs_money)} if needs_money else {}
        for asked in self.group_by:
            for part in readings(asked)[-1]:
                dated = synonyms(self.date_column or "date") if is_period(part) else []
                hints[part] = hint([asked, *synonyms(part), *dated])
        for asked in self.sum:
            for part in readings(asked)[-1]:
                names = [name for text in hinted_names(part) for name in synonyms(text)]
                money = [n for text in names for like in money_names(text, "") for n in like]
                hints[part] = hint(list(dict.fromkeys([asked, *names, *money])))
        return hints


class Resolved:
    """Raises for any word of the query that names nothing in the table."""

    def __init__(self, query: Query, table: Table) -> None:
        self._query, self._table = query, table
        named = {name: column for asked in query.group_by for name, column in self._named(asked)}
        own_groups = [column for column in named.values() if column]
        people = [column for column in table.columns if in_english(column.name) in _PEOPLE]
        values = Values(table, {column: titles(column) for column in table.columns}, people)
        subjects = Subjects(table, values, own_groups)
        asked = [each for text in query.sum for each in subjects.read(text, "sum")] or [Subject()]
        self._figures = list(
            dict.fromkeys(subjects.measure(s, how) for s in asked for how in query.aggregate)
        )
        #: The columns that are read as numbers.
        self.summed = list(dict.fromkeys(c for how, c in self._figures if c and how != "distinct"))
        if self.summed and not any(subject.numbers or subject.things for subject in asked):
            verb = "Totalled" if query.aggregate == ("sum",) else "Measured"
            table.notes.append(
                f"{verb} {self.summed[0].name!r}, since the input sum names no column."
            )
        if both := [column.name for column in own_groups if column in self.summed]:
            raise SkillError(
                f"{both[0]!r} is in both `group_by` and `sum`.",
                code="INVALID_INPUT",
                suggestion="Group by one column, and total another.",
            )
        for column in table.columns if query.fill_down else ():
            if column not in self.summed:
                column.fill_down()
        self.selection = Selection(table)
        self._days: tuple[date, date] | None = None
        if query.start or query.end:
            self._keep_period()
        only = values.require(query.only, "only")
        self.selection.keep_only([*agreed_filter(asked), *only])
        self.selection.exclude(values.require(query.exclude, "exclude"))
        for condition in query.where:
            apply_condition(condition, subjects, asked[0], self.selection)
        if not self.selection.rows.any():
            raise self._no_rows()
        groups = (
            column or period_column(table, name, date_column(table, query.date_column))
            for name, column in named.items()
        )
        self.groups = list(dict.fromkeys(groups))
        table.columns += [column for column in self.groups if column not in table.columns]

    @property
    def measures(self) -> list[Measure]:
        """Each is named after its column, unless that would be unclear."""
        uses = Counter(column for _, column in self._figures)
        taken = {column.name for column in [*self.groups, *self.summed]}
        measures = []
        for how, column in self._figures:
            if not column:
                name = "count (rows)" if "count" in taken else "count"
            elif how == "distinct":
                name = f"{column.name} (count)"
            else:
                name = column.name if uses[column] == 1 else f"{column.name} ({how})"
            measures.append(Measure(name=name, aggregate=how, column=column and column.name))
        return measures

    def _named(self, asked: str) -> list[tuple[str, Column | None]]:
        """The columns in one entry of `group_by`. A period that the table lacks has None."""
        for parts in readings(asked):
            found = [(part, self._group(part)) for part in parts]
            if not (unknown := [part for part, c in found if not c and not is_period(part)]):
                for part, column in found:
                    if column:
                        note_taken(self._table, column, part)
                return found
        raise not_found(self._table, unknown[0], "group_by")

    def _group(self, name: str) -> Column | None:
        is_derived = self._query.date_column and in_english(name) == "date"
        names = () if is_derived else (name, _IDLE_IN_NAME.sub("", name) or name)
        return next(filter(None, (column_called(self._table, n, "group_by") for n in names)), None)

    def _keep_period(self) -> None:
        query, table = self._query, self._table
        column = date_column(table, query.date_column)
        days = day_numbers(column, date_reader(table, column, near=query.start or query.end))
        table.note(f"Left out for having no date in {column.name!r}", table.row_numbers[days == 0])
        self.selection.keep_period(days, query.start, query.end)
        self._days = span(days)

    def _no_rows(self) -> DataError:
        return DataError(
            f"{self._table.name} has no rows for: {self.selection.describe()}."
            + (" It runs from {} to {}.".format(*self._days) if self._days else ""),
            code="EMPTY_OUTPUT",
            suggestion="Check the period (`start` and `end`), `only`, `exclude` and `where`.",
        )


def is_period(name: str) -> bool:
    return in_english(name) in _PERIODS


def date_column(table: Table, name: str | None) -> Column:
    if name:
        found = column_called(table, name, "date_column")
        found = found or column_called(table, f"{name} date", "date_column")
    elif not (found := column_called(table, "date", "date_column")):
        dated = (c for c in table.columns if holds_days(c, with_times=True))
        found = the_one(table, dated, "date", "date_column")
    if not found:
        raise not_found(table, name or "date", "date_column")
    return found


def period_column(table: Table, name: str, days: Column) -> Column:
    spell, column = _PERIODS[in_english(name)], Column(name)
    text_of = cache(lambda number: spell(date.fromordinal(number)) if number else "")
    column.extend(map(text_of, map(int, day_numbers(days, date_reader(table, days)))))
    table.notes.append(f"Took {name!r} from the column {days.name!r}.")
    return column
