"""How many tables pdf_extractor reads exactly, beside pdfplumber's strategies and Camelot's.

Run it with `PYTHONPATH=skills`. Camelot is no dependency:
`pip install camelot-py` to have it compared.
"""

import tempfile
import warnings
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import pdfplumber

from pdf_extractor.pages import read_page
from tests.pdf_tables import TABLES, styles, write_table


def ours(path: Path) -> Any:
    with pdfplumber.open(path) as pdf:
        return read_page(pdf.pages[0]).tables


def plumber(down: str, across: str, path: Path) -> Any:
    with pdfplumber.open(path) as pdf:
        settings = {"vertical_strategy": down, "horizontal_strategy": across}
        return pdf.pages[0].extract_tables(settings)


def camelot(flavor: str, path: Path) -> Any:
    from camelot import read_pdf

    return [table.data for table in read_pdf(str(path), flavor=flavor)]


def plain(table: Any) -> list[list[str]]:
    """Spacing and empty rows are not held against an extractor."""
    return [["".join((cell or "").split()) for cell in row] for row in table if any(row)]


def main() -> None:
    warnings.simplefilter("ignore")
    extractors: dict[str, Callable[[Path], Any]] = {"pdf_extractor": ours}
    for down, across in product(("lines", "text"), repeat=2):
        extractors[f"pdfplumber, columns by {down}, rows by {across}"] = partial(
            plumber, down, across
        )
    for flavor in ("lattice", "stream", "network", "hybrid"):
        extractors[f"Camelot, {flavor}"] = partial(camelot, flavor)
    with tempfile.TemporaryDirectory() as folder:
        pages = {
            write_table(Path(folder, f"{at}.pdf"), rows, style): plain(rows)
            for at, (rows, style) in enumerate(product(TABLES.values(), styles()))
        }
        for name, extract in extractors.items():
            with suppress(ModuleNotFoundError):
                right = sum(rows in map(plain, extract(path)) for path, rows in pages.items())
                print(f"{name}: {right} of {len(pages)}", flush=True)


if __name__ == "__main__":
    main()
