"""The failure table of docs/promise.md."""

import pytest

from skillrail import DataError, SkillError, TransientError
from skillrail.catalog.manifest import DEFAULT_MAX_RETRIES
from skillrail.catalog.workflow.contract import Contract, Fallback
from skillrail.engine.failures import DeadLetter, FailRun, Failure, FallBack, Kind, Retry, decide

SPARE = Contract(name="spare", version="1")
FAILURES = {
    "transient": Failure(Kind.TRANSIENT, TransientError("x"), True),
    "not applied": Failure(Kind.TRANSIENT, TransientError("x", applied=False), False),
    "data": Failure(Kind.DATA, DataError("x"), False),
    "empty": Failure(Kind.EMPTY, DataError("x"), True),
    "business": Failure(Kind.BUSINESS, SkillError("x"), False),
    "rejected": Failure(Kind.REJECTED, SkillError("x"), False),
    "defect": Failure(Kind.DEFECT, SkillError("x"), True),
}

# What happens with retries left, with none left and a fallback, and with neither.
TABLE = """
transient   | True  | retry   fallback  exhausted
transient   | keyed | retry   exhausted exhausted
transient   | False | unknown unknown   unknown
not applied | True  | retry   fallback  exhausted
not applied | keyed | retry   fallback  exhausted
not applied | False | retry   fallback  exhausted
data        | True  | fail    fallback  fail
data        | keyed | fail    fallback  fail
data        | False | fail    fallback  fail
empty       | True  | fail    fallback  fail
empty       | keyed | fail    fail      fail
empty       | False | unknown unknown   unknown
business    | True  | fail    fail      fail
business    | keyed | fail    fail      fail
business    | False | fail    fail      fail
rejected    | True  | fail    fail      fail
rejected    | keyed | fail    fail      fail
rejected    | False | fail    fail      fail
defect      | True  | fail    fail      fail
defect      | keyed | fail    fail      fail
defect      | False | unknown unknown   unknown
"""


def contract(idempotent, *triggers):
    fallbacks = [Fallback(when=when, then=SPARE) for when in triggers]
    return Contract(name="a", version="1", idempotent=idempotent, fallbacks=fallbacks)


def word(decision):
    if isinstance(decision, DeadLetter):
        return decision.reason.split("_")[1]
    return {Retry: "retry", FallBack: "fallback", FailRun: "fail"}[type(decision)]


@pytest.mark.parametrize("row", TABLE.strip().splitlines())
def test_the_table(row):
    name, kind, expected = (cell.strip() for cell in row.split("|"))
    idempotent = {"True": True, "False": False}.get(kind, kind)
    cases = [(2, ()), (3, ("transient", "data")), (3, ())]
    decisions = [decide(contract(idempotent, *when), FAILURES[name], n, False) for n, when in cases]
    assert list(map(word, decisions)) == expected.split()


def test_a_keyed_step_does_not_fall_back_after_any_attempt_that_may_have_applied():
    decision = decide(contract("keyed", "transient"), FAILURES["not applied"], 3, True)
    assert decision == DeadLetter("retries_exhausted")


def test_a_fallback_is_chosen_by_code_or_by_class():
    down = Failure(Kind.DATA, DataError("x", code="TRACKER_DOWN"), False)
    assert decide(contract(True, "TRACKER_DOWN"), down, 1, False) == FallBack(SPARE)
    assert decide(contract(True, "OTHER", "transient"), down, 1, False) == FailRun()


def test_backoff_doubles_with_jitter_up_to_a_cap_unless_the_service_names_a_time():
    patient = contract(True).model_copy(update={"max_retries": 5000})
    for tries, ceiling in [(1, 1), (2, 2), (4, 8), (5000, 300)]:
        delays = {decide(patient, FAILURES["transient"], tries, False).delay for _ in range(20)}
        assert len(delays) > 1 and all(ceiling / 2 <= delay <= ceiling for delay in delays)
    told = Failure(Kind.TRANSIENT, TransientError("x", retry_after=42), True)
    assert decide(patient, told, 1, False) == Retry(42)


def test_the_default_retries_ride_out_half_a_minute():
    skill = Contract(name="a", version="1", idempotent=True, max_retries=DEFAULT_MAX_RETRIES)
    down = Failure(Kind.TRANSIENT, TransientError("Restarting."), may_have_applied=False)
    waits = [decide(skill, down, n + 1, False).delay for n in range(DEFAULT_MAX_RETRIES)]
    assert 35 < sum(waits) < 60
