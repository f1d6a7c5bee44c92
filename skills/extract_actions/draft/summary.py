"""Summaries in the speakers' own words: a few sentences for each topic."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from _shared.spoken_language import is_chinese

from .decisions import Decided
from .prose import form_of
from .remarks import remark_of
from .scorers import Scorers
from .sentences import Act
from .tagging import content_stems, ordinariness
from .talk import Talk
from .titles import OPENING, states_the_purpose
from .topics import Part

#: A topic gets a sentence for so many content words, within these bounds.
_WORDS_A_POINT, _FEWEST_POINTS, _MOST_POINTS = 130, 2, 4
_MOST_POINTS_ALONE = 5
#: A sentence is left out if it scores under this share of its topic's best.
_FLOOR = 0.3
#: How much the likeness to written prose counts, against what a sentence is about.
_PROSE = 0.3
#: What each word of the topic's title adds to a sentence's score. Such a one needs less context.
_ON_THE_TITLE = 0.8
_CHATTER = ("HERE", "RECAP", "THANKS", "ASK", "PLEASE", "LET_ME", "AWAY")
_FINDING = re.compile(
    r"\b(?:problem|issue|result|idea|goal|plan|propos|conclu|found|shows?|improv|better|worse|need"
    r"|should|status|cost|risk|main|important|because)"
    r"|需要|应该|必须|关键|核心|重要|主要|原因|挑战|趋势|未来|建议|目标|导致|实现|提[高升供]|促进|推动",
    re.IGNORECASE,
)
_OF_THE_MEETING = re.compile(
    r"\b(?:talk about|wanted to discuss|(?:this|a short) meeting|an update|items?|has some)\b"
    r"|要讨论|本次|这本书"
)


@dataclass(frozen=True)
class Point:
    #: The index of its sentence.
    at: int
    text: str


class Summariser:
    def __init__(self, talk: Talk, acts: Sequence[Act], decided: Decided, scorers: Scorers) -> None:
        self._sentences = talk.sentences
        self._acts, self._decided, self._scorers = acts, decided, scorers
        self._uses = Counter(stem for sentence in talk.sentences for stem in sentence.stems)

    def points(self, part: Part) -> list[Point]:
        """What best tells of the topic, the most telling first."""
        span = part.span
        uses = Counter(stem for at in span for stem in set(self._sentences[at].stems))
        # In long talk, a word that is said once is an aside, or was misheard.
        once = 1 if uses.total() < 300 else 0.1
        worth = {
            stem: math.log(once + n) * (1.25 - ordinariness(stem)) * (n / self._uses[stem]) ** 0.2
            for stem, n in uses.items()
        }
        named = content_stems(part.title)
        candidates = {
            Point(at, remark.text): remark.clarity
            * self._prose(remark.said)
            * self._weight(at, span)
            for at in span
            if self._may_tell(at) and (remark := remark_of(self._sentences[at], self._name(at)))
        }
        stems = {point: set(self._sentences[point.at].stems) for point in candidates}

        def score(point: Point) -> float:
            content = math.fsum(worth[stem] for stem in stems[point])
            content *= 1 + _ON_THE_TITLE * min(2, len(named & stems[point]))
            return float(candidates[point] * content / (4 + len(stems[point])) ** 0.45)

        wanted = min(max(uses.total() // _WORDS_A_POINT, _FEWEST_POINTS), _MOST_POINTS)
        wanted = _MOST_POINTS_ALONE if len(span) == len(self._sentences) else wanted
        floor = max(map(score, candidates), default=0) * _FLOOR
        chosen: list[Point] = []
        while candidates and len(chosen) < wanted:
            best = max(candidates, key=score)
            if score(best) <= floor:
                break
            chosen.append(best)
            for stem in stems[best]:  # the next point should add something
                worth[stem] *= 0.6
            said = stems[best]
            candidates = {
                point: weight
                for point, weight in candidates.items()
                if len(stems[point] & said) < 0.7 * min(len(stems[point]), max(len(said), 3))
            }
        return chosen

    def _may_tell(self, at: int) -> bool:
        """Who does what is left to the action items, which have its outcome."""
        sentence = self._sentences[at]
        is_about_work = self._acts[at] not in (Act.NOTHING, Act.DECISION)
        is_about_work |= bool(sentence.mentions) and sentence.has("WILL", "INSTEAD", "HAND")
        if at in self._decided.withdrawn or not sentence.stems:
            return False
        return at in self._decided.plain or not (is_about_work or sentence.has("MINE"))

    def _prose(self, text: str) -> float:
        model = self._scorers.chinese_prose if is_chinese(text) else self._scorers.english_prose
        return math.exp(_PROSE * model.scores([form_of(text)])[0, 0])

    def _weight(self, at: int, span: range) -> float:
        sentence = self._sentences[at]
        factors = (
            (2.5, at < OPENING and states_the_purpose(sentence)),
            (1.5, at in self._decided.plain),
            (1.25, _FINDING.search(sentence.text)),
            (1.2, at - span.start < len(span) / 5),
            (1.15, re.search(r"\d", sentence.text)),
            (0.4, sentence.has(*_CHATTER) and sentence.text.isascii()),
            (0.3, _OF_THE_MEETING.search(sentence.text) and len(span) < len(self._sentences)),
            (0.6, sentence.has("IF", "I_WILL")),
            (0.5, len(sentence.stems) < 4),
        )
        return math.prod(factor for factor, applies in factors if applies)

    def _name(self, at: int) -> str | None:
        """A label such as "A" cannot stand in a sentence."""
        label = self._sentences[at].speaker or ""
        return None if re.fullmatch(r"[A-Za-z]?\d*", label) else label


def paragraph(points: Sequence[Point]) -> str:
    return joined([point.text for point in sorted(points, key=lambda point: point.at)])


def joined(sentences: Sequence[str]) -> str:
    return re.sub(r"(?<=[。！？]) ", "", " ".join(filter(None, sentences)))
