"""Rows as a file holds them, before the header is found."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from skillrail.sdk.tables.cells import Row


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
    #: What was assumed, filled in as the rows are read.
    notes: list[str] = field(default_factory=list)
