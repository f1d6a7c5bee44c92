"""The transcript as a language model gets it: in turns, without markers, with dates resolved."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from _shared.segments import Segment

from ..deadlines import Kind, find_times
from ..draft.talk import Talk
from ..speech import without_markers

#: One speaker's segments are one turn when no more than this lies between them.
_GAP_SECONDS = 3.0
#: The share of a chunk that the next one repeats, so that a request meets its answer.
_OVERLAP = 0.15
_SENTENCE = re.compile(r".{1,200}?(?:[.!?](?= )|[。！？]|$)|.{1,200}(?= )|.{1,200}")
#: The form of the notes that `transcript_lines` adds, which are no part of a quote.
DATE_NOTE = re.compile(r" ?\(= ?\d{4}-\d\d-\d\d\)")


@dataclass(frozen=True)
class Line:
    text: str
    tokens: int
    #: The indexes of the segments that it comes from.
    segments: range


def by_topic(talk: Talk) -> tuple[list[Segment], list[range]]:
    """The segments, cut where a topic begins inside one, and the indexes of each topic's."""
    cuts: dict[int, list[int]] = defaultdict(list)
    for part in talk.outline.parts[1:]:
        first = talk.sentences[part.span.start].pieces[0]
        cuts[id(first.segment)].append(first.offset)
    segments: list[Segment] = []
    starts = [0]
    for segment in talk.segments:
        edges = [0, *cuts[id(segment)], len(segment.text)]
        for number, (start, end) in enumerate(pairwise(edges)):
            starts += [len(segments)] * bool(number)
            if text := segment.text[start:end].strip():
                segments.append(segment.model_copy(update={"text": text}))
    return segments, list(map(range, starts, [*starts[1:], len(segments)]))


def transcript_lines(
    segments: Sequence[Segment],
    span: range,
    today: date,
    tokens: Callable[[str], int],
    longest: int,
) -> list[Line]:
    """A line for each turn, or several where a turn is over `longest` tokens."""
    lines: list[Line] = []
    for at in span:
        segment = segments[at]
        for number, part in enumerate(_parts(segment.text, today)):
            continues = number > 0 or (at > 0 and _same_turn(segments[at - 1], segment))
            if continues and lines and lines[-1].tokens + tokens(part) <= longest:
                last = lines.pop()
                text, first = f"{last.text} {part}", last.segments.start
            else:
                speaker = as_data(segment.speaker or "")[:80]
                text, first = f"{speaker}: {part}" if speaker else part, at
            lines.append(Line(text, tokens(text), range(first, at + 1)))
    return lines


def chunks(lines: Sequence[Line], size: int) -> Iterator[Sequence[Line]]:
    """Overlapping runs of lines, of at most `size` tokens each, that leave no line out."""
    start = 0
    while True:
        end, used = start + 1, lines[start].tokens
        while end < len(lines) and used + lines[end].tokens <= size:
            used, end = used + lines[end].tokens, end + 1
        yield lines[start:end]
        if end == len(lines):
            return
        resume, repeated = max(start + 1, end - 1), lines[end - 1].tokens
        while resume > start + 1 and repeated + lines[resume - 1].tokens <= size * _OVERLAP:
            resume, repeated = resume - 1, repeated + lines[resume - 1].tokens
        start = resume


def _same_turn(first: Segment, second: Segment) -> bool:
    if not first.speaker or first.speaker != second.speaker:
        return False
    ended = first.start if first.end is None else first.end
    return ended is None or second.start is None or second.start - ended <= _GAP_SECONDS


def _parts(text: str, today: date) -> Iterator[str]:
    for match in _SENTENCE.finditer(as_data(without_markers(text))):
        part = match[0].strip()
        for time in reversed(find_times(part, today)):
            if time.day and time.kind is Kind.DAY:
                part = f"{part[: time.end]} (={time.day}){part[time.end :]}"
        if part:
            yield part


def as_data(text: str) -> str:
    """On one line, and unable to close the tag around it or to forge a chat template's token."""
    return " ".join(re.sub(r"<(?=\s*[/|｜A-Za-z])", "‹", text).split())
