"""What calamine does not tell of a sheet: its size beforehand, errors, currencies and ods merges.

calamine gives "" for #DIV/0! and for a formula never calculated, which would be totalled as 0.
"""

import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO
from xml.etree import ElementTree

from skillrail.sdk.file_kinds import Kind, kind_of
from skillrail.sdk.tables.cells import UNCALCULATED
from skillrail.sdk.tables.values.units import PERCENT, meanings

#: A row and a column, counted from 0.
Place = tuple[int, int]

_CHUNK_BYTES = 2**22
_FILLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^>]*(?<!/)><(?!/)')
_ERROR_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^>]* t="e"[^>]*>(?:<f.*?)??<v>([^<]*)')
_UNCALCULATED_CELL = re.compile(
    rb' r="([A-Z]{1,3})(\d+)"(?![^>]* t="str")[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)'
    rb"(?:<v ?/>|<v></v>)?</c>"
)
_FORMULA_CELL = re.compile(
    rb' r="([A-Z]{1,3})(\d+)"[^>]*><f(?:[^>]*/>|[^>]*>[^<]*</f>)<v>([^<]+)</v>'
)
_STYLED_CELL = re.compile(rb' r="([A-Z]{1,3})(\d+)"[^>]*? s="(\d+)"')
_MERGE = re.compile(rb'mergeCell ref="([A-Z]{1,3})(\d+):([A-Z]{1,3})(\d+)"')
_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_CURRENCY = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}currency"
_CALC_TYPE = "{urn:org:documentfoundation:names:experimental:calc:xmlns:calcext:1.0}value-type"


# [$€-407], "kr", \€ or a bare sign. After _ and *, a character only pads, and [Red] is no text.
_LITERAL = re.compile(r'\[\$([^\]-]*)[^\]]*\]|"([^"]*)"|((?:\\.)+)|[_*].|\[[^\]]*\]|([$€£¥￥₹₩₽])')
#: These built-in formats show the currency of whoever opens the file.
_LOCAL = dict.fromkeys(map(str, [5, 6, 7, 8, 42, 44]), "¤")
SIDES = ("Dr", "Cr")


@dataclass
class SheetScan:
    height: int = 0
    width: int = 0
    #: By row, then column.
    errors: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))
    merges: list[tuple[Place, Place]] = field(default_factory=list)
    #: By column, then row: the currency that the cell's format shows.
    currencies: dict[int, dict[int, str]] = field(default_factory=lambda: defaultdict(dict))


def scan_sheet(path: Path, title: str) -> SheetScan:
    """Empty for xlsb."""
    if is_xls(path):
        return _scan_xls(path, title)
    with zipfile.ZipFile(path) as archive:
        if "xl/workbook.xml" in archive.namelist():
            with archive.open(_xlsx_part(archive, title)) as xml:
                return _scan_xlsx(xml, xlsx_currencies(archive), _was_calculated(archive))
        if "content.xml" in archive.namelist():
            with archive.open("content.xml") as xml:
                return _scan_ods(xml, title)
    return SheetScan()


def is_xls(path: Path) -> bool:
    return kind_of(path, path.name) is Kind.OLD_OFFICE


def _scan_xls(path: Path, title: str) -> SheetScan:
    import xlrd

    seen = SheetScan()
    with xlrd.open_workbook(
        path, logfile=io.StringIO(), on_demand=True, formatting_info=True
    ) as book:
        formats = {key: currency_in(each.format_str or "") for key, each in book.format_map.items()}
        for row, cells in enumerate(book.sheet_by_name(title).get_rows()):
            for column, cell in enumerate(cells):
                if cell.ctype == xlrd.XL_CELL_ERROR:
                    seen.errors[row][column] = xlrd.error_text_from_code.get(cell.value, "#ERROR!")
                elif currency := formats.get(book.xf_list[cell.xf_index].format_key):
                    seen.currencies[column][row] = currency
    return seen


def _xlsx_part(archive: zipfile.ZipFile, title: str) -> str:
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    sheet = next(sheet for sheet in sheets if sheet.get("name") == title)
    link = next(value for key, value in sheet.items() if key.endswith("}id"))
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    target = next(each.attrib["Target"] for each in links if each.get("Id") == link)
    return target[1:] if target.startswith("/") else f"xl/{target}"


def _was_calculated(archive: zipfile.ZipFile) -> bool:
    """Whether a spreadsheet program saved it last. A script leaves the formulas to one."""
    book = archive.read("xl/workbook.xml")
    has_traces = "xl/calcChain.xml" in archive.namelist() or b'appName="Calc"' in book
    return has_traces and not re.search(rb'fullCalcOnLoad="(?:1|true)"', book)


def _scan_xlsx(xml: IO[bytes], currencies: dict[bytes, str], was_calculated: bool) -> SheetScan:
    # Patterns, since parsing the XML here would take longer than the reading itself.
    seen = SheetScan()
    is_mixed = len(set(currencies.values())) > 1
    zeros: list[tuple[bytes, bytes]] = []
    for chunk in _whole_rows(xml):
        if not was_calculated and b"<f" in chunk:
            formulas = _FORMULA_CELL.findall(chunk)
            was_calculated = any(value not in (b"0", b"0.0") for *_, value in formulas)
            zeros += [(column, row) for column, row, _ in formulas]
        for column, row, style in _STYLED_CELL.findall(chunk) if is_mixed else ():
            if style in currencies:
                seen.currencies[_index(column)][int(row) - 1] = currencies[style]
        if filled := _FILLED_CELL.findall(chunk):
            seen.height = max(seen.height, int(filled[-1][1]))
            seen.width = max(seen.width, *(_index(c) + 1 for c in {c for c, _ in filled}))
        for column, row, error in _ERROR_CELL.findall(chunk) if b't="e"' in chunk else ():
            seen.errors[int(row) - 1][_index(column)] = error.decode()
        for column, row in _UNCALCULATED_CELL.findall(chunk) if b"<f" in chunk else ():
            seen.errors[int(row) - 1][_index(column)] = UNCALCULATED
        seen.merges += [
            ((int(top) - 1, _index(left)), (int(bottom) - 1, _index(right)))
            for left, top, right, bottom in _MERGE.findall(chunk)
        ]
    for column, row in () if was_calculated else zeros:
        seen.errors[int(row) - 1][_index(column)] = UNCALCULATED
    return seen


def _whole_rows(xml: IO[bytes]) -> Iterator[bytes]:
    rest = b""
    while chunk := xml.read(_CHUNK_BYTES):
        rows, end, rest = (rest + chunk).rpartition(b"row>" if b"row>" in chunk else b">")
        yield rows + end
    yield rest


def _index(letters: bytes) -> int:
    return sum((letter - 64) * 26**power for power, letter in enumerate(reversed(letters))) - 1


def _scan_ods(xml: IO[bytes], title: str) -> SheetScan:
    seen, row = SheetScan(), 0
    for _, element in ElementTree.iterparse(xml):
        if element.tag == f"{_TABLE}table":
            if element.get(f"{_TABLE}name") == title:
                break
            seen, row = SheetScan(), 0
        elif element.tag == f"{_TABLE}table-row":
            column = 0
            for cell in element:
                if cell.get(_CALC_TYPE) == "error":
                    seen.errors[row][column] = "".join(cell.itertext())
                repeats = int(cell.get(f"{_TABLE}number-columns-repeated", 1))
                for index in range(column, column + repeats) if cell.get(_CURRENCY) else ():
                    seen.currencies[index][row] = cell.attrib[_CURRENCY]
                if (spanned := int(cell.get(f"{_TABLE}number-rows-spanned", 1))) > 1:
                    seen.merges.append(((row, column), (row + spanned - 1, column)))
                column += repeats
            row += int(element.get(f"{_TABLE}number-rows-repeated", 1))
            element.clear()
    return seen


def currency_in(number_format: str) -> str:
    """With Dr or Cr after it, where the format and not the number's sign picks between them."""
    texts = [
        "".join(literal).replace("\\", "").replace("￥", "¥").strip(" ()-")
        for literal in _LITERAL.findall(number_format)
    ]
    shown = [text for text in texts if text != PERCENT and meanings(text)][:1]
    sides = {text.title().rstrip(".") for text in texts} & set(SIDES)
    return " ".join([*shown, *sides] if len(sides) == 1 and ";" not in number_format else shown)


def xlsx_currencies(archive: zipfile.ZipFile) -> dict[bytes, str]:
    """By the number of the cell style."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    by_format = _LOCAL | {
        each.get("numFmtId", ""): currency_in(each.get("formatCode", ""))
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    shown = (by_format.get(xf.get("numFmtId", "")) for xf in styles.iterfind("{*}cellXfs/{*}xf"))
    return {str(at).encode(): currency for at, currency in enumerate(shown) if currency}
