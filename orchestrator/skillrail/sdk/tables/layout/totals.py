"""Finds the rows that sum up other rows, which would otherwise count twice."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from statistics import median_high

import numpy as np

from skillrail.sdk.tables.cells import Cell, fold
from skillrail.sdk.tables.columns import Mask
from skillrail.sdk.tables.layout.running_sums import RunningSums, figures_in, is_word, rough_value
from skillrail.sdk.tables.layout.total_labels import (
    CERTAIN_TOTAL,
    COUNT,
    HINTS,
    STATISTIC,
    TOTAL,
    mentions_total,
    subject_of,
)
from skillrail.sdk.tables.table import Table

_BATCH_ROWS = 20_000
_SAMPLE_ROWS = 200
#: A row with more words is data unless its label and its arithmetic both say otherwise.
_MOST_WORDS = 2
#: So many rows with no label are data with gaps, and too many to weigh.
_MOST_UNLABELLED = 50_000


class _Candidate:
    def __init__(self, at: int, cells: Sequence[Cell], above: Sequence[Cell], last: int) -> None:
        self.at, self.cells, self.above, self.is_last = at, cells, above, at == last
        self.words = _words(cells)
        marked = filter(mentions_total, self.words)
        self.label = max(marked, key=lambda word: bool(TOTAL.fullmatch(word)), default="")
        #: For each of its numbers, how many rows it is the sum of: 0 if it is no sum.
        self.sums: list[int] = []

    @cached_property
    def figures(self) -> dict[int, float]:
        return figures_in(self.cells)

    @property
    def names_group(self) -> bool:
        """Whether it names the group above: "North total" does, "Total Wine" does not."""
        if not (subject := subject_of(self.label)):
            return False
        above = self.above
        if len(self.words) > _MOST_WORDS:  # there, it stands right under the name
            above = above[self.cells.index(self.label) :][:1]
        return any(fold(word) == subject for word in _words(above))

    @property
    def may_be_total(self) -> bool:
        if self.is_last or not self.words:
            return True
        is_plain = len(self.words) <= _MOST_WORDS or TOTAL.fullmatch(self.label)
        return bool(self.label) and bool(is_plain or self.names_group)


def leave_out_totals(table: Table) -> None:
    if len(table) < 2:
        return
    marked = np.logical_or.reduce([column.mask(mentions_total, HINTS) for column in table.columns])
    sample = table.rows(np.flatnonzero(~marked[:_SAMPLE_ROWS]).tolist())
    usual = median_high([count for cells in sample if (count := len(_words(cells)))] or [0])
    # To weigh the last row takes a pass over all the others, so in a long table it needs a cause.
    is_ordinary = 1 < usual <= len(_words(table.rows([len(table) - 1])[0]))
    marked[-1] |= not is_ordinary or len(table) <= _BATCH_ROWS
    if usual > 1:
        marked |= _unlabelled(table)
    numbers, totals = table.row_numbers, []
    doubts = defaultdict(list)
    for row, is_total in _verdicts(table, marked, usual):
        if is_total:
            totals.append(row.at)
        elif row.figures and TOTAL.fullmatch(row.label):
            doubts["it mentions a total"].append(numbers[row.at])
        elif row.is_last and min(row.sums, default=0) > 2:
            doubts["it equals the sum of the rows above"].append(numbers[row.at])
    if totals and totals[-1] >= len(totals):  # a total at the top is followed by data
        doubts["below the last total"] = numbers[totals[-1] + 1 :].tolist()
    table.leave_out(table.mask(totals), "as a total")
    for doubt, rows in doubts.items():
        table.note(f"Counted, although {doubt}", rows)


def _unlabelled(table: Table) -> Mask:
    """The rows that are empty in the first column of words."""
    blank = next((c.blanks for c in table.columns if _words(c.take([0]))), table.mask([]))
    return blank if blank.sum() <= _MOST_UNLABELLED else table.mask([])


def _rows_at(table: Table, marked: Mask) -> Iterator[_Candidate]:
    positions = np.flatnonzero(marked).tolist()
    for start in range(0, len(positions), _BATCH_ROWS):
        batch = positions[start : start + _BATCH_ROWS]
        needed = sorted({*batch, *(at - 1 for at in batch if at)})
        rows = dict(zip(needed, table.rows(needed), strict=True))
        yield from (_Candidate(at, rows[at], rows.get(at - 1, ()), len(table) - 1) for at in batch)


def _verdicts(table: Table, marked: Mask, usual_words: int) -> Iterator[tuple[_Candidate, bool]]:
    """Each candidate, and whether it is a total. They are read twice, so that none is kept."""
    candidates, stated = table.mask([]), set[int]()
    for row in _rows_at(table, marked):
        if row.may_be_total:
            candidates[row.at] = True
            stated |= row.figures.keys()
    running = {index: RunningSums(table.columns[index], candidates) for index in stated}
    totals: set[int] = set()
    proven: set[str] = set()  # the labels of the totals so far
    for turn, row in enumerate(_rows_at(table, candidates)):
        for index, figure in row.figures.items():
            rows = running[index].rows_summed(turn, figure)
            # A year or a date that is carried down says nothing either way.
            if rows or not row.above or figure != rough_value(row.above[index]):
                row.sums.append(rows)
        counts_rows = [*row.figures.values()] == [row.at - len(totals)]
        is_count = counts_rows and len(row.words) == 1 and COUNT.fullmatch(row.label)
        # The subtotal of a single row is only that row's number, which proves little by itself.
        is_alike = (row.label or not row.words) and row.label in proven and min(row.sums, default=0)
        if is_count or is_alike or _is_total(row, usual_words, row.at - 1 in totals):
            totals.add(row.at)
            proven.add(row.label)
            for sums in running.values():
                sums.close_section(turn)
        else:
            for index, figure in row.figures.items():
                running[index].count(figure)
        yield row, row.at in totals


def _is_total(row: _Candidate, usual_words: int, follows_total: bool) -> bool:
    words, label = row.words, row.label
    is_sparse = len(words) < usual_words
    # One number can be a sum by chance, as the id 3 is after 1 and 2.
    all_sum, any_sums = min(row.sums, default=0), max(row.sums, default=0)
    if len(words) > _MOST_WORDS:
        if CERTAIN_TOTAL.fullmatch(label) or row.names_group:
            return any_sums > 0
        # A label stands before its number. After it, the word is part of a remark.
        is_label = TOTAL.fullmatch(label) and row.cells.index(label) < max(row.figures, default=0)
        return bool(is_label) and (all_sum > 1 or (is_sparse and all_sum > 0))
    if TOTAL.fullmatch(label):
        return is_sparse or any_sums > 0 or (len(words) == 1 and (row.is_last or follows_total))
    if STATISTIC.fullmatch(label) or COUNT.fullmatch(label):  # also a rating, and a name
        return len(words) == 1 and (follows_total or (is_sparse and usual_words > _MOST_WORDS))
    if not label:
        return is_sparse and len(words) <= 1 and all_sum > 1
    is_bare = len(words) == 1 and usual_words > _MOST_WORDS
    return row.names_group or all_sum > 1 or is_bare or (is_sparse and all_sum > 0)


def _words(cells: Sequence[Cell]) -> list[str]:
    return [str(cell) for cell in cells if is_word(cell)]
