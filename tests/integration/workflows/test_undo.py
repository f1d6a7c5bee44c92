"""Undo on a real worker."""

import os
import signal

import pytest

from skillrail import Refusal
from skillrail.runs.undo import preview
from tests.cluster import until
from tests.flows import ACT, act, states, undo


def test_a_failure_is_undone_newest_first_and_a_retry_does_it_afresh(flows, receiver):
    receiver.close_gate("a")
    run = flows.start(
        act("a", undo=undo("a")),
        act("b", undo=undo("b"), needs=[]),
        act("mail"),
        act("ship", given={"fails": 1}, needs=["a", "mail"]),
        on_failure="undo",
    )
    until(lambda: receiver.effects["mail"])
    receiver.open_gates()
    assert run.wait(60).error["message"] == "ship is refused."
    assert [of for of in receiver.requests if "undo" in of] == ["undo a", "undo b"]
    assert [states(run)[id] for id in ("a", "b", "mail")] == ["undone", "undone", "succeeded"]
    assert flows.client.retry(run.id).wait(60).state == "succeeded"
    assert flows.effects == {"a": 2, "b": 2, "mail": 1, "ship": 1, "undo a": 1, "undo b": 1}


def test_an_undo_takes_its_inputs_by_name_and_has_its_own_dead_letter(flows):
    code = """
        from skillrail import SkillError
        def run(params, ctx):
            if ctx.attempt == 1:
                raise SkillError("The bank is closed.")
            return params
    """
    fields = {"properties": {"last": {}, "of": {}}, "additionalProperties": False}
    flows.cluster.add_skill("refund", code, input_schema=fields)
    run = flows.reach(flows.start(act("a", undo="refund"), {"wait_for": "never"}), "sleeping")
    [undoing] = preview(flows.record(run))
    assert (undoing.step, undoing.skill, undoing.input) == ("a", "refund", {"of": "a", "last": "a"})
    assert flows.client.cancel(run.id).wait(60).state == "dead_lettered"
    [letter] = flows.client.dead_letters(run_id=run.id)
    assert (letter["step"], letter["reason"]) == ("a:undo", "undo_failed")
    run = flows.client.retry(run.id).wait(60)
    assert (run.state, run.steps[-1]["result"]) == ("cancelled", undoing.input)


def test_a_failed_run_is_undone_by_a_cancel_unless_it_says_not_to(flows):
    run = flows.start(act("a", undo=undo("a")), act("b", given={"fails": 1})).wait(60)
    assert (run.state, flows.effects) == ("failed", {"a": 1})
    assert states(flows.client.cancel(run.id).wait(60))["a"] == "undone"
    run = flows.start(act("c", undo=undo("c")), act("d", approval=True)).wait(60)
    assert flows.client.reject(run.id, undo=False).state == "cancelled"
    assert flows.effects == {"a": 1, "undo a": 1, "c": 1}
    assert states(flows.client.cancel(run.id).wait(60))["c"] == "undone"


def test_no_retry_builds_on_a_step_whose_undo_is_in_doubt(flows, receiver):
    receiver.close_gate("after undo b")
    steps = act("a", undo=undo("a")), act("b", undo=undo("b")), act("c", given={"fails": 1})
    run = flows.start(*steps, on_failure="undo")
    os.kill(flows.arrival("after undo b", "undo b"), signal.SIGKILL)
    assert run.wait(60).state == "dead_lettered"
    flows.client.cancel(run.id, undo=False)
    with pytest.raises(Refusal, match="may or may not have been undone"):
        flows.client.retry(run.id, force=True)
    assert flows.client.cancel(run.id).state == "dead_lettered"
    assert flows.client.dead_letters(run_id=run.id)[0]["step"] == "b:undo"
    assert flows.client.resolve(run.id, {}).wait(60).state == "cancelled"
    assert flows.client.retry(run.id).wait(60).state == "succeeded"
    assert flows.effects == {"a": 2, "b": 2, "c": 1, "undo a": 1, "undo b": 1}


def test_a_keyed_step_of_a_cancelled_run_goes_again_only_by_force(flows):
    code = "from skillrail import TransientError\ndef run(): raise TransientError('Cut off.')"
    flows.cluster.add_skill("cut_off", code, idempotent="keyed")
    run = flows.start(act("a", use="cut_off", undo=undo("a"), backoff="1h"))
    until(lambda: states(flows.client.get(run.id))["a"] == "retrying")
    assert flows.client.cancel(run.id).state == "dead_lettered"
    with pytest.raises(Refusal, match="taken effect"):
        flows.client.retry(run.id)


def test_a_step_that_is_running_at_a_cancel_is_undone_if_it_finishes(flows, receiver):
    receiver.close_gate("after a")
    run = flows.start(act("a", undo=undo("a")), act("b"))
    flows.arrival("after a", "a")
    assert flows.client.cancel(run.id).state == "running"
    receiver.open_gates()
    assert (run.wait(60).state, flows.effects) == ("cancelled", {"a": 1, "undo a": 1})


def test_a_step_in_doubt_holds_the_undo_up_until_it_is_settled(flows, receiver):
    receiver.close_gate("after b")
    run = flows.start(act("a", undo=undo("a")), act("b", undo=undo("b")))
    os.kill(flows.arrival("after b", "b"), signal.SIGKILL)
    assert run.wait(60).state == "dead_lettered"
    assert flows.client.discard(run.id).error["code"] == "OUTCOME_UNKNOWN"
    assert flows.client.resolve(run.id, {}).wait(60).state == "cancelled"
    assert list(receiver.requests) == ["a", "b", "undo b", "undo a"]


def test_an_undo_that_would_be_denied_is_refused_before_its_step_runs(flows):
    flows.cluster.add_skill("guarded", ACT, required_permissions=["refunds"])
    inner = flows.define(act("a", undo="guarded"))
    client = flows.cluster.new_client(SKILLRAIL_PERMISSIONS="other")
    with pytest.raises(Refusal, match="guarded needs the permission refunds"):
        client.submit(skills=[flows.define({"use": inner, "for_each": [1]})])


def test_an_upgrade_mends_an_undo_that_is_stuck(flows):
    flows.cluster.add_skill("release", "def run(params): 1 / 0", idempotent=True)
    each = act("a", for_each=[1, 2], given={"n": "$item"}, undo="release", max_parallel=1)
    run = flows.start(each, act("b", given={"fails": 1}), on_failure="undo").wait(60)
    assert (run.state, states(run)["a[1]:undo"]) == ("dead_lettered", "dead_lettered")
    flows.cluster.add_skill("release", "def run(p): return {'n': p['n']}", version="2.0.0")
    run = flows.client.retry(run.id, upgrade=True, force=True).wait(60)
    assert (run.state, states(run)["a"]) == ("failed", "undone")
    assert [step["result"] for step in run.steps[-2:]] == [{"n": 2}, {"n": 1}]
