"""The text of a Word document."""

import csv
import io
import zipfile
from pathlib import Path
from typing import Any

from skillrail import DataError

_MOST_XML_MB = 200
#: Deleted or hidden text and rows, and the prompt in a content control that nobody filled in.
_UNSEEN = (
    ".//w:del[not(parent::w:rPr or parent::w:trPr)] | .//w:moveFrom[not(parent::w:rPr)]"
    " | .//w:tr[w:trPr/w:del] | .//w:sdt[w:sdtPr/w:showingPlcHdr]//w:r"
    " | .//w:r[w:rPr/w:vanish[not(@w:val='0' or @w:val='false')]]"
)
#: python-docx skips whatever these hold.
_WRAPPERS = (
    "ins",
    "moveTo",
    "sdt",
    "sdtContent",
    "smartTag",
    "customXml",
    "fldSimple",
    "dir",
    "bdo",
)


def docx_text(path: Path, name: str) -> str:
    """Paragraphs apart by a blank line, headings as in Markdown, and tables with tabs."""
    with zipfile.ZipFile(path) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
    if unpacked > _MOST_XML_MB * 2**20:
        raise DataError(
            f"{name} unpacks to more than {_MOST_XML_MB} MB.",
            code="FILE_TOO_LARGE",
            suggestion="Save it as plain text.",
        )
    try:
        return "\n\n".join(_blocks(path))
    except Exception as error:  # zipfile, zlib, lxml and python-docx each have their own
        raise DataError(
            f"{name} is a damaged Word document.",
            code="DAMAGED_FILE",
            suggestion="Open it in Word and save it again, or export it again.",
        ) from error


def _blocks(path: Path) -> list[str]:
    import docx
    from docx.table import Table

    document = docx.Document(str(path))
    _as_shown(document.element.body)
    # Looked up once: `paragraph.style` searches every style each time.
    headings = {
        style.style_id for style in document.styles if (style.name or "").startswith("Heading")
    }
    blocks = []
    for block in document.iter_inner_content():
        if isinstance(block, Table):
            blocks.append(_with_tabs([[cell.text for cell in row.cells] for row in block.rows]))
        else:
            blocks.append(f"# {block.text}" if block._p.style in headings else block.text)  # noqa: SLF001
    return blocks


def _as_shown(body: Any) -> None:
    """Leaves what Word shows once every tracked change is accepted, in plain paragraphs."""
    from docx.oxml.ns import qn
    from lxml import etree

    for element in body.xpath(_UNSEEN):
        element.getparent().remove(element)
    etree.strip_tags(body, *(qn(f"w:{tag}") for tag in _WRAPPERS))
    # A paragraph whose end was deleted runs on into the next.
    for paragraph in body.xpath(".//w:p[w:pPr/w:rPr[w:del or w:moveFrom]]"):
        for following in paragraph.xpath(
            "following-sibling::*[self::w:p or self::w:tbl][1][self::w:p]"
        ):
            at = int(following.pPr is not None)
            following[at:at] = paragraph.xpath("*[not(self::w:pPr)]")
            paragraph.getparent().remove(paragraph)


def _with_tabs(rows: list[list[str]]) -> str:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue()
