"""Lines of words, and the rows that they make in a table with no rule between its rows."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import Any

from pdfplumber.utils.clustering import cluster_objects

Word = dict[str, Any]
Rows = list[list[str]]

#: The widest gap between two rows, in heights of the text.
_ROW_GAP = 2.0
_FIGURE = re.compile(r"(?:[A-Z]{3} ?)?[^\w]{0,3}\d[\d.,:/' -]*[^\w]{0,2}")


@dataclass
class Line:
    words: list[Word]
    top: float
    bottom: float

    @property
    def height(self) -> float:
        return self.bottom - self.top

    def is_near(self, top: float, bottom: float) -> bool:
        """Whether it could be the next row, above or below what lies between those heights."""
        return max(self.top - bottom, top - self.bottom) <= _ROW_GAP * self.height


def lines_of(words: list[Word]) -> list[Line]:
    return [
        Line(
            sorted(line, key=lambda word: word["x0"]),
            min(word["top"] for word in line),
            max(word["bottom"] for word in line),
        )
        for line in cluster_objects(words, "bottom", 3)
    ]


def has_figure(cells: list[str]) -> bool:
    return any(map(_FIGURE.fullmatch, cells))


def usual_gap(lines: Sequence[Line], cells: Rows, padding: float = 0) -> float:
    """The space above a row: above the lines that fill most columns, as wrapped ones do not.

    Where only the first line does, it is twice the `padding` between that and the rule above.
    """
    filled = [sum(map(bool, row)) for row in cells]
    pairs = zip(pairwise(lines), filled[1:], strict=True)
    fullest = max(filled)
    gaps = [line.top - above.bottom for (above, line), count in pairs if count == fullest]
    return median(gaps) if gaps else 2 * padding


def joined_rows(lines: Sequence[Line], cells: Rows, row_gap: float) -> Rows:
    """The cells of the lines, with the rest of a wrapped cell joined to its start."""
    rows = cells[:1]
    for (above, line), row in zip(pairwise(lines), cells[1:], strict=True):
        gap = line.top - above.bottom
        is_close = gap < min(row_gap - 0.2 * line.height, 0.6 * line.height)
        is_partial = sum(map(bool, row)) < sum(map(bool, rows[-1]))
        runs_on = not row[0] or (
            row[0][0].islower() and not (any(row[1:]) or rows[-1][0][:1].islower())
        )
        is_rest = (
            is_partial and not has_figure(row) and (is_close or (runs_on and gap < line.height))
        )
        # Lines overlap where cells of one and two lines are centred beside each other.
        overlaps = gap < -0.25 * line.height
        if is_rest or overlaps:
            rows[-1] = ["\n".join(filter(None, pair)) for pair in zip(rows[-1], row, strict=True)]
        else:
            rows.append(row)
    return rows
