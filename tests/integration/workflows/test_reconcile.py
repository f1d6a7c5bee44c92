"""`reconcile` on a real worker."""

import os
import signal

import pytest

from skillrail.local.processes import is_alive
from tests.cluster import until
from tests.flows import ASKS, Flows, act, names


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
