"""Scores minutes against labelled meetings, as each reference set's own notes define it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment

Json = Mapping[str, Any]
#: A labelled meeting, and the minutes made of it.
Result = tuple[Json, Json]

_OUTPUT_KEY = {"actions": "action_items", "decisions": "decisions"}


def pairs(meeting: Json, minutes: Json, kind: str) -> list[tuple[Json, Json]]:
    """The most pairs of a labelled item and a found one whose quote lies in its evidence."""
    gold, found = meeting[kind], minutes[_OUTPUT_KEY[kind]]
    fits = np.zeros((len(gold), len(found)))
    for row, item in enumerate(gold):
        texts = [meeting["utterances"][at]["text"] for at in item["evidence"]]
        fits[row] = [any(each["quote"] in text for text in texts) for each in found]
    best = zip(*linear_sum_assignment(fits, maximize=True), strict=True)
    return [(gold[row], found[column]) for row, column in best if fits[row, column]]


def score_written(results: Iterable[Result]) -> dict[str, float]:
    n: Counter[str] = Counter()
    for meeting, minutes in results:
        for kind, key in _OUTPUT_KEY.items():
            n[kind] += len(meeting[kind])
            n[f"found {kind}"] += len(minutes[key])
            n[f"right {kind}"] += len(pairs(meeting, minutes, kind))
        for gold, found in pairs(meeting, minutes, "actions"):
            n.update(field for field in ("owner", "deadline") if gold[field] == found[field])
    precision = _share(n["right actions"], n["found actions"])
    recall = _share(n["right actions"], n["actions"])
    return {
        "actions": n["actions"],
        "precision": precision,
        "recall": recall,
        "action F1": _f1(precision, recall),
        "owners": _share(n["owner"], n["right actions"]),
        "deadlines": _share(n["deadline"], n["right actions"]),
        "decision F1": _share(2 * n["right decisions"], n["decisions"] + n["found decisions"]),
    }


def score_spoken(results: Sequence[Result]) -> dict[str, float]:
    """AMI's item level: a found utterance counts within one index of an item's evidence."""
    actions, precision, recall = _near_evidence(results, "actions")
    return {
        "actions": actions,
        "precision": precision,
        "recall": recall,
        "action F1": _f1(precision, recall),
        "decision F1": _f1(*_near_evidence(results, "decisions")[1:]),
    }


def _near_evidence(results: Sequence[Result], kind: str) -> tuple[int, float, float]:
    n: Counter[str] = Counter()
    for meeting, minutes in results:
        likely = minutes.get("likely_decisions", []) if kind == "decisions" else []
        found = {_utterance(meeting, item) for item in (*minutes[_OUTPUT_KEY[kind]], *likely)}
        evidence = [item["evidence"] for item in meeting[kind] if item["evidence"]]
        near = [{at + step for at in each for step in (-1, 0, 1)} for each in evidence]
        n["items"] += len(near)
        n["recalled"] += sum(bool(found & each) for each in near)
        n["found"] += len(found)
        n["right"] += len(found & set().union(*near))
    return n["items"], _share(n["right"], n["found"]), _share(n["recalled"], n["items"])


def _utterance(meeting: Json, item: Json) -> int:
    return next(
        at
        for at, utterance in enumerate(meeting["utterances"])
        if utterance["start"] == item["start"] and item["quote"] in utterance["text"]
    )


def _share(part: int, whole: int) -> float:
    return part / whole if whole else 0.0


def _f1(precision: float, recall: float) -> float:
    return 2 * precision * recall / (precision + recall) if precision + recall else 0.0
