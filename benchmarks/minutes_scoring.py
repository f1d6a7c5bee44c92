"""Scores topics, summaries and decisions, as the notes of ICSI and VCSum define it."""

import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import accumulate
from statistics import mean

from benchmarks.actions_scoring import Json, Result

_LONGEST_QUOTE = 400
_GRADES = ("decisions", "likely_decisions")


def score_minutes(results: Sequence[Result]) -> dict[str, float]:
    divided = [(meeting, minutes) for meeting, minutes in results if meeting["topics"]]
    errors = [
        pk(
            [t["start"] for t in m["topics"]],
            topic_starts(m, found["topics"]),
            len(m["utterances"]),
        )
        for m, found in divided
    ]
    scores = {"Pk": mean(errors)} if errors else {}
    for n in (1, 2) if divided else ():
        scores[f"ROUGE-{n}"] = mean(
            rouge(m["summary"], found["summary"], n) for m, found in divided
        )
    if results[0][0]["decisions"] is not None:
        names = ("decision precision", "recall", "F1")
        scores |= zip(names, score_decisions(results, _GRADES), strict=True)
    for key in ("topics", *_GRADES):
        scores[f"{key} a meeting"] = mean(len(minutes[key]) for _, minutes in results)
    return scores


def pk(labelled: Sequence[int], found: Sequence[int], count: int) -> float:
    """Each list holds the first utterance of every topic. The first is no boundary."""
    gap = max(1, round(count / len(labelled) / 2))

    def parts(starts: Sequence[int], at: int) -> bool:
        return bisect_right(starts, at, lo=1) != bisect_right(starts, at + gap, lo=1)

    pairs = range(count - gap)
    return sum(parts(labelled, at) != parts(found or [0], at) for at in pairs) / len(pairs)


def topic_starts(meeting: Json, topics: Iterable[Json]) -> list[int]:
    """Each topic begins after the last, where its quote is: of several, the nearest in time."""
    said, starts = meeting["utterances"], [-1]
    for topic in topics:
        places = [
            (abs((said[at]["start"] or 0) - (topic["start"] or 0)), at)
            for at in range(starts[-1] + 1, len(said))
            if topic["quote"] in said[at]["text"]
        ]
        starts += [min(places)[1]] if places else []
    return starts[1:]


def rouge(reference: str, written: str, n: int) -> float:
    def runs(text: str) -> Counter[tuple[str, ...]]:
        tokens = re.findall(r"[\u4e00-\u9fff]|[a-z0-9]+", text.lower())
        return Counter(zip(*(tokens[at:] for at in range(n)), strict=False))

    wanted, got = runs(reference), runs(written)
    return 2 * (wanted & got).total() / (wanted.total() + got.total())


def score_decisions(results: Iterable[Result], grades: Sequence[str]) -> tuple[float, float, float]:
    """Precision, recall and F1. An item is right within one utterance of a decision's evidence."""
    n: Counter[str] = Counter()
    for meeting, minutes in results:
        evidence = [item["evidence"] for item in meeting["decisions"] if item["evidence"]]
        near = [{at + step for at in each for step in (-1, 0, 1)} for each in evidence]
        spans = _spans(meeting, [item["quote"] for grade in grades for item in minutes[grade]])
        n["found"] += len(spans)
        n["right"] += sum(any(span & each for each in near) for span in set(spans))
        n["labelled"] += len(near)
        n["recalled"] += sum(any(span & each for span in spans) for each in near)
    precision, recall = n["right"] / (n["found"] or 1), n["recalled"] / (n["labelled"] or 1)
    return precision, recall, 2 * precision * recall / (precision + recall or 1)


def _spans(meeting: Json, quotes: Iterable[str]) -> list[frozenset[int]]:
    """The utterances that the first occurrence of each quote covers."""
    texts = [utterance["text"] for utterance in meeting["utterances"]]
    whole, ends = " ".join(texts), list(accumulate(len(text) + 1 for text in texts))
    places = [(whole.find(quote), min(len(quote), _LONGEST_QUOTE)) for quote in quotes]
    return [
        frozenset(range(bisect_right(ends, at), bisect_right(ends, at + length - 1) + 1))
        for at, length in places
    ]
