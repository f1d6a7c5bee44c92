"""Waits, retries and undo on a sandbox's clock. test_parity.py compares them with a worker's."""

import json
from datetime import UTC, datetime, timedelta

import pytest

from skillrail import Refusal, SkillError, Snooze, TransientError
from skillrail.testing import Sandbox

START = datetime(2027, 1, 4, 9, tzinfo=UTC)
CHARGE = """
def run(params, ctx): return {"key": ctx.idempotency_key}
def reconcile(params, ctx): return {"key": "found"}
"""
ORDER = [
    {"use": "charge", "undo": "refund", "max_retries": 8, "backoff": "30s", "max_backoff": "1h"},
    {"id": "stock", "use": "echo", "needs": [], "undo": "echo"},
    {
        "wait_for": "packed",
        "timeout": "3d",
        "needs": ["charge", "stock"],
        "schema": {"type": "object"},
    },
    {"id": "chase", "use": "echo", "unless": "$steps.packed.received"},
    {"sleep": "1h"},
    {"id": "notify", "use": "echo", "approval": True, "approval_timeout": "2d"},
]


@pytest.fixture
def sandbox_of(folders):
    folders.add("charge", CHARGE), folders.add("refund"), folders.add("echo")

    def make(steps=ORDER, **options):
        folder = folders.add("flow", main_workflow=steps, on_failure="undo")
        return Sandbox(folder, now=START, builtin_skills=False, timezone="UTC", **options)

    return make


def test_an_order_goes_through_its_waits(sandbox_of):
    sandbox = sandbox_of()
    run = sandbox.start()
    assert (run.state, run.waiting_for) == ("sleeping", {"packed": "signal"})
    assert run.steps["packed"].due_at == START + timedelta(3)
    with pytest.raises(Refusal, match="does not fit"):
        run.signal("packed", "yes")
    assert run.signal("packed", {}, key="k").states["chase"] == "skipped"
    sandbox.advance("59m")
    assert run.waiting_for == {"sleep": "time"}
    sandbox.advance("2027-01-04T10:00")
    assert run.approve(inputs={"note": "Hi"}).output["note"] == "Hi"
    run.signal("packed", {}, key="k")
    with pytest.raises(Refusal, match="has ended"):
        run.signal("packed", {})


def test_one_move_of_the_clock_fires_each_timer_at_its_own_time(sandbox_of):
    sandbox = sandbox_of()
    run = sandbox.start()
    sandbox.advance("30d")
    assert (run.state, run.error["code"]) == ("cancelled", "REJECTED")
    late = START + timedelta(5, hours=1)
    assert [(call.step, call.at) for call in run.calls[2:]] == [
        ("chase", START + timedelta(3)),
        ("stock:undo", late),
        ("charge:undo", late),
    ]
    assert run.undone == ["stock", "charge"]
    assert run.calls[-1].input == run.steps["charge"].output
    with pytest.raises(ValueError, match="cannot go back"):
        sandbox.advance(START)


def test_a_step_backs_off_and_gives_up(sandbox_of):
    sandbox = sandbox_of()
    sandbox.fail("charge", transient=True)
    run = sandbox.start()
    assert (run.state, run.waiting_for) == ("running", {"charge": "retry"})
    assert (run.wait().state, run.steps["charge"].attempts, run.undone) == ("failed", 9, ["stock"])
    assert timedelta(hours=1) < sandbox.now - START < timedelta(hours=3)


def test_a_failure_can_be_arranged_for_a_few_attempts_or_one_item(sandbox_of):
    sandbox = sandbox_of([{"use": "charge", "for_each": [1, 2, 3], "undo": "refund"}])
    sandbox.fail("charge[1]", SkillError("No.", code="DECLINED"))
    sandbox.fail("refund", transient=True, times=2)
    run = sandbox.start().wait()
    assert (run.error["code"], run.undone) == ("DECLINED", ["charge[0]"])
    assert run.steps["charge[0]:undo"].attempts == 3
    with pytest.raises(Refusal, match="Did you mean charge"):
        sandbox.fail("chrage")


def not_there():
    raise TransientError("It is not there.", applied=False)


@pytest.mark.parametrize(
    ("fakes", "state", "calls"),
    [
        ({}, "succeeded", ["charge", "charge.reconcile"]),
        ({"charge.reconcile": not_there}, "succeeded", ["charge", "charge.reconcile", "charge"]),
        ({"charge": lambda: {}}, "dead_lettered", ["charge"]),
    ],
)
def test_a_crash_is_settled_by_reconcile_or_by_a_person(sandbox_of, fakes, state, calls):
    sandbox = sandbox_of([{"use": "charge"}], fakes=fakes)
    sandbox.crash("charge", applied=not fakes)
    run = sandbox.start().wait()
    assert (run.state, [call.skill for call in run.calls]) == (state, calls)
    if state == "dead_lettered":
        assert run.resolve(None).state == "succeeded"


def test_a_snooze_and_a_rate_limit_follow_the_clock(sandbox_of, folders):
    answers = iter([False, False, False, True])

    def poll():
        if not next(answers):
            raise Snooze("10m")

    sandbox = sandbox_of([{"use": "echo"}], fakes={"echo": poll})
    with pytest.raises(Snooze):
        sandbox.run()
    assert sandbox.start().wait().steps["echo"].attempts == 1
    assert sandbox.now == START + timedelta(minutes=20)

    code = "def run(p, ctx): ctx.throttle('k', 1, 3600)"
    sandbox = Sandbox(folders.add("limited", code, idempotent=True), builtin_skills=False)
    sandbox.run(), sandbox.run()
    run = sandbox.start()
    assert (run.waiting_for, run.wait().state) == ({"limited": "throttle"}, "succeeded")


def test_one_attempt_jumps_over_what_needs_nobody_and_is_undone(sandbox_of):
    assert sandbox_of(ORDER[:5]).run()["received"] is False
    refunds = []
    sandbox = sandbox_of(fakes={"refund": refunds.append})
    for _ in range(2):
        with pytest.raises(SkillError, match="needs approval"):
            sandbox.run()
    assert len({refund["key"] for refund in refunds}) == 2
    with pytest.raises(SkillError, match="needs the signal go"):
        sandbox_of([{"wait_for": "go"}]).run()


def test_a_call_waits_out_a_short_wait_and_refuses_a_long_one_before_any_step(folders):
    folders.add("mark", "def run(): print('marked')")
    folders.add("flow", main_workflow=[{"use": "mark"}, {"sleep": "$input.pause"}])
    short, long = (folders.command("call", "flow", "-i", f"pause={p}") for p in ("0.1s", "1h"))
    assert short.returncode == 0 and "Step sleep waits here for 0.1 s." in short.stderr
    assert json.loads(long.stdout)["error"]["code"] == "WAIT_NEEDED"
    assert "marked" in short.stderr and "marked" not in long.stderr
