"""Markdown as a Word document."""

import io
from datetime import UTC, datetime
from math import sqrt
from statistics import fmean

import docx
from docx.document import Document
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Cm, Pt, RGBColor
from docx.text.paragraph import Paragraph

from .markdown import Node, blocks_of, numbers_of, rows_of, spans_of, text_of

_GREY = RGBColor(0x59, 0x59, 0x59)
_SMALL = Pt(9.5)
_A4 = Cm(21), Cm(29.7)
_MARGIN = Cm(2)
_INDENT = 0.63
#: A column is wide enough for a date, however short its cells.
_NARROWEST_CHARS = 12


def as_docx(markdown: str, title: str, is_chinese: bool) -> bytes:
    document = _blank_document(title, is_chinese)
    for block in blocks_of(markdown):
        _add_block(document, block)
    saved = io.BytesIO()
    document.save(saved)
    return saved.getvalue()


def _blank_document(title: str, is_chinese: bool) -> Document:
    document = docx.Document()
    about = document.core_properties
    about.title, about.author, about.comments = title[:255], "", ""
    about.created = about.modified = datetime.now(UTC)
    section = document.sections[0]
    section.page_width, section.page_height = _A4
    section.left_margin = section.right_margin = _MARGIN
    normal = document.styles["Normal"]
    normal.font.name = "Calibri"
    normal.paragraph_format.space_after = Pt(6)
    if is_chinese:
        # Left alone, Word sets Chinese characters in a Japanese font.
        for language in document.styles.element.iter(qn("w:lang")):
            language.set(qn("w:eastAsia"), "zh-CN")
        for language in document.settings.element.iter(qn("w:themeFontLang")):
            language.set(qn("w:eastAsia"), "zh-CN")
    return document


def _add_block(document: Document, block: Node, depth: int = 0, is_quoted: bool = False) -> None:
    match block.type:
        case "heading":
            document.add_heading(text_of(block), level=int(block.tag[1]) - 1)
        case "table":
            _add_table(document, rows_of(block))
        case "blockquote":
            for child in block.children:
                _add_block(document, child, depth, is_quoted=True)
        case "bullet_list" | "ordered_list":
            _add_list(document, block, depth + 1)
        case _:
            paragraph = document.add_paragraph()
            paragraph.paragraph_format.left_indent = Cm(_INDENT * depth)
            _write(paragraph, block)
            for run in paragraph.runs if is_quoted else []:
                run.font.size, run.font.color.rgb = _SMALL, _GREY


def _add_list(document: Document, listing: Node, depth: int) -> None:
    for number, item in numbers_of(listing):
        if listing.type == "bullet_list":
            paragraph = document.add_paragraph(style="List Bullet")
        else:  # Word's own numbers would run on from one list to the next
            paragraph = document.add_paragraph(f"{number}. ", style="List")
        paragraph.paragraph_format.left_indent = Cm(_INDENT * depth)
        for place, block in enumerate(item.children):
            if place == 0 and block.type == "paragraph":
                _write(paragraph, block)
            else:
                _add_block(document, block, depth)


def _add_table(document: Document, rows: list[list[Node]]) -> None:
    columns = list(zip(*rows, strict=True))
    lengths = (fmean(len(text_of(cell).encode()) for cell in column) for column in columns)
    shares = [sqrt(max(length, _NARROWEST_CHARS)) for length in lengths]
    table = document.add_table(rows=0, cols=len(shares), style="Table Grid")
    table.autofit = False
    for column, share in zip(table.columns, shares, strict=True):
        column.width = Cm((_A4[0].cm - 2 * _MARGIN.cm) * share / sum(shares))
    for number, cells in enumerate(rows):
        row = table.add_row()
        properties = row._tr.get_or_add_trPr()  # noqa: SLF001
        properties.append(OxmlElement("w:cantSplit"))
        if number == 0:
            properties.append(OxmlElement("w:tblHeader"))  # repeats on each page
        for cell, content in zip(row.cells, cells, strict=True):
            paragraph = cell.paragraphs[0]
            paragraph.paragraph_format.space_before = paragraph.paragraph_format.space_after = Pt(3)
            _write(paragraph, content)
            for run in paragraph.runs:
                run.font.size = _SMALL


def _write(paragraph: Paragraph, block: Node) -> None:
    for text, styles in spans_of(block):
        font = paragraph.add_run(text).font
        if "strong" in styles or "th" in styles:
            font.bold = True
        if "em" in styles:
            font.italic = True
        if "s" in styles:
            font.strike = True
