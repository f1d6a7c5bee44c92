"""Rows of delimited text with fewer or more cells than the header."""

import re
from itertools import pairwise

from skillrail import DataError

from .cells import Cell, Row, is_blank
from .columns import Column
from .number_text import guess_number
from .table import Table

_FREE_TEXT = re.compile(
    r"note|comment|remark|memo|detail|description|备注|说明|内容|详情|描述", re.I
)
_SPLIT_NUMBER = re.compile(r"\W*\d[\d.]*,\d[\d.]*\W*")
_BEFORE_COMMA = re.compile(r"[^\w.]*(?:[A-Z]{3} ?)?\d{1,3}")
_AFTER_COMMA = re.compile(r"(?:\d{3}(?:\.\d+)?|\d\d)(?:\W*|元)")
_SHORT = "Fewer cells than the header, so the last count as empty"
#: A longer file with no short row was written by a program, which quotes its cells.
_MOST_TYPED_ROWS = 10_000


class Evener:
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

    def evened(self, number: int, cells: list[Cell]) -> list[Cell]:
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
                    suggestion="Put quotes around such numbers. If these are two cells, give every "
                    "row all its commas, or save the table as xlsx.",
                )

    def _ragged(self, row: int, cells: int) -> DataError:
        return DataError(
            f"{self._name}, row {row}: {cells} cells stand under {self._width} column names.",
            code="RAGGED_ROW",
            suggestion=f"Put quotes around a cell that holds {self._separator!r}, "
            "or name the extra column in the header.",
        )


def _split_between(left: Column, right: Column, has_short_rows: bool) -> int | None:
    """A row in which the only kind of number in `right` continues the one in `left`."""
    if guess_number(next((cell for cell in left.values() if cell), "")) is None:
        return None
    split = left.mask(lambda cell: _BEFORE_COMMA.fullmatch(str(cell)))
    if split.any():
        split &= right.mask(lambda cell: _AFTER_COMMA.fullmatch(str(cell)))
    if not split.any():
        return None
    others = [cell for cell in right.part(~split).values() if not is_blank(cell)]
    if any(guess_number(cell) is not None for cell in others):
        return None
    is_text = bool(others or _FREE_TEXT.search(right.name))
    # The other amounts have cents, and these have theirs in the next cell.
    took_cents = all("." in str(cell) for cell in right.part(split).values()) and any(
        "." in str(cell) for cell in left.part(~split).values()
    )
    is_split = (is_text and (has_short_rows or took_cents)) or (has_short_rows and took_cents)
    return int(split.argmax()) if is_split else None


def _splits_a_number(cells: list[Cell]) -> bool:
    return any(_SPLIT_NUMBER.fullmatch(f"{left},{right}") for left, right in pairwise(cells))
