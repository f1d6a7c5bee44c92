"""The minutes as a Word document."""

import io
from datetime import UTC, datetime

import docx
from docx.document import Document
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor

from .page import Page
from .wording import CHINESE

_GREY = RGBColor(0x59, 0x59, 0x59)
_A4 = Cm(21), Cm(29.7)
_MARGIN = Cm(2)
#: Task, owner, deadline, quote and time, as shares of the page's width.
_COLUMN_SHARES = (29, 15, 14, 32, 10)


def as_docx(page: Page) -> bytes:
    words = page.words
    document = _blank_document(page)
    document.add_heading(page.title, level=0)
    for label, value in page.facts:
        fact = document.add_paragraph()
        fact.add_run(words.field.format(label, "")).bold = True
        fact.add_run(value)
    for note in page.notes:
        document.add_paragraph().add_run(note).font.color.rgb = _GREY

    if page.summary:
        document.add_heading(words.summary)
    for paragraph in page.summary:
        document.add_paragraph(paragraph)

    document.add_heading(words.decisions)
    for text, source in page.decisions:
        decision = document.add_paragraph(text, style="List Bullet")
        if source:
            font = decision.add_run(f"\n{source}").font
            font.size, font.color.rgb = Pt(9.5), _GREY
    if not page.decisions:
        document.add_paragraph(words.no_decisions)

    document.add_heading(words.actions)
    if page.action_rows:
        _add_actions(document, page)
    else:
        document.add_paragraph(words.no_actions)

    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _blank_document(page: Page) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = page.title[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    section = document.sections[0]
    section.page_width, section.page_height = _A4
    section.left_margin = section.right_margin = _MARGIN
    normal = document.styles["Normal"]
    normal.font.name = "Calibri"
    normal.paragraph_format.space_after = Pt(6)
    if page.words is CHINESE:
        # Left alone, Word sets Chinese characters in a Japanese font.
        for language in document.styles.element.iter(qn("w:lang")):
            language.set(qn("w:eastAsia"), "zh-CN")
        for language in document.settings.element.iter(qn("w:themeFontLang")):
            language.set(qn("w:eastAsia"), "zh-CN")
    return document


def _add_actions(document: Document, page: Page) -> None:
    shares = _COLUMN_SHARES[: len(page.actions)]
    table = document.add_table(rows=0, cols=len(shares), style="Table Grid")
    table.autofit = False
    for column, share in zip(table.columns, shares, strict=True):
        column.width = Cm((_A4[0].cm - 2 * _MARGIN.cm) * share / sum(shares))
    for number, texts in enumerate([tuple(page.actions), *page.action_rows]):
        row = table.add_row()
        properties = row._tr.get_or_add_trPr()  # noqa: SLF001
        properties.append(OxmlElement("w:cantSplit"))
        if number == 0:
            properties.append(OxmlElement("w:tblHeader"))  # repeats on each page
        for cell, text in zip(row.cells, texts, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(3)
            font = paragraph.add_run(text).font
            font.size, font.bold = Pt(9.5), number == 0
