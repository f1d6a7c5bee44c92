"""A table as a file holds it and as it was read, and the options that say how to read it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict

from skillrail.sdk.errors import DataError
from skillrail.sdk.tables.cells import Cell, Row, as_text
from skillrail.sdk.tables.columns import Column, Mask

MAX_ROWS = 2_000_000
MAX_COLUMNS = 1000
MAX_CELLS = 50_000_000
_ROWS_NAMED = 5


@dataclass
class Sheet:
    rows: Iterator[Row]
    #: Only a workbook's sheets have names. Others are rival ways to read one file, best first.
    name: str | None = None
    is_hidden: bool = False
    #: Only delimited text has one.
    separator: str | None = None
    prefers_point: bool = False
    #: A service's reply that points to a further page.
    is_partial: bool = False


class ReadOptions(BaseModel):
    """The inputs that settle what a file leaves open."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    sheet: str | None = None
    number_format: Literal["decimal_point", "decimal_comma"] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    encoding: str | None = None
    time_unit: Literal["hours", "minutes", "seconds"] | None = None


@dataclass
class Table:
    name: str
    options: ReadOptions
    columns: list[Column]
    #: Each row's number in the file.
    row_numbers: NDArray[np.intp] = field(default_factory=lambda: np.zeros(0, np.intp))
    #: The columns that were asked for, by the names they were asked under.
    found: dict[str, Column] = field(default_factory=dict)
    #: True of JSON and comma-separated text, where 1.234 has a decimal point.
    prefers_point: bool = False
    #: Whether the data says that it is one page of several.
    is_partial: bool = False
    #: What was left out or assumed, for the user to see.
    notes: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def rows(self, positions: Sequence[int]) -> list[tuple[Cell, ...]]:
        """The rows at these positions, which are in rising order."""
        return list(zip(*(column.take(positions) for column in self.columns), strict=True))

    def filled(self) -> NDArray[np.intp]:
        """How many cells of each row are not empty."""
        return np.asarray(np.sum([~column.blanks for column in self.columns], axis=0), np.intp)

    def mask(self, positions: Iterable[int]) -> Mask:
        rows = np.zeros(len(self), bool)
        rows[list(positions)] = True
        return rows

    def note(self, what: str, row_numbers: Sequence[int] | NDArray[np.intp]) -> None:
        if not len(row_numbers):
            return
        named = ", ".join(map(str, row_numbers[:_ROWS_NAMED]))
        more = len(row_numbers) - _ROWS_NAMED
        rows = "row" if len(row_numbers) == 1 else "rows"
        self.notes.append(f"{what}: {rows} {named}{f' and {more:,} more' if more > 0 else ''}.")

    def keep(self, rows: Mask) -> None:
        if not rows.all():
            self.row_numbers = self.row_numbers[rows]
            for column in self.columns:
                column.keep(rows)

    def leave_out(self, rows: Mask, why: str) -> None:
        self.note(f"Left out {why}", self.row_numbers[rows])
        self.keep(~rows)

    def note_empty(self, column: Column, outcome: str, among: Mask | bool = True) -> None:
        empty = self.row_numbers[column.holding({""}) & among]
        self.note(f"Empty in {column.name!r}, so {outcome}", empty)
        if len(empty):
            self.notes[-1] += " If that means the same as above, set fill_down."

    def error(
        self, column: Column, cell: Cell, problem: str, *, code: str, suggestion: str
    ) -> DataError:
        """An error about the first place where `column` holds `cell`."""
        row = self.row_numbers[column.holding({cell}).argmax()]
        shown = repr(as_text(cell)[:60]) if cell != "" else "an empty cell"
        return DataError(
            f"{self.name}, row {row}, column {column.name!r}: {shown} {problem}.",
            code=code,
            suggestion=suggestion,
        )


def too_large(name: str, limit: str) -> DataError:
    return DataError(
        f"{name} is over the limit of {limit}.",
        code="TABLE_TOO_LARGE",
        suggestion="Split the table, or delete the rows and columns that are not needed.",
    )


def unreadable(name: str, why: str) -> DataError:
    return DataError(
        f"{name} cannot be read as a table: {why}.",
        code="UNREADABLE_TABLE",
        suggestion="Save it again as xlsx or CSV, with no password.",
    )
