"""Tells what each sentence does. `python -m training.actions` makes the weights."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .features import Matrix, context, far_words, near_words, own_words, places, wording
from .sentences import Act, Reading, Sentence

WEIGHTS = Path(__file__).with_name("weights.npz")

#: Talk is rambling, and then brisk, when these shares of its sentences look like tasks.
_RAMBLING, _BRISK = 0.015, 0.05
#: The chance that an act needs in each. In loose talk, "I'll draw it here" far outnumbers tasks.
_BAR_RAMBLING, _BAR_BRISK = 0.85, 0.42
_BAR_DECISION, _SURE_DECISION = 0.35, 0.7
#: Under this, a sentence raises a task only if it names owner and date, or is taken up.
_SURE = 0.58
#: The context's model has seen far fewer examples, so it does not get the whole say.
_TRUST_IN_CONTEXT = 0.65
#: The score that the model of unscripted speech needs for a task.
_BAR_UNSCRIPTED = 0.05
_OWN_SCALE = 0.35
#: That model knows only English meetings of at least this many sentences.
_SHORTEST_UNSCRIPTED = 80


@dataclass(frozen=True)
class Linear:
    """Scores a set of features, weighted by their rarity and scaled to length one."""

    features: Sequence[str]
    #: A row for each feature: its rarity, then its weight for each label.
    table: Matrix

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {feature: row for row, feature in enumerate(self.features)}

    def scores(self, samples: Iterable[set[str]]) -> Matrix:
        scores = []
        for sample in samples:
            rows = self.table[sorted(self._rows[f] for f in sample if f in self._rows)]
            scores.append(rows[:, 0] @ rows[:, 1:] / (np.linalg.norm(rows[:, 0]) or 1))
        return np.array(scores)


@dataclass(frozen=True)
class Model:
    #: Reads a sentence by itself.
    alone: Linear
    alone_bias: Matrix
    #: Corrects that reading by the sentences around it. The last row is the bias.
    in_context: Matrix
    #: These four add up to the model of unscripted speech, where tasks are seldom spelt out.
    own: Linear
    near: Linear
    far: Linear
    place: Matrix
    #: English words that are not names.
    common: frozenset[str]

    def read(self, sentences: Sequence[Sentence]) -> list[Reading]:
        scores = self.alone.scores(map(wording, sentences)) + self.alone_bias
        alone = softmax(scores)
        corrected = context(sentences, alone) @ self.in_context[:-1] + self.in_context[-1]
        chances = softmax(_TRUST_IN_CONTEXT * corrected + (1 - _TRUST_IN_CONTEXT) * scores)
        density = (alone[:, Act.TASK] > 0.5).mean()
        bar = float(np.interp(density, [_RAMBLING, _BRISK], [_BAR_RAMBLING, _BAR_BRISK]))
        readings = [_likeliest(row, bar) for row in chances]
        english = sum(sentence.text.isascii() for sentence in sentences)
        if density < _BRISK and english >= _SHORTEST_UNSCRIPTED:
            for at in np.flatnonzero(self._unscripted(sentences)[:, 0]):
                readings[at] = Reading(Act.TASK)
        return readings

    def _unscripted(self, sentences: Sequence[Sentence]) -> NDArray[np.bool_]:
        scores = (
            self.own.scores(own_words(sentences))
            + self.near.scores(near_words(sentences))
            + self.far.scores(far_words(sentences))
            + places(len(sentences)) @ self.place
        )
        # Groups differ in how plainly they speak, so each meeting partly sets its own scale.
        found: NDArray[np.bool_] = scores - _OWN_SCALE * scores.max(axis=0) > _BAR_UNSCRIPTED
        return found


@cache
def load_model() -> Model:
    return Model(**read_weights(WEIGHTS))


def read_weights(path: Path) -> dict[str, Any]:
    """Each part by its name: a `Linear`, a matrix, or a set of words."""
    with np.load(path) as saved:

        def lines(name: str) -> list[str]:
            return bytes(saved[name]).decode().split("\n")

        def part(name: str) -> Any:
            if saved[name].dtype == np.uint8:
                return frozenset(lines(name))
            weights, features = saved[name].astype(float), f"{name}.features"
            return Linear(lines(features), weights) if features in saved else weights

        return {name: part(name) for name in saved if "." not in name}


def softmax(scores: Matrix) -> Matrix:
    raised = np.exp(scores - scores.max(axis=1, keepdims=True))
    chances: Matrix = raised / raised.sum(axis=1, keepdims=True)
    return chances


def _likeliest(chances: Matrix, bar: float) -> Reading:
    act = Act(1 + int(chances[1:].argmax()))
    if act is Act.DECISION:
        if chances[act] < _BAR_DECISION:
            return Reading(Act.NOTHING)
        return Reading(act, is_sure=bool(chances[act] >= _SURE_DECISION))
    # That a sentence concerns some task can be sure while what it does to the task is not.
    chance = (chances[Act.TASK : Act.DECISION].sum() + chances[act]) / 2
    if chance < (bar if act in (Act.TASK, Act.RECAP) else _BAR_BRISK):
        return Reading(Act.NOTHING)
    return Reading(act, is_sure=bool(chance >= max(bar, _SURE)))
