import sys
import threading
import zlib
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from PIL import Image
from reportlab.lib.pdfencrypt import StandardEncryption
from reportlab.pdfbase import cidfonts, pdfmetrics
from reportlab.pdfgen.canvas import Canvas

from pdf_extractor.main import MAX_MB
from pdf_extractor.pages import as_typed
from pdf_extractor.reader import MAX_MEMORY_MB
from skillrail import DataError, SkillError
from skillrail.testing import Sandbox, run_skill

SKILL = Path(__file__).parents[1]
SAMPLE = SKILL.parents[1] / "examples/pdf_extractor/quarterly.pdf"


@pytest.fixture
def pdf(tmp_path):
    """Writes a PDF. Each page is its text, or a function that draws it."""

    def write(*pages, **options):
        canvas = Canvas(str(tmp_path / "a.pdf"), **options)
        for page in pages:
            page(canvas) if callable(page) else canvas.drawString(72, 500, page)
            canvas.showPage()
        canvas.save()
        return tmp_path / "a.pdf"

    return write


@pytest.fixture
def site():
    handler = partial(SimpleHTTPRequestHandler, directory=SAMPLE.parent)
    with ThreadingHTTPServer(("127.0.0.1", 0), handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}"
        server.shutdown()


def scan(canvas, words="", height=0):
    canvas.drawInlineImage(Image.new("L", (8, 8), 200), 0, 0, 595, 842)
    canvas.drawString(72, height, words)


def text_of(file):
    return run_skill(SKILL, {"file": file})["text_content"]


def failure(inputs, **options):
    with pytest.raises((DataError, SkillError)) as raised:
        run_skill(SKILL, inputs, **options)
    return raised.value


def test_the_sample_gives_its_text_and_tables():
    step = Sandbox(SKILL)
    output = step.run({"file": SAMPLE})
    assert "Revenue grew in every region" in output["text_content"]
    assert "本季度各地区收入均有增长" in output["text_content"]
    assert [table["page"] for table in output["tables"]] == [2, 3]
    assert output["tables"][0]["rows"][:2] == [
        ["Region", "Orders", "Revenue"],
        ["North", "120", "18,400.50"],
    ]
    assert output["tables"][1]["rows"][1] == ["华东", "王芳", "已完成"]
    assert not step.degraded
    assert step.progress[-1][:2] == (3, 3)


@pytest.mark.parametrize(("page_range", "text"), [("1,3-9", "one\n\nthree"), (2, "two")])
def test_only_the_chosen_pages_are_read(pdf, page_range, text):
    output = run_skill(SKILL, {"file": pdf("one", "two", "three"), "page_range": page_range})
    assert (output["text_content"], output["page_count"]) == (text, 3)


def test_a_page_past_the_end_is_refused(pdf):
    assert failure({"file": pdf("one"), "page_range": "2"}).code == "INVALID_PAGE_RANGE"


def test_columns_stay_apart(pdf):
    def columns(canvas):
        for x, side in [(72, "left"), (320, "right")]:
            canvas.drawString(x, 500, f"{side} top")
            canvas.drawString(x, 480, f"{side} foot")

    assert text_of(pdf(columns)) == "left top\nleft foot\nright top\nright foot"


@pytest.mark.parametrize(
    ("rows", "is_table"),
    [
        ([["Item", "Cost"], ["Red pen", "1.50"], ["Paper", ""], ["Ink", "12.00"]], True),
        ([[f"{number}.", "An item of a list"] for number in range(3)], False),
        ([["These are the words of an article", "and this is its second column"]] * 3, False),
    ],
)
def test_a_table_needs_no_lines(pdf, rows, is_table):
    def aligned(canvas):
        for at, (left, right) in enumerate([["Heading", ""], *rows, ["A remark", ""]]):
            canvas.drawString(72, 500 - 16 * at, left)
            canvas.drawRightString(500, 500 - 16 * at, right)

    tables = run_skill(SKILL, {"file": pdf(aligned)})["tables"]
    assert tables == ([{"page": 1, "rows": rows}] if is_table else [])


def test_bold_made_by_printing_twice_is_read_once(pdf):
    def bold(canvas):
        canvas.drawString(72, 500, "Bill 1100")
        canvas.drawString(72.3, 500, "Bill 1100")

    assert text_of(pdf(bold)) == "Bill 1100"


@pytest.mark.parametrize("degrees", [90, 180, 270])
def test_a_table_printed_sideways_is_read_upright(pdf, degrees):
    def sideways(canvas):
        canvas.translate(300, 400)
        canvas.rotate(degrees)
        canvas.grid([0, 100, 200], [0, 20, 40])
        for x, y, words in [(5, 25, "Item"), (105, 25, "Cost"), (5, 5, "Red pen"), (105, 5, "125")]:
            canvas.drawString(x, y, words)

    output = run_skill(SKILL, {"file": pdf(sideways)})
    assert output["text_content"] == "Item Cost\nRed pen 125"
    assert output["tables"][0]["rows"] == [["Item", "Cost"], ["Red pen", "125"]]


def test_a_watermark_stays_out_of_the_cells(pdf):
    def marked(canvas):
        canvas.grid([0, 100, 200], [0, 100])
        canvas.drawString(5, 50, "Total")
        canvas.drawString(105, 50, "125")
        canvas.rotate(25)
        canvas.drawString(120, 0, "DRAFT")

    output = run_skill(SKILL, {"file": pdf(marked)})
    assert output["text_content"] == "Total 125\nDRAFT"
    assert output["tables"][0]["rows"] == [["Total", "125"]]


def test_what_was_typed_into_a_form_is_read(pdf):
    def form(canvas):
        canvas.drawString(72, 700, "Expense claim")
        canvas.acroForm.textfield(name="f1", tooltip="Name", value="Zoë Lee", y=600)
        canvas.acroForm.textfield(name="Notes", y=500)
        canvas.acroForm.checkbox(name="Urgent", checked=False, y=400)
        for y, way in [(300, "Cash"), (200, "Card")]:
            canvas.acroForm.radio(name="Paid by", value=way, selected=way == "Card", y=y)

    assert text_of(pdf(form)) == "Expense claim\nName: Zoë Lee\nPaid by: Card"


def test_radicals_become_the_characters_that_were_typed():
    assert as_typed("这个客\u2f3e增\u2ed3\u2f00倍，") == "这个客户增长一倍，"
    assert as_typed("這個客\u2f3e") == "這個客戶"


def test_chinese_in_a_font_that_is_not_embedded(pdf):
    def chinese(canvas):
        pdfmetrics.registerFont(cidfonts.UnicodeCIDFont("STSong-Light"))
        canvas.setFont("STSong-Light", 12)
        canvas.drawString(72, 500, "合同金额：壹万元")

    assert text_of(pdf(chinese)) == "合同金额：壹万元"


def test_an_encrypted_pdf_is_named(pdf):
    assert failure({"file": pdf("one", encrypt="password")}).code == "PDF_ENCRYPTED"


def test_a_pdf_that_opens_with_no_password_is_read(pdf):
    assert text_of(pdf("one", encrypt=StandardEncryption("", "owner", canModify=0))) == "one"


@pytest.mark.parametrize("stamp", ["", "Scanned with a phone"])
def test_a_scan_is_named(pdf, stamp):
    error = failure({"file": pdf(partial(scan, words=stamp, height=20), "")})
    assert error.code == "PDF_SCANNED"


def test_scanned_pages_among_others_are_named(pdf):
    step = Sandbox(SKILL)
    output = step.run({"file": pdf("one", scan, scan, "", "five")})
    assert (output["text_content"], output["scanned_pages"]) == ("one\n\nfive", [2, 3])
    assert "pages 2-3" in output["text"]
    assert step.degraded


def test_a_slide_with_a_background_is_no_scan(pdf):
    assert text_of(pdf(partial(scan, words="Thanks", height=400))) == "Thanks"


def test_blank_pages_are_a_failure(pdf):
    assert failure({"file": pdf("")}).code == "EMPTY_OUTPUT"


@pytest.mark.parametrize(
    ("content", "code"),
    [
        (b"", "NOT_A_PDF"),
        (b"PK\x03\x04", "NOT_A_PDF"),
        (b"%PDF-1.4\nnonsense", "PDF_DAMAGED"),
        (SAMPLE.read_bytes()[:3000], "PDF_DAMAGED"),
    ],
    ids=["empty", "zip", "nonsense", "cut"],
)
def test_what_is_no_whole_pdf(tmp_path, content, code):
    (tmp_path / "a.pdf").write_bytes(content)
    assert failure({"file": tmp_path / "a.pdf"}).code == code


def by_hand(path, stream, filters=b"", font=b"/Subtype/Type1/BaseFont/Helvetica"):
    """A page that no PDF library would write."""
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        b"<</Type/Pages/Kids[3 0 R]/Count 1>>",
        b"<</Type/Page/MediaBox[0 0 595 842]/Contents 4 0 R/Resources<</Font<</F 5 0 R>>>>>>",
        b"<</Length %d/Filter[%s]>>\nstream\n%s\nendstream" % (len(stream), filters, stream),
        b"<</Type/Font%s>>" % font,
    ]
    body = b"".join(b"%d 0 obj\n%s\nendobj\n" % pair for pair in enumerate(objects, 1))
    path.write_bytes(b"%PDF-1.4\n" + body + b"trailer\n<</Root 1 0 R>>\n%%EOF\n")
    return path


def test_a_font_that_names_no_characters_is_named(tmp_path):
    font = b"/Subtype/Type0/Encoding/Identity-H/DescendantFonts[<</Subtype/CIDFontType2>>]"
    file = by_hand(tmp_path / "a.pdf", b"BT /F 12 Tf 72 500 Td <000100020003> Tj ET", font=font)
    assert failure({"file": file}).code == "PDF_UNREADABLE_FONT"


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="only Linux caps the memory")
def test_unpacked_size_is_capped(tmp_path):
    packer = zlib.compressobj(1)
    packed = b"".join(packer.compress(bytes(2**20)) for _ in range(MAX_MEMORY_MB + 1))
    file = by_hand(tmp_path / "a.pdf", packed + packer.flush(), b"/FlateDecode")
    assert failure({"file": file}).code == "PDF_TOO_COMPLEX"


@pytest.mark.slow
def test_file_size_is_capped(tmp_path):
    with (tmp_path / "a.pdf").open("wb") as file:
        file.truncate(MAX_MB * 2**20 + 1)
    assert failure({"file": tmp_path / "a.pdf"}).code == "FILE_TOO_LARGE"


def test_a_url_on_loopback_needs_the_settings(site):
    inputs = {"pdf_url": f"{site}/{SAMPLE.name}"}
    assert failure(inputs).code == "URL_NOT_ALLOWED"
    assert run_skill(SKILL, inputs, allowed_hosts=["127.0.0.1"])["page_count"] == 3


def test_a_link_to_a_web_page_is_named(site):
    assert "a web page" in failure({"pdf_url": site}, allowed_hosts=["127.0.0.1"]).message


def test_it_takes_exactly_one_source(site):
    assert failure({}).code == failure({"file": SAMPLE, "pdf_url": site}).code == "INVALID_INPUT"
