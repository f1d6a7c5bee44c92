"""Keeps account of which words of a request have been put to use."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from skillrail.planning.text.words import WORD, Span

#: Inputs are looked for in this much of a request.
MAX_CHARS = 2000
MAX_PHRASE = 200


@dataclass
class Account:
    text: str
    #: The positions of what chose a skill, filled an input, or only joins or thanks.
    used: set[int] = field(default_factory=set)
    #: Those of the values that filled an input.
    filled: set[int] = field(default_factory=set)
    #: Those of what is unused, but is known to change no result.
    harmless: set[int] = field(default_factory=set)
    #: Those of what must be confirmed before an effect, whatever else uses them.
    doubtful: set[int] = field(default_factory=set)
    #: Those of what says whether or when to act, and not what to make.
    conditions: set[int] = field(default_factory=set)
    #: Those of what surely asks for another result, such as a further recipient.
    changes: set[int] = field(default_factory=set)
    #: Those that were said to a job which lists all of its words.
    strict: set[int] = field(default_factory=set)
    #: The plan holds an effect or a value that no word asks for.
    is_in_doubt: bool = False

    def unused(self) -> list[Span]:
        """The words that are not wholly used, in order."""
        spans = (word.span() for word in WORD.finditer(self.text, 0, MAX_CHARS))
        unused = [s for s in spans if not covers(self.used, s) or touches(self.doubtful, s)]
        return unused + [(MAX_CHARS, len(self.text))] * (len(self.text) > MAX_CHARS)

    def phrases(self, words: Iterable[Span]) -> list[str]:
        """Words that stand within two of each other are one phrase, as they were said."""
        joined: list[Span] = []
        for start, end in words:
            between = self.text[joined[-1][1] : start] if joined else ","
            if len(WORD.findall(between)) <= 2 and not re.search(r"[,;，；。]|\. | and ", between):
                start = joined.pop()[0]
            joined.append((start, end))
        return list(dict.fromkeys(self.text[start:end][:MAX_PHRASE] for start, end in joined))


def positions(spans: Iterable[Span]) -> set[int]:
    return {at for span in spans for at in range(*span)}


def matched(text: str, *patterns: re.Pattern[str]) -> set[int]:
    return positions(match.span() for pattern in patterns for match in pattern.finditer(text))


def covers(marked: set[int], span: Span) -> bool:
    return marked.issuperset(range(*span))


def touches(marked: set[int], span: Span) -> bool:
    return not marked.isdisjoint(range(*span))


def spelled_out(match: re.Match[str], *, whole: bool = False) -> Iterator[Span]:
    """The words of a match that its pattern asks for, as opposed to those that `.*` lets by.

    A word is asked for if the pattern no longer gets past it once it is made nonsense.
    """
    text, retry = match.string, match.re.fullmatch if whole else match.re.match
    groups = positions(match.span(name) for name in match.re.groupindex if match[name])
    for word in WORD.finditer(text, *match.span()):
        start, end = word.span()
        if not touches(groups, word.span()):
            nonsense = ("q" if word[0].isascii() else "丂") * len(word[0])
            again = retry(text[:start] + nonsense + text[end:], match.start())
            if not again or again.end() < end:
                yield start, end
