"""Trains the models behind summaries and likely decisions.

python -m training.minutes
python -m training.minutes --cross-validate
"""

import argparse
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import product
from statistics import mean

import numpy as np
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from _shared.segments import Segment
from _shared.spoken_language import is_chinese
from benchmarks.minutes_scoring import pk, rouge, score_minutes
from benchmarks.reference import reference_meetings
from extract_actions.draft import draft_minutes
from extract_actions.draft.boundaries import Tuning, topic_starts
from extract_actions.draft.features import Matrix
from extract_actions.draft.likely import is_candidate, plan_cues, plan_words
from extract_actions.draft.model import Linear
from extract_actions.draft.prose import form_of
from extract_actions.draft.remarks import remark_of
from extract_actions.draft.scorers import SCORERS, Scorers
from extract_actions.draft.talk import Talk, read_talk

from .corpus import Meeting, read_meetings
from .weights import Vectors, save

#: The words count for this much beside the cues, which carry over better.
WORDS_WEIGHT = 1.2
#: A Chinese remark counts as prose if a person's summary shares so many of its character pairs.
KEPT = 0.25
TUNINGS = [Tuning(*each) for each in product((0.3,), (1.2, 1.5, 1.8), (0.4, 0.8))]


@dataclass
class Labelled:
    meeting: Meeting
    talk: Talk
    #: The index of each sentence's utterance.
    utterances: list[int]
    #: ICSI's series, or every other meeting of VCSum, whose subjects all differ.
    fold: bool


def read(name: str) -> Iterator[Labelled]:
    for number, meeting in enumerate(reference_meetings(name)):
        segments = [Segment.model_validate(utterance) for utterance in meeting["utterances"]]
        talk = read_talk(segments, date(2001, 1, 1))
        index = {id(segment): at for at, segment in enumerate(segments)}
        utterances = [index[id(sentence.source.segment)] for sentence in talk.sentences]
        fold = number % 2 == 0 if meeting["language"] == "zh" else meeting["id"].startswith("Bro")
        yield Labelled(meeting, talk, utterances, fold)


def written_in(meeting: Meeting) -> list[str]:
    texts = [meeting["summary"], *(topic.get("summary") for topic in meeting.get("topics") or ())]
    texts += [decision["text"] for decision in meeting["decisions"] or ()]
    # VCSum's summaries are one long sentence each, so they are cut to the length of remarks.
    pattern = r"(?:[^，。；]+[，；]){0,2}[^，。；]+" if meeting["language"] == "zh" else r"\w[^.]+"
    stop = "。" if meeting["language"] == "zh" else "."
    return [part + stop for text in texts for part in re.findall(pattern, text or "")]


def fit_prose(meetings: Sequence[Labelled], more: Sequence[str]) -> Linear:
    """Tells what people wrote, and `more` fluent sentences, from remarks as they were spoken."""
    written = list(more)
    spoken: list[str] = []
    for each in meetings:
        summaries = written_in(each.meeting)
        written += summaries
        for sentence in each.talk.sentences:
            if remark := remark_of(sentence, None):
                is_kept = is_chinese(remark.said) and any(
                    rouge(text, remark.said, 2) > KEPT
                    for text in summaries
                    if remark.said[2:4] in text
                )
                (written if is_kept else spoken).append(remark.said)
    vectors = Vectors(map(form_of, [*written, *spoken]), fewest=5)
    labels = [True] * len(written) + [False] * len(spoken)
    model = LogisticRegression(C=1, class_weight="balanced", solver="liblinear")
    return vectors.linear(model.fit(vectors.rows, labels).coef_.T)


def fit_plans(meetings: Sequence[Labelled]) -> tuple[Linear, Matrix]:
    words, cues, weights = [], [], []
    for each in meetings:
        sentences = each.talk.sentences
        # A decision with much evidence should not outweigh the others.
        linked = {
            at: len(decision["evidence"]) ** -0.7
            for decision in each.meeting["decisions"]
            for at in decision["evidence"]
        }
        rows = zip(
            sentences, each.utterances, plan_words(sentences), plan_cues(sentences), strict=True
        )
        for sentence, at, its_words, its_cues in rows:
            if is_candidate(sentence) and (at in linked or not {at - 1, at + 1} & linked.keys()):
                words.append(its_words)
                cues.append(its_cues)
                weights.append(linked.get(at, 0))
    vectors, share = Vectors(words, fewest=5), np.array(weights)
    balanced = np.where(share > 0, share / share.sum() * (share == 0).sum(), 1) / 2
    model = LogisticRegression(C=0.05, solver="liblinear", fit_intercept=False)
    model.fit(sparse.hstack([vectors.rows * WORDS_WEIGHT, np.array(cues)]), share > 0, balanced)
    by_word, by_cue = np.split(model.coef_[0], [vectors.rows.shape[1]])
    return vectors.linear(by_word * WORDS_WEIGHT), by_cue


def fit(icsi: Sequence[Labelled], vcsum: Sequence[Labelled]) -> Scorers:
    scripted = [
        sentence
        for meeting in read_meetings("english", "chinese")
        for utterance in meeting["utterances"]
        for sentence in re.findall(r"\w[^.?!。？！]{14,}[.。]", utterance["text"])
    ]
    ami = [text for meeting in reference_meetings("ami/train") for text in written_in(meeting)]
    english = fit_prose(icsi, [*ami[::3], *(text for text in scripted if not is_chinese(text))])
    return Scorers(english, fit_prose(vcsum, list(filter(is_chinese, scripted))), *fit_plans(icsi))


def topic_error(each: Labelled, tuning: Tuning) -> float:
    starts = [each.utterances[at] for at in topic_starts(each.talk.sentences, tuning=tuning)]
    return pk([topic["start"] for topic in each.meeting["topics"]], starts, len(each.talk.segments))


def cross_validate(sets: dict[str, list[Labelled]]) -> None:
    """Each half is scored with the models fitted, and the topics tuned, on the other."""
    fitted = {
        fold: fit(*([each for each in meetings if each.fold != fold] for meetings in sets.values()))
        for fold in (False, True)
    }
    for name, meetings in sets.items():
        results = [
            (m.meeting, draft_minutes(m.talk, fitted[m.fold]).model_dump()) for m in meetings
        ]
        errors = [
            (each.fold, [topic_error(each, tuning) for tuning in TUNINGS])
            for each in meetings
            if each.meeting["topics"]
        ]
        best = {
            fold: np.mean([row for other, row in errors if other != fold], axis=0).argmin()
            for fold in fitted
        }
        scores = score_minutes(results) | {"Pk": mean(row[best[fold]] for fold, row in errors)}
        print(f"{name}: " + ", ".join(f"{key} {value:.3f}" for key, value in scores.items()))


def main() -> None:
    parser = argparse.ArgumentParser(description="Trains the summaries' and decisions' models.")
    parser.add_argument("--cross-validate", action="store_true", help="only print scores")
    only_scores = parser.parse_args().cross_validate
    sets = {name: list(read(f"{name}/dev")) for name in ("icsi", "vcsum")}
    if only_scores:
        cross_validate(sets)
    else:
        save(fit(*sets.values()), SCORERS)


if __name__ == "__main__":
    main()
