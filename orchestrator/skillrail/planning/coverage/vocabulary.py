"""A job's own words: those that its route hints list, or else those that describe it."""

import re
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from functools import cached_property

from skillrail.catalog.manifest import Manifest
from skillrail.planning.coverage.account import matched, positions
from skillrail.planning.routes import Hint
from skillrail.planning.text import lexicon
from skillrail.planning.text.words import EMAIL, HAN, QUOTED, URL, Span, blanked
from skillrail.sdk.schemas import properties

#: A word, or two Chinese characters, which is as long as most Chinese words are.
_TERM = re.compile(rf"(?=((?<![^\W_{HAN}])[^\W_{HAN}]+|[{HAN}]{{2}}))")
_ENDING = re.compile(r"(?<=\w{3})(?:ing|ed|es|e|s)$")
#: In an example, these are values for inputs.
_A_VALUE = re.compile(r"(?<=[\w,] )[A-Z][a-z]+|[A-Za-z-]*\d[\w-]*", re.ASCII)
_QUALIFIERS = lexicon.NEGATION, lexicon.CONDITION, lexicon.TIME, lexicon.RESTRICTION
_TYPO_LIKENESS = 0.82


class Vocabulary:
    def __init__(self, skill: Manifest, hints: Sequence[Hint]) -> None:
        self._skill, self._hints = skill, hints
        self._listed = [pattern for hint in hints for pattern in hint.vocabulary]
        #: What the job's result is called.
        self.results = [pattern for hint in hints for pattern in hint.result]

    @property
    def is_listed(self) -> bool:
        return bool(self._listed)

    def own(self, text: str) -> set[int]:
        """A word that qualifies, such as "not" or "daily", is a job's own only by its name."""
        if self.is_listed:
            return _matched_whole(text, [*self._listed, *self.results])
        named = _found(text, stems(self._skill.name))
        described = _found(text, self._described) - matched(text, *_QUALIFIERS)
        return named | described | _matched_whole(text, self.results)

    def harmless(self, text: str) -> set[int]:
        """What is not quite its own, but asks for no other result."""
        listed = _matched_whole(text, [p for hint in self._hints for p in hint.harmless])
        if not self.is_listed:
            return listed | _found(text, self._described)
        return listed | positions(
            word.span() for word in re.finditer(r"\b[a-z]{5,}\b", text) if self._is_a_slip(word[0])
        )

    def _is_a_slip(self, word: str) -> bool:
        near = get_close_matches(word, self._spellings, 1, _TYPO_LIKENESS)
        return bool(near) and near[0][0] == word[0]

    @cached_property
    def _spellings(self) -> list[str]:
        words = set(re.findall(r"[a-z]{5,}", " ".join(self._texts).lower()))
        return [word for word in words if len(self.own(word)) == len(word)]

    @cached_property
    def _described(self) -> set[str]:
        return stems(" . ".join([*self._texts, *properties(self._skill.input_schema)]))

    @cached_property
    def _texts(self) -> list[str]:
        skill = self._skill
        examples = [*skill.examples, *(text for hint in self._hints for text in hint.examples)]
        plain = [blanked(text, QUOTED, EMAIL, URL, _A_VALUE) for text in examples]
        return [skill.description, skill.when_to_use or "", *plain]


def stems(text: str) -> set[str]:
    return {stem for stem, _ in _terms(text)}


def _terms(text: str) -> Iterable[tuple[str, Span]]:
    for term in _TERM.finditer(text):
        yield re.sub(r"(\w)\1$", r"\1", _ENDING.sub("", term[1].lower())), term.span(1)


def _found(text: str, known: set[str]) -> set[int]:
    return positions(span for stem, span in _terms(text) if stem in known)


def _matched_whole(text: str, patterns: Iterable[re.Pattern[str]]) -> set[int]:
    """A group named `any` stands for words of the user's, and never takes one that qualifies."""
    qualifiers = matched(text, *_QUALIFIERS, lexicon.STEP, lexicon.SENDING)
    found: set[int] = set()
    for match in (match for pattern in patterns for match in pattern.finditer(text)):
        free = [match.span("any")] if match.groupdict().get("any") else []
        found |= positions([match.span()]) - (qualifiers & positions(free))
    return found
