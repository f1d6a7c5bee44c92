"""From segments, however they were cut, to sentences, and the acts that those perform."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from datetime import date
from enum import IntEnum
from functools import cached_property

from _shared.segments import Segment

from ..deadlines import Kind, Time, find_times
from ..people import Mention
from ..speech import HAN, fluent
from .names import Names
from .tagging import Token, tag
from .words import Word, read_words, topic_words

#: Unpunctuated speech is cut, and joined, to about this many characters.
LONGEST = 320
_PAUSE_SECONDS = 2.0
_END = re.compile(
    r"(?<!\bDr)(?<!\bMr)(?<!\bMs)(?<!\bMrs)(?<!\bProf)(?<!\bvs)(?<!\b[a-z]\.[a-z])"
    rf"[.!?]+[\"”']?(?=\s+(?!\d+(?:st|nd|rd|th)?\b[,.]?(?: |$))|$|[{HAN}])|[。！？]+[”」]?|\n"
)
#: Someone else's words, which promise nothing on the speaker's behalf.
_QUOTED = re.compile(r"[\"“「](?:I\b|[Ww]e\b|[Yy]ou\b|[我你])[^\"“”」]{4,}[\"”」]")
_OPEN_END = re.compile(r"[^.!?。！？…\"”]$")
_NEW_CLAUSE = re.compile(r"(?:and|but|so|because|then|okay|yeah|u[hm])\b", re.IGNORECASE)


class Act(IntEnum):
    """What a sentence does to the list of actions and decisions."""

    NOTHING = 0
    #: Asks for work, or promises it.
    TASK = 1
    ACCEPT = 2
    DECLINE = 3
    REASSIGN = 4
    #: Gives a task its deadline, or changes it.
    REDATE = 5
    CANCEL = 6
    RECAP = 7
    DECISION = 8


@dataclass(frozen=True)
class Reading:
    act: Act
    #: A doubtful reading may add to a task, but is too weak to raise one by itself.
    is_sure: bool = True


@dataclass(frozen=True)
class Piece:
    """A stretch of one segment, verbatim."""

    segment: Segment
    text: str
    #: Where it starts in the segment's text.
    offset: int = 0


@dataclass
class Sentence:
    #: Counts the changes of speaker; with no speakers, the segments.
    turn: int
    pieces: list[Piece]
    #: What the pieces say, without fillers.
    text: str
    times: list[Time] = field(default_factory=list)
    mentions: list[Mention] = field(default_factory=list)

    @property
    def speaker(self) -> str | None:
        return self.pieces[0].segment.speaker

    @property
    def source(self) -> Piece:
        """The piece to quote."""
        return max(self.pieces, key=lambda piece: len(piece.text))

    @cached_property
    def words(self) -> list[Word]:
        kinds = {Kind.NO_DEADLINE: "PAST", Kind.VAGUE: "SOON"}
        known = [Word(t.start, t.end, "<time>", kinds.get(t.kind, "TIME")) for t in self.times]
        known += [Word(m.start, m.end, m.person, "NAME") for m in self.mentions]
        known += [Word(*m.span(), "<quote>", "SAID") for m in _QUOTED.finditer(self.text)]
        return read_words(self.text, sorted(known, key=lambda word: word.start))

    @cached_property
    def topics(self) -> set[str]:
        return topic_words(self.words)

    @cached_property
    def tokens(self) -> list[Token]:
        return tag(self.text)

    @cached_property
    def stems(self) -> list[str]:
        """Those of its nouns, verbs and adjectives."""
        return [token.stem for token in self.tokens if token.is_content]

    def has(self, *kinds: str) -> bool:
        return any(word.kind in kinds for word in self.words)


def read_sentences(segments: Sequence[Segment], today: date, names: Names) -> list[Sentence]:
    sentences, turn = [], 0
    previous: Segment | None = None
    for pieces in _joined(segments):
        segment = pieces[0].segment
        if previous and previous is not segment:
            turn += not segment.speaker or segment.speaker != previous.speaker
        previous = pieces[-1].segment
        text = re.sub(rf"(?<=[{HAN}])\n(?=[{HAN}])", "", "\n".join(p.text for p in pieces))
        # A recogniser leaves a space in Chinese where a writer puts a comma.
        text = re.sub(rf"(?<=[{HAN}，]) (?=[{HAN}])", "，", fluent(text)).replace("，，", "，")
        if re.search(r"\w", text):
            sentences.append(read_sentence(Sentence(turn, pieces, text), today, names))
    return sentences


def read_sentence(sentence: Sentence, today: date, names: Names) -> Sentence:
    own_words = _QUOTED.sub(lambda quoted: " " * len(quoted[0]), sentence.text)
    sentence.times = find_times(own_words, today)
    sentence.mentions = [
        mention
        for mention in names.mentions(own_words, sentence.speaker)
        if not any(t.start < mention.end and mention.start < t.end for t in sentence.times)
    ]
    return sentence


def _joined(segments: Sequence[Segment]) -> Iterator[list[Piece]]:
    """Pieces, grouped where a sentence runs on into the next segment."""
    # Where hardly a segment ends in a stop, the lack of one says nothing.
    punctuated = sum(not _OPEN_END.search(s.text.strip()) for s in segments) > len(segments) / 6
    group: list[Piece] = []
    for segment in segments:
        end = 0
        for number, text in enumerate(_split(segment.text)):
            piece = Piece(segment, text, segment.text.index(text, end))
            end = piece.offset + len(text)
            if group and not (number == 0 and punctuated and _runs_on(group, piece)):
                yield group
                group = []
            group.append(piece)
    if group:
        yield group


def _runs_on(group: list[Piece], piece: Piece) -> bool:
    last, segment = group[-1], piece.segment
    pause = segment.start - last.segment.end if segment.start and last.segment.end else 0
    return (
        last.segment.speaker == segment.speaker
        and pause < _PAUSE_SECONDS
        and bool(_OPEN_END.search(last.text))
        and not _NEW_CLAUSE.match(piece.text)
        and (last.text[-1] != "," or min(last.text.count(" "), piece.text.count(" ")) < 3)
        and sum(_length(p.text) for p in (*group, piece)) < LONGEST * 0.6
    )


def _length(text: str) -> int:
    return len(text.encode(errors="replace"))


def _split(text: str) -> Iterator[str]:
    start = 0
    for end in (*(match.end() for match in _END.finditer(text)), len(text)):
        yield from filter(None, map(str.strip, _bounded(text[start:end])))
        start = end


def _bounded(text: str) -> Iterator[str]:
    at = 0
    while _length(text[at : at + LONGEST + 1]) > LONGEST:
        window = text[at : at + LONGEST].encode(errors="replace")[:LONGEST].decode(errors="ignore")
        cut = max(window.rfind(mark) for mark in (", ", "; ", "，", "；")) + 1
        cut = cut if cut > len(window) // 3 else window.rfind(" ") + 1 or len(window)
        yield text[at : at + cut]
        at += cut
    yield text[at:]
