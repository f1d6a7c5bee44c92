"""What the model sees of a sentence, and of the talk around it."""

from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise

import numpy as np
from numpy.typing import NDArray

from .due import deadline_in
from .owners import Role, doer
from .sentences import Act, Sentence
from .words import NOUN, NUMBER, OTHER, STOP

Matrix = NDArray[np.float64]

_OPENERS = ("SO", "ALSO", "YES", "THANKS", STOP)
_PLAIN = (NOUN, NUMBER, OTHER, STOP, "THE", "TO")
_HIDDEN = ("NAME", "TIME", "PAST", "SOON", NUMBER)
#: How many sentences back a follow-up's subject is looked for.
_MEMORY = 60
_PLACES = (0.0, 0.15, 0.35, 0.55, 0.7, 0.8, 0.87, 0.92, 0.96, 1.0)


def wording(sentence: Sentence) -> set[str]:
    """Runs of words, runs of their classes, and pairs of classes at any distance."""
    words = sentence.words
    kinds = [word.kind for word in words]
    kinds = [kind for at, kind in enumerate(kinds) if kind != NOUN or kinds[at - 1 : at] != [NOUN]]
    opening = next((at for at, kind in enumerate(kinds) if kind not in _OPENERS), 0)
    framed = ["^", *kinds[opening:], "$"]
    cues = list(dict.fromkeys(kind for kind in kinds if kind not in _PLAIN))
    cued = ((a, b) for a, b in pairwise(words) if a.kind not in _PLAIN and b.kind not in _HIDDEN)
    return {
        *_runs(["^", *_tokens(sentence), "$"]),
        *kinds,
        *map("+".join, pairwise(framed)),
        *map("+".join, zip(framed, framed[1:], framed[2:], strict=False)),
        *map(">".join, combinations(cues, 2)),
        *(f"{a.kind}+{b.text}" for a, b in cued),
        *_outline(sentence),
    }


def own_words(sentences: Sequence[Sentence]) -> Iterator[set[str]]:
    return (_runs(["^", *_tokens(sentence), "$"]) for sentence in sentences)


def near_words(sentences: Sequence[Sentence]) -> Iterator[set[str]]:
    return _around([_runs(_tokens(sentence)) for sentence in sentences], reach=2)


def far_words(sentences: Sequence[Sentence]) -> Iterator[set[str]]:
    return _around([set(_tokens(sentence)) for sentence in sentences], reach=8)


def places(count: int) -> Matrix:
    """Where in the meeting each of `count` sentences falls, as overlapping bands."""
    share = (np.arange(count) + 0.5) / count
    return np.stack([np.interp(share, _PLACES, row) for row in np.eye(len(_PLACES))], axis=1)


def context(sentences: Sequence[Sentence], alone: Matrix) -> Matrix:
    """Each sentence's chances when read `alone`, with those of the sentences around it."""
    work = alone[:, [Act.TASK, Act.REASSIGN, Act.RECAP]].sum(axis=1).tolist()
    days = [{time.day for time in sentence.times if time.day} for sentence in sentences]

    def strongest(among: range, turn: int) -> Matrix:
        found = [at for at in among if sentences[at].turn == turn]
        chances: Matrix = alone[found, 1:].max(axis=0, initial=0)
        return chances

    rows = []
    for at, sentence in enumerate(sentences):
        before, after = range(max(0, at - 4), at), range(at + 1, min(len(sentences), at + 4))
        earlier = range(max(0, at - _MEMORY), at)
        shared = (work[n] * min(len(sentence.topics & sentences[n].topics), 3) for n in earlier)
        cues = [
            max(shared, default=0) / 3,
            max((work[n] for n in earlier if days[at] & days[n]), default=0),
            max((work[n] for n in earlier), default=0),
            any(sentences[n].has("RECAP") for n in (*before, at)),
            any(sentences[n].has("?") for n in before[-1:]),
            any(sentences[n].turn == sentence.turn for n in before),
            any(sentences[n].has("SETTLE") and len(sentences[n].topics) < 2 for n in after[:1]),
            bool(days[at]),
        ]
        around = [strongest(before, sentence.turn - back) for back in (0, 1, 2)]
        around += [strongest(after, sentence.turn + on) for on in (0, 1)]
        rows.append(np.concatenate([np.log(alone[at] + 1e-3) / 2, *around, cues]))
    return np.array(rows)


def _outline(sentence: Sentence) -> Iterator[str]:
    """Who would act and by when, were this a task, alone and in pairs."""
    who, due = doer(sentence.words), deadline_in(sentence)
    facts = [
        f"doer={who.name if isinstance(who, Role) else bool(who)}",
        f"due={due and due.kind.name}",
        f"topics={min(len(sentence.topics), 4)}",
        f"asks={sentence.has('?')}{sentence.has('ASK')}{sentence.has('WH')}",
        f"past={sentence.has('DONE', 'PAST')}",
        f"here={sentence.has('HERE')}",
    ]
    yield from (*facts, *map("&".join, combinations(facts, 2)))
    yield f"length={min(len(sentence.words), 24).bit_length()}"


def _tokens(sentence: Sentence) -> list[str]:
    return [f"<{word.kind}>" if word.kind in _HIDDEN else word.text for word in sentence.words]


def _runs(tokens: Sequence[str]) -> set[str]:
    return {*tokens, *map(" ".join, pairwise(tokens))}


def _around(sets: Sequence[set[str]], reach: int) -> Iterator[set[str]]:
    for at in range(len(sets)):
        yield set[str]().union(*sets[max(0, at - reach) : at], *sets[at + 1 : at + 1 + reach])
