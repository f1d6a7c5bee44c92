"""Holds a model's claims against the transcript."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from _shared.segments import Segment

from ..people import People
from ..speech import MARKER
from .turns import DATE_NOTE

#: A shorter quote, in bytes of letters, is found anywhere and so proves nothing.
_SHORTEST_QUOTE = 6
#: How many characters around a quote can bear on it.
_CONTEXT = 400
_NOBODY = re.compile(
    r"i|me|you|we|us|he|she|they|someone|somebody|null|none|unknown|n/?a|tbd|[我你他她]们?|无|待定|未知"
)


@dataclass(frozen=True)
class Quote:
    #: The index of its segment, and where in that it starts and ends.
    at: int
    start: int
    end: int

    def overlaps(self, other: "Quote") -> bool:
        return self.at == other.at and self.start < other.end and other.start < self.end


class Evidence:
    def __init__(self, segments: Sequence[Segment]) -> None:
        self.segments = segments
        self._people = People(segment.speaker for segment in segments if segment.speaker)
        self._said = "\n".join(segment.text for segment in segments)

    def find(self, claimed: str, among: range) -> Quote | None:
        """The words in the segments `among`, whatever a model did to case and punctuation.

        Of words that run across segments, the quote is the largest part in one.
        """
        claimed = DATE_NOTE.sub("", claimed)
        places = [_letters(self.segments[at].text) for at in among]
        said = "".join(letters for letters, _ in places)
        offsets = [0, *accumulate(len(letters) for letters, _ in places)]
        label, *rest = re.split("[:：]", claimed, maxsplit=1)
        for words in (claimed, *(rest if self._people.called(label.strip()) else ())):
            wanted = _letters(words)[0]
            start = said.find(wanted)
            if start < 0 or len(wanted.encode()) < _SHORTEST_QUOTE:
                continue
            end = start + len(wanted)
            spanned = range(bisect_right(offsets, start) - 1, bisect_right(offsets, end - 1))
            parts = [(max(start, offsets[n]), min(end, offsets[n + 1]), n) for n in spanned]
            start, end, n = max(parts, key=lambda part: part[1] - part[0])
            positions, text = places[n][1], self.segments[among[n]].text
            first, last = positions[start - offsets[n]], positions[end - 1 - offsets[n]] + 1
            return Quote(among[n], first, last + text.startswith(tuple(".?!。？！"), last))
        return None

    def cite(self, quote: Quote) -> dict[str, Any]:
        """The fields with which an item points at the transcript."""
        segment = self.segments[quote.at]
        words = segment.text[quote.start : quote.end]
        return {"quote": words, "speaker": segment.speaker, "start": segment.start}

    def sentence(self, quote: Quote) -> str:
        """The quote's whole sentence, where a model may have left an "if" or a "not"."""
        text = self.segments[quote.at].text
        before = re.split(r"[.!?] |[。！？]", text[max(0, quote.start - _CONTEXT) : quote.start])[
            -1
        ]
        after = re.match(r"[^.!?。！？]*.?", text[quote.end - 1 : quote.end + _CONTEXT])
        return before + text[quote.start : quote.end - 1] + (after[0] if after else "")

    def before(self, quote: Quote) -> str:
        said = [segment.text for segment in self.segments[max(0, quote.at - 4) : quote.at]]
        return " ".join([*said, self.segments[quote.at].text[: quote.start]])[-_CONTEXT:]

    def after(self, quote: Quote) -> list[str]:
        """The rest of its segment, and the next few."""
        said = [segment.text for segment in self.segments[quote.at + 1 : quote.at + 3]]
        return [text[:_CONTEXT] for text in (self.segments[quote.at].text[quote.end :], *said)]

    def owner(self, claimed: str | None) -> str | None:
        """A speaker's label, a name that someone says, or None."""
        name = (claimed or "").strip()
        if not name or _NOBODY.fullmatch(name.lower()):
            return None
        if label := self._people.called(name) or self._people.called(name.title()):
            return label
        if re.search(rf"(?<![A-Za-z]){re.escape(name)}(?![a-z])", self._said, re.IGNORECASE):
            return name
        several = re.split(r" and |\s*[,&/、和]\s*", name)
        known = filter(None, map(self.owner, several if several[1:] else ()))
        return ", ".join(known) or None


def _letters(text: str) -> tuple[str, list[int]]:
    """The letters and digits outside markers, in lower case, and the position of each."""
    bare = MARKER.sub(lambda marker: " " * len(marker[0]), text)
    positions = [at for at, character in enumerate(bare) if character.isalnum()]
    return "".join(bare[at].lower()[0] for at in positions), positions
