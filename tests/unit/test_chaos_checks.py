"""Each check of the chaos run can fail."""

import pytest

from benchmarks.chaos_limits import Turn, bursts, overlaps
from benchmarks.chaos_workflows import CHECKS, violations

LINE = {"read": 0, "ticket": 1, "post": 4, "mail": 5}
UNDONE = {"read": 0, "ticket": 1, "post": 2, "undo-post": 3, "undo-ticket": 4}
GOT, NOTHING = {"received": True, "data": {"n": 7}}, {"received": False, "data": None}


def ended(state="succeeded", **results):
    steps = [{"id": id, "result": result} for id, result in results.items()]
    return {"state": state, "finished_at": state != "sleeping", "steps": steps}


def without(times, name):
    return {key: time for key, time in times.items() if key != name}


CASES = [
    (None, "graph", ended(), LINE, {"read": 2}),
    (None, "sleep", ended(), LINE, {}),
    (None, "signal", ended(first=GOT, second=NOTHING), LINE, {}),
    (None, "failure", ended("failed"), UNDONE, {}),
    (None, "cancel", ended("cancelled"), {"read": 0}, {}),
    ("lost", "chain", None, {}, {}),
    ("lost", "chain", ended(), without(LINE, "post"), {}),
    ("lost", "chain", ended("failed"), LINE, {}),
    ("doubled", "chain", ended(), LINE, {"post": 2}),
    ("doubled", "failure", ended("failed"), UNDONE, {"undo-post": 2}),
    ("doubled", "signal", ended(first=GOT, second=GOT), LINE, {}),
    ("stuck", "sleep", ended("sleeping"), {"read": 0}, {}),
    ("out of order", "graph", ended(), LINE | {"mail": 3}, {}),
    ("out of order", "sleep", ended(), LINE | {"post": 2}, {}),
    ("lost signals", "signal", ended(first=NOTHING, second=NOTHING), LINE, {}),
    ("wrong undos", "failure", ended("failed"), UNDONE | {"undo-mail": 2.5}, {}),
    ("wrong undos", "cancel", ended("cancelled"), UNDONE | {"post": 9}, {}),
    ("missed undos", "cancel", ended("cancelled"), without(UNDONE, "undo-post"), {}),
]


@pytest.mark.parametrize(("check", "shape", "run", "times", "repeats"), CASES)
def test_the_evidence_fails_just_its_check(check, shape, run, times, repeats):
    found = violations(shape, 7, run, dict.fromkeys(times, 1) | repeats, times)
    assert list(found) == ([check] if check else [])


def test_every_check_has_a_case():
    assert {case[0] for case in CASES} == {None, *CHECKS}


def test_an_overlap_and_a_burst_are_found():
    first, second = Turn(0, 1, "one_each", 7), Turn(0.9, 2, "one_each", 7)
    assert overlaps([first, Turn(0.5, 3, "one_each", 8), second]) == [second]
    assert overlaps([first, Turn(1.1, 2, "one_each", 7)]) == []
    assert len(bursts([Turn(n / 10, 9, "paced", 0) for n in range(7)])) == 1
    assert bursts([Turn(n / 2, 9, "paced", 0) for n in range(20)]) == []
