"""Trains the model that finds tasks: `python -m training.actions`."""

import random
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from _shared.segments import Segment
from benchmarks.reference import reference_meetings
from extract_actions.draft.features import (
    Matrix,
    context,
    far_words,
    near_words,
    own_words,
    places,
    wording,
)
from extract_actions.draft.model import WEIGHTS, Linear, Model, softmax
from extract_actions.draft.names import Names
from extract_actions.draft.sentences import Act, Piece, Sentence, read_sentence, read_sentences
from extract_actions.speech import fluent

from .corpus import Meeting, read_examples, read_meetings
from .weights import Vectors, save

WRITTEN = ("english", "chinese")
FOLDS = 4
#: How many of AMI's sentences, far from any action or decision, serve as examples of chatter.
CHATTER = 3000
#: Their weight is low because AMI labels only what reached its summaries.
CHATTER_WEIGHT = 0.3
NEIGHBOUR_WEIGHT = 0.7


@dataclass
class Labelled:
    sentences: list[Sentence]
    acts: list[Act]


#: Features, label and weight.
Example = tuple[set[str], Act, float]


def common_words(meetings: Sequence[Meeting]) -> frozenset[str]:
    texts = [u["text"] for meeting in meetings for u in meeting["utterances"]]
    texts += [text for text, _ in read_examples()]
    return frozenset(word for text in texts for word in re.findall(r"\b[a-z]{2,}\b", text))


def label(meeting: Meeting, common: Collection[str]) -> Labelled:
    """A sentence takes the tag written after it; in AMI, the label of its utterances."""
    segments = [Segment.model_validate(utterance) for utterance in meeting["utterances"]]
    index = {id(segment): at for at, segment in enumerate(segments)}
    linked = {
        at: act
        for key, act in (("decisions", Act.DECISION), ("actions", Act.TASK))
        for item in meeting[key]
        for at in item["evidence"]
    }

    def act_of(piece: Piece) -> Act:
        at = index[id(piece.segment)]
        if (tags := meeting["utterances"][at].get("acts")) is None:
            return linked.get(at, Act.NOTHING)
        return next((act for text, act in tags if text.endswith(piece.text)), Act.NOTHING)

    today = date.fromisoformat(meeting["date"] or "2005-01-03")
    sentences = read_sentences(segments, today, Names(segments, common))
    return Labelled(sentences, [max(map(act_of, sentence.pieces)) for sentence in sentences])


def lone_examples(common: Collection[str], ami: Sequence[Labelled]) -> list[Example]:
    names, examples = Names([], common), []
    for text, act in read_examples():
        sentence = Sentence(0, [Piece(Segment(text=text), text)], fluent(text))
        examples.append((wording(read_sentence(sentence, date(2026, 6, 1), names)), act, 1.0))
    chatter = [
        sentence
        for meeting in ami
        for at, sentence in enumerate(meeting.sentences[: len(meeting.sentences) * 8 // 10])
        if not any(meeting.acts[max(0, at - 5) : at + 6]) and len(sentence.words) > 4
    ]
    sampled = random.Random(0).sample(chatter, CHATTER)
    return examples + [(wording(sentence), Act.NOTHING, CHATTER_WEIGHT) for sentence in sampled]


def fit_alone(meetings: Sequence[Labelled], lone: Sequence[Example]) -> tuple[Linear, Matrix]:
    said = [
        (wording(s), a, 1.0) for m in meetings for s, a in zip(m.sentences, m.acts, strict=True)
    ]
    samples, acts, weights = zip(*lone, *said, strict=True)
    vectors = Vectors(samples, fewest=2)
    fitted = LogisticRegression(C=20, max_iter=200, tol=2e-4).fit(vectors.rows, acts, weights)
    return vectors.linear(fitted.coef_.T), fitted.intercept_


def fit_in_context(meetings: Sequence[Labelled], lone: Sequence[Example]) -> Matrix:
    """Fitted on readings of meetings that the first model has not seen, as in use."""
    rows, acts = [], []
    for fold in range(FOLDS):
        alone, bias = fit_alone([m for at, m in enumerate(meetings) if at % FOLDS != fold], lone)
        for meeting in meetings[fold::FOLDS]:
            chances = softmax(alone.scores(map(wording, meeting.sentences)) + bias)
            rows.append(context(meeting.sentences, chances))
            acts += meeting.acts
    fitted = LogisticRegression(C=1, max_iter=1000).fit(np.vstack(rows), acts)
    return np.vstack([fitted.coef_.T, fitted.intercept_])


def fit_unscripted(ami: Sequence[Labelled]) -> tuple[Linear, Linear, Linear, Matrix]:
    own, near, far = (
        Vectors((each for meeting in ami for each in view(meeting.sentences)), fewest)
        for view, fewest in ((own_words, 8), (near_words, 8), (far_words, 30))
    )
    where = np.vstack([places(len(meeting.sentences)) for meeting in ami])
    blocks = [own.rows, near.rows * NEIGHBOUR_WEIGHT, far.rows * NEIGHBOUR_WEIGHT, where]
    rows = sparse.hstack(blocks).tocsr()
    acts = np.concatenate([meeting.acts for meeting in ami])
    labels = acts == Act.TASK
    # The neighbour of a labelled sentence is often its other half, so it is no counterexample.
    clear = labels | ~(np.roll(labels, 1) | np.roll(labels, -1))
    model = LogisticRegression(C=0.75, class_weight="balanced", solver="liblinear", tol=1e-3)
    model.fit(rows[clear], labels[clear])
    edges = np.cumsum([block.shape[1] for block in blocks[:-1]])
    by_own, by_near, by_far, by_place = np.split(model.coef_.T, edges)
    return (
        own.linear(by_own),
        near.linear(by_near * NEIGHBOUR_WEIGHT),
        far.linear(by_far * NEIGHBOUR_WEIGHT),
        by_place + model.intercept_,  # a sentence's bands sum to one, so they can carry the bias
    )


def main() -> None:
    written, spoken = read_meetings(*WRITTEN), reference_meetings("ami/train")
    common = common_words([*written, *spoken])
    meetings, ami = ([label(meeting, common) for meeting in each] for each in (written, spoken))
    lone = lone_examples(common, ami)
    in_context = fit_in_context(meetings, lone)
    alone, bias = fit_alone(meetings, lone)
    own, near, far, place = fit_unscripted(ami)
    save(Model(alone, bias, in_context, own, near, far, place, common), WEIGHTS)


if __name__ == "__main__":
    main()
