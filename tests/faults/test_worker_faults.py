"""Workers that die, freeze or are told to stop."""

import os
import signal

import psutil
import pytest

from tests.cluster import PATIENCE_SECONDS, until
from tests.faults.proxy import CommitProxy


def kill(victim, cluster, worker, children):
    if victim == "child":
        for pid in children:
            assert psutil.Process(pid).ppid() == worker.pid
            os.kill(pid, signal.SIGKILL)
    else:
        worker.kill()
        cluster.start_worker()


@pytest.mark.parametrize("victim", ["child", "worker"])
@pytest.mark.parametrize("moment", ["before", "after"])
def test_a_kill_around_the_effect(trio, cluster, receiver, victim, moment):
    worker = cluster.start_worker()
    children = trio.submit_and_hold(moment)
    kill(victim, cluster, worker, children)
    receiver.open_gates()
    trio.assert_recovered("WORKER_LOST", had_applied=moment == "after")


@pytest.mark.parametrize("victim", ["child", "worker"])
@pytest.mark.parametrize("lost", ["request", "reply"])
def test_a_kill_at_the_commit(trio, cluster, receiver, victim, lost):
    with CommitProxy(cluster.redis, lost, count=3) as proxy:
        # No slot is left for `tail`, and no time-out ends the wait for the commit's reply.
        url = f"{proxy.url}?socket_timeout={PATIENCE_SECONDS}"
        worker = cluster.start_worker("-c", "3", SKILLRAIL_REDIS_URL=url)
        children = trio.submit_and_hold("after")
        receiver.open_gates()
        until(lambda: len(proxy.swallowed) == 3)
        kill(victim, cluster, worker, children)
        if lost == "request":
            trio.assert_recovered("WORKER_LOST", had_applied=True)
        else:
            trio.assert_unharmed()


@pytest.mark.parametrize("script", ["claim", "commit"])
@pytest.mark.parametrize("lost", ["request", "reply"])
def test_a_call_that_is_sent_again_counts_once(trio, cluster, script, lost):
    cluster.configure(lease_seconds=15)
    with CommitProxy(cluster.redis, lost, count=3, script=script) as proxy:
        cluster.start_worker("-c", "3", SKILLRAIL_REDIS_URL=f"{proxy.url}?socket_timeout=1")
        trio.submit()
        trio.assert_unharmed()
        assert len(proxy.swallowed) == 3


def test_a_worker_frozen_past_its_lease_is_fenced_off(trio, cluster, receiver):
    trio.define("""
def run(params, ctx):
    effect(ctx)
    gate(f"attempt {ctx.attempt}", ctx)
    return {"by": ctx.attempt}
""")
    frozen = cluster.start_worker()
    receiver.close_gate("attempt 2")
    children = trio.submit_and_hold("attempt 1")
    frozen.signal_group(signal.SIGSTOP)
    cluster.start_worker()
    until(lambda: trio.arrivals("attempt 2") == {"safe": 1, "keyed": 1, "unsafe": 0})
    until(lambda: cluster.client.dead_letters())
    trio.assert_outcome_unknown("WORKER_LOST")

    # The children wake first, so they reach their commits before their parent can stop them.
    receiver.open_gate("attempt 1")
    for pid in children:
        os.kill(pid, signal.SIGCONT)
    until(lambda: frozen.log.read_text().count('"attempt": 1') == 3)
    frozen.signal_group(signal.SIGCONT)
    receiver.open_gates()

    until(lambda: not cluster.client.dead_letters())
    outputs = {kind: run.output for kind, run in trio.rest().items()}
    # The late result settles the dead letter; where a second attempt had begun, it is refused.
    assert outputs == {"safe": {"got": 2}, "keyed": {"got": 2}, "unsafe": {"got": 1}}
    assert trio.effects() == {"safe": 2, "keyed": 1, "unsafe": 1}
    assert trio.arrivals("tail") == {"safe": 1, "keyed": 1, "unsafe": 1}


def test_a_thawed_worker_kills_the_attempts_that_were_taken_over(trio, cluster, receiver):
    frozen = cluster.start_worker()
    safe, keyed, unsafe = map(psutil.Process, trio.submit_and_hold("before"))
    frozen.signal_group(signal.SIGSTOP)
    cluster.start_worker()
    until(lambda: trio.arrivals("before") == {"safe": 2, "keyed": 2, "unsafe": 1})
    until(lambda: cluster.client.dead_letters())
    frozen.signal_group(signal.SIGCONT)
    until(lambda: not safe.is_running() and not keyed.is_running())
    assert unsafe.is_running()
    receiver.open_gates()
    until(lambda: all(run.state == "succeeded" for run in trio.runs().values()))
    assert trio.effects() == {"safe": 1, "keyed": 1, "unsafe": 1}


def test_sigterm_to_the_group_drains_and_keeps_the_leases(trio, cluster, receiver):
    draining = cluster.start_worker()
    trio.submit_and_hold("after")
    draining.signal_group(signal.SIGTERM)
    until(lambda: not cluster.client.workers())
    cluster.start_worker()
    cluster.outlast_leases(2)
    receiver.open_gates()
    trio.assert_unharmed()
    assert draining.popen.wait(PATIENCE_SECONDS) == 0
    assert '"step": "tail"' not in draining.log.read_text()


def test_a_killed_workers_repeatable_steps_do_not_wait_for_the_lease(trio, cluster, receiver):
    cluster.configure(lease_seconds=600)
    doomed = cluster.start_worker("-c3")
    trio.submit_and_hold("after")
    cluster.start_worker("-c2")

    # Frozen, it keeps its connections. Nor does its absence count on a server that is new.
    doomed.signal_group(signal.SIGSTOP)
    cluster.outlast_leases(4 / 600)
    cluster.redis.kill()
    cluster.redis.start()
    cluster.outlast_leases(4 / 600)
    assert trio.arrivals("before") == {"safe": 1, "keyed": 1, "unsafe": 1}

    doomed.signal_group(signal.SIGCONT)
    until(lambda: len(cluster.redis.client.pubsub_channels("skillrail:present:*")) == 2)
    cluster.outlast_leases(0.5 / 600)
    doomed.kill()
    until(lambda: trio.arrivals("before") == {"safe": 2, "keyed": 2, "unsafe": 1})
    assert trio.runs()["unsafe"].state == "running"


@pytest.mark.slow
@pytest.mark.skipif(not hasattr(os, "sched_setaffinity"), reason="it needs Linux")
def test_a_worker_starved_of_cpu_loses_no_step(trio, cluster, receiver):
    cluster.configure(lease_seconds=15)
    trio.define("""
import time

def run(params, ctx):
    gate("before", ctx)
    end = time.monotonic() + 20
    while time.monotonic() < end:
        pass
    effect(ctx)
    return {"by": ctx.attempt}
""")
    starved = cluster.start_worker("-c3")
    children = trio.submit_and_hold("before")
    cluster.start_worker("-c1")
    # Its parent, which renews the leases, gets what three spinning steps leave of one core.
    threads = [thread.id for thread in psutil.Process(starved.pid).threads()]
    for id in [*threads, *children]:
        os.sched_setaffinity(id, [min(os.sched_getaffinity(0))])
    for id in threads:
        os.setpriority(os.PRIO_PROCESS, id, 10)
    receiver.open_gates()
    trio.assert_unharmed()
