"""A meeting's topics: where each begins, and what it is called."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import dropwhile, groupby

from skillrail.sdk.minutes.record import Topic

from .agenda import Item, find_anchors, find_mentions, shares_of
from .boundaries import topic_starts
from .sentences import Piece, Sentence
from .tagging import is_word, language_of
from .titles import Titles

#: In bytes.
_SHORTEST_QUOTE = 9
#: How many sentences into a topic its quote may lie.
_REACH = 8


@dataclass(frozen=True, eq=False)
class Part:
    """One topic's stretch of the meeting."""

    #: The indexes of its sentences.
    span: range
    title: str
    #: The title as it would stand inside a sentence. Empty if the talk names nothing.
    subject: str
    opening: Piece
    is_on_agenda: bool

    def topic(self, summary: str, title: str = "") -> Topic:
        """Another `title` counts only if the agenda gives none."""
        return Topic(
            title=self.title if self.is_on_agenda else title or self.title,
            summary=summary,
            quote=self.opening.text,
            start=self.opening.segment.start,
        )


@dataclass(frozen=True)
class Outline:
    parts: list[Part]
    not_discussed: list[str]
    #: en, zh or other.
    language: str
    #: By sentence, the topic on the agenda that it names.
    named: dict[int, int]

    def topic_of(self, sentence: int) -> int:
        """Talk comes back to an item, so its name counts for more than the place."""
        if sentence in self.named:
            return self.named[sentence]
        return bisect_right(self.parts, sentence, key=lambda part: part.span.start) - 1


def outline_of(sentences: Sequence[Sentence], agenda: Sequence[Item]) -> Outline:
    shares = shares_of(agenda, sentences)
    anchors, titles = find_anchors(agenda, sentences, shares), Titles(sentences)
    starts = topic_starts(sentences, anchors)
    language = language_of(" ".join(sentence.text for sentence in sentences))
    parts: list[Part] = []
    for span in map(range, starts, [*starts[1:], len(sentences)]):
        item = next((item.title for at, item in anchors.items() if at in span), None)
        title, subject = (item, _in_a_sentence(item)) if item else titles.of(span)
        title = title or ("一般讨论" if language == "zh" else "General discussion")
        before = sentences[parts[-1].span.start : span.start] if parts else ()
        opening = _opening(sentences[span.start : span.stop], before)
        parts.append(Part(span, title, subject, opening, is_on_agenda=bool(item)))
    places = {part.title: place for place, part in enumerate(parts) if part.is_on_agenda}
    mentions = find_mentions(agenda, shares).items()
    named = {at: places[item.title] for at, item in mentions if item.title in places}
    left_out = [item.title for item in agenda if item not in anchors.values()]
    return Outline(parts, left_out, language, named)


def _opening(sentences: Sequence[Sentence], before: Sequence[Sentence]) -> Piece:
    """The first words by which a reader can find the place: not "Okay.", nor any said `before`."""
    earlier = "\n".join(piece.text for sentence in before for piece in sentence.pieces)
    telling = dropwhile(lambda sentence: not sentence.stems, sentences[:_REACH])
    pieces = [piece for sentence in list(telling) or sentences[:1] for piece in sentence.pieces]
    for _, group in groupby(pieces, lambda piece: id(piece.segment)):
        first, *rest = group
        for piece in (first, *rest):
            text = first.segment.text[first.offset : piece.offset + len(piece.text)]
            if len(text.encode()) >= _SHORTEST_QUOTE and text not in earlier:
                return replace(first, text=text)
    return pieces[0]


def _in_a_sentence(title: str) -> str:
    return " ".join(w.lower() if w.istitle() and is_word(w) else w for w in title.split())
