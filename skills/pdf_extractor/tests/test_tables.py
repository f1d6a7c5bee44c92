"""Tables with only a part of their grid, and what must not pass for one."""

import pdfplumber
import pytest
from reportlab.pdfgen.canvas import Canvas

from pdf_extractor.pages import read_page
from tests.pdf_tables import TABLES, styles, write_table


def read(path):
    with pdfplumber.open(path) as pdf:
        return read_page(pdf.pages[0])


@pytest.fixture
def canvas(tmp_path):
    return Canvas(str(tmp_path / "a.pdf"), pagesize=(600, 800))


def drawn(canvas):
    canvas.save()
    return read(canvas._filename)


@pytest.mark.parametrize("style", styles())
@pytest.mark.parametrize("content", TABLES)
def test_a_table_is_whole_however_it_is_drawn(tmp_path, style, content):
    rows = TABLES[content]
    assert read(write_table(tmp_path / "a.pdf", rows, style, copies=2)).tables == [rows, rows]


@pytest.mark.parametrize(
    "rows",
    [
        [["Bill to", "Ship to"], ["Ana Ruiz\n4 Mill Lane\nLeeds", "Tom Lee\n9 Dock Road\nHull"]],
        [["Group", "Mean"], *[[f"Group {n}\nAdults", "4.10\n(0.20)"] for n in range(3)]],
    ],
)
def test_cells_of_several_lines_in_a_whole_grid_stay_whole(tmp_path, rows):
    assert read(write_table(tmp_path / "a.pdf", rows, "grid")).tables == [rows]


def test_an_article_with_a_rule_between_its_columns_is_no_table(canvas):
    canvas.lines([(50, 720, 550, 720), (300, 720, 300, 500), (50, 500, 550, 500)])
    for y in range(700, 520, -16):
        canvas.drawString(55, y, "These are the words of an article")
        canvas.drawString(310, y, "and this is its second column of two")
    assert drawn(canvas).tables == []


@pytest.mark.parametrize("overlap", [0.5, 2, 3.5, 6, 20])
@pytest.mark.parametrize("is_ruled", [True, False])
def test_padding_does_not_split_a_number(canvas, overlap, is_ruled):
    rows = [["Van hire", "18,400.00"], ["Travel", "(1,265.40)"], ["Red ink", "312.75"]]
    if is_ruled:
        canvas.grid([50, 150, 300], range(655, 716, 20))
    for y, (name, amount) in zip((700, 680, 660), rows, strict=True):
        canvas.drawString(55, y, name)
        canvas.drawRightString(295 - canvas.stringWidth(amount) + overlap, y, " " * 12)
        canvas.drawRightString(295, y, amount)
    page = drawn(canvas)
    assert (page.tables, page.text) == ([rows], "\n".join(map(" ".join, rows)))


@pytest.mark.parametrize("turn", [0, 90, 180, 270])
@pytest.mark.parametrize("corner", [(0, 0), (0, 300), (300, 0), (300, 300)])
def test_what_was_cropped_away_is_not_read(canvas, turn, corner):
    x, y = corner
    canvas.setPageRotation(turn)
    canvas.setCropBox((x + 20, y + 10, x + 280, y + 250))
    for left in (0, 300):
        for foot in (0, 300):
            canvas.drawString(left + 50, foot + 100, f"At {left} and {foot}")
    assert drawn(canvas).text == f"At {x} and {y}"
