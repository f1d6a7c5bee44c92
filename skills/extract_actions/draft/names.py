"""Finds people's names in speech, those of the absent too."""

import re
from collections.abc import Collection, Iterator, Sequence

from _shared.segments import Segment

from ..people import SURNAMES, TITLES, Mention, People
from ..speech import HAN
from .words import base_verb

_CAPITALISED = re.compile(
    r"(?<![A-Za-z'-])(?:(?:Dr|Mr|Mrs|Ms|Prof)\.? )?[A-ZÀ-Þ][a-zß-ÿ]+(?:[-']?[A-Z][a-z]+)?"
    r"(?: [A-Z][a-zß-ÿ]+)?(?![A-Za-z])"
)
# Anywhere else a capital marks a product or a place: "on older Android phones".
_BEFORE_A_NAME = re.compile(
    rf"(?:^|[^\w\s&]|[{HAN}]|'s|\b(?:to|for|with|from|by|on|and|but|so|then|that|if|is|be|can|could"
    r"|will|ask(?:ed)?|have|get|put|let|tell|told|give|need|want|like|think|said|maybe|okay|thanks"
    r"|meant|now|also|well|today|tomorrow))\s*$",
    re.IGNORECASE,
)
_CALENDAR = re.compile(
    r"\w+days?|January|February|March|April|May|June|July|August|(?:Septem|Octo|Novem|Decem)ber"
)
_FAMILIAR = re.compile(rf"[小老][{SURNAMES}]|阿[{HAN}]|[{SURNAMES}](?:{TITLES})")
_NO_NAMES = ("小康", "小米", "小麦", "小车", "小包", "小项", "老路", "阿里", "施工", "包工", "车队")
# A full name is told from other words only where it stands as someone who is to act.
_FULL = re.compile(
    rf"(?:(?<![{HAN}])|(?<=[让由请给的找是叫归换成那兄姐理师事]))[{SURNAMES}][{HAN}]{{1,2}}?"
    r"(?=[，, ]|$|你|您|负责|来|去|会|牵头|那边|跟进|把|[今明后]天|[这本下]?周|月底|吧|。)"
)
_GIVES = ("让", "由", "交给", "改成", "换成")


class Names:
    """`common` holds the English words that are no names, even at the start of a sentence."""

    def __init__(self, segments: Sequence[Segment], common: Collection[str]) -> None:
        self.people = People(segment.speaker for segment in segments if segment.speaker)
        self._common = common
        self._lower = {w for s in segments for w in re.findall(r"\b[a-z]+\b", s.text)}

    def mentions(self, text: str, speaker: str | None) -> list[Mention]:
        found = self.people.mentions(text, speaker)
        for start, end in (*self._english(text), *_chinese(text)):
            if not any(start < other.end and other.start < end for other in found):
                found.append(Mention(start, end, text[start:end]))
        return sorted(found, key=lambda mention: mention.start)

    def _english(self, text: str) -> Iterator[tuple[int, int]]:
        for match in _CAPITALISED.finditer(text):
            start, end = match.span()
            first = match[0].split()[0]
            exclaimed = re.match(r"[.!?]| you\b", text[end:])
            if not text[:start].strip("\"' ") and (exclaimed or self._is_common(first.lower())):
                start += len(first) + 1
            name = text[start:end]
            if name and _CALENDAR.fullmatch(last := name.split()[-1]):
                end -= len(last) + 1
            is_a_word = all(word in self._lower for word in text[start:end].lower().split())
            if start < end and not is_a_word and _BEFORE_A_NAME.search(text[:start]):
                yield start, end

    def _is_common(self, word: str) -> bool:
        forms = {word, word.removesuffix("s")}
        known = any(form in self._common or form in self._lower for form in forms)
        return known or bool(base_verb(word)) or word.endswith(("ing", "tion", "ment", "ly"))


def _chinese(text: str) -> Iterator[tuple[int, int]]:
    if not re.search(f"[{HAN}]", text):
        return
    import rjieba

    edges, tags = {0}, {}
    at = 0
    for word, tag in rjieba.tag(text, False):
        tags[at, at + len(word)] = tag
        edges.add(at := at + len(word))
    for match in _FAMILIAR.finditer(text):
        # Not where it only opens a longer word, as 小程 opens 小程序.
        is_whole = match.start() in edges and (match.end() in edges or match[0][0] not in "小老阿")
        if is_whole and match[0] not in _NO_NAMES:
            yield match.span()
    for match in _FULL.finditer(text):
        start, end = match.span()
        inside = [tag for (left, right), tag in tags.items() if start <= left and right <= end]
        if not {start, end} <= edges or inside[-1][0] in "cdpruy":
            continue
        # The dictionary lacks most names, and has 张 only as a measure word.
        is_given_work = text.startswith(("负责", "牵头"), end) or text.endswith(_GIVES, 0, start)
        is_spelt_out = len(inside) == end - start and is_given_work
        if is_spelt_out or (inside[0].startswith("nr") and inside[-1][0] != "m"):
            yield start, end
