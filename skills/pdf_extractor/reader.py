"""Reads a PDF in a process of its own, with capped memory.

A small PDF can unpack to gigabytes, and pdfminer has no limit of its own. The process writes lines
of JSON: a `Selection`, then each `Page`, or at any point an error.
"""

import json
import logging
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import pdfplumber
from pdfminer.pdfdocument import PDFEncryptionError

from skillrail import DataError, SkillError

from .page_ranges import select_pages
from .pages import Page, read_page

MAX_MEMORY_MB = 1024
#: As the step's time limit. It ends a reader that is stuck in a page when its worker is killed.
MAX_CPU_SECONDS = 1800


@dataclass(frozen=True)
class Selection:
    page_count: int
    numbers: list[int]


def read_pdf(
    path: Path, page_range: str, progress: Callable[[int, int], None]
) -> tuple[Selection, list[Page]]:
    folder = Path(__file__).parent
    command = [sys.executable, "-m", f"{folder.name}.reader", str(path), json.dumps(page_range)]
    selection = None
    pages: list[Page] = []
    with subprocess.Popen(command, cwd=folder.parent, stdout=subprocess.PIPE) as process:
        for line in process.stdout or ():
            fields = json.loads(line)
            if "code" in fields:
                is_input = fields["code"] == "INVALID_PAGE_RANGE"
                raise (SkillError if is_input else DataError)(**fields)
            if selection is None:
                selection = Selection(**fields)
            else:
                pages.append(Page(**fields))
            progress(len(pages), len(selection.numbers))
    if process.returncode or selection is None:
        raise DataError(
            f"The process that read the PDF ended with status {process.returncode}.",
            code="PDF_TOO_COMPLEX",
            suggestion="Look in the worker's log for a lack of memory, or try fewer pages.",
        )
    return selection, pages


def _read(path: str, page_range: str) -> Iterator[Selection | Page]:
    with pdfplumber.open(path) as pdf:
        if not pdf.pages:
            raise ValueError("it has no pages")
        selection = Selection(len(pdf.pages), select_pages(page_range, len(pdf.pages)))
        yield selection
        for number in selection.numbers:
            yield read_page(pdf.pages[number - 1])


def _explain(failure: Exception) -> DataError:
    cause = next((arg for arg in failure.args if isinstance(arg, Exception)), failure)
    if isinstance(cause, PDFEncryptionError):
        return DataError(
            "The PDF is encrypted, and needs a password to open.",
            code="PDF_ENCRYPTED",
            suggestion="Save a copy without it: qpdf --password=... --decrypt in.pdf out.pdf",
        )
    if isinstance(cause, MemoryError):
        return DataError(
            f"The PDF unpacks to more than the limit of {MAX_MEMORY_MB} MB.",
            code="PDF_TOO_COMPLEX",
            suggestion="Leave out pages with maps or drawings, using page_range.",
        )
    return DataError(
        f"The PDF is damaged or cut short: {str(cause)[:200] or type(cause).__name__}",
        code="PDF_DAMAGED",
        suggestion="Download or export it again, or print it to a new PDF.",
    )


def _main(path: str, page_range: str) -> None:
    logging.disable()  # pdfminer remarks on every harmless oddity
    limits = {resource.RLIMIT_CPU: MAX_CPU_SECONDS, resource.RLIMIT_DATA: MAX_MEMORY_MB * 2**20}
    for kind, limit in limits.items():
        with suppress(ValueError):  # macOS may refuse, as does a system with a lower limit
            resource.setrlimit(kind, (limit, limit))
    try:
        for part in _read(path, json.loads(page_range)):
            print(json.dumps(asdict(part)), flush=True)
    except (SkillError, DataError) as error:
        print(json.dumps(error.as_dict()))
    except Exception as failure:  # a broken PDF raises errors of every type
        print(json.dumps(_explain(failure).as_dict()))


if __name__ == "__main__":
    _main(*sys.argv[1:])
