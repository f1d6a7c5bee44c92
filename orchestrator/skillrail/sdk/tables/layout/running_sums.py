"""Running sums down a column, against which a row that may be a total is checked."""

import math
import re
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from skillrail.sdk.tables.cells import Cell, Spanned, is_blank
from skillrail.sdk.tables.columns import Column, Mask
from skillrail.sdk.tables.values.number_text import are_plain, guess_number

_CLOCK = re.compile(r"(\d{1,6}):([0-5]\d)(?::([0-5]\d))?")
#: A total may cover this many sections that have subtotals of their own.
_MOST_SECTIONS = 60


def rough_value(cell: Cell) -> float | None:
    """A number, or a time such as 7:30 in hours."""
    if isinstance(cell, str) and ":" in cell and (clock := _CLOCK.fullmatch(cell)):
        return sum(int(part or 0) / 60**power for power, part in enumerate(clock.groups()))
    return guess_number(cell)


def rough_values(column: Column) -> NDArray[np.float64]:
    """Each row's `rough_value`, or NaN. A merged number counts once."""

    def convert(cells: list[Cell]) -> Iterable[float]:
        if are_plain(cells):
            return map(float, cells)
        values = (None if isinstance(cell, Spanned) else rough_value(cell) for cell in cells)
        return (math.nan if value is None else value for value in values)

    return column.array(convert, float)


def figures_in(cells: Sequence[Cell]) -> dict[int, float]:
    """A row's numbers by column, less those merged down from the row above."""
    values = (None if isinstance(cell, Spanned) else rough_value(cell) for cell in cells)
    return {index: value for index, value in enumerate(values) if value}


def is_word(cell: Cell) -> bool:
    """Whether it holds neither a number nor a formula's error."""
    is_text = isinstance(cell, str) and not is_blank(cell) and not cell.startswith("#")
    return is_text and rough_value(cell) is None


def is_close(figure: Any, total: Any) -> Any:
    """Equal but for rounding to cents. Takes numbers or arrays."""
    return abs(figure - total) <= 0.011 + 1e-9 * abs(total)


def is_distinctive(number: float) -> bool:
    """Whether it is unlikely to be a sum by chance, as 8 hours are after 4 and 4."""
    return abs(number) > 24 or not (2 * number).is_integer()


class RunningSums:
    """Candidates are taken in turn, from the top. One counts only once it proves to be data."""

    def __init__(self, column: Column, candidates: Mask) -> None:
        # Each sum is a pair: the value, and how many rows went into it. These two hold the
        # sums above each candidate, of which there may be a million.
        values = np.where(candidates, np.nan, rough_values(column))
        totals, rows = np.nancumsum(values), np.cumsum(~np.isnan(values))
        self._values, self._rows = totals[candidates], rows[candidates]
        self._whole = float(totals[-1]), int(rows[-1])
        self._cleared = 0.0, 0
        self._section_starts = deque([(0.0, 0)], maxlen=_MOST_SECTIONS)

    def rows_summed(self, turn: int, figure: float) -> int:
        """How many rows `figure` is the sum of: 0 if it is no sum."""
        total, rows = self._above(turn)
        sums = [(total - before, rows - passed) for before, passed in self._section_starts]
        sums += [(total, rows), self._with_cleared(self._whole)]
        return max((n for value, n in sums if is_close(figure, value)), default=0)

    def count(self, number: float) -> None:
        self._cleared = self._with_cleared((number, 1))

    def close_section(self, turn: int) -> None:
        self._section_starts.append(self._above(turn))

    def _above(self, turn: int) -> tuple[float, int]:
        return self._with_cleared((float(self._values[turn]), int(self._rows[turn])))

    def _with_cleared(self, part: tuple[float, int]) -> tuple[float, int]:
        return part[0] + self._cleared[0], part[1] + self._cleared[1]
