"""What a skill starts ends with its attempt, and nothing else ends it."""

import os
import signal
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from tests.cluster import PATIENCE_SECONDS, until

STARTS = """
import os, pathlib, subprocess, time

def run(params, ctx):
    plain = subprocess.Popen(["sleep", "600"])
    detached = subprocess.Popen(["sleep", "600"], start_new_session=True, env={})
    orphans = [
        subprocess.check_output(f"{how} sleep 600 >/dev/null & echo $!", shell=True).decode()
        for how in ("", "env -i setsid")
    ]
    pids = pathlib.Path(params["pids"])
    everyone = [os.getpid(), plain.pid, detached.pid, *orphans]
    pids.with_suffix(".new").write_text(" ".join(map(str, everyone)))
    pids.with_suffix(".new").replace(pids)
    while not pids.with_suffix(".go").exists():
        time.sleep(0.02)
    assert params["fate"] != "error"
    return {"ended_early": [plain.poll(), detached.poll()]}
"""


def start(cluster, fate):
    """The run, the pool's child, and the four processes that it started."""
    cluster.add_skill("starts", STARTS, timeout=4 if fate == "time-out" else 300)
    pids = cluster.folder / "pids"
    run = cluster.client.submit(skills=["starts"], inputs={"pids": str(pids), "fate": fate})
    until(pids.exists)
    child, *started = (psutil.Process(int(pid)) for pid in pids.read_text().split())
    return run, child, started


def alive(processes):
    return [p for p in processes if p.is_running() and p.status() != psutil.STATUS_ZOMBIE]


@pytest.mark.parametrize("fate", ["killed child", "killed worker", "time-out", "error", "success"])
def test_they_are_gone_when_the_outcome_is_recorded(cluster, fate):
    worker = cluster.start_worker("-c", "1")
    run, child, started = start(cluster, fate)
    if fate == "killed child":
        child.kill()
    elif fate == "killed worker":
        worker.kill()
        cluster.start_worker("-c", "1")
    elif fate != "time-out":
        (cluster.folder / "pids.go").touch()
    assert run.wait(PATIENCE_SECONDS).state == (
        "succeeded" if fate == "success" else "dead_lettered"
    )
    assert not alive(started)
    if fate == "success":
        assert "left running were ended: 4" in str(cluster.client.logs(run.id))


def test_a_cancel_halts_them_at_once_and_then_ends_them(cluster):
    cluster.start_worker("-c", "1")
    run, _, started = start(cluster, "cancel")
    with ThreadPoolExecutor() as pool:
        cancelling = pool.submit(cluster.client.cancel, run.id)
        until(lambda: all(process.status() == psutil.STATUS_STOPPED for process in started))
        assert cancelling.result().state == "cancelled"
    assert not alive(started)


def test_a_retry_does_not_overlap_the_attempt_that_was_cancelled(cluster):
    cluster.start_worker("-c", "2")
    run, child, started = start(cluster, "cancel")
    with ThreadPoolExecutor() as pool:
        pool.submit(cluster.client.cancel, run.id)
        assert run.wait(PATIENCE_SECONDS).state == "cancelled"
        cluster.client.retry(run.id, force=True)
        assert not alive([child, *started])


def test_a_cancel_does_not_wait_for_ever_on_a_worker_that_is_gone(cluster):
    worker = cluster.start_worker("-c", "1")
    run, _, _ = start(cluster, "cancel")
    worker.kill()
    assert cluster.client.cancel(run.id).state == "cancelled"
    assert cluster.client.retry(run.id, force=True).state == "queued"


def test_a_sigterm_to_the_workers_group_does_not_reach_them(cluster):
    worker = cluster.start_worker("-c", "1")
    run, _, started = start(cluster, "success")
    os.killpg(worker.pid, signal.SIGTERM)
    until(lambda: not cluster.client.workers())
    assert alive(started) == started
    (cluster.folder / "pids.go").touch()
    assert run.wait(PATIENCE_SECONDS).output == {"ended_early": [None, None]}
    assert worker.popen.wait(PATIENCE_SECONDS) == 0
