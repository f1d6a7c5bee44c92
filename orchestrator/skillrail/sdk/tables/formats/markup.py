"""Tables in HTML or Excel's 2003 XML, which many systems export under the name .xls."""

import re
from html.parser import HTMLParser

from skillrail.sdk.tables.cells import Cell, Spanned, as_text
from skillrail.sdk.tables.table import MAX_COLUMNS, Sheet, too_large, unreadable

MAX_MARKUP_MB = 64
_NUMBER = re.compile(r"-?\d{1,30}(?:\.\d+)?(?:[eE][-+]?\d\d?)?")


def markup_sheets(text: str, name: str) -> list[Sheet]:
    if len(text) > MAX_MARKUP_MB * 2**20:
        raise too_large(name, f"{MAX_MARKUP_MB} MB for HTML and XML")
    parser = _Tables()
    parser.feed(text)
    parser.handle_endtag("table")
    if not any(parser.tables):
        raise unreadable(name, "it is a web page or XML with no table in it")
    return [
        Sheet(enumerate(rows, 1), f"Table {number}" if len(parser.tables) > 1 else None)
        for number, rows in enumerate(parser.tables, 1)
    ]


class _Tables(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.tables: list[list[list[Cell]]] = []
        #: By column, the last row that a merged cell reaches, and its text.
        self._spans: dict[int, tuple[int, Cell]] = {}
        self._text: list[str] | None = None
        self._attributes: dict[str, str | None] = {}

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.handle_endtag(tag)  # HTML lets a cell's end go unsaid
        if tag == "table":
            self.tables.append([])
            self._spans.clear()
        elif tag in ("tr", "row") and self.tables:
            self.tables[-1].append([])
        elif tag in ("td", "th", "cell") and self.tables and self.tables[-1]:
            self._text, self._attributes = [], dict(attrs)
        elif tag == "data":
            self._attributes |= dict(attrs)
        elif tag == "comment":  # a note on the cell, which comes after its value
            self._end_cell()
        elif tag == "br":
            self.handle_data(" ")

    def handle_endtag(self, tag: str) -> None:
        if tag in ("table", "tr", "row", "td", "th", "cell"):
            self._end_cell()

    def handle_data(self, data: str) -> None:
        if self._text is not None:
            self._text.append(data)

    def _end_cell(self) -> None:
        if self._text is None:
            return
        cell, self._text = self._value(" ".join("".join(self._text).split())), None
        rows = self.tables[-1]
        row, at = rows[-1], len(rows)
        while (span := self._spans.get(len(row), (0, "")))[0] >= at or (
            len(row) < min(self._count("ss:index") - 1, MAX_COLUMNS)
        ):
            row.append(span[1] if span[0] >= at else "")
        if down := max(self._count("rowspan") - 1, self._count("ss:mergedown")):
            self._spans[len(row)] = at + down, Spanned(as_text(cell))
        across = max(self._count("colspan") - 1, self._count("ss:mergeacross"))
        row += [cell, *[""] * min(across, MAX_COLUMNS)]

    def _value(self, text: str) -> Cell:
        is_number = self._attributes.get("ss:type") == "Number" and _NUMBER.fullmatch(text)
        return float(text) if is_number else text

    def _count(self, attribute: str) -> int:
        value = self._attributes.get(attribute) or ""
        return int(value[:9]) if value.isdecimal() else 0
