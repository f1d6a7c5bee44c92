"""The input `where`: a comparison such as amount > 500."""

import operator
import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any

from skillrail import SkillError
from skillrail.sdk.tables import Cell, Table, as_text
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


def apply_condition(
    condition: str, subjects: Subjects, measured: Subject, selection: Selection
) -> None:
    """One that names no column is about the `measured` one."""
    table = subjects.table
    if not (parts := _CONDITION.fullmatch(condition.strip())):
        raise _invalid(condition, "is not a comparison")
    name, sign, value = parts[1], parts[2], parts[3].strip("\"' ")
    subject, *others = subjects.read(name, "where") if name else [Subject()]
    if others or subject.only:
        raise _invalid(condition, "does not name one column")
    compare = _OPERATORS[sign]
    read: Callable[[Cell], Any]
    if subject.things and holds_days(subject.things, with_times=True):
        if len(days := set(read_date(value).values())) != 1:
            raise _invalid(condition, "has no date such as 2026-03-04")
        column, read = subject.things, date_reader(table, subject.things)
        limit: date | Decimal = days.pop()
    elif subject.things and compare in (operator.eq, operator.ne):
        matches = subjects.values.within(subject.things).require([value], "where")
        return (selection.keep_only if compare is operator.eq else selection.exclude)(matches)
    else:
        is_unnamed = not (subject.numbers or subject.things or subject.names_rows)
        column = (measured.numbers if is_unnamed else None) or subjects.numbers(subject, "where")
        read, limit = number_reader(table, column), _number(condition, value, table)
    rows = column.mask(lambda cell: (held := read(cell)) is not None and compare(held, limit))
    shown = as_text(limit) if isinstance(limit, Decimal) else limit
    return selection.narrow(rows, f"{column.name} {sign} {shown}")


def _number(condition: str, value: str, table: Table) -> Decimal:
    scale = _SHORT_SCALE.search(value)
    if not (numbers := read_number(_SHORT_SCALE.sub("", value)).values):
        raise _invalid(condition, "does not end in a number")
    number = numbers.get(table.options.number_format or POINT, next(iter(numbers.values())))
    return number * (1 if not scale else 10**6 if scale[1].lower() == "million" else 1000)


def _invalid(condition: str, problem: str) -> SkillError:
    return SkillError(
        f"{condition!r} {problem}.",
        code="INVALID_INPUT",
        suggestion="Write `where` as in `amount > 500`, with one of > >= < <= = and !=.",
    )
