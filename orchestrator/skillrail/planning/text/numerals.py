"""Writes small numbers in digits, so that one pattern reads "two", 两 and 2."""

import re

from skillrail.sdk.dates.numerals import HAN_NUMBER, ONES, ORDINAL_WORD, read_number

_NUMERAL = re.compile(rf"\b(?:{ONES}|(?!first)({ORDINAL_WORD}))\b|(?!\d){HAN_NUMBER}", re.I)


def in_digits(text: str) -> tuple[str, list[int]]:
    """Writes "two" and 两 as 2, and "fifth" as 5th. It leaves "first": "the first 2 pages".

    Also returns where in `text` each position of the result lies, its end included.
    """
    written, places, read_to = "", [], 0
    for match in _NUMERAL.finditer(text):
        digits = f"{read_number(match[0].lower())}{'th' if match[1] else ''}"
        written += text[read_to : match.start()] + digits
        places += [*range(read_to, match.start()), *[match.start()] * len(digits)]
        read_to = match.end()
    return written + text[read_to:], [*places, *range(read_to, len(text) + 1)]
