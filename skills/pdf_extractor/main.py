"""Text and tables from a PDF."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from skillrail import Context, DataError, File, SkillError

from .page_ranges import describe
from .pages import Page
from .reader import read_pdf

MAX_MB = 200
DOWNLOAD_SECONDS = 120
_USE_OCR = "Add a text layer first, for example with `ocrmypdf --force-ocr in.pdf out.pdf`."


class Params(BaseModel):
    file: File | None = None
    pdf_url: str = ""
    page_range: str | int = ""


def run(params: Params, ctx: Context) -> dict[str, Any]:
    with _local_copy(params, ctx) as path:
        _check(path, params.file.name if params.file else "The download")
        selection, pages = read_pdf(path, str(params.page_range), ctx.progress)
    if gaps := _gaps(pages):
        ctx.degrade(gaps)
    text = "\n\n".join(page.text for page in pages if page.text)
    tables = [{"page": page.number, "rows": rows} for page in pages for rows in page.tables]
    return {
        "text_content": text,
        "tables": tables,
        "page_count": selection.page_count,
        "pages": selection.numbers,
        "scanned_pages": [page.number for page in pages if page.is_scanned],
        "text": "\n\n".join(filter(None, [gaps, text, *map(_table_as_text, tables)])),
    }


@contextmanager
def _local_copy(params: Params, ctx: Context) -> Iterator[Path]:
    if bool(params.file) == bool(params.pdf_url):
        raise SkillError(
            "pdf_extractor needs one PDF: either `file` or `pdf_url`.",
            code="INVALID_INPUT",
            suggestion="Give exactly one of the two.",
        )
    if params.file:
        yield ctx.path(params.file)
        return
    with tempfile.NamedTemporaryFile(prefix="skillrail-pdf-") as copy:
        http = ctx.http.with_options(service="the PDF's site", max_mb=MAX_MB)
        copy.write(http.get(params.pdf_url, timeout=DOWNLOAD_SECONDS).content)
        copy.flush()
        yield Path(copy.name)


def _check(path: Path, name: str) -> None:
    if path.stat().st_size > MAX_MB * 2**20:
        raise DataError(
            f"{name} is over the limit of {MAX_MB} MB.",
            code="FILE_TOO_LARGE",
            suggestion="Split it into smaller PDFs.",
        )
    with path.open("rb") as source:
        start = source.read(1024)
    if b"%PDF-" not in start:
        kind = "empty" if not start else "a web page" if b"<html" in start.lower() else "other data"
        raise DataError(
            f"{name} is not a PDF: it is {kind}.",
            code="NOT_A_PDF",
            suggestion="Give the PDF itself, or a direct link to it that needs no login.",
        )


def _gaps(pages: list[Page]) -> str:
    """Names the pages whose words are missing. Raises when that leaves nothing."""
    scanned = [page.number for page in pages if page.is_scanned]
    garbled = [page.number for page in pages if page.is_garbled and not page.is_scanned]
    notes = []
    if scanned:
        notes.append(f"Scanned, with a picture in place of text: {describe(scanned)}.")
    if garbled:
        notes.append(f"In a font that does not name its characters: {describe(garbled)}.")
    if notes and not any(page.text and not (page.is_scanned or page.is_garbled) for page in pages):
        raise DataError(
            " ".join(["No text can be read from the PDF.", *notes]),
            code="PDF_SCANNED" if scanned else "PDF_UNREADABLE_FONT",
            suggestion=_USE_OCR,
        )
    return " ".join(["Part of the PDF was not read.", *notes]) if notes else ""


def _table_as_text(table: dict[str, Any]) -> str:
    rows = (" | ".join(cell.replace("\n", " ") for cell in row) for row in table["rows"])
    return "\n".join([f"Table on page {table['page']}", *rows])
