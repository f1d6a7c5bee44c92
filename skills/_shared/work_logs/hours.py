"""A column of time spent, in hours. The column settles what a bare number counts."""

import re
from decimal import Decimal
from functools import lru_cache, partial
from statistics import median

from skillrail import DataError
from skillrail.sdk.tables import Cell, Column, Table, as_text, fold
from skillrail.sdk.tables.layout.column_names import CAMEL_HUMP
from skillrail.sdk.tables.values.number_text import PLAIN, read_number
from skillrail.sdk.tables.values.numbers import Special, number_reader
from skillrail.sdk.tables.values.units import meanings

from .durations import HOUR, MINUTE, SECOND, duration

_SIZES = {"hours": HOUR, "minutes": MINUTE, "seconds": SECOND}
_IN_HEADER = {
    HOUR: re.compile(r"\bhh?:mm"),
    MINUTE: re.compile(r"\b(?:mm?|mins?|minute[ns]?)\b|分钟|\(分\)"),
    SECOND: re.compile(r"\(s\)|\b(?:secs?|seconds?)\b|秒"),
}
_NAMED_AS_HOURS = re.compile(r"\b(?:h|hrs?|hours?|std|stunden|decimal)\b|小[时時]|工[时時]|時數")
_DAYS = re.compile(r"\b(?:d|days?)\b|天")
_SHORT_CLOCK, _LONG_CLOCK = re.compile(r"(\d\d?):\d\d"), re.compile(r"(\d+):\d\d:\d\d")
_HOURS_A_DAY, _LONG_WEEK, _HOURS_A_MONTH = 24, 60, 744


def hours_reader(table: Table, column: Column) -> Special:
    unit = table.options.time_unit
    header = fold(CAMEL_HUMP.sub(" ", f"{column.name} {column.unit}"))
    header = header.replace("_", " ").replace("hour(s)", "hours")
    if not unit and _DAYS.search(header):
        raise DataError(
            f"In {table.name}, {column.name!r} is in days, whose length in hours is not known.",
            code="BAD_NUMBER",
            suggestion="Add a column of hours.",
        )
    named = (size for size, pattern in _IN_HEADER.items() if pattern.search(header))
    size = _SIZES[unit] if unit else next(named, None)
    cells = list(dict.fromkeys(column.values()))
    spelt = partial(duration, clock=size or _clock(table, column, cells))
    bare = []
    for cell in cells:
        if spelt(cell) is not None:
            continue
        written = (
            read_number(cell).unit if isinstance(cell, str) and not PLAIN.fullmatch(cell) else ""
        )
        if written and "hours" not in meanings(written):
            raise table.error(
                column, cell, "is not in hours", code="BAD_NUMBER", suggestion="Write it as 7.5."
            )
        bare += [] if written else [cell]
    read = number_reader(table, column, spelt)
    size = size or _size(table, column, [n for n in map(read, bare) if n], header)
    scaled = set(bare) if size != HOUR else set()

    def hours(cell: Cell) -> Decimal | None:
        number = read(cell)
        return number * size / HOUR if number and cell in scaled else number

    return lru_cache(maxsize=2**17, typed=True)(hours)


def _clock(table: Table, column: Column, cells: list[Cell]) -> int:
    """A stopwatch shows 45:10 for less than an hour, and 1:30:00 for more."""
    texts = list(map(as_text, cells))
    short = [int(match[1]) for match in map(_SHORT_CLOCK.fullmatch, texts) if match]
    long = [int(match[1]) for match in map(_LONG_CLOCK.fullmatch, texts) if match]
    if not (short and long and min(long) > 0 and max(12, *long) < max(short) < 60):
        return HOUR
    table.notes.append(f"In {column.name!r}, a time such as 22:30 was read as minutes and seconds.")
    return MINUTE


def _size(table: Table, column: Column, numbers: list[Decimal], header: str) -> int:
    """What the bare numbers count, where the header does not say minutes or seconds."""
    usual, most = median(numbers or [Decimal(0)]), max(numbers, default=0)
    is_round = all(number % 5 == 0 for number in numbers)
    if _NAMED_AS_HOURS.search(header):
        if most <= _HOURS_A_MONTH:
            return HOUR
    elif most <= _HOURS_A_DAY or (not is_round and (most <= _LONG_WEEK or usual <= 12)):
        return HOUR
    elif 15 * MINUTE <= usual <= 12 * HOUR and most > 24 * 60:
        table.notes.append(f"Read {column.name!r} as seconds, since no day has {most:,} hours.")
        return SECOND
    raise DataError(
        f"In {table.name}, {column.name!r} has entries such as {as_text(most)}, far over 24 hours. "
        "They may be minutes or seconds.",
        code="AMBIGUOUS_NUMBER",
        suggestion="Set the input `time_unit` to hours, minutes or seconds.",
    )
