"""A transcript as both methods start from it: in sentences, and cut into topics."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from _shared.segments import Segment

from .agenda import read_agenda
from .model import load_model
from .names import Names
from .sentences import Piece, Sentence, read_sentences
from .topics import Outline, outline_of
from .voices import Voices


@dataclass(frozen=True)
class Talk:
    segments: Sequence[Segment]
    sentences: Sequence[Sentence]
    voices: Voices
    outline: Outline


def read_talk(
    segments: Sequence[Segment], today: date, agenda: str | Sequence[str] | None = None
) -> Talk:
    names, first = Names(segments, load_model().common), segments[0]
    only_fillers = [Sentence(0, [Piece(first, first.text)], first.text)]
    sentences = read_sentences(segments, today, names) or only_fillers
    outline = outline_of(sentences, read_agenda(agenda, names))
    return Talk(segments, sentences, Voices(sentences), outline)
