"""Numbers as people write them. A column settles what one cell leaves open."""

import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import islice

from skillrail.sdk.errors import DataError
from skillrail.sdk.tables.cells import (
    UNCALCULATED,
    Cell,
    Spanned,
    as_decimal,
    as_text,
    fold,
    is_blank,
)
from skillrail.sdk.tables.columns import Column
from skillrail.sdk.tables.table import Table
from skillrail.sdk.tables.values.number_text import (
    COMMA,
    PLAIN,
    POINT,
    are_plain,
    guess_number,
    is_unit,
    read_number,
)
from skillrail.sdk.tables.values.units import PERCENT, WRITTEN_WITH_POINT, meanings

_SAMPLE_CELLS = 1000

#: Reads a cell that is not written as a number, or gives None.
Special = Callable[[Cell], Decimal | None]


def numbers(table: Table, column: Column) -> Iterator[Decimal | None]:
    """Each cell's number, or None for an empty one."""
    read = number_reader(table, column)
    note_empty_numbers(table, column)
    return column.map(read)


def note_empty_numbers(table: Table, column: Column) -> None:
    empty = column.blanks | column.mask(_is_nil, hints=["-\n"])
    table.note(f"Empty in {column.name!r}, so nothing was added", table.row_numbers[empty])


def number_reader(
    table: Table, column: Column, special: Special | None = None, groups: Sequence[Column] = ()
) -> Special:
    """How to read the column's cells, by `special` first. Each group may have its own unit."""
    if not column.number_format:
        units: dict[str, Cell] = {}
        style = _settle(table, column, _evidence(column, special), units)
        _check_units(table, column, units, groups)
        column.number_format = style
    style = column.number_format

    def read(cell: Cell) -> Decimal | None:
        if isinstance(cell, Spanned):
            return None
        if special and (number := special(cell)) is not None:
            return number
        if not isinstance(cell, str):
            return as_decimal(cell)
        if PLAIN.fullmatch(cell):
            return Decimal(cell)
        values = read_number(cell).values
        return values[style] if style in values else next(iter(values.values()), None)

    return read


def _evidence(column: Column, special: Special | None) -> Iterator[Cell]:
    """The cells to settle the format by. Of plain numbers, one with a point says it all."""
    for cells in column.value_lists():
        if are_plain(cells):
            yield next((cell for cell in cells if "." in str(cell)), cells[0])
        else:
            yield from (cell for cell in cells if not special or special(cell) is None)


def _is_nil(cell: Cell) -> bool:
    """An accountant's zero: $ -"""
    return isinstance(cell, str) and cell.endswith("-") and is_unit(cell.rstrip("- "))


def _settle(table: Table, column: Column, cells: Iterator[Cell], units: dict[str, Cell]) -> str:
    """The column's number format. Raises unless every cell is then one number or empty.

    `units` gets a cell for each unit in the column, and under "" one with no unit.
    """
    given = table.options.number_format
    shown: dict[str, str] = {}  # a cell that fits only that format
    open_cell, grouped = None, False
    for cell in cells:
        if is_blank(cell) or isinstance(cell, Spanned):
            continue
        if not isinstance(cell, str) or (cell.isascii() and cell.isdigit() and len(cell) < 30):
            units.setdefault("", cell)
            continue
        if POINT in shown and "" in units and PLAIN.fullmatch(cell):
            continue
        values, unit, is_grouped = read_number(cell)
        if not values and _is_nil(cell):
            continue
        if not values or (given and given not in values):
            raise _bad_number(table, column, cell, given if values else None)
        units.setdefault(unit, cell)
        if len(values) == 1:
            shown.setdefault(next(iter(values)), cell)
            grouped |= is_grouped
        elif values[POINT] != values[COMMA]:
            open_cell = open_cell or cell
    if len(shown) == 2 and (grouped or open_cell):
        raise table.error(
            column,
            shown[COMMA],
            f"has a decimal comma, but {shown[POINT]!r} has a decimal point",
            code="AMBIGUOUS_NUMBER",
            suggestion="Write the column's numbers one way; `number_format` finds the others.",
        )
    if given or shown or not open_cell:
        return given or next(iter(shown), POINT)
    return _without_evidence(table, column, open_cell)


def _without_evidence(table: Table, column: Column, cell: str) -> str:
    values, unit, _ = read_number(cell)
    if "," in cell and meanings(unit) & WRITTEN_WITH_POINT:
        return POINT
    if len(shown := _shown_by_neighbours(table)) == 1:
        style = shown.pop()
        table.notes.append(
            f"In {column.name!r}, {cell} was read as {values[style]:f}, going by the other columns."
        )
        return style
    if table.prefers_point and not unit and not any("," in str(c) for c in column.values()):
        table.notes.append(f"In {column.name!r}, the point in {cell} was read as a decimal point.")
        return POINT
    raise table.error(
        column,
        cell,
        f"may mean {values[POINT]:f} or {values[COMMA]:f}, and no other cell shows which",
        code="AMBIGUOUS_NUMBER",
        suggestion=f"Set the input `number_format` to {POINT} for {values[POINT]:f}, "
        f"or to {COMMA} for {values[COMMA]:f}.",
    )


def _shown_by_neighbours(table: Table) -> set[str]:
    """The formats that columns of numbers show beyond doubt: 1.2 might be a version."""
    shown: set[str] = set()
    for column in table.columns:
        texts = (cell for cell in column.values() if isinstance(cell, str) and not is_blank(cell))
        readings = {text: read_number(text) for text in islice(texts, _SAMPLE_CELLS)}
        if all(reading.values for reading in readings.values()):
            for text, (values, _, is_grouped) in readings.items():
                if len(values) == 1 and (is_grouped or re.search(r",\d|\.\d\d", text)):
                    shown |= values.keys()
    return shown


def _check_units(
    table: Table, column: Column, units: dict[str, Cell], groups: Sequence[Column]
) -> None:
    clash = _clash(units)
    if clash and groups:
        by_group: dict[tuple[str, ...], dict[str, Cell]] = {}
        names = zip(*(group.map(lambda cell: fold(as_text(cell))) for group in groups), strict=True)
        for name, cell in zip(names, column, strict=True):
            by_group.setdefault(name, {}).setdefault(read_number(as_text(cell)).unit, cell)
        if not (clash := next(filter(None, map(_clash, by_group.values())), None)):
            table.notes.append(f"In {column.name!r}, the groups differ in unit or currency.")
    if clash:
        raise table.error(
            column,
            clash[0],
            f"is not in the same unit or currency as {clash[1]!r}",
            code="MIXED_UNITS",
            suggestion="Convert the column to one unit, or give the unit a column of its own.",
        )
    if PERCENT in units:
        table.notes.append(f"In {column.name!r}, percentages count as fractions: 50% is 0.5.")


def _clash(units: dict[str, Cell]) -> tuple[Cell, Cell] | None:
    """Two cells that cannot be added."""
    first, *others = [unit for unit in units if unit] or [""]
    bare = guess_number(units.get("", 0)) or 0
    for unit in others or ([""] if first == PERCENT and abs(bare) > 1 else []):
        if not meanings(unit) & meanings(first):
            return units[unit], units[first]
    return None


def uncalculated(table: Table, column: Column) -> DataError:
    return table.error(
        column,
        UNCALCULATED,
        "stands for a formula that was saved without its value",
        code="BAD_NUMBER",
        suggestion="Open the workbook in a spreadsheet program and save it again.",
    )


def _bad_number(table: Table, column: Column, cell: str, style: str | None) -> Exception:
    problem, suggestion = "is not a number", "Correct the cell, or empty it."
    if style:
        problem, suggestion = f"does not fit {style}", "Correct the cell or `number_format`."
    elif cell == UNCALCULATED:
        return uncalculated(table, column)
    return table.error(column, cell, problem, code="BAD_NUMBER", suggestion=suggestion)
