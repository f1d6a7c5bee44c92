"""Sleeps, signals and other waits on a real worker."""

import time
from datetime import UTC, datetime, timedelta

import pytest

from skillrail import Refusal
from tests.cluster import until
from tests.flows import Flows, act, names, undo


def test_a_sleep_takes_a_reference_and_passes_the_last_output_on(flows):
    wake = datetime.now(UTC) + timedelta(seconds=1)
    run = flows.start(act("a"), {"sleep": "$input.until"}, inputs={"until": wake.isoformat()})
    assert run.wait(60).output["last"] == "a"
    assert datetime.now(UTC) >= wake - timedelta(milliseconds=5)
    run = flows.start(act("soon"), {"sleep": "$steps.soon.last"}).wait(60)
    assert "'soon' is not a duration" in run.error["message"]


def test_signals_are_checked_kept_and_counted_once(flows, receiver):
    receiver.close_gate("a")
    wait = {"wait_for": "paid", "schema": {"type": "object", "required": ["sum"]}}
    run = flows.start(
        act("a"),
        wait | {"id": "first"},
        wait | {"id": "second"},
        wait | {"id": "third", "timeout": 0.1},
        output={name: f"$steps.{name}" for name in ("first", "second", "third")},
    )
    send = flows.client.signal
    for name, data, code in [
        ("paid", {}, "INVALID_SIGNAL"),
        ("paid", {"sum": "x" * 70_000}, "INVALID_SIGNAL"),
        ("payd", {"sum": 0}, "UNKNOWN_SIGNAL"),
    ]:
        with pytest.raises(Refusal) as refused:
            send(run.id, name, data)
        assert refused.value.code == code
    send(run.id, "paid", {"sum": 1}, key="k"), send(run.id, "paid", {"sum": 1}, key="k")
    receiver.open_gates()
    until(lambda: [step.id for step in flows.record(run).sleepers] == ["second"])
    assert flows.client.get(run.id).state == "sleeping"
    send(run.id, "paid", {"sum": []})
    assert run.wait(60).output == {
        "first": {"received": True, "data": {"sum": 1}},
        "second": {"received": True, "data": {"sum": []}},
        "third": {"received": False, "data": None},
    }
    send(run.id, "paid", {"sum": 1}, key="k")  # a sender's repeat is still no error
    with pytest.raises(Refusal, match="has ended"):
        send(run.id, "paid", {"sum": 3})


def test_an_approval_that_times_out_is_a_rejection(flows):
    run = flows.start(act("a", undo=undo("a")), act("b", approval=True, approval_timeout=0.3))
    assert flows.reach(run, "cancelled").error["code"] == "REJECTED"
    assert flows.effects == {"a": 1, "undo a": 1}


def test_a_snooze_costs_no_attempt_and_frees_its_checkpoint(flows):
    code = """
        import time
        from skillrail import Snooze
        def run(params, ctx):
            began = ctx.checkpoint("began", time.time)
            def poll():
                if time.time() < began + 0.5:
                    raise Snooze("0.2s")
            ctx.checkpoint("poll", poll)
            return {"attempt": ctx.attempt}
    """
    flows.cluster.add_skill("polls", code, max_retries=0)
    assert flows.client.submit(skills=["polls"]).wait(60).output == {"attempt": 1}


@pytest.mark.parametrize(
    ("idempotent", "how", "state"),
    [(True, "", "sleeping"), (False, "nothing_applied=True", "sleeping"), (False, "", "running")],
)
def test_a_long_throttle_frees_its_slot_only_where_that_repeats_nothing(
    flows, idempotent, how, state
):
    name = next(names)
    code = f"def run(p, ctx): ctx.progress(1); ctx.throttle('{name}', 1, 60, {how})"
    flows.cluster.add_skill(name, code, idempotent=idempotent)
    assert flows.client.submit(skills=[name]).wait(60).state == "succeeded"
    run = flows.client.submit(skills=[name])
    until(
        lambda: (
            (step := flows.record(run).steps[name]).waits_for
            or (state == "running" and step.progress)
        )
    )
    assert flows.client.get(run.id).state == state
    flows.client.cancel(run.id)


def test_a_step_has_its_own_retry_policy(flows):
    run = flows.start(act("a", given={"busy": True}, max_retries=24, backoff="1h"))
    step = until(lambda: (step := flows.record(run).steps["a"]).due_at and step)
    assert step.due_at / 1000 - time.time() == pytest.approx(3600, abs=30)
    flows.client.cancel(run.id)


def test_waits_for_one_signal_need_one_schema(flows):
    waits = [{"id": t, "wait_for": "go", "schema": {"type": t}} for t in ("integer", "string")]
    with pytest.raises(Refusal, match="two schemas"):
        flows.start(*waits)


def test_a_run_sleeps_through_the_loss_of_every_worker_and_of_redis(cluster, receiver):
    flows = Flows(cluster, receiver)
    name = flows.define({"wait_for": "go"}, act("a"))
    run = flows.client.submit(skills=[name], inputs={"receiver": receiver.url}, delay="0.5s")
    assert (run.state, flows.record(run).sleepers[0].waits_for) == ("sleeping", "start")
    worker = cluster.start_worker("-c", "1")
    until(lambda: [step.signal_name for step in flows.record(run).sleepers] == ["go"])
    assert not flows.client._backend.store.load().is_idle
    worker.kill(), cluster.redis.kill(), cluster.redis.start()
    flows.client.signal(run.id, "go")
    cluster.start_worker("-c", "1")
    assert (run.wait(60).state, flows.effects) == ("succeeded", {"a": 1})
