"""A real primary, replica and sentinels."""

import signal
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from skillrail import Refusal, Unavailable
from skillrail.monitoring.doctor import durability
from skillrail.monitoring.metrics import exposition
from skillrail.store.connection import Connection
from tests.cluster import PATIENCE_SECONDS, Cluster, RedisServer, free_port, until
from tests.failover import Failover
from tests.faults.conftest import Trio

PASSWORD = "p@ss/word"


def submit_many(trio, skill, midway):
    """Calls `midway` while runs are being submitted and worked on. Each must have one effect."""
    client = trio.cluster.client
    with ThreadPoolExecutor(2) as pool:
        futures = [pool.submit(client.submit, skills=[skill, "tail"]) for _ in range(300)]
        until(lambda: trio.receiver.effects.total() > 10)
        midway()
        runs = [future.result().wait(PATIENCE_SECONDS) for future in futures]
    assert {run.state for run in runs} == {"succeeded"}, client.dead_letters()
    assert {trio.receiver.requests[run.id] for run in runs} == {1}


def test_killing_the_primary_under_load_loses_and_repeats_nothing(tmp_path, receiver):
    login = {"requirepass": PASSWORD, "masterauth": PASSWORD}
    with (
        Cluster(tmp_path, login, lease_seconds=15) as cluster,
        Failover(cluster, PASSWORD, "for-sentinels") as failover,
    ):
        trio = Trio(cluster, receiver)
        flower = f"http://127.0.0.1:{(port := free_port())}"
        cluster.start("flower", "--port", str(port), FLOWER_UNAUTHENTICATED_API="true")
        worker = cluster.start_worker("-c6")
        trio.submit_and_hold("after")
        trio.add("unsafe_too", "def run(params, ctx): effect(ctx); return {}", idempotent=False)
        failover.kill_a_sentinel()
        submit_many(trio, "unsafe_too", failover.kill_primary)

        receiver.open_gate("after")
        trio.assert_unharmed()

        seen = []

        def flower_sees_a_new_run():
            run = cluster.client.submit(skills=["tail"]).wait(PATIENCE_SECONDS)
            seen.append(run.id)
            tasks = httpx.get(f"{flower}/api/tasks").text
            return any(id in tasks for id in seen)

        until(flower_sees_a_new_run)
        assert cluster.cli("backup", tmp_path / "backup.rdb").returncode == 0
        assert "for-sentinels" not in worker.log.read_text()


@pytest.mark.slow
def test_a_planned_failover_loses_nothing_to_the_old_primary(tmp_path, receiver):
    login = {"requirepass": PASSWORD, "masterauth": PASSWORD}
    with (
        Cluster(tmp_path, login, lease_seconds=15) as cluster,
        Failover(cluster, PASSWORD) as failover,
    ):
        trio = Trio(cluster, receiver)
        cluster.start_worker("-c2")
        submit_many(trio, "unsafe", failover.switch_over)

        failover.replica.kill()
        until(lambda: b"skillrail_redis_replicas 0" in exposition(cluster.client))
        findings = durability.check(cluster.client._backend.store)
        assert any(f.status == "warning" and "No replica" in f.message for f in findings)
        assert cluster.client.submit(skills=["unsafe"]).wait(PATIENCE_SECONDS).state == "succeeded"


def test_nothing_counts_until_a_connected_replica_has_it(trio, cluster, receiver):
    cluster.configure(lease_seconds=15)
    cluster.redis.client.config_set("repl-diskless-sync-delay", 0)
    replica = RedisServer(cluster.folder / "replica", replicaof=f"127.0.0.1 {cluster.redis.port}")
    cluster.processes.append(replica.process)
    until(lambda: b"skillrail_redis_replicas 1" in exposition(cluster.client))
    trio.submit()
    replica.process.signal_group(signal.SIGSTOP)
    with pytest.raises(Unavailable, match="replica"):
        cluster.client.submit(skills=["tail"], key="once")
    with pytest.raises(Unavailable, match="replica"):  # though the repeat writes nothing
        cluster.client.submit(skills=["tail"], key="once")

    cluster.start_worker("-c3")
    assert trio.runs()["safe"].wait(PATIENCE_SECONDS).state == "succeeded"
    until(lambda: trio.runs()["unsafe"].state == "running")
    cluster.outlast_leases(0.15)
    assert trio.effects() == {"safe": 1, "keyed": 0, "unsafe": 0}

    replica.kill()  # with none, work goes on
    trio.assert_unharmed()


@pytest.mark.parametrize(
    "rest", ["", "one:1", "one:x/runs", "one:1,/runs", "one:1/runs/x", "a/b?c=1"]
)
def test_a_malformed_url_is_refused(rest):
    with pytest.raises(Refusal, match="not valid"):
        Connection(f"redis+sentinel://{rest}", "skillrail")
