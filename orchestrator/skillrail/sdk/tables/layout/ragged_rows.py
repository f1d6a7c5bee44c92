"""Rows of delimited text with fewer or more cells than the header."""

import re
from itertools import pairwise

import numpy as np

from skillrail.sdk.errors import DataError
from skillrail.sdk.tables.cells import Cell, Row, is_blank
from skillrail.sdk.tables.columns import Column, Mask
from skillrail.sdk.tables.layout.running_sums import rough_values
from skillrail.sdk.tables.table import Table
from skillrail.sdk.tables.values.number_text import guess_number

_FREE_TEXT = re.compile(
    r"note|comment|remark|memo|detail|description|备注|说明|内容|详情|描述", re.I
)
_SPLIT_NUMBER = re.compile(r"\W*\d[\d.]*,\d[\d.]*\W*")
_BEFORE_COMMA = re.compile(r"[^\w.]*(?:[A-Z]{3} ?)?\d{1,3}")
_AFTER_COMMA = re.compile(r"(?:\d{3}(?:\.\d+)?|\d\d)(?:\W*|元)")
_THOUSANDS = re.compile(r"\d{3}")
_SHORT = "Fewer cells than the header, so the last count as empty"
#: A longer file with no short row was written by a program, which quotes its cells.
_MOST_TYPED_ROWS = 10_000


class Aligner:
    """An unquoted separator shifts the cells after it, so a long row must explain itself."""

    def __init__(
        self,
        header: list[str],
        sample: list[Row],
        separator: str,
        name: str,
        remarks: dict[str, list[int]],
    ) -> None:
        self._header, self._separator, self._name, self._remarks = header, separator, name, remarks
        self._width = max(at for at, text in enumerate(header, 1) if text)
        self._ends_in_free_text = bool(_FREE_TEXT.search(header[self._width - 1]))
        # Some programs end every row but the header with a separator.
        widths = (len(cells) for _, cells in sample if len(cells) >= self._width)
        self._usual = max(len(header), min(widths, default=0))

    def aligned(self, number: int, cells: list[Cell]) -> list[Cell]:
        width = self._width
        if len(cells) < width:
            self._remarks[_SHORT].append(number)
        if len(cells) <= len(self._header):
            return cells
        last, *extra = map(str, cells[width - 1 :])
        if not extra[0] and sum(map(bool, extra)) > 1:
            return cells  # another table, past an empty column
        is_number = guess_number(last) is not None
        is_odd = any(extra) or len(cells) > self._usual or (self._ends_in_free_text and is_number)
        if is_odd and self._separator == "," and _splits_a_number(cells):
            raise self._ragged(number, len(cells))
        if not any(extra):
            return cells
        if self._ends_in_free_text and last and not is_number:
            self._remarks[f"Extra cells were joined to {self._header[width - 1]!r}"].append(number)
            return [*cells[: width - 1], f"{self._separator} ".join(filter(None, [last, *extra]))]
        if is_number and all(guess_number(text) is None for text in extra):
            self._remarks["Text stands beyond the last named column"].append(number)
            return cells
        raise self._ragged(number, len(cells))

    def check_numbers(self, table: Table) -> None:
        """Where empty last cells are left off, a row with an unquoted 1,500 is not too long."""
        has_short_rows = _SHORT in self._remarks
        if self._separator != "," or not (has_short_rows or len(table) <= _MOST_TYPED_ROWS):
            return
        for left, right in pairwise(table.columns):
            if (at := _split_between(left, right, has_short_rows)) is not None:
                halves = f"{left.take([at])[0]},{right.take([at])[0]}"
                raise DataError(
                    f"{self._name}, row {table.row_numbers[at]}: {halves} looks like one number, "
                    f"which its comma splits over {left.name!r} and {right.name!r}.",
                    code="RAGGED_ROW",
                    suggestion="Put quotes around such numbers. If these are two cells, save "
                    "the table as xlsx, or with semicolons between the cells.",
                )

    def _ragged(self, row: int, cells: int) -> DataError:
        return DataError(
            f"{self._name}, row {row}: {cells} cells stand under {self._width} column names.",
            code="RAGGED_ROW",
            suggestion=f"Put quotes around a cell that holds {self._separator!r}, "
            "or name the extra column in the header.",
        )


def _split_between(left: Column, right: Column, has_short_rows: bool) -> int | None:
    """A row in which a number in `right`, unlike that column's other cells, continues `left`."""
    if guess_number(next((cell for cell in left.values() if cell), "")) is None:
        return None
    split = left.mask(lambda cell: _BEFORE_COMMA.fullmatch(str(cell)))
    if split.any():
        split &= right.mask(lambda cell: _AFTER_COMMA.fullmatch(str(cell)))
    if not split.any():
        return None
    others = [cell for cell in right.part(~split).values() if not is_blank(cell)]
    numbers = [cell for cell in others if guess_number(cell) is not None]
    is_text = not numbers and bool(others or _FREE_TEXT.search(right.name))
    if is_text and has_short_rows:
        return int(split.argmax())
    # The other amounts have cents, and these have theirs in the next cell.
    if any(map(_has_cents, left.part(~split).values())) and not any(map(_has_cents, numbers)):
        took_cents = split & right.mask(_has_cents)
        if took_cents.any() and (is_text or has_short_rows):
            return int(took_cents.argmax())
    if not (is_text or (has_short_rows and right.blanks.any())):
        return None
    # Here 2,101 may be a floor and a room. It takes one more sign.
    split &= right.mask(lambda cell: _THOUSANDS.match(str(cell)))
    if split.any() and ((is_text and _FREE_TEXT.search(right.name)) or _are_tiny(left, split)):
        return int(split.argmax())
    return None


def _has_cents(cell: Cell) -> bool:
    return "." in str(cell)


def _are_tiny(column: Column, rows: Mask) -> bool:
    """Whether the numbers in `rows` are under a tenth of the column's usual."""
    sizes = np.abs(rough_values(column))
    own, rest = sizes[rows], sizes[~rows & ~np.isnan(sizes)]
    return bool(len(rest) and 10 * np.median(own) < np.median(rest))


def _splits_a_number(cells: list[Cell]) -> bool:
    return any(_SPLIT_NUMBER.fullmatch(f"{left},{right}") for left, right in pairwise(cells))
