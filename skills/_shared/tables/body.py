"""Takes in the rows below the header, and sets aside those that hold no data."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice

import numpy as np

from .cells import Cell, Row, as_text, fold, is_blank
from .columns import BLOCK_ROWS, Column
from .dates import read_date
from .number_text import guess_number, is_unit
from .ragged import Evener
from .sheet import Sheet
from .table import MAX_CELLS, MAX_COLUMNS, MAX_ROWS, Table, too_large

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
    evener = Evener(header, head, sheet.separator, table.name, remarks) if sheet.separator else None
    for numbers, cells in _blocks(chain(head, sheet.rows), header, evener, remarks):
        _append(table, numbers, cells, has_merges=not sheet.separator)
    if evener:
        evener.check_numbers(table)
    for what, numbers in remarks.items():
        table.note(what, numbers)


def _append(table: Table, numbers: list[int], cells: list[Cell], *, has_merges: bool) -> None:
    height, width = len(table) + len(numbers), len(cells) // len(numbers)
    if height > MAX_ROWS or width > MAX_COLUMNS or height * width > MAX_CELLS:
        limits = f"{MAX_ROWS:,} rows, {MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells"
        raise too_large(table.name, limits)
    while len(table.columns) < width:
        table.columns.append(Column(f"Column {len(table.columns) + 1}"))
        table.columns[-1].extend([""] * len(table))
    for at, column in enumerate(table.columns):
        column.extend(cells[at::width], has_merges=has_merges)
    table.row_numbers = np.concatenate([table.row_numbers, numbers])


def _blocks(
    rows: Iterator[Row], header: list[str], evener: Evener | None, remarks: dict[str, list[int]]
) -> Iterator[tuple[list[int], list[Cell]]]:
    """Stretches of data rows of one width: their numbers, and all their cells in one list."""
    named = [(at, fold(name)) for at, name in enumerate(header) if name]
    first_at, width = named[0][0], len(header)
    # How the first cell opens in a full row that is no data. Most rows need no further look.
    first_word = re.escape(header[first_at].split()[0])
    odd_lead = re.compile(rf"(?i){first_word}|{_RULE.pattern}|{_CAPTION.pattern}|{_STAMPS}").match
    numbers: list[int] = []
    block: list[Cell] = []
    for number, cells in rows:
        is_usual = len(cells) == len(header) and cells.count("") < len(header) - 1
        if not is_usual or (type(lead := cells[first_at]) is str and odd_lead(lead)):
            if (why := _why_no_data(cells, named)) is not None:
                remarks[f"Left out as {why}"] += [number] if why else []
                continue
            cells = evener.evened(number, cells) if evener else cells
        if len(cells) > width or len(numbers) == BLOCK_ROWS or len(block) > _BLOCK_CELLS:
            if numbers:
                yield numbers, block
            numbers, block, width = [], [], max(width, len(cells))
        numbers.append(number)
        block += cells
        if len(cells) < width:
            block += [""] * (width - len(cells))
    if numbers:
        yield numbers, block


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
