"""A second table beside the data, past an empty column."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from skillrail.sdk.tables.columns import Column, Mask
from skillrail.sdk.tables.layout.headers import Header, Wanted, header_of
from skillrail.sdk.tables.layout.running_sums import is_close, rough_values
from skillrail.sdk.tables.table import Table

_REPEAT_NUMBER = re.compile(r" \(\d+\)$")


@dataclass
class _Part:
    columns: list[Column]
    header: Header
    #: The rows in which it has anything.
    rows: Mask

    def sums(self) -> list[float]:
        return [total for c in self.columns if (total := float(np.nansum(rough_values(c))))]


def leave_out_side_tables(table: Table, header: Header, wanted: Mapping[str, Wanted]) -> Header:
    """The header of what is left."""
    names = dict(zip(table.columns, header.names, strict=False))
    parts = []
    for is_gap, run in groupby(table.columns, lambda c: not names.get(c) and c.blanks.all()):
        if not is_gap:
            columns = list(run)
            own = [_REPEAT_NUMBER.sub("", names.get(column, "")) for column in columns]
            rows = ~np.logical_and.reduce([column.blanks for column in columns])
            parts.append(_Part(columns, header_of(header.position, own, wanted), rows))
    complete = [part for part in parts if not part.header.lacks(wanted)]
    if len(parts) < 2 or not complete:
        return header
    main = max(complete, key=lambda part: part.rows.sum() * len(part.columns))
    beside = [part for part in parts if part is not main and _is_apart(part, main)]
    if not beside:
        return header
    kept = [part for part in parts if not any(part is other for other in beside)]
    gone = [column.name for part in beside for column in part.columns]
    table.notes.append(f"Left out as another table beside this one: {', '.join(gone)[:200]}.")
    table.columns = [column for part in kept for column in part.columns]
    table.keep(np.logical_or.reduce([part.rows for part in kept]))
    header = header_of(header.position, [n for part in kept for n in part.header.names], wanted)
    for column, name in zip(table.columns, header.names, strict=True):
        column.name = name or column.name
    return header


def _is_apart(part: _Part, main: _Part) -> bool:
    """An empty column may also be mere spacing, or stand between two lists of equal rank."""
    if len(part.columns) < 2:
        return False
    if part.header.fits.keys() - main.header.fits.keys():
        return bool(part.rows.sum() < main.rows.sum() / 2)
    if part.header.names != main.header.names:
        shares_a_name = any(name and name in main.header.names for name in part.header.names)
        has_own_header = not all(part.header.names)  # on another row
        return shares_a_name or has_own_header or not np.array_equal(part.rows, main.rows)
    # With a row for its own total, a summary comes to twice the data.
    return any(is_close(a, times * b) for a in part.sums() for b in main.sums() for times in (1, 2))
