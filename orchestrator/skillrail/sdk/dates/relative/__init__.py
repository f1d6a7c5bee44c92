"""Finds the days and periods that a text names, given the day on which it was said."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import date
from functools import cache
from typing import NamedTuple, Protocol, TypeVar

from skillrail.sdk.dates.calendar import Period
from skillrail.sdk.dates.relative import chinese, english
from skillrail.sdk.dates.relative.meanings import Meaning, Now, interpret

# Not `\b`, which finds no boundary between Chinese and a letter or a digit.
_EDGE = "(?<![a-z0-9](?=[a-z0-9]))"
# One character for one, so that positions hold in the original.
_PLAIN = str.maketrans(
    "０１２３４５６７８９’週禮號後個這兩內點盡頭時", "0123456789'周礼号后个这两内点尽头时"
)


class _Span(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


_Found = TypeVar("_Found", bound=_Span)


class Phrase(NamedTuple):
    start: int
    end: int
    #: Empty for a date that does not exist, and several for one such as 03/04/2026.
    readings: list[Period]


def find_phrases(text: str, today: date, *, ahead: bool = False) -> Iterator[Phrase]:
    """Each day or period in `text`, those within a longer phrase too.

    "Friday" and "3 March" lie behind, as for a report, or `ahead`, as for a deadline.
    Only then are phrases such as "in two days" and "by the 5th" read.
    """
    plain = simplified(text)
    for pattern, meaning in _forms(ahead, text.isascii()):
        for match in pattern.finditer(plain):
            parts = {name: part.lower() for name, part in match.groupdict().items() if part}
            readings = []
            with suppress(ValueError, KeyError, OverflowError):
                readings = interpret(meaning, parts, Now(today, ahead))
            yield Phrase(match.start(), match.end(), readings)


def without_overlap(phrases: Iterable[_Found]) -> Iterator[_Found]:
    """In order. Where phrases overlap, the first and then the longest counts."""
    end = 0
    for phrase in sorted(phrases, key=lambda phrase: (phrase.start, -phrase.end)):
        if phrase.start >= end:
            end = phrase.end
            yield phrase


def simplified(text: str) -> str:
    """`text` as the patterns expect it: with ASCII digits, and dates in simplified Chinese."""
    return text.translate(_PLAIN)


def whole_phrase(pattern: str) -> re.Pattern[str]:
    return re.compile(f"{_EDGE}(?<![a-z]'(?=[a-z]))(?:{pattern}){_EDGE}", re.IGNORECASE)


@cache
def _forms(ahead: bool, only_english: bool) -> list[tuple[re.Pattern[str], Meaning]]:
    forms: dict[str, Meaning] = {}
    for language in (english,) if only_english else (english, chinese):
        forms |= language.FORMS | (language.FORMS_AHEAD if ahead else {})
    return [(whole_phrase(pattern), meaning) for pattern, meaning in forms.items()]
