"""Finds the rows that are the same as an earlier one."""

from collections.abc import Callable
from itertools import count

import numpy as np
from numpy.typing import NDArray

from skillrail.sdk.tables.cells import Cell, as_text
from skillrail.sdk.tables.columns import Column, Mask
from skillrail.sdk.tables.table import Table

#: Gives a cell the one spelling that its value has.
Speller = Callable[[Cell], str]


def repeated_rows(table: Table, speller: Callable[[Column], Speller] = lambda _: as_text) -> Mask:
    """The columns with few values go first, and leave the others few rows to tell apart."""
    alike = ~table.mask([])
    sets = np.zeros(len(table), np.int64)  # the same for rows that are alike so far
    for column in sorted(table.columns, key=lambda column: column.variety):
        if not alike.any():
            break
        keys = sets * column.variety + _codes(column.part(alike), speller(column))
        _, sets, sizes = np.unique(keys, return_inverse=True, return_counts=True)
        alike[alike] = is_shared = sizes[sets] > 1
        sets = sets[is_shared]
    alike[np.flatnonzero(alike)[np.unique(sets, return_index=True)[1]]] = False
    return alike


def _codes(column: Column, spell: Speller) -> NDArray[np.int64]:
    """For each row, a number below the column's variety that stands for its value."""
    codes: dict[str, int] = {}
    fresh = count()
    return column.array(lambda cells: map(codes.setdefault, map(spell, cells), fresh), np.int64)
