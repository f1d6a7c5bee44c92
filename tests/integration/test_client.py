"""The client's settings and pages, and `AsyncClient`."""

import asyncio
import json
import signal
import tempfile
import threading
import time

import pytest

from skillrail import AsyncClient, Client, Refusal, Settings
from skillrail.client.aio import MAX_CALL_THREADS, MAX_POLL_THREADS
from tests.cluster import PATIENCE_SECONDS

ECHO = "def run(params, ctx): return {'said': ctx.config.get('word'), 'f': ctx.save('a.txt', b'a')}"


def test_the_private_worker_has_the_settings_that_were_given(cluster, monkeypatch):
    cluster.add_skill("echo", ECHO)
    monkeypatch.setenv("SKILLRAIL_SKILLS__ECHO__CONFIG__WORD", "from outside")
    with tempfile.TemporaryDirectory() as home:  # a short path, for the socket
        given = {"echo": {"config": {"word": "given"}}}
        client = Client(Settings(home=home, skills_path=[cluster.skills], skills=given))
        try:
            run = client.submit(skills=["echo"]).wait(PATIENCE_SECONDS)
            assert run.output["said"] == "given"
            assert client.file(run.id, "a.txt").read_bytes() == b"a"
            assert client.counts()["succeeded"] == 1
            cluster.add_skill("slow", "import time\ndef run(): time.sleep(60)")
            slow = client.submit(skills=["slow"])
            with pytest.raises(Refusal, match="other settings"):
                Client(Settings(home=home, skills_path=[cluster.skills])).submit(skills=["echo"])
            client.cancel(slow.id)
        finally:
            client.admin.stack.stop()


def test_runs_and_dead_letters_come_in_pages(shared_cluster):
    client = shared_cluster.client
    shared_cluster.add_skill("unsure", "def run(): raise OSError('cut off')")
    ids = [client.submit(skills=["unsure"]).wait(PATIENCE_SECONDS).id for _ in range(3)][::-1]
    assert [run["id"] for run in client.runs(skill="unsure", limit=5, offset=1)] == ids[1:]
    assert [one["run_id"] for one in client.dead_letters(limit=1, offset=1)] == ids[1:2]
    assert {s: n for s, n in client.counts(skill="unsure").items() if n} == {"dead_lettered": 3}
    with pytest.raises(Refusal, match="0123456789abcdef"):
        client.runs(before="0123456789abcdef")
    for listing in (client.runs, client.dead_letters):
        with pytest.raises(Refusal, match="negative"):
            listing(offset=-1)


def test_a_run_is_awaited(shared_cluster, tmp_path):
    shared_cluster.add_skill("echo", ECHO)

    async def main():
        async with AsyncClient(shared_cluster.client.settings) as client:
            run = await client.submit(skills=["echo"])
            assert (await run.wait(PATIENCE_SECONDS)).state == "succeeded"
            assert json.loads(json.dumps(run.to_dict()))["output"] == run.output
            assert await run.save(tmp_path) == [tmp_path / "a.txt"]
            assert (await client.plan(skills=["echo"]))["skills"] == ["echo"]
            with pytest.raises(Refusal, match="no run"):
                await client.get("nothing")

    asyncio.run(main())


def test_many_waits_starve_nothing_and_cancelling_one_leaves_its_run(cluster):
    cluster.add_skill("echo", ECHO)

    async def main():
        before = threading.active_count()
        async with AsyncClient(cluster.client.settings) as client:
            first = await client.submit(skills=["echo"])
            runs = [await client.get(first.id) for _ in range(200)]
            dropped, *waits = [asyncio.create_task(run.wait()) for run in runs]
            with pytest.raises(TimeoutError):
                await first.wait(0.2)
            dropped.cancel()
            async with asyncio.timeout(PATIENCE_SECONDS):
                assert (await client.get(first.id)).state == "queued"
                assert threading.active_count() - before <= MAX_CALL_THREADS + MAX_POLL_THREADS
                await client.cancel(first.id)
                assert {run.state for run in await asyncio.gather(*waits)} == {"cancelled"}

    asyncio.run(main())


def test_a_frozen_redis_does_not_block_the_loop(cluster):
    cluster.add_skill("echo", ECHO)

    async def main():
        async with AsyncClient(cluster.client.settings) as client:
            run = await client.submit(skills=["echo"])
            cluster.redis.process.signal_group(signal.SIGSTOP)
            began = time.monotonic()
            calls = asyncio.gather(client.runs(), run.wait(), return_exceptions=True)
            await asyncio.sleep(0.1)
            assert run.to_dict()["state"] == "queued"
            assert time.monotonic() - began < 2  # a blocked loop would wait for Redis's timeout
            cluster.redis.process.signal_group(signal.SIGCONT)
            await client.cancel(run.id)
            assert (await calls)[1].state == "cancelled"

    asyncio.run(main())
