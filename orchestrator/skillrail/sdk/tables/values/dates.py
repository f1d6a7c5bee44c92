"""The dates in a column. The column settles what one cell leaves open."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import date, timedelta
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from skillrail.sdk.dates import absolute
from skillrail.sdk.dates.absolute import ORDERS, Readings, in_any_order
from skillrail.sdk.tables.cells import Cell, as_text, fold, is_blank, lines
from skillrail.sdk.tables.columns import Column
from skillrail.sdk.tables.table import Table

_SERIAL_DAYS = range(20_000, 80_000)  # 1954 to 2119
_STAMP = re.compile(
    r"(?m)^(\d+[-/.]\d+[-/.]\d+)[T ]\d\d?:\d\d(?::\d\d)?(?:\.\d+)?(?:Z|[-+]\d\d:?\d\d| ?[AP]M)?$"
)


def dates(
    table: Table, column: Column, *, lenient: bool = False, near: date | None = None
) -> Iterator[date | None]:
    return column.map(date_reader(table, column, lenient=lenient, near=near))


def day_numbers(column: Column, read: Callable[[Cell], date | None]) -> NDArray[np.int32]:
    """Each row's day as `date.toordinal` gives it, or 0."""

    @lru_cache(maxsize=2**14)
    def number(cell: Cell) -> int:
        return day.toordinal() if (day := read(cell)) else 0

    return column.array(lambda cells: map(number, _without_times(cells)), np.int32)


def _without_times(cells: list[Cell]) -> Sequence[Cell]:
    """Without their times, a million stamps are a few hundred days."""
    days = _STAMP.findall(text) if ":" in (text := lines(cells)) else []
    return days if len(days) == len(cells) == text.count("\n") + 1 else cells


def _samples(column: Column) -> Iterator[Cell]:
    for cells in column.value_lists():
        yield from dict(zip(_without_times(cells), cells, strict=True)).values()


def date_reader(
    table: Table, column: Column, *, lenient: bool = False, near: date | None = None
) -> Callable[[Cell], date | None]:
    """How to read a cell's day as it is written, whatever its time zone.

    None for an empty cell and, if `lenient`, for one such as "TBD". A date with no year
    gets the one that puts it closest to `near`.
    """

    def read(cell: Cell) -> Readings:
        return read_date(cell) or (_with_year(cell, near) if near else {})

    order = _settle(table, column, lenient, read)
    if near:
        yearless = column.array(
            lambda cells: (not read_date(c) and bool(read(c)) for c in _without_times(cells)), bool
        )
        what = f"With no year in {column.name!r}, so taken as closest to {near}"
        table.note(what, table.row_numbers[yearless])

    @lru_cache(maxsize=2**14)
    def day(cell: Cell) -> date | None:
        readings = read(cell)
        return readings.get(order) or next(iter(readings.values()), None)

    return day


def has_time(cell: Cell) -> bool:
    return (
        isinstance(cell, str) and ":" in cell and not re.search(r"[T ]0?0:00(:00)?[.0]*Z?$", cell)
    )


def read_date(cell: Cell) -> Readings:
    stamp = _STAMP.fullmatch(cell) if isinstance(cell, str) else None
    return _read_date(stamp[1] if stamp else cell)


@lru_cache(maxsize=2**14)
def _read_date(cell: Cell) -> Readings:
    text = fold(as_text(cell)).lstrip("'")
    number = re.fullmatch(r"(\d{1,20})(?:[.,]\d+)?", text)
    return _from_number(number[1]) if number else absolute.read_date(text)


def _with_year(cell: Cell, near: date) -> Readings:
    if not isinstance(cell, str) or re.fullmatch(r"\d+\.\d+", cell):  # 3.1 may have been 3.10
        return {}
    return absolute.read_yearless(cell, near - timedelta(182))


def _settle(table: Table, column: Column, lenient: bool, read: Callable[[Cell], Readings]) -> str:
    """The column's order. Raises unless every cell is then one day or empty."""
    given = table.options.date_order
    possible: set[str] = {given} if given else set(ORDERS)
    open_cells: dict[Cell, Readings] = {}
    for cell in _samples(column):
        readings = read(cell)
        if is_blank(cell) or (lenient and not readings):
            continue
        if not readings or (given and given not in readings):
            raise table.error(
                column,
                cell,
                f"is not a date in the order {given}"
                if readings
                else "is not a date with a year, a month and a day",
                code="BAD_DATE",
                suggestion="Give the period (`start` or `end`), which supplies the year."
                if not readings and _with_year(cell, date.today())
                else "Write it as in 2026-03-04, or correct the input `date_order`.",
            )
        possible &= readings.keys()
        if len(set(readings.values())) > 1:
            open_cells[cell] = readings
    if len(possible) > 1:
        possible = _by_custom(possible, open_cells)
    for cell, readings in open_cells.items():
        choices = {order: readings[order] for order in readings if order in possible} or readings
        if len(set(choices.values())) > 1:
            raise table.error(
                column,
                cell,
                f"may mean {' or '.join(map(str, choices.values()))}, "
                f"and the other dates {'do not show which' if possible else 'go both ways'}",
                code="AMBIGUOUS_DATE",
                suggestion="Set the input `date_order` to "
                + ", or to ".join(f"{order} for {day}" for order, day in choices.items())
                + ".",
            )
    return min(possible, default="dmy")


def _by_custom(possible: set[str], open_cells: dict[Cell, Readings]) -> set[str]:
    # Nobody puts the month first between dots.
    if "dmy" in possible and all(re.match(r"\d+\. ?\d+\.", str(cell)) for cell in open_cells):
        possible = possible - {"mdy"}
    # With two-digit years, the year is the end that varies less.
    years = {o: len({r[o].year for r in open_cells.values()}) for o in possible}
    if "ymd" in years and years["ymd"] > min(years.values()):
        return possible - {"ymd"}
    return possible


def _from_number(digits: str) -> Readings:
    if int(digits) in _SERIAL_DAYS:
        return in_any_order(date(1899, 12, 30) + timedelta(days=int(digits)))
    if len(digits) in (10, 13) and digits[0] == "1":  # Unix time, in seconds or milliseconds
        return in_any_order(date(1970, 1, 1) + timedelta(seconds=int(digits[:10])))
    return absolute.read_date(digits) if len(digits) == 8 else {}
