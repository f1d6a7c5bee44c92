"""The input `where`: a comparison such as amount > 500."""

import operator
import re
from collections.abc import Callable
from decimal import Decimal
from typing import Any

from skillrail import SkillError
from skillrail.sdk.tables import Table
from skillrail.sdk.tables.cells import Cell, as_text
from skillrail.sdk.tables.columns import Column
from skillrail.sdk.tables.query.lookup import Values
from skillrail.sdk.tables.query.selection import Selection
from skillrail.sdk.tables.values.dates import date_reader, read_date
from skillrail.sdk.tables.values.number_text import POINT, read_number
from skillrail.sdk.tables.values.numbers import number_reader

from .spelling import holds_days
from .subjects import Subject, Subjects

_OPERATORS: dict[str, Callable[[Any, Any], bool]] = {
    **dict.fromkeys([">=", "≥"], operator.ge),
    **dict.fromkeys(["<=", "≤"], operator.le),
    **dict.fromkeys(["!=", "<>", "≠"], operator.ne),
    **dict.fromkeys(["==", "="], operator.eq),
    ">": operator.gt,
    "<": operator.lt,
}
_CONDITION = re.compile(rf"([^<>=]*?)\s*({'|'.join(_OPERATORS)})\s*([^<>=]+)")
_SHORT_SCALE = re.compile(r"(?i)(?<=\d) ?(k|thousand|千|million)\b")


class Conditions:
    def __init__(self, table: Table, subjects: Subjects, values: Values, measured: Subject) -> None:
        self._table, self._subjects, self._values = table, subjects, values
        self._measured = measured

    def apply(self, condition: str, selection: Selection) -> None:
        if not (parts := _CONDITION.fullmatch(condition.strip())):
            raise _invalid(condition, "is not a comparison")
        name, sign, value = parts[1], parts[2], parts[3].strip("\"' ")
        subject, *others = self._subjects.read(name, "where") if name else [Subject()]
        if others or subject.only:
            raise _invalid(condition, "does not name one column")
        compare = _OPERATORS[sign]
        if subject.things and holds_days(subject.things, with_times=True):
            column = subject.things
            read, limit = self._days(column, condition, value)
        elif subject.things and compare in (operator.eq, operator.ne):
            matches = self._values.within(subject.things).require(value, "where")
            return (selection.keep_only if compare is operator.eq else selection.exclude)(matches)
        else:
            column = self._compared(subject)
            read, limit = number_reader(self._table, column), self._number(condition, value)
        rows = column.mask(lambda cell: (held := read(cell)) is not None and compare(held, limit))
        shown = as_text(limit) if isinstance(limit, Decimal) else limit
        return selection.narrow(rows, f"{column.name} {sign} {shown}")

    def _compared(self, subject: Subject) -> Column:
        is_unnamed = not (subject.numbers or subject.things or subject.names_rows)
        own = self._measured.numbers if is_unnamed else None
        return own or self._subjects.numbers(subject, "where")

    def _days(
        self, column: Column, condition: str, value: str
    ) -> tuple[Callable[[Cell], Any], Any]:
        if len(days := set(read_date(value).values())) != 1:
            raise _invalid(condition, "has no date such as 2026-03-04")
        return date_reader(self._table, column), days.pop()

    def _number(self, condition: str, value: str) -> Decimal:
        scale = _SHORT_SCALE.search(value)
        if not (numbers := read_number(_SHORT_SCALE.sub("", value)).values):
            raise _invalid(condition, "does not end in a number")
        number = numbers.get(
            self._table.options.number_format or POINT, next(iter(numbers.values()))
        )
        return number * (1 if not scale else 10**6 if scale[1].lower() == "million" else 1000)


def _invalid(condition: str, problem: str) -> SkillError:
    return SkillError(
        f"{condition!r} {problem}.",
        code="INVALID_INPUT",
        suggestion="Write `where` as in `amount > 500`, with one of > >= < <= = and !=.",
    )
