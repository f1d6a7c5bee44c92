"""Numbers under a hundred as words, in English or Chinese."""

import re

_ONES = (
    "one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen "
    "sixteen seventeen eighteen nineteen"
)
_ORDINALS = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"
)
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = {
    **{word: n for words in (_ONES, _ORDINALS) for n, word in enumerate(words.split(), 1)},
    **{word: 10 * n for n, word in enumerate(_TENS.split(), 2)},
    **{"thirtieth": 30, "a": 1, "an": 1},
}
_HAN_DIGITS = str.maketrans("〇零一二两三四五六七八九", "001223456789")


def _any_of(words: str) -> str:
    return f"(?:{'|'.join(sorted(words.split(), key=len, reverse=True))})"


ONES, TENS = _any_of(_ONES), _any_of(_TENS)
CARDINAL = rf"(?:\d{{1,3}}|{TENS}(?:[ -]{ONES})?|{ONES}|an?)"
ORDINAL_WORD = rf"(?:(?:(?:twenty|thirty)[ -])?{_any_of(_ORDINALS)}|thirtieth)"
ORDINAL = rf"(?:\d\d?(?:st|nd|rd|th)|{ORDINAL_WORD})"
HAN_NUMBER = (
    r"(?:(?<![\d.])\d{1,3}|[一二两三四五六七八九]?十[一二三四五六七八九]?|[一二两三四五六七八九])"
)


def read_number(text: str) -> int:
    """Reads 21, 21st, twenty-first and 二十一, in lower case. Raises ValueError for the rest."""
    if not text.isascii():
        tens, ten, ones = text.translate(_HAN_DIGITS).rpartition("十")
        return 10 * int(tens or 1) + int(ones or 0) if ten else int(ones)
    words = re.split("[ -]", text)
    if all(word in _VALUES for word in words):
        return sum(_VALUES[word] for word in words)
    return int(re.sub("(?:st|nd|rd|th)$", "", text))
