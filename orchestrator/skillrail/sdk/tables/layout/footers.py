"""Print footers that are spread over a row's cells, as in "Printed on, 2026-04-01, Page, 1"."""

import re
from collections.abc import Sequence

import numpy as np

from skillrail.sdk.tables.cells import Cell, as_text, fold, is_blank
from skillrail.sdk.tables.layout.body import STAMP
from skillrail.sdk.tables.layout.running_sums import is_word
from skillrail.sdk.tables.table import Table
from skillrail.sdk.tables.values.dates import read_date

_PAGE_WORDS = "page|pg|seite|página|pagina|pág|strona|sida|sivu|стр|ページ|页|頁"
_PAGE = re.compile(
    rf"(?:^|\t)(?:(?:{_PAGE_WORDS}|p\.|页[码次数]|頁[碼次]"
    r"|(?:sheet|blatt)(?=\s*\d+\s*(?:of|/|von)))(?: no| number)?[.:：#]?\s*\d+"
    r"(?P<of>\s*(?:of|/|von|de|sur|van|из)\s*\d+)?|(?P<zh>第\s*\d+\s*[页頁]))(?:$|\W)"
)
_ISSUE = re.compile(
    r"\b(?:print|generat|export|run |creat|gedruckt|erstellt|imprim|impres)|打印|导出"
)
_ISSUED = re.compile(r"(?:printed|generated|exported|created|run) (?:on|by|at|date)\b")
_LAST_ROWS = 5
_SAMPLE_ROWS = 200
_MOST_FOOTERS = 50_000


def leave_out_footers(table: Table) -> None:
    """One sign is not enough: Page is also a name."""
    if len(table) < 2:
        return
    paged = np.logical_or.reduce([c.mask(is_word, _PAGE_WORDS.split("|")) for c in table.columns])
    paged &= paged.sum() <= _MOST_FOOTERS
    last = table.mask(range(len(table))[-_LAST_ROWS:])
    positions = np.flatnonzero(paged | last).tolist()
    signs = {
        at: (cells, count)
        for at, cells in zip(positions, table.rows(positions), strict=True)
        if (count := _signs_in_words(cells))
    }
    if not signs:
        return
    data = table.rows(np.flatnonzero(~table.mask(signs))[:_SAMPLE_ROWS].tolist())
    if not data:
        return
    seen = [set(cells) for cells in zip(*data, strict=True)]
    kinds = [set(map(_kind, cells)) - {""} for cells in seen]
    footers = []
    for at, (cells, count) in signs.items():
        is_apart = at > 0 and table.row_numbers[at] - table.row_numbers[at - 1] > 1
        misfits = any(
            usual and _kind(c) not in {"", *usual} for c, usual in zip(cells, kinds, strict=True)
        )
        is_familiar = any(
            _kind(c) == "word" and c in held for c, held in zip(cells, seen, strict=True)
        )
        if count + is_apart + misfits > 1 and not is_familiar:
            footers.append(at)
    table.leave_out(table.mask(footers), "as a page's footer")


def _signs_in_words(cells: Sequence[Cell]) -> int:
    texts = [fold(as_text(cell)) for cell in cells if cell != ""]
    page = _PAGE.search("\t".join(texts))
    is_stamped = any(
        STAMP.fullmatch(text) or _ISSUED.match(text) or (page and _ISSUE.search(text))
        for text in texts
    )
    return is_stamped + bool(page) + bool(page and (page["of"] or page["zh"]))


def _kind(cell: Cell) -> str:
    if is_blank(cell):
        return ""
    return "number" if not is_word(cell) else "date" if read_date(cell) else "word"
