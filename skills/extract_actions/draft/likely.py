"""Decisions that are only likely: in loose talk, a plan is seldom put in so many words."""

import math
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

import numpy as np

from .features import Matrix
from .prose import plain_words
from .remarks import is_ceremony
from .scorers import Scorers
from .sentences import Sentence

#: These weights are set by judgement: fitted ones carried over worse to another group's meetings.
_CUES = {
    re.compile(pattern, re.IGNORECASE): weight
    for pattern, weight in {
        r"\bwe (?:\w+ )?(?:should|ought|need|have to|gotta|must)\b": 1.2,
        r"\b(?:let's|why don't|how about|what about|suggest|propos|recommend)": 1,
        r"\b(?:I|we)(?:'ll| will|'m go(?:nna|ing to)|'re go(?:nna|ing to))": 1,
        r"\b(?:we|you|I) (?:\w+ )?(?:could|can|might)\b": 0.6,
        r"\byou (?:\w+ )?(?:should|need|wanna|want to|have to)\b": 0.8,
        r"\b(?:we|I)(?:'d)? (?:\w+ )?(?:wanna|want|like to|plan)": 0.6,
        r"\b(?:next (?:week|time|meeting|month|step|thing)|tomorrow|\w+day|deadline|for now"
        r"|future)\b": 0.7,
        r"\b(?:decid|decision|agree|settle)": 0.6,
        r"\b(?:good|great|nice|better|best|worth|interesting|useful) (?:idea|thing|to|if)\b"
        r"|sounds": 0.6,
        r"\b(?:try|send|ask|talk to|look at|find out|check|work on|start|email)\b": 0.5,
        r"\b(?:maybe|probably|I think|I guess)\b": 0.3,
        r"\b(?:was|were|did|had)\b": -0.5,
        r"\?": -0.3,
    }.items()
}
_CONCLUDES = re.compile(r"(?:(?:OK|okay|alright|well|uh|um)\W+)*so\b", re.IGNORECASE)
#: Cues are also counted within so many sentences, since plans come in runs.
_REACHES = (3, 15, 60)
_FEWEST_WORDS = 5
#: The score that a likely decision needs. There is no quota: a meeting may have none.
_BAR = 1.7
#: Of sentences this close, only the best is listed.
_APART = 3


def likely_decisions(
    sentences: Sequence[Sentence], scorers: Scorers, taken: Collection[int]
) -> list[int]:
    """The indexes of their sentences, none of them near one that is `taken`."""
    scores = scorers.plan_words.scores(plan_words(sentences))[:, 0]
    scores += plan_cues(sentences) @ scorers.plan_cues
    near = {at + step for at in taken for step in range(-_APART, _APART + 1)}
    found = []
    for at in map(int, np.argsort(-scores)[: (scores >= _BAR).sum()]):
        if at in near or not is_candidate(sentences[at]) or is_ceremony(sentences[at]):
            continue
        found.append(at)
        near.update(range(at - _APART, at + _APART + 1))
    return found


def is_candidate(sentence: Sentence) -> bool:
    is_english = not any(token.tag.islower() for token in sentence.tokens)
    return is_english and len(sentence.words) >= _FEWEST_WORDS and bool(sentence.topics)


def plan_words(sentences: Sequence[Sentence]) -> Iterator[set[str]]:
    for sentence in sentences:
        words = plain_words(sentence.tokens)
        yield {*words, *map(" ".join, pairwise(words))}


def plan_cues(sentences: Sequence[Sentence]) -> Matrix:
    """The cues in each sentence and around it, and its form. The last column is 1."""
    own = np.array([[bool(cue.search(s.text)) for cue in _CUES] for s in sentences], dtype=float)
    at, totals = np.arange(len(own)), np.vstack([np.zeros(len(_CUES)), own.cumsum(axis=0)])
    around = [
        totals[np.minimum(at + reach + 1, len(own))] - totals[np.maximum(at - reach, 0)] - own
        for reach in _REACHES
    ]
    cues = np.stack([own, *np.log1p(around) / 2], axis=1) @ list(_CUES.values())
    form = [
        (math.log1p(len(s.topics)), math.log1p(len(s.words)) - 2.5, bool(_CONCLUDES.match(s.text)))
        for s in sentences
    ]
    return np.column_stack([cues, form, np.ones(len(own))])
