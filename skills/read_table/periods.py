"""The table's dates, and the days, weeks, months, quarters and years that they fall in."""

from collections.abc import Callable
from datetime import date
from functools import cache

from skillrail.sdk.tables import Table
from skillrail.sdk.tables.columns import Column
from skillrail.sdk.tables.values.dates import date_reader, day_numbers

from .names import column_called, in_english, not_found, the_one
from .spelling import holds_days

_PERIODS: dict[str, Callable[[date], str]] = {
    "date": str,
    "day": str,
    "week": lambda day: f"{day:%G-W%V}",
    "month": lambda day: f"{day:%Y-%m}",
    "quarter": lambda day: f"{day.year}-Q{(day.month + 2) // 3}",
    "year": lambda day: str(day.year),
}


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
