"""Counts the rows that are the same as an earlier one."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from .cells import Cell, as_text
from .columns import Column
from .table import Table

#: Gives a cell the one spelling that its value has.
Speller = Callable[[Cell], str]

_MIXER = 1_000_003


def count_repeats(table: Table, speller: Callable[[Column], Speller] = lambda _: as_text) -> int:
    """The columns with few values go first, and leave the others few rows to tell apart."""
    alike = ~table.mask([])
    hashes, sets = np.zeros(len(table), np.int64), 1
    for column in sorted(table.columns, key=lambda column: column.variety):
        if not alike.any():
            return 0
        hashes = hashes * _MIXER + column.part(alike).array(partial(_hashes, speller(column)), "i8")
        _, which, counts = np.unique(hashes, return_inverse=True, return_counts=True)
        alike[alike] = is_repeated = counts[which] > 1
        hashes, sets = hashes[is_repeated], int((counts > 1).sum())
    return len(hashes) - sets


def _hashes(spell: Speller, cells: list[Cell]) -> Iterator[int]:
    return map(hash, map(spell, cells))
