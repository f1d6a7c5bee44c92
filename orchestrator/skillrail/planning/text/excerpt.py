"""Parts of a request that remember where in it each of their characters stood."""

from collections.abc import Iterable
from dataclasses import dataclass

from skillrail.planning.text.words import Span

_NOWHERE = -1


@dataclass(frozen=True)
class Excerpt:
    text: str = ""
    places: tuple[int, ...] = ()

    @classmethod
    def whole(cls, request: str) -> "Excerpt":
        """Every place is counted in this text, whose white space is single spaces."""
        text = " ".join(request.split())
        return cls(text, tuple(range(len(text))))

    def cut(self, start: int, end: int) -> "Excerpt":
        """Without the spaces at its ends."""
        part = self.text[start:end]
        start += len(part) - len(part.lstrip())
        end = start + len(part.strip())
        return Excerpt(self.text[start:end], self.places[start:end])

    def joined(self, other: "Excerpt", joint: str = ", ") -> "Excerpt":
        if not self.text:
            return other
        places = (*self.places, *[_NOWHERE] * len(joint), *other.places)
        return Excerpt(f"{self.text}{joint}{other.text}", places)

    def in_request(self, positions: Iterable[int]) -> set[int]:
        return {self.places[at] for at in positions}

    def spans_in_request(self, spans: Iterable[Span]) -> set[int]:
        return {place for start, end in spans for place in self.places[start:end]}
