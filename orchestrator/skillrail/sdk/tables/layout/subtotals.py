"""Subtotals under any name: rows of one pattern, each the sum of the rows since the last."""

import re
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from skillrail.sdk.tables.cells import Cell, as_text, is_blank
from skillrail.sdk.tables.columns import Column, Mask
from skillrail.sdk.tables.layout.running_sums import (
    figures_in,
    is_close,
    is_distinctive,
    is_word,
    rough_values,
)
from skillrail.sdk.tables.layout.total_labels import mentions_total
from skillrail.sdk.tables.table import Table

#: A grand total, or the subtotals of outer groups, may follow the last one.
_ROWS_AFTER = 3
_MOST_LEVELS = 3
#: A column with more values holds no names of groups.
_MOST_VALUES = 50_000


def leave_out_subtotals(table: Table) -> None:
    for _ in range(_MOST_LEVELS):
        if len(table) < 3 or (found := next(_subtotals(table), None)) is None:
            return
        table.leave_out(found, "as a total")


def _subtotals(table: Table) -> Iterator[Mask]:
    """The pattern is sought in the rows at either end, as the last or first group has one."""
    values_of = cache(lambda index: rough_values(table.columns[index]))
    for step in (1, -1):  # a subtotal stands below its rows, or above them
        edge = range(len(table))[::step][-_ROWS_AFTER - 2 :]
        rows = table.rows(sorted(edge))[::step]
        for after in range(len(edge) - 1):
            cells, neighbour = rows[-after - 1], rows[-after - 2]
            gaps = sum(map(is_blank, cells)) - sum(map(is_blank, neighbour))
            if gaps < (step < 0):  # a full row above its rows is just the first of them
                continue
            for alike, is_named in _patterns(table, cells, neighbour):
                ends = np.flatnonzero(alike[::step][: len(table) - after])
                sizes = np.diff(ends, prepend=-1) - 1
                if len(ends) < 2 - (is_named and gaps > 0) or sizes.min() < 1 or sizes.max() < 2:
                    continue
                stated = [values_of(index)[::step] for index in figures_in(cells)]
                summed = [values for values in stated if _add_up(values, ends, may_nest=gaps > 0)]
                if not summed or (gaps < 1 and len(summed) < len(stated) and len(ends) < 4):
                    continue
                found = _with_grand_total(summed[-1], ends)
                is_closed = not after or found[-after:].any() or _is_aside(rows[-1], neighbour)
                is_odd = any(is_distinctive(value) for values in summed for value in values[ends])
                if is_closed and (is_named or gaps > 1 or is_odd or (sizes > 1).sum() > 3):
                    yield found[::step]


def _is_aside(cells: Sequence[Cell], data: Sequence[Cell]) -> bool:
    is_sparse = sum(map(is_blank, cells)) > sum(map(is_blank, data))
    return is_sparse or any(map(mentions_total, cells))


def _patterns(
    table: Table, cells: Sequence[Cell], neighbour: Sequence[Cell]
) -> Iterator[tuple[Mask, bool]]:
    """The sets of rows that are like this one, and whether it carries its neighbour's name."""
    for column, cell, other in zip(table.columns, cells, neighbour, strict=True):
        if is_blank(cell) and not is_blank(other):
            yield column.blanks, False
        elif is_word(cell) and cell != other and column.variety <= _MOST_VALUES:
            yield column.holding({cell}), False
            for name in (as_text(each) for each in neighbour if is_word(each) and each != cell):
                before, found, after = as_text(cell).partition(name)
                is_inside_word = (
                    re.search(r"[A-Za-z0-9]", before[-1:] + after[:1]) and name.isascii()
                )
                if found and not is_inside_word and re.search(r"[^\W\d]|[*∑]", before + after):
                    yield _framed(column, before, after), True


def _framed(column: Column, before: str, after: str) -> Mask:
    return column.mask(lambda cell: str(cell).startswith(before) and str(cell).endswith(after))


def _add_up(values: NDArray[np.float64], ends: NDArray[np.intp], *, may_nest: bool) -> bool:
    figures = values[ends]
    sums = np.diff(np.nancumsum(values)[ends], prepend=0) - figures
    # The subtotals of inner groups are still there, and each level adds the same again.
    levels = range(1, _MOST_LEVELS + 1) if may_nest else [1]
    return any(is_close(figures * times, sums).all() for times in levels)


def _with_grand_total(values: NDArray[np.float64], ends: NDArray[np.intp]) -> Mask:
    rows = np.zeros(len(values), bool)
    rows[ends] = True
    if len(ends) > 1:
        rows[ends[-1] :] |= is_close(values[ends[-1] :], values[ends].sum())
    return rows
