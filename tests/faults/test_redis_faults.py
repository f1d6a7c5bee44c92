"""A Redis that dies, stalls or fills up, and a broker that loses and doubles messages."""

import signal
import time

import pytest

from skillrail import Unavailable
from tests.cluster import PATIENCE_SECONDS, RedisServer, until
from tests.faults.network import Network

QUEUE = "skillrail:celery:default"


def test_a_restart_in_mid_step(trio, cluster, receiver):
    cluster.start_worker()
    trio.submit_and_hold("after")
    cluster.redis.kill()
    cluster.redis.start()
    cluster.outlast_leases(2)
    receiver.open_gates()
    trio.assert_unharmed()


def test_a_restart_between_steps(trio, cluster):
    trio.add("tail", trio.TAIL, idempotent=True, queue="later")
    cluster.start_worker("-Q", "default")
    trio.submit()
    until(lambda: all(run.steps[1]["state"] == "queued" for run in trio.runs().values()))
    cluster.redis.kill()
    cluster.redis.start()
    cluster.start_worker("-Q", "later")
    trio.assert_unharmed()


def test_idle_workers_take_steps_after_a_restart(trio, cluster):
    cluster.start_worker()
    cluster.redis.kill()
    cluster.redis.start()
    trio.submit()
    trio.assert_unharmed()


@pytest.mark.parametrize("outage", ["down", "stalled"])
@pytest.mark.parametrize("steps_end", ["during", "after"])
def test_an_outage_longer_than_a_lease(trio, cluster, receiver, outage, steps_end):
    cluster.start_worker()
    trio.submit_and_hold("after")
    cluster.start_worker()  # idle, and eager to expire the first one's leases
    cluster.redis.kill() if outage == "down" else cluster.redis.process.signal_group(signal.SIGSTOP)
    if steps_end == "during":
        receiver.open_gates()
    with pytest.raises(Unavailable, match="cannot be reached"):
        cluster.client.runs()
    time.sleep(2.5 * cluster.lease_seconds)  # the fault itself is a length of time
    if outage == "down":
        cluster.redis.start()
    else:
        cluster.redis.process.signal_group(signal.SIGCONT)
    cluster.outlast_leases(1.5)
    receiver.open_gates()
    trio.assert_unharmed()


def test_a_full_redis_refuses_new_runs_and_loses_no_old_one(trio, cluster, receiver):
    cluster.start_worker()
    trio.submit_and_hold("after")
    cluster.redis.client.config_set("maxmemory", 1)
    with pytest.raises(Unavailable, match="out of memory"):
        cluster.client.submit(skills=["safe"])
    cluster.outlast_leases(2.5)
    assert {run.state for run in trio.runs().values()} == {"running"}
    cluster.redis.client.config_set("maxmemory", 0)
    cluster.outlast_leases(1.5)
    cluster.redis.client.config_set("maxmemory", 1)
    receiver.open_gates()
    cluster.outlast_leases(1)
    cluster.redis.client.config_set("maxmemory", 0)
    trio.assert_unharmed()
    assert len(cluster.client.runs()) == 3


def test_every_message_delivered_twice(trio, cluster):
    trio.add("tail", trio.TAIL, idempotent=True, queue="later")
    trio.submit()
    redis = cluster.redis.client
    for queue in ("default", "later"):
        name = f"skillrail:celery:{queue}"
        until(lambda name=name: redis.llen(name) == 3)
        messages = redis.lrange(name, 0, -1)
        redis.delete(name)
        redis.rpush(name, *(message for message in messages for _ in range(2)))
        cluster.start_worker("-Q", queue, "-c", "6")
        until(lambda name=name: not redis.exists(name))
    trio.assert_unharmed()


def test_an_emptied_queue(trio, cluster):
    trio.submit()
    assert cluster.redis.client.delete(QUEUE)
    cluster.start_worker()
    trio.assert_unharmed()


def test_a_backlog_is_not_multiplied_while_one_lost_message_is_sent_again(trio, cluster):
    cluster.start_worker("-Q", "elsewhere")  # sweeps, and takes nothing
    trio.submit()
    cluster.redis.client.rpop(QUEUE)
    until(lambda: cluster.redis.client.llen(QUEUE) == 3)
    cluster.outlast_leases(2)
    assert cluster.redis.client.llen(QUEUE) == 3
    cluster.start_worker()
    trio.assert_unharmed()


@pytest.mark.slow
@pytest.mark.parametrize("then", ["comes back", "the worker is stopped"])
def test_a_network_that_falls_silent(trio, cluster, receiver, then):
    with Network(cluster.redis) as network:
        worker = cluster.start_worker(SKILLRAIL_REDIS_URL=network.url)
        if then == "comes back":
            trio.submit_and_hold("after")
        network.fall_silent()
        if then != "comes back":
            worker.popen.terminate()
            assert worker.popen.wait(30) == 0
            return
        time.sleep(15)  # the fault itself is a length of time
        network.come_back()
        receiver.open_gates()
        until(lambda: all(trio.arrivals("tail").values()), timeout=30)
        trio.assert_unharmed()


@pytest.mark.slow
def test_a_long_outage_does_not_lengthen_the_way_back(trio, cluster):
    cluster.start_worker()
    cluster.redis.kill()
    time.sleep(31)  # Celery by itself would try next after 42 s
    cluster.redis.start()
    trio.submit()
    until(lambda: all(trio.arrivals("tail").values()), timeout=8)


def test_a_worker_leaves_an_old_primary_for_the_new_one(trio, cluster, receiver):
    old = cluster.redis
    old.client.config_set("repl-diskless-sync-delay", 0)
    new = RedisServer(cluster.folder / "new")
    cluster.processes.append(new.process)
    new.client.replicaof("127.0.0.1", old.port)
    with Network(old) as network:
        cluster.env["SKILLRAIL_REDIS_URL"] = network.url
        cluster.configure(lease_seconds=10)
        cluster.start_worker()
        trio.submit_and_hold("after")
        written = old.client.info()["master_repl_offset"]
        until(lambda: new.client.info()["master_repl_offset"] >= max(written, 1))
        new.client.replicaof("NO", "ONE")
        network.redis = new
        old.client.replicaof("127.0.0.1", new.port)
        receiver.open_gates()
        trio.assert_unharmed()
        trio.submit()
        trio.assert_unharmed()


def test_a_new_worker_makes_room_in_a_full_redis(cluster):
    cluster.add_skill("keeps", "def run(): pass")
    for _ in range(100):
        run = cluster.client.submit(skills=["keeps"], inputs={"text": "x" * 30_000})
        cluster.client.cancel(run.id)
    redis = cluster.redis.client
    redis.config_set("maxmemory", redis.info()["used_memory"] - 2**20)
    with pytest.raises(Unavailable, match="out of memory"):
        cluster.client.submit(skills=["keeps"])
    cluster.start_worker(SKILLRAIL_RETENTION_DAYS="0.00003")
    until(lambda: not cluster.client.runs())
    assert cluster.client.submit(skills=["keeps"]).wait(PATIENCE_SECONDS).state == "succeeded"
