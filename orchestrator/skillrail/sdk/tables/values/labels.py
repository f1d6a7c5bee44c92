"""Names that rows are grouped by."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from itertools import islice

from skillrail.sdk.tables.cells import UNCALCULATED, Cell, as_text, fold, is_blank
from skillrail.sdk.tables.columns import Column
from skillrail.sdk.tables.table import Table
from skillrail.sdk.tables.values.numbers import uncalculated

_PAIRS_NAMED = 5
# Chinese names of two characters are spaced out to line up with those of three.
_PADDING = re.compile(r"(?<=[\u4e00-\u9fff]) (?=[\u4e00-\u9fff])")
_TOKEN = re.compile(r"[A-Za-z0-9_+/=:.-]+")
_MIXED_CASE = re.compile(r"[a-z][0-9]*[A-Z]|[A-Z][0-9]*[A-Z][0-9]*[a-z]")
_NAMED_AS_ID = re.compile(
    r"(?i:\b(?:id|key|code|token|hash|slug|ref|sku)s?\b)|[a-z]I[dD]$|编[号码]|代码|ID$"
)
_SAMPLE_VALUES = 1000


def labels(table: Table, column: Column) -> Iterator[str]:
    return column.map(label_reader(table, column))


def label_reader(table: Table, column: Column) -> Callable[[Cell], str]:
    """A cell's text. Those that differ only in case, width or spacing get the commonest."""
    spellings: dict[str, str] = {}
    changed = {}
    counts = Counter[str]()
    for cell, rows in column.counts().items():
        counts[as_text(cell)] += rows
    if UNCALCULATED in counts:
        raise uncalculated(table, column)
    by_use = sorted(counts, key=lambda text: (-counts[text], len(text)))
    for text in () if is_case_sensitive(column) else by_use:
        if (usual := spellings.setdefault(_PADDING.sub("", fold(text)), text)) != text:
            changed[text] = usual
    if changed:
        pairs = [f"{text!r} as {usual!r}" for text, usual in list(changed.items())[:_PAIRS_NAMED]]
        more = f" and {len(changed) - len(pairs):,} more" if len(changed) > len(pairs) else ""
        table.notes.append(f"In {column.name!r}, counted {', '.join(pairs)}{more}.")
    return lambda cell: changed.get(as_text(cell), as_text(cell))


def is_case_sensitive(column: Column) -> bool:
    """Whether it holds generated ids, such as aB3xQ, among which ab3XQ is another one."""
    texts = {
        as_text(cell) for cell in islice(column.values(), _SAMPLE_VALUES) if not is_blank(cell)
    }
    if not texts or not all(map(_TOKEN.fullmatch, texts)):
        return False
    # Someone who types a name again may miss its capitals, but does not put them elsewhere.
    scrambled = [text.lower() for text in texts if _is_scrambled(text)]
    if len(set(scrambled)) < len(scrambled):
        return True
    mixed = sum(bool(_MIXED_CASE.search(text)) for text in texts) / len(texts)
    if _NAMED_AS_ID.search(column.name.replace("_", " ")):
        return mixed >= 1 / 4
    # iPhone15 is typed by hand, and its neighbours have other lengths.
    return mixed > 1 / 2 and len(set(map(len, texts))) == 1 and len(texts) > 2


def _is_scrambled(text: str) -> bool:
    humps = len(_MIXED_CASE.findall(text))
    return humps > 1 or (humps == 1 and any(map(str.isdigit, text)))
