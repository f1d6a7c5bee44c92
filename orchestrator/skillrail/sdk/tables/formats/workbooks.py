"""xlsx, xlsb, xls and ods."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, time, timedelta
from pathlib import Path
from typing import Any

from python_calamine import CalamineWorkbook, PasswordError, SheetTypeEnum, SheetVisibleEnum

from skillrail.sdk.errors import DataError
from skillrail.sdk.tables.cells import Cell, Row, Spanned, as_text
from skillrail.sdk.tables.formats.sheet_scan import SIDES, SheetScan, is_xls, scan_sheet
from skillrail.sdk.tables.table import MAX_CELLS, MAX_COLUMNS, Sheet, too_large, unreadable

MAX_UNPACKED_MB = 2048
# calamine is ten times as fast as openpyxl, but holds a sheet whole, at some 100 bytes a cell.
MAX_HELD_CELLS = 6_500_000
_ODS_DURATION = re.compile(r"PT(\d+)H(\d\d)M(\d\d)[.\d]*S")


def workbook_sheets(path: Path, name: str) -> Iterator[Sheet]:
    with _reading(name):
        if not is_xls(path):
            with zipfile.ZipFile(path) as archive:
                if sum(part.file_size for part in archive.infolist()) > MAX_UNPACKED_MB * 2**20:
                    raise too_large(name, f"{MAX_UNPACKED_MB:,} MB unpacked")
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
    for sheet in book.sheets_metadata:
        if sheet.typ == SheetTypeEnum.WorkSheet:
            rows = _rows(book, path, sheet.name, name)
            yield Sheet(rows, sheet.name, is_hidden=sheet.visible != SheetVisibleEnum.Visible)


def _rows(book: CalamineWorkbook, path: Path, title: str, name: str) -> Iterator[Row]:
    with _reading(name):
        seen = scan_sheet(path, title)
        if seen.width > MAX_COLUMNS or seen.width * seen.height > MAX_CELLS:
            raise too_large(name, f"{MAX_COLUMNS:,} columns or {MAX_CELLS:,} cells")
        if seen.width * seen.height > MAX_HELD_CELLS:
            yield from _mended(_streamed(path, title, seen.width), seen)
            return
        sheet = book.get_sheet_by_name(title)
        seen.merges = seen.merges or sheet.merged_cell_ranges or []
        indent = [""] * (sheet.start[1] if sheet.start else 0)
        yield from _mended((indent + values for values in sheet.iter_rows()), seen)


def _streamed(path: Path, title: str, width: int) -> Iterator[Sequence[Any]]:
    from openpyxl import load_workbook

    with path.open("rb") as file:
        sheet = load_workbook(file, read_only=True, data_only=True)[title]
        sheet.reset_dimensions()  # some programs state them wrongly
        yield from sheet.iter_rows(max_col=width, values_only=True)


def _mended(rows: Iterable[Sequence[Any]], seen: SheetScan) -> Iterator[Row]:
    """The rows, with errors and mixed currencies put back, and merged cells repeated down."""
    merges_from = defaultdict(list)
    for (top, left), (bottom, _) in seen.merges:
        merges_from[top].append((left, bottom))
    spans: dict[int, tuple[int, Spanned]] = {}
    mixed = {index: own for index, own in seen.currencies.items() if len(set(own.values())) > 1}
    for at, values in enumerate(rows):
        cells = list(map(_cell, values))
        for index, currencies in mixed.items():
            if at in currencies and index < len(cells):
                cells[index] = _with_currency(cells[index], currencies[at])
        for index, error in seen.errors.get(at, {}).items():
            cells += [""] * (index + 1 - len(cells))
            cells[index] = error
        if spans and any(cell != "" for cell in cells):
            for index, (bottom, text) in spans.items():
                if at <= bottom:
                    cells[index] = text
        for index, bottom in merges_from.get(at, ()):
            if index < len(cells):
                spans[index] = bottom, Spanned(as_text(cells[index]))
        yield at + 1, cells


def _with_currency(cell: Cell, currency: str) -> Cell:
    if isinstance(cell, str):
        return cell
    number = as_text(cell).removeprefix("-" if currency.endswith(SIDES) else "")
    is_like_thousands = len(number.partition(".")[2]) == 3
    return f"{number}{'0' * is_like_thousands} {currency}"


def _cell(value: Any) -> Cell:
    if isinstance(value, str):
        duration = value.startswith("PT") and _ODS_DURATION.fullmatch(value)
        return ":".join(duration.groups()) if duration else value.strip()
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).upper()
    if isinstance(value, float | int):
        return value
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' if value.days < 0 else ''}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, datetime) and value.time() == time.min:
        return str(value.date())
    return str(value)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except DataError:
        raise
    except PasswordError:
        raise unreadable(name, "it is protected by a password") from None
    except Exception as error:  # the zip, XML and workbook libraries each have their own
        raise unreadable(name, f"it is damaged, locked or not a workbook ({error})") from None
