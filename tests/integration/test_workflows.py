"""Branches, waits, undo and reconcile on a real worker."""

import os
import signal
import socket
import time
from datetime import UTC, datetime, timedelta
from itertools import count

import pytest

from skillrail import Refusal
from skillrail.local.processes import is_alive
from skillrail.runs.undo import preview
from tests.cluster import Cluster, until

ACT = """
import os, urllib.parse, urllib.request
from skillrail import SkillError, Snooze, TransientError

def visit(params, path, **query):
    query = urllib.parse.urlencode(query)
    urllib.request.urlopen(f"{params['receiver']}/{path}?{query}").close()

def run(params, ctx):
    of = params["of"] + str(params.get("n", ""))
    visit(params, "gate", of=of, name=of, pid=os.getpid())
    if ctx.attempt <= params.get("fails", 0) and params.get("n") == params.get("fails_at"):
        raise SkillError(f"{of} is refused.")
    if params.get("busy"):
        raise TransientError("Busy.", applied=False)
    visit(params, "effect", of=of, key=ctx.idempotency_key)
    visit(params, "gate", of=of, name=f"after {of}", pid=os.getpid())
    return {"last": of, "saw": params.get("last")}
"""
ASKS = f"""{ACT}
def reconcile(params, ctx):
    visit(params, "effect", of="asked")
    if params["answer"] == "look-up fails":
        ctx.http.get(params["down"])
    if params["answer"] == "yes":
        return {{"last": "found"}}
    raise TransientError("It is not there.", applied=False)
"""
names = (f"flow{number}" for number in count())


def act(of, use="act", given=None, **keys):
    return {"id": of, "use": use, "with": {"of": of, **(given or {})}, **keys}


def undo(of, **given):
    return {"use": "act", "with": {"of": f"undo {of}", "fails": 0, **given}}


def states(run):
    return {step["id"]: step["state"] for step in run.steps}


class Flows:
    def __init__(self, cluster, receiver):
        self.cluster, self.client, self.receiver = cluster, cluster.client, receiver
        cluster.add_skill("act", ACT)

    def define(self, *steps, **manifest):
        self.cluster.add_skill(name := next(names), main_workflow=list(steps), **manifest)
        return name

    def start(self, *steps, inputs=None, **manifest):
        inputs = {"receiver": self.receiver.url, **(inputs or {})}
        return self.client.submit(skills=[self.define(*steps, **manifest)], inputs=inputs)

    def reach(self, run, state):
        until(lambda: self.client.get(run.id).state == state)
        return self.client.get(run.id)

    def record(self, run):
        return self.client.get(run.id)._record

    def arrival(self, gate, of=None):
        return until(lambda: self.receiver.arrivals[gate, of or gate])[-1]

    @property
    def effects(self):
        return dict(+self.receiver.effects)


@pytest.fixture(scope="module")
def shared_cluster(tmp_path_factory):
    with Cluster(
        tmp_path_factory.mktemp("flows"), lease_seconds=10, allowed_hosts=["127.0.0.1"]
    ) as started:
        started.start_worker()
        yield started


@pytest.fixture
def flows(shared_cluster, receiver):
    return Flows(shared_cluster, receiver)


@pytest.fixture
def down():
    """The address of a service that refuses connections."""
    with socket.socket() as bound:
        bound.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{bound.getsockname()[1]}/"


def test_a_join_starts_once_and_reads_by_listed_order(flows, receiver):
    receiver.close_gate("a")
    branches = [act(name, needs=[]) for name in "abcdefgh"]
    run = flows.start(act("join", needs=list("abcdefgh")), *branches, output="$steps.join")
    until(lambda: receiver.effects["h"])
    receiver.open_gates()
    assert run.wait(60).output == {"last": "join", "saw": "h"}
    assert set(receiver.requests.values()) == {1}


def test_other_branches_finish_and_a_retry_repeats_only_what_failed(flows):
    run = flows.start(
        act("a", given={"fails": 1}), act("b", needs=[]), act("c"), act("d", needs=["a", "c"])
    )
    assert states(run.wait(60)) == {
        "a": "failed",
        "b": "succeeded",
        "c": "succeeded",
        "d": "pending",
    }
    assert flows.client.retry(run.id).wait(60).state == "succeeded"
    assert flows.client.retry(run.id, from_step="c", force=True).wait(60).state == "succeeded"
    assert flows.effects == {"a": 1, "b": 1, "c": 2, "d": 2}


def test_a_retry_of_one_branch_leaves_another_asleep(flows):
    run = flows.start(act("a", given={"busy": True}, max_retries=0), {"sleep": "1h", "needs": []})
    [before] = flows.record(flows.reach(run, "dead_lettered")).sleepers
    flows.client.retry(run.id, inputs={"busy": False})
    assert flows.record(flows.reach(run, "sleeping")).sleepers == [before]
    assert flows.client.cancel(run.id).state == "cancelled"


def test_each_item_goes_through_a_workflow_and_only_the_failed_one_is_undone(flows):
    inner = flows.define(
        act("hold", undo=undo("hold")),
        {"sleep": 0.05},
        act("post", given={"fails": 1, "fails_at": 2}),
        on_failure="undo",
    )
    each = {"id": "each", "use": inner, "for_each": [1, 2, 3], "with": {"n": "$item"}}
    run = flows.start(each, act("end"), output={"all": "$steps.each.items"}).wait(60)
    assert (run.state, run.error["message"]) == ("failed", "post2 is refused.")
    shown = states(run)
    assert (shown["each[0]/hold"], shown["each[1]/hold"]) == ("succeeded", "undone")
    run = flows.client.retry(run.id).wait(60)
    assert [item["last"] for item in run.output["all"]] == ["post1", "post2", "post3"]
    once = ["hold1", "hold3", "undo hold2", "post1", "post2", "post3", "end"]
    assert flows.effects == dict.fromkeys(once, 1) | {"hold2": 2}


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


def test_waits_for_one_signal_need_one_schema(flows):
    waits = [{"id": t, "wait_for": "go", "schema": {"type": t}} for t in ("integer", "string")]
    with pytest.raises(Refusal, match="two schemas"):
        flows.start(*waits)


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


def test_the_steps_of_items_are_approved_and_corrected_one_by_one(flows):
    inner = flows.define(act("a", approval=True), act("b", given={"fails": 9, "fails_at": 2}))
    each = {"id": "each", "use": inner, "for_each": [1, 2], "with": {"n": "$item"}}
    run = flows.start(each).wait(60)
    assert flows.client.approve(run.id, step="each[1]/a").wait(60).state == "waiting"
    flows.client.retry(run.id, step="each[1]/b", inputs={"fails": 0}).wait(60)
    assert flows.client.approve(run.id).wait(60).state == "succeeded"
    assert flows.receiver.requests == dict.fromkeys(["a1", "a2", "b1", "b2"], 1)


def start_asking(flows, gate, **given):
    flows.cluster.add_skill(name := next(names), ASKS, reconcile_after=0.2)
    flows.receiver.close_gate(gate)
    run = flows.start(act("a", use=name, given=given))
    return run, flows.arrival(gate, "a")


@pytest.mark.parametrize(
    ("answer", "gate", "state", "effects"),
    [
        ("yes", "after a", "succeeded", {"a": 1, "asked": 1}),
        ("no", "a", "succeeded", {"a": 1, "asked": 1}),
        ("look-up fails", "a", "dead_lettered", {"asked": 1}),
    ],
)
def test_reconcile_settles_a_killed_attempt(flows, receiver, down, answer, gate, state, effects):
    run, child = start_asking(flows, gate, answer=answer, down=down)
    os.kill(child, signal.SIGKILL)
    receiver.open_gates()
    assert (run.wait(60).state, flows.effects) == (state, effects)
    assert run.steps[0]["attempts"] == 1 + (answer == "no")


def test_reconcile_waits_for_a_frozen_worker_to_be_gone(cluster, receiver):
    cluster.configure(lease_seconds=1)
    flows, frozen = Flows(cluster, receiver), cluster.start_worker("-c", "1")
    run, child = start_asking(flows, "a", answer="no")
    cluster.start_worker("-c", "1")
    frozen.signal_group(signal.SIGSTOP)
    assert (run.wait(60).state, flows.effects) == ("dead_lettered", {})
    frozen.kill()
    until(lambda: not is_alive(child))
    receiver.open_gates()
    flows.reach(run, "succeeded")
    assert flows.effects == {"asked": 1, "a": 1}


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
