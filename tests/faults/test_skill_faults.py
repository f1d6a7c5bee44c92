"""Skills that hold the GIL, hang, crash, swallow errors or change under a run."""

import psutil
import pytest

from tests.cluster import until

HANG = """
import subprocess, time

def run(params, ctx):
    effect(ctx)
    gate("after", ctx)
    while ctx.attempt == 1:
        try:
            subprocess.run(["sleep", "600"])
        except BaseException:
            pass
    return {"by": ctx.attempt}
"""


def test_a_step_many_leases_long_that_holds_the_gil(trio, cluster):
    trio.define("""
import ctypes

def run(params, ctx):
    effect(ctx)
    ctypes.PyDLL(None).sleep(8)  # PyDLL keeps the GIL through the call
    return {"by": ctx.attempt}
""")
    cluster.start_worker()
    cluster.start_worker()
    trio.submit()
    trio.assert_unharmed()


@pytest.mark.parametrize("redis_restarts", [False, True])
def test_a_hang_that_catches_everything_is_killed(trio, cluster, receiver, redis_restarts):
    trio.define(HANG, timeout=6 if redis_restarts else 3)
    worker = cluster.start_worker()
    trio.submit_and_hold("after")
    if redis_restarts:
        cluster.redis.kill()
        cluster.redis.start()
    receiver.open_gates()

    def sleepers():
        found = psutil.Process(worker.pid).children(recursive=True)
        return [process for process in found if process.name() == "sleep"]

    started = until(lambda: len(found := sleepers()) == 3 and found)
    trio.assert_recovered("TIMEOUT", had_applied=True)
    assert not any(p.is_running() and p.status() != psutil.STATUS_ZOMBIE for p in started)


def test_a_segfault_does_not_loop_for_ever(trio, cluster):
    trio.define("""
import ctypes, resource

def run(params, ctx):
    effect(ctx)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    ctypes.string_at(0)
""")
    cluster.start_worker("-c", "2")
    trio.submit()
    runs = trio.rest()
    trio.assert_outcome_unknown("WORKER_LOST")
    assert [run.steps[0]["attempts"] for run in runs.values()] == [3, 3, 1]
    assert len(cluster.client.dead_letters(reason="retries_exhausted")) == 2
    assert trio.effects() == {"safe": 3, "keyed": 1, "unsafe": 1}
    assert cluster.client.submit(skills=["tail"]).wait(60).state == "succeeded"


def test_a_catch_all_cannot_carry_on_past_a_cancel(trio, cluster, receiver):
    trio.define("""
def run(params, ctx):
    gate("before", ctx)
    try:
        ctx.checkpoint("post", lambda: effect(ctx))
    except Exception:
        effect(ctx)
    return {}
""")
    worker = cluster.start_worker()
    children = list(map(psutil.Process, trio.submit_and_hold("before")))
    for run_id in trio.ids.values():
        cluster.client.cancel(run_id)
    receiver.open_gates()

    def have_ended():
        killed = sum(not child.is_running() for child in children)
        return killed + worker.log.read_text().count('"event": "attempt"') >= 3

    until(have_ended)
    assert trio.effects() == {"safe": 0, "keyed": 0, "unsafe": 0}


def test_a_skill_may_use_a_process_pool_and_call_exit(cluster):
    cluster.add_skill(
        "pooled",
        """
        import sys
        from concurrent.futures import ProcessPoolExecutor

        def square(n):
            return n * n

        def run(params):
            if params.get("exit"):
                sys.exit(3)
            with ProcessPoolExecutor(2) as pool:
                return {"squares": list(pool.map(square, [2, 3]))}
        """,
        idempotent=True,
    )
    cluster.start_worker("-c", "1")
    exited = cluster.client.submit(skills=["pooled"], inputs={"exit": True}).wait(60)
    assert exited.error["code"] == "UNEXPECTED_ERROR"
    assert cluster.client.submit(skills=["pooled"]).wait(60).output == {"squares": [4, 9]}


def test_a_withdrawn_version_blocks_the_step_until_it_is_upgraded(trio, cluster, receiver):
    cluster.start_worker()
    trio.submit_and_hold("after")
    trio.add("tail", "def run(params): return {'new': True}", idempotent=True, version="2.0.0")
    until(lambda: cluster.client.workers()[0]["skills"]["tail"] == "2.0.0")
    cluster.outlast_leases(1)  # the children look at the folders once a second
    cluster.client.withdraw("tail", "1.0.0")
    receiver.open_gates()
    for run_id in trio.ids.values():
        tail = until(lambda r=run_id: (s := cluster.client.get(r).steps[1])["blocked_reason"] and s)
        assert "tail 1.0.0 was withdrawn" in tail["blocked_reason"]
        assert tail["attempts"] == 0
        assert cluster.client.retry(run_id, upgrade=True).wait(60).output == {"new": True}
    assert trio.effects() == {"safe": 1, "keyed": 1, "unsafe": 1}


def test_a_skill_that_calls_itself_idempotent_in_mid_run_is_not_believed(trio, cluster, receiver):
    worker = cluster.start_worker()
    trio.submit_and_hold("after")
    trio.add("unsafe", trio.ORDINARY, idempotent=True)
    worker.kill()
    cluster.start_worker()
    receiver.open_gates()
    trio.assert_recovered("WORKER_LOST", had_applied=True)
