"""A task that changes hands as a speaker corrects themselves: "Actually no, Anna will do that"."""

import re
from collections.abc import Sequence
from itertools import groupby

from .links import Thread
from .owners import spelt
from .sentences import Sentence
from .words import STOP, Word, read_words, topic_words

_CORRECTS = re.compile(
    r"\b(?:actually|instead|wait|hang on|sorry|second thoughts?|scratch that|correction|rather)\b"
    r"|^no\b|^不，|不对|算了|还是|等等|等一下|改[成为由]|换[成人]|更正|不用",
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
        r"\S+:(?:let|have) NAME:(?P<name>\S+) (?:VERB|OWN):",
        r":(?:meant|i_mean) NAME:(?P<name>\S+)",
        r"(?:I_WILL|I_CAN|LET_ME):\S+ (?!NOT)(?:(?:VERB|OWN):\S+ IT:|[^a-z]*$|PARTICLE)|MINE:",
    )
]
_SAYS_NOTHING_NEW = topic_words(
    read_words("scratch second thought thoughts meant better have 来做 事情")
)
#: How many sentences back a task can be called "that".
_REACH = 6


def handover(
    at: int, sentences: Sequence[Sentence], speaker: str | None, threads: Sequence[Thread]
) -> tuple[Thread, str] | None:
    """The task that the sentence gives to someone else, and to whom."""
    sentence, before = sentences[at], sentences[max(0, at - 1)]
    leads_in = before.turn == sentence.turn and len(before.words) < 6
    corrects = _CORRECTS.search(sentence.text) or (leads_in and _CORRECTS.search(before.text))
    if not corrects or sentence.has("?", "IF", "MAYBE"):
        return None
    for clause in _clauses(sentence):
        match = next(filter(None, (pattern.search(spelt(clause)) for pattern in _TAKES_IT)), None)
        people = {word.text.replace(" ", "_"): word.text for word in clause}
        if match and (owner := people.get(match.groupdict().get("name", ""), speaker)):
            thread = _meant(at, topic_words(clause), sentence, threads)
            if thread and thread.owner != owner:
                return thread, owner
    return None


def _clauses(sentence: Sentence) -> list[list[Word]]:
    runs = groupby(sentence.words, lambda word: word.kind == STOP or word.text == "because")
    return [list(words) for is_break, words in runs if not is_break]


def _meant(
    at: int, named: set[str], sentence: Sentence, threads: Sequence[Thread]
) -> Thread | None:
    """The task that has all the `named` words: one that the sentence mentions, else the latest."""
    named = {word for word in named if word[1:]} - _SAYS_NOTHING_NEW
    fitting = [
        thread
        for thread in threads
        if named <= thread.topics
        and not thread.cancelled
        and (sentence.topics & thread.topics or at - thread.last.at <= _REACH)
    ]
    return max(fitting, key=lambda t: (len(sentence.topics & t.topics), t.last.at), default=None)
