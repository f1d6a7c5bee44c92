"""A block below or above the data that gives each group's total."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from itertools import product
from statistics import median_high

import numpy as np

from skillrail.sdk.tables.cells import Cell, as_text, is_blank
from skillrail.sdk.tables.layout.running_sums import (
    figures_in,
    is_close,
    is_distinctive,
    is_word,
    rough_values,
)
from skillrail.sdk.tables.layout.total_labels import mentions_total, subject_of
from skillrail.sdk.tables.table import Table

_LONGEST_BLOCK = 300
#: In a longer table, a block is looked for only behind an empty row or with empty cells.
_SMALL_TABLE = 5000
_MOST_VALUES = 50_000

#: For a name, the sum and the count of each column of numbers over the rows that have it.
Sums = dict[str, dict[tuple[int, int], tuple[float, int]]]


@dataclass
class _Row:
    at: int
    cells: Sequence[Cell]
    #: Whether an empty row or a remark stands between it and the data.
    is_apart: bool
    is_sparse: bool

    def __post_init__(self) -> None:
        self.figures = figures_in(self.cells)
        self.words = {at: as_text(cell) for at, cell in enumerate(self.cells) if is_word(cell)}
        self.names = {at: subject_of(word) or word for at, word in self.words.items()}
        self.is_marked = any(map(mentions_total, self.words.values()))


def leave_out_summaries(table: Table) -> None:
    for step in (1, -1):
        if len(table) > 3 and (block := _block(table, _edge(table, step))):
            table.leave_out(table.mask(block), "as a summary of the other rows")


def _edge(table: Table, step: int) -> list[_Row]:
    """The rows at one end that might belong to a block, from the inside outwards."""
    positions = range(len(table))[::step][2:][-_LONGEST_BLOCK:]
    filled, numbers = table.filled(), table.row_numbers
    usual = median_high(filled[:: len(table) // 1000 + 1].tolist())
    usual = max(usual, filled[::step][0])  # the block may be as long as the data
    rows: list[_Row] = []
    for at, cells in zip(positions[::-1], table.rows(sorted(positions))[::-step], strict=True):
        is_apart = abs(numbers[at] - numbers[at - step]) > 1
        row = _Row(at, cells, bool(is_apart), sum(not is_blank(c) for c in cells) < usual)
        if row.figures and len(row.words) > 2 + row.is_marked:
            break
        rows.append(row)
    stands_out = any(row.is_apart or row.is_sparse or row.is_marked for row in rows)
    return rows[::-1] if stands_out or len(table) <= _SMALL_TABLE else []


def _block(table: Table, edge: list[_Row]) -> list[int]:
    """The positions of the longest run of last rows that only sum up the rest."""
    sums = _sums_within(table, edge) if edge else {}
    for start, first in enumerate(edge):
        stands_out = first.is_apart or first.is_sparse or len(first.words) == len(first.cells)
        if (first.figures or stands_out) and _is_summary(edge[start:], sums, stands_out):
            return [row.at for row in edge[start:]]
        for (label, name), (index, value) in product(first.names.items(), first.figures.items()):
            total, rows = sums[name].get((label, index), (0, 0))
            sums[name][label, index] = total + value, rows + 1
    return []


def _sums_within(table: Table, edge: list[_Row]) -> Sums:
    """The sums over the rows inside the edge, for the names that stand in the edge."""
    names = list({name for row in edge for name in row.names.values()})
    codes = {name: code for code, name in enumerate(names)}
    code_of = cache(lambda cell: codes.get(subject_of(as_text(cell)) or cell, -1))
    inside = ~table.mask(row.at for row in edge)
    sample = table.rows(np.flatnonzero(inside)[:100].tolist())
    numeric = {index for cells in sample for index in figures_in(cells)}
    values_of = cache(lambda index: rough_values(table.columns[index]))
    sums: Sums = defaultdict(dict)
    for label, column in enumerate(table.columns):
        if column.variety > _MOST_VALUES or not any(is_word(cells[label]) for cells in sample):
            continue
        groups = column.array(lambda cells: map(code_of, cells), np.intp)
        for index in numeric if (groups[inside] >= 0).any() else ():
            rows = inside & (groups >= 0) & ~np.isnan(values_of(index))
            totals = np.bincount(groups[rows], values_of(index)[rows]).tolist()
            for name, total, count in zip(names, totals, np.bincount(groups[rows]), strict=False):
                sums[name][label, index] = total, int(count)
    return sums


def _is_summary(block: list[_Row], sums: Sums, stands_out: bool) -> bool:
    named = [tuple(row.words.values()) for row in block if row.figures and row.words]
    if len(set(named)) < len(named) and all(row.figures and not row.is_apart for row in block):
        return False  # a summary has each group once
    proofs, unexplained = [], 0
    for row in block:
        known = [pair for name in row.names.values() for pair in sums[name].values() if pair[1]]
        pairs = list(product(row.figures.values(), known))
        summed = [(figure, n) for figure, (total, n) in pairs if is_close(figure, total)]
        if stands_out and row.is_sparse and not summed:  # shown without their cents
            summed = [
                (figure, n)
                for figure, (total, n) in pairs
                if abs(figure) >= 10 and figure == round(total)
            ]
        averaged = [(figure, n) for figure, (total, n) in pairs if is_close(figure, total / n)]
        is_plain = len(row.words) == 1 or row.is_marked or (stands_out and row.is_sparse)
        if is_plain and (fits := summed or (averaged if stands_out else [])):
            proofs += [figure for figure, n in fits if n > 1][:1]
        elif row.figures and row.words and not row.is_marked:
            # A figure that is out of date does not turn a summary into data.
            is_stale = known and is_plain and stands_out and row.is_sparse and row is not block[0]
            is_aside = len(proofs) > 1 and stands_out and row.is_sparse  # a budget, say
            if not (is_stale or is_aside):
                return False
            unexplained += 1
    if len(proofs) <= unexplained:
        return False
    has_distinctive_sum = any(map(is_distinctive, proofs))
    is_marked = any(row.is_marked or not row.figures for row in block)
    signs = stands_out + is_marked + has_distinctive_sum + (len(proofs) > 1)
    return signs >= 2 and sum(bool(row.figures) for row in block) > 1
