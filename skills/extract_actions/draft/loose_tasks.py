"""In long, loose talk, much that sounds like a task is a figure of speech or a broken sentence."""

import re
from collections.abc import Sequence

from _shared.spoken_language import is_chinese

from .links import Thread
from .phrasing import task_of
from .remarks import is_ceremony
from .sentences import Sentence

#: It says nothing, or breaks off.
_EMPTY = re.compile(r"^(?:do|try) (?:that|it|this|so)$|\b(?:the|an?|of|and|but)$", re.IGNORECASE)
#: Only English has a model for the tasks of such talk. Chinese must hand work out in so many words.
_HANDS_OUT = re.compile(
    "负责|跟进|牵头|麻烦|会后|回头|回去|尽快|发给|发到|提交|整理|安排|确认一下|[我你]来(?![说讲谈自看回])"
)


def is_worth_listing(thread: Thread, sentences: Sequence[Sentence]) -> bool:
    if thread.deadline and thread.deadline.day and thread.deadline.text not in ("今天", "现在"):
        return True
    if is_chinese(said := " ".join(clause.sentence.text for clause in thread.clauses)):
        return bool(_HANDS_OUT.search(said)) and not is_ceremony(thread.clauses[0].sentence)
    return not _EMPTY.search(task_of(thread.clauses, sentences))
