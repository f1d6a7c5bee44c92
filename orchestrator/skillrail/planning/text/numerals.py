"""Small numbers as words, in English or Chinese."""

import re

WORDS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
_ORDINALS = "second third fourth fifth sixth seventh eighth ninth tenth".split()  # noqa: SIM905
_DIGITS = "一二三四五六七八九"
_NUMERAL = re.compile(
    rf"\b(?:{'|'.join(WORDS + _ORDINALS)})\b|[{_DIGITS}]?十[{_DIGITS}]?|[{_DIGITS}两]", re.I
)


def read_number(word: str) -> int:
    """A small count in digits, English or Chinese. Raises ValueError for anything else."""
    if word.isdecimal():
        return int(word)
    for spellings in (WORDS, ["first", *_ORDINALS], ["a"]):
        if word in spellings:
            return spellings.index(word) + 1
    tens, ten, ones = word.replace("两", "二").rpartition("十")
    digit = ["", *_DIGITS].index
    return 10 * digit(tens or "一") * bool(ten) + digit(ones)


def in_digits(text: str) -> tuple[str, list[int]]:
    """Writes "two" and 两 as 2, and "fifth" as 5th. It leaves "first": "the first 2 pages".

    Also returns where in `text` each position of the result lies, its end included.
    """
    written, places, read_to = "", [], 0
    for match in _NUMERAL.finditer(text):
        word = match[0].lower()
        digits = f"{_ORDINALS.index(word) + 2}th" if word in _ORDINALS else str(read_number(word))
        written += text[read_to : match.start()] + digits
        places += [*range(read_to, match.start()), *[match.start()] * len(digits)]
        read_to = match.end()
    return written + text[read_to:], [*places, *range(read_to, len(text) + 1)]
