"""One sentence can hand out several tasks: "Tom writes the notes, and Elena renews the key"."""

import re
from dataclasses import dataclass
from functools import cached_property

from ..deadlines import Time
from .due import deadline_in
from .owners import Doer, Role, doer, spelt
from .sentences import Act, Sentence
from .words import STOP, Word, topic_words

_POINTS_BACK = re.compile(
    r"(?:VERB\w*|BE|OWN|HAND|TO|MINE):[a-z]\S* "
    r"IT:(?:it|them|(?:that|those|this|these|one) (?!_:|VERB))"
    r"|IT:(?:it|that's|这个|这事|这件事)|WILL:(?:it|they)'ll"
)


@dataclass(frozen=True)
class Clause:
    sentence: Sentence
    #: The sentence's index in the meeting.
    at: int
    words: list[Word]

    @cached_property
    def topics(self) -> set[str]:
        return topic_words(self.words)

    @cached_property
    def doer(self) -> Doer:
        return doer(self.words)

    @cached_property
    def deadline(self) -> Time | None:
        return deadline_in(self.sentence, self.words[0].start, self.words[-1].end)

    @property
    def times(self) -> list[Time]:
        return [
            t for t in self.sentence.times if self.words[0].start <= t.start < self.words[-1].end
        ]

    @cached_property
    def points_back(self) -> bool:
        """Whether it calls its subject "it", "she" or the like."""
        return self.doer is Role.THIRD or bool(_POINTS_BACK.search(spelt(self.words)))

    @property
    def adds(self) -> bool:
        """Whether it says that it is one more thing."""
        more = ("also", "as well", "too", "另外", "还有", "顺便", "顺手", "再", "也")
        return any(word.text in more for word in self.words) or self.words[0].text == "and"

    @property
    def is_request(self) -> bool:
        return self.doer is not Role.SPEAKER or self.has("?")

    def has(self, *kinds: str) -> bool:
        return any(word.kind in kinds for word in self.words)


def assignments(sentence: Sentence, at: int, act: Act) -> list[Clause]:
    """The sentence, cut wherever another person, or another deadline, gets work of its own."""
    words = sentence.words
    if act in (Act.CANCEL, Act.DECLINE) or not words:
        return [Clause(sentence, at, words)] if words else []
    joints = [n for n, word in enumerate(words) if n and (word.kind == STOP or word.text == "and")]
    clauses, start = [], 0
    for number, joint in enumerate(joints):
        left = Clause(sentence, at, words[start:joint])
        # A name on its own is read with the words that follow it.
        end = next((j for j in joints[number + 1 :] if topic_words(words[joint:j])), len(words))
        rest = joint + (words[joint].kind == STOP)
        right = Clause(sentence, at, words[rest:end])
        if left.topics and right.topics and _stand_apart(left, right, act):
            clauses.append(left)
            start = rest
    return [*clauses, Clause(sentence, at, words[start:])]


def _stand_apart(left: Clause, right: Clause, act: Act) -> bool:
    first, second = left.doer, right.doer
    if first is None:
        return False
    listed = act is Act.RECAP or right.words[0].text == "and"
    if act in (Act.REASSIGN, Act.REDATE) and not (left.deadline and right.deadline):
        return False
    if second is Role.LISTENER and not right.has("YOU", "ASK"):
        second = None  # a second verb, as in "I'll call and rebook", is no command
    if second not in (None, first) and not right.points_back:
        if isinstance(first, str):
            return isinstance(second, str) or (second is Role.SPEAKER and listed)
        return (listed or bool(left.deadline)) and (isinstance(second, str) or bool(right.deadline))
    if act is Act.RECAP and right.words[0].text in ("另外", "还有", "plus"):
        return True
    days = [clause.deadline and clause.deadline.day for clause in (left, right)]
    thin = act is not Act.RECAP and min(len(left.topics), len(right.topics)) < 2
    lean = thin or right.points_back
    return listed and act is not Act.REDATE and all(days) and days[0] != days[1] and not lean
