"""CSV and its kin: text with commas, semicolons, tabs or bars between the cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

from skillrail.sdk.errors import DataError
from skillrail.sdk.tables.cells import Row
from skillrail.sdk.tables.table import Sheet

# A tie goes to the earlier, since commas also stand inside numbers and sentences.
_SEPARATORS = "\t;|,，；"
_SEPARATOR_LINE = re.compile(r'"?sep=(.)"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
# How exports keep Excel from dropping the zeros of an id: ="00123".
_QUOTED_FORMULA = re.compile(r'="([^"]*)"')
_SAMPLE_ROWS = 200
_ODD_SPACES = "".join(c for c in map(chr, range(0x3001)) if c.isspace() and c not in " \r\n")


def delimited_sheets(text: str, name: str) -> list[Sheet]:
    """The text under each separator that it may use, the likeliest first."""
    # Bytes, since a StringIO takes four for each character.
    data, head = text.rstrip("\x1a\x00").encode(), text[:100_000]
    if declared := _SEPARATOR_LINE.match(head):
        separators = [declared[1]]
    else:
        separators = [separator for separator in _SEPARATORS if separator in head] or [","]
        separators.sort(key=lambda separator: -_evenness(_rows(data, separator, name)))
    is_plain = not _has_padding(text.rstrip("\x1a\x00"), separators[0])
    sheets = []
    for at, separator in enumerate(separators):
        rows = _rows(data, separator, name, has_padding=at > 0 or not is_plain)
        below_sep_line = islice(rows, 1 if declared else 0, None)
        sheets.append(Sheet(below_sep_line, separator=separator, prefers_point=separator == ","))
    return sheets


def _evenness(rows: Iterator[Row]) -> int:
    """How many of the first rows are split into the same number of cells."""
    widths: Counter[int] = Counter()
    with suppress(DataError):
        for _, cells in islice(rows, _SAMPLE_ROWS):
            widths[len(cells)] += len(cells) > 1
    return max(widths.values(), default=0)


def _has_padding(text: str, separator: str) -> bool:
    """Whether any cell may need cleaning, which takes half as long as to read it."""
    signs = ['="', '" ', ' "', " \n", " \r", f" {separator}", *_ODD_SPACES.replace(separator, "")]
    return text.endswith(" ") or any(
        all(c in text for c in sign) and sign in text for sign in signs
    )


def _rows(data: bytes, separator: str, name: str, *, has_padding: bool = True) -> Iterator[Row]:
    lines, again = (io.TextIOWrapper(io.BytesIO(data), encoding="utf-8") for _ in range(2))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    clean = _unquoted if has_padding and b'="' in data else str.strip
    number, reread = 1, 0
    try:
        for fields in reader:
            last = reader.line_num
            if last > number:  # a stray quote would swallow the rows after it
                record, reread = islice(again, number - 1 - reread, last - reread), last
                list(csv.reader(record, delimiter=separator, skipinitialspace=True, strict=True))
            yield number, [*map(clean, fields)] if has_padding or last > number else fields  # type: ignore[misc]
            number = last + 1
    except csv.Error as error:
        raise DataError(
            f"{name}, row {number}: a quotation mark is not closed, or a cell is huge ({error}).",
            code="UNREADABLE_TABLE",
            suggestion='Close the quotation mark. Inside quotes, write " as "".',
        ) from None


def _unquoted(field: str) -> str:
    field = field.strip()
    match = field.startswith("=") and _QUOTED_FORMULA.fullmatch(field)
    return match[1] if match else field
