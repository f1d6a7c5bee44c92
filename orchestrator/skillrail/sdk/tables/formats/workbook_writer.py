"""Writes xlsx workbooks, in which text is never taken for a formula or a link."""

import io
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from skillrail.sdk.tables.cells import Cell, as_decimal, as_text
from skillrail.sdk.tables.table import too_large

MAX_SHEET_ROWS = 1_048_575
MAX_BARS = 30
_EXACT_DIGITS = 15
_LONGEST_TEXT = 32_767
_HEADER_STYLE = {"bold": True, "bottom": 1, "bg_color": "#EEF2F7"}


@dataclass(frozen=True)
class Worksheet:
    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    #: With a title, the sheet gets a chart of its last `charted` columns, labelled by the others.
    chart_title: str | None = None
    charted: int = 1


def write_workbook(sheets: Sequence[Worksheet]) -> bytes:
    from xlsxwriter import Workbook

    buffer = io.BytesIO()
    with Workbook(buffer, {"constant_memory": True}) as book:
        # A fixed date, so that the same table is the same file.
        book.set_properties({"created": datetime(2000, 1, 1)})
        for sheet in sheets:
            if len(sheet.rows) > MAX_SHEET_ROWS:
                raise too_large("The result", f"{MAX_SHEET_ROWS:,} rows in a worksheet")
            _write_sheet(book, sheet)
    return buffer.getvalue()


def _write_sheet(book: Any, sheet: Worksheet) -> None:
    page = book.add_worksheet(sheet.title)
    page.freeze_panes(1, 0)
    page.set_landscape()
    page.fit_to_pages(1, 0)
    formats = []
    for index, name in enumerate(sheet.header):
        cells = [row[index] for row in sheet.rows]
        widest = max(_width(as_text(cell)) for cell in [name, *cells[:1000]])
        page.set_column(index, index, min(widest * 1.2 + 4, 80))
        side = "left" if not cells or isinstance(cells[0], str) else "right"
        _write_text(page, 0, index, name, book.add_format(_HEADER_STYLE | {"align": side}))
        formats.append(book.add_format({"num_format": _number_format(cells)}))
    for number, row in enumerate(sheet.rows, 1):
        for index, cell in enumerate(row):
            if isinstance(cell, str) or not _fits_a_float(as_decimal(cell)):
                _write_text(page, number, index, as_text(cell)[:_LONGEST_TEXT])
            else:
                page.write_number(number, index, float(cell), formats[index])
    if sheet.chart_title and sheet.rows:
        page.insert_chart(1, len(sheet.header) + 1, _chart(book, sheet))


def _write_text(page: Any, row: int, column: int, text: str, style: Any = None) -> None:
    # XlsxWriter takes text in <r> tags for its own rich-text XML, and would not escape it.
    is_like_markup = text.startswith("<r>") and text.endswith("</r>")
    page.write_string(row, column, f"{text} " if is_like_markup else text, style)


def _chart(book: Any, sheet: Worksheet) -> Any:
    bars, labels = min(len(sheet.rows), MAX_BARS), len(sheet.header) - sheet.charted
    chart = book.add_chart({"type": "column"})
    for index in range(labels, len(sheet.header)):
        chart.add_series(
            {
                "name": [sheet.title, 0, index],
                "categories": [sheet.title, 1, 0, bars, labels - 1],
                "values": [sheet.title, 1, index, bars, index],
                # For viewers that draw a chart from its own copy of the data.
                "name_data": [sheet.header[index]],
                "values_data": [float(row[index] or 0) for row in sheet.rows[:bars]],
                "categories_data": [str(row[0]) for row in sheet.rows[:bars]]
                if labels == 1
                else None,
            }
        )
    part = f" (first {bars} of {len(sheet.rows):,})" if bars < len(sheet.rows) else ""
    # XlsxWriter takes a title shaped like Sheet!A1 for a reference.
    chart.set_title({"name": f"{sheet.chart_title}{part}".replace("!", "！")})
    chart.set_legend({"position": "bottom"} if sheet.charted > 1 else {"none": True})
    chart.set_size({"width": 720, "height": 400})
    return chart


def _number_format(cells: Sequence[Cell]) -> str:
    numbers = (as_text(cell) for cell in cells if not isinstance(cell, str))
    places = max((len(number.partition(".")[2]) for number in numbers), default=0)
    return f"#,##0.{'0' * min(max(places, 2), _EXACT_DIGITS)}" if places else "#,##0"


def _fits_a_float(number: Decimal) -> bool:
    return Decimal(f"{float(number):.{_EXACT_DIGITS}g}") == number


def _width(text: str) -> int:
    return sum(1 + (unicodedata.east_asian_width(letter) in "WF") for letter in text[:80])
