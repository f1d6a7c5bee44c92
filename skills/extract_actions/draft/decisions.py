"""From sentences that settle something to a list of decisions."""

import re
from collections.abc import Sequence

from _shared.minutes import Decision

from .phrasing import statement_of
from .sentences import Act, Sentence

#: How many of the latest decisions a new one is checked against for a repeat.
_MEMORY = 30
#: Whatever the model makes of it, a sentence that opens so is a decision.
_SAYS_SO = re.compile(
    r"^(?:\w+, )?(?:so )?(?:we(?: have|['’]ve)? decided|we(?: have|['’]ve) agreed) (?:to|that|on) "
    r"|^(?:\w{1,3}[，,])?(?:我们|会议|大家)(?:已经?|一致)?决定(?!权|不了)",
    re.IGNORECASE,
)


def decisions_in(sentences: Sequence[Sentence], acts: Sequence[Act]) -> list[Decision]:
    found: list[Sentence] = []
    for at, sentence in enumerate(sentences):
        is_decision = acts[at] is Act.DECISION or _SAYS_SO.search(sentence.text)
        if not is_decision or not sentence.topics or _is_open(sentence):
            continue
        if found and found[-1] is sentences[at - 1] and found[-1].turn == sentence.turn:
            found[-1] = max(found[-1], sentence, key=lambda each: len(each.topics))
        elif not any(_repeats(sentence, earlier) for earlier in found[-_MEMORY:]):
            found.append(sentence)
    return [
        Decision(
            text=statement_of(sentence),
            quote=sentence.source.text,
            speaker=sentence.speaker,
            start=sentence.source.segment.start,
            topic=0,
        )
        for sentence in found
    ]


def _is_open(sentence: Sentence) -> bool:
    """Whether it only asks or muses. A tag is no question: "We take the van, agreed?"."""
    muses = any(word.text in ("maybe", "perhaps", "might") for word in sentence.words)
    asks = sentence.has("?") and not sentence.has("STOP")
    return asks or (muses and not sentence.has("SETTLE"))


def _repeats(sentence: Sentence, earlier: Sentence) -> bool:
    return len(sentence.topics & earlier.topics) > 0.6 * len(sentence.topics)
