"""Takes in the rows below the header, and sets aside those that hold no data."""

import re
from array import array
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice, repeat
from operator import itemgetter

import numpy as np

from skillrail.sdk.tables.cells import Cell, Row, as_text, fold, is_blank
from skillrail.sdk.tables.columns import BLOCK_ROWS, BlockBuilder, Column
from skillrail.sdk.tables.layout.ragged_rows import Aligner
from skillrail.sdk.tables.table import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Sheet, Table, too_large
from skillrail.sdk.tables.values.dates import read_date
from skillrail.sdk.tables.values.number_text import guess_number, is_unit

#: Rows of one width: their numbers, and their cells.
_Run = tuple[Sequence[int], Sequence[list[Cell]]]

_BATCH_ROWS = 250
_BLOCK_CELLS = 400_000
_SAMPLE_ROWS = 100
_RULE = re.compile(r"[-=:+_ ]{3,}")
_CAPTION = re.compile(r"[^\d:：]{1,30}[:：]")
_STAMPS = (
    r"(?:generated|exported|printed|prepared|approved|checked)(?: (?:on|at|by))?:?"
    r"|(?:strictly |company )?confidential|end of report"
    r"|(?:制表|填表|审核|导出|打印)(?:人|日期|时间)"
)
STAMP = re.compile(_STAMPS, re.IGNORECASE)
_SENTENCE = re.compile(
    rf"# |\D+ \d{{4}}|Page \d|[*(（]|{_CAPTION.pattern}|.*。|\S+\s+\S+\s+\S|[\u4e00-\u9fff]{{8}}"
)


def read_body(table: Table, header: list[str], sheet: Sheet) -> None:
    table.columns = [Column(name or f"Column {at}") for at, name in enumerate(header, 1)]
    head = list(islice(sheet.rows, _SAMPLE_ROWS))
    remarks: dict[str, list[int]] = defaultdict(list)
    if head and all(is_blank(cell) or is_unit(as_text(cell)) for cell in head[0][1]):
        number, units = head.pop(0)
        if any(units):
            remarks["Left out as a row of units"].append(number)
        for column, cell in zip(table.columns, units, strict=False):
            column.unit = as_text(cell)
    aligner = (
        Aligner(header, head, sheet.separator, table.name, remarks) if sheet.separator else None
    )
    runs = _data_runs(chain(head, sheet.rows), header, aligner, remarks)
    _fill(table, runs, has_merges=not sheet.separator)
    if aligner:
        aligner.check_numbers(table)
    for what, numbers in remarks.items():
        table.note(what, numbers)


def _fill(table: Table, runs: Iterator[_Run], *, has_merges: bool) -> None:
    builders = [BlockBuilder(has_merges=has_merges) for _ in table.columns]
    numbers = array("q")

    def close_block() -> None:
        for column, builder in zip(table.columns, builders, strict=True):
            column.add_block(builder)

    for more, rows in runs:
        height, width = len(numbers) + len(more), max(len(builders), len(rows[0]))
        if height > MAX_ROWS or width > MAX_COLUMNS or height * width > MAX_CELLS:
            limits = f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells"
            raise too_large(table.name, limits)
        if len(builders[0]) + len(more) > min(BLOCK_ROWS, _BLOCK_CELLS // width):
            close_block()
        while len(builders) < width:
            close_block()
            builders.append(BlockBuilder(has_merges=has_merges))
            table.columns.append(Column(f"Column {len(builders)}"))
            table.columns[-1].extend(repeat("", len(numbers)))
        columns = chain(zip(*rows, strict=True), repeat([""] * len(rows)))
        for builder, cells in zip(builders, columns, strict=False):
            builder.add(cells)
        numbers.extend(more)
    close_block()
    table.row_numbers = np.array(numbers, np.intp)


def _data_runs(
    rows: Iterator[Row],
    header: list[str],
    aligner: Aligner | None,
    remarks: dict[str, list[int]],
) -> Iterator[_Run]:
    """The data rows. Most need no look of their own, and pass in batches."""
    named = [(at, fold(name)) for at, name in enumerate(header) if name]
    lead_of, width = itemgetter(named[0][0]), len(header)
    # How the first cell opens in a full row that is no data.
    first_word = re.escape(lead_of(header).split()[0])
    odd_lead = re.compile(rf"(?i){first_word}|{_RULE.pattern}|{_CAPTION.pattern}|{_STAMPS}").match

    def has_odd_lead(batch: Sequence[list[Cell]]) -> bool:
        leads = set(map(str, map(lead_of, batch)))
        are_figures = min(leads)[:1].isdigit() and max(leads) < ":" and not first_word[0].isdigit()
        return not are_figures and any(map(odd_lead, leads))

    def are_usual(batch: Sequence[list[Cell]]) -> bool:
        return (
            set(map(len, batch)) == {width}
            and (all(map(all, batch)) or max(map(list.count, batch, repeat(""))) < width - 1)
            and not has_odd_lead(batch)
        )

    while batch := list(islice(rows, _BATCH_ROWS)):
        numbers, cell_lists = zip(*batch, strict=True)
        if are_usual(cell_lists):
            yield numbers, cell_lists
            continue
        kept = []
        for number, cells in batch:
            if (why := _why_no_data(cells, named)) is not None:
                remarks[f"Left out as {why}"] += [number] if why else []
                continue
            cells = aligner.aligned(number, cells) if aligner else cells
            kept.append((number, cells + [""] * (width - len(cells))))
        for _, run in groupby(kept, lambda row: len(row[1])):
            numbers, cell_lists = zip(*run, strict=True)
            yield numbers, cell_lists


def _why_no_data(cells: list[Cell], named: list[tuple[int, str]]) -> str | None:
    """None for data, and "" for a row that is not worth a note."""
    first_at, first_name = named[0]
    lead = cells[first_at] if first_at < len(cells) else ""
    lead = lead if isinstance(lead, str) else ""
    if cells.count("") == len(cells):
        return ""
    if _RULE.fullmatch(lead) and all(_RULE.fullmatch(str(cell)) for cell in cells if cell):
        return ""
    if fold(lead) == first_name and _repeats(cells, named):
        return "a repeat of the header"
    return "a remark" if len(named) > 1 and _is_remark(cells, lead, len(named)) else None


def _repeats(cells: list[Cell], named: list[tuple[int, str]]) -> bool:
    return all(at < len(cells) and fold(as_text(cells[at])) == name for at, name in named)


def _is_remark(cells: list[Cell], lead: str, width: int) -> bool:
    """A sentence on its own, or a line such as "Checked by:, Ana". It never holds a number."""
    filled = len(cells) - cells.count("")
    if filled <= 2 and STAMP.fullmatch(lead):
        looks_so = filled == 1 or ":" in lead or any(map(read_date, cells[1:])) or width > 3
    elif filled == 1:
        looks_so = any(_SENTENCE.match(str(cell)) for cell in cells)
    elif _CAPTION.match(lead):
        looks_so = 2 * filled <= width or all(_CAPTION.match(str(cell)) for cell in cells if cell)
    else:
        return False
    return looks_so and all(guess_number(cell) is None for cell in cells)
