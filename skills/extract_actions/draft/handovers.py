"""A task that changes hands as a speaker corrects themselves: "Actually no, Anna will do that"."""

import re
from collections.abc import Sequence

from .links import Thread
from .owners import spelt
from .sentences import Sentence
from .words import read_words, topic_words

_CORRECTS = re.compile(
    r"\b(?:actually|instead|wait|hang on|sorry|second thoughts?|scratch that|correction|rather)\b"
    r"|^no\b|不对|算了|还是|等等|等一下|改[成为由]|换[成人]|更正|不用",
    re.IGNORECASE,
)
#: These run over "CLASS:word " for each word. With no name, the speaker takes the task.
_TAKES_IT = [
    re.compile(pattern)
    for pattern in (
        r"\S+:(?:让|由|请|叫|改成|改为|改由|换成|换|交给|转给|make_that"
        r"|make_it) NAME:(?P<name>\S+)",
        r"NAME:(?P<name>\S+) (?:(?:WILL|SHOULD|CAN|OWN):\S+ (?!NOT)|YES:(?:will|can)_do "
        r"|BE:is (?:WILL|VERB_ING):|\S+:[来去])",
        r"\S+:(?:give|hand|leave|pass|assign) \S+ TO:(?:to|with) NAME:(?P<name>\S+)",
        r"\S+:(?:let|have) NAME:(?P<name>\S+) VERB:",
        r"(?:I_WILL|I_CAN|LET_ME):\S+ (?!NOT)(?:(?:VERB|OWN):\S+ IT:|[^a-z]*$|PARTICLE)|MINE:",
    )
]
_SAYS_NOTHING_NEW = topic_words(read_words("scratch second thought thoughts better have 来做 事情"))
#: How many sentences back a task can be called "that".
_REACH = 6


def handover(
    at: int, sentences: Sequence[Sentence], speaker: str | None, threads: Sequence[Thread]
) -> tuple[Thread, str] | None:
    """The task that the sentence gives to someone else, and to whom."""
    sentence, before = sentences[at], sentences[max(0, at - 1)]
    leads_in = before.turn == sentence.turn and len(before.words) < 6
    if sentence.has("?", "IF", "MAYBE") or not _CORRECTS.search(
        before.text * leads_in + sentence.text
    ):
        return None
    line = spelt(sentence.words)
    match = next(filter(None, (pattern.search(line) for pattern in _TAKES_IT)), None)
    people = {word.text.replace(" ", "_"): word.text for word in sentence.words}
    if not match or not (owner := people.get(match.groupdict().get("name", ""), speaker)):
        return None
    subject = {word for word in sentence.topics if word[1:]} - _SAYS_NOTHING_NEW
    for thread in sorted(threads, key=lambda thread: -thread.last.at):
        is_meant = subject <= thread.topics and (subject or at - thread.last.at <= _REACH)
        if is_meant and not thread.cancelled:
            return (thread, owner) if thread.owner != owner else None
    return None
