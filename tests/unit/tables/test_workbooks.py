import io
import zipfile
from datetime import date
from decimal import Decimal

import openpyxl
import pytest
import xlwt

from skillrail import DataError
from skillrail.sdk.tables.formats import workbooks
from skillrail.sdk.tables.formats.workbook_writer import Worksheet, write_workbook

HEADER = ["region", "amount"]


@pytest.fixture(params=["held", "streamed"])
def xlsx(request, tmp_path, monkeypatch):
    """Saves sheets as a workbook, which is then read whole, or row by row as a big one is."""
    if request.param == "streamed":
        monkeypatch.setattr(workbooks, "MAX_HELD_CELLS", 0)

    def save(merged=(), hidden=(), **sheets):
        book = openpyxl.Workbook()
        book.remove(book.active)
        for title, rows in sheets.items():
            sheet = book.create_sheet(title)
            sheet.sheet_state = "hidden" if title in hidden else "visible"
            for row in rows:
                sheet.append(row)
            for cells in merged:
                sheet.merge_cells(cells)
        book.save(tmp_path / "book")
        return tmp_path / "book"

    return save


def test_reads_under_a_merged_title_and_above_a_formula_total(read, pairs, xlsx):
    rows = [["Sales"], HEADER, ["North", 0.1 + 0.2], ["South", 1.234], ["Total", "=SUM(C4:C5)"]]
    table = read(xlsx(merged=["B2:C2"], Sales=[[], *([None, *row] for row in rows)]))
    assert pairs(table) == ["North 0.3", "South 1.234"]
    assert table.row_numbers.tolist() == [4, 5]


def test_a_merged_label_repeats_and_a_merged_number_counts_once(read, pairs, xlsx):
    rows = [HEADER, ["North", 1], [None, 2], ["South", 4], ["East", None]]
    table = read(xlsx(merged=["A2:A3", "B4:B5"], Sales=rows))
    assert pairs(table) == ["North 1", "North 2", "South 4", "East -"]


def test_a_date_cell_is_never_ambiguous(read, xlsx):
    table = read(xlsx(Sales=[HEADER, [date(2026, 3, 4), 1]]))
    assert list(table.found["region"]) == ["2026-03-04"]


@pytest.mark.parametrize(("cell", "said"), [("#N/A", "#N/A"), ("=1+1", "without its value")])
def test_an_error_cell_is_not_read_as_empty(read, pairs, xlsx, cell, said):
    with pytest.raises(DataError, match=f"row 3.*{said}"):
        pairs(read(xlsx(Sales=[HEADER, ["North", 1], ["South", cell]])))


def test_finds_the_sheet_with_the_columns(read, pairs, xlsx):
    sheets = {"Read me": [["Hello"]], "Old": [HEADER, ["X", 9]], "Sales": [HEADER, ["North", 1]]}
    table = read(xlsx(hidden=["Old"], Blank=[], **sheets))
    assert pairs(table) == ["North 1"]
    assert "Read the sheet 'Sales'" in table.notes[0]


def test_asks_which_of_several_sheets(read, pairs, xlsx):
    path = xlsx(Jan=[HEADER, ["North", 1]], Feb=[HEADER, ["North", 2]])
    for options, code in [({}, "AMBIGUOUS_SHEET"), ({"sheet": "Mar"}, "SHEET_NOT_FOUND")]:
        with pytest.raises(DataError, match="'Jan', 'Feb'") as raised:
            read(path, **options)
        assert raised.value.code == code
    assert pairs(read(path, sheet="feb")) == ["North 2"]


def xls(error):
    book, saved = xlwt.Workbook(), io.BytesIO()
    sheet = book.add_sheet("Sales")
    for column, name in enumerate(HEADER):
        sheet.write(0, column, name)
    sheet.write_merge(1, 2, 0, 0, "North")
    sheet.write(1, 1, 1.5)
    if error:
        sheet.row(2).set_cell_error(1, "#DIV/0!")
    else:
        sheet.write(2, 1, 2)
    book.save(saved)
    return saved.getvalue()


def ods(error):
    def cell(text, attributes='office:value-type="string"'):
        return f"<table:table-cell {attributes}><text:p>{text}</text:p></table:table-cell>"

    def number(value):
        return cell(value, f'office:value-type="float" office:value="{value}"')

    failed = 'office:value-type="string" office:string-value="" calcext:value-type="error"'
    rows = [
        cell("region") + cell("amount"),
        cell("North", 'office:value-type="string" table:number-rows-spanned="2"') + number(1.5),
        "<table:covered-table-cell/>" + (cell("#DIV/0!", failed) if error else number(2)),
    ]
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    saved = io.BytesIO()
    with zipfile.ZipFile(saved, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f'<office:document-content {spaces} xmlns:calcext="urn:org:documentfoundation:names:'
            'experimental:calc:xmlns:calcext:1.0"><table:table table:name="Sales">'
            + "".join(f"<table:table-row>{row}</table:table-row>" for row in rows)
            + "</table:table></office:document-content>",
        )
    return saved.getvalue()


@pytest.mark.parametrize("saved", [xls, ods])
def test_other_workbooks_keep_their_merges_and_errors(read, pairs, saved):
    assert pairs(read(saved(error=False))) == ["North 1.5", "North 2"]
    with pytest.raises(DataError, match=r"row 3.*#DIV/0!"):
        pairs(read(saved(error=True)))


def test_refuses_a_damaged_workbook(read):
    with pytest.raises(DataError, match="damaged"):
        read(xls(error=False)[:600])


def test_refuses_a_workbook_that_unpacks_past_the_limit(read, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_UNPACKED_MB", 0)
    with pytest.raises(DataError, match="unpacked"):
        read(ods(error=False))


def test_written_text_stays_text():
    texts = ["=1+1", "{=A1}", "+1", "@SUM(A1)", "https://example.org", "<r>&</r>"]
    written = write_workbook([Worksheet("S", ["=A1", "n"], [[t, 1] for t in texts], "=S!A1")])
    cells = openpyxl.load_workbook(io.BytesIO(written)).active["A"]
    assert [cell.value.strip() for cell in cells] == ["=A1", *texts]
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}


def test_a_number_too_long_for_a_spreadsheet_is_written_in_full():
    rows = [[Decimal("0.3")], [Decimal("12345678901234567.89")]]
    sheet = openpyxl.load_workbook(io.BytesIO(write_workbook([Worksheet("S", ["n"], rows)]))).active
    assert [cell.value for cell in sheet["A"]] == ["n", 0.3, "12345678901234567.89"]


def test_a_header_merged_over_two_rows_is_one_header(read, xlsx):
    rows = [["Region", "Amount", None], [None, 2025, 2026], ["North", 1, 2]]
    table = read(xlsx(merged=["A1:A2", "B1:C1"], Sales=rows), ["region", "amount 2026"])
    assert [list(column) for column in table.found.values()] == [["North"], [2]]
