"""A deleted run leaves nothing behind, and nothing grows for ever."""

from pathlib import Path

import pytest

from skillrail import Refusal
from tests.cluster import PATIENCE_SECONDS, until
from tests.integration.test_stored_format import restore

FILE = {"type": "object", "properties": {"file": {"type": "object", "format": "file"}}}
BUSY = """
def run(params, ctx):
    text = ctx.read_text(params["file"])
    ctx.log("Read", text=text)
    ctx.checkpoint("large", lambda: text * 9000)
    ctx.keep("last", text.encode() + b" kept")
    return {"title": text, "copy": ctx.save("copy.txt", text + " copied"), "large": text * 8000}
"""
#: Keys that belong to no one run.
SHARED = "format migrated metrics sent horizons sweeps workers alive store outboxes celery"


def stored_files(cluster):
    return {path for path in (cluster.folder / "home/files").rglob("*") if path.is_file()}


def run_keys(cluster):
    names = (name.removeprefix("skillrail:") for name in cluster.redis.client.keys("*"))
    return {name for name in names if not name.startswith(tuple(SHARED.split()))}


def test_a_deleted_run_leaves_only_a_bar_on_its_key(cluster, tmp_path):
    cluster.configure(channels={"down": {"url": f"http://127.0.0.1:{cluster.redis.port}/"}})
    cluster.add_skill("busy", BUSY, idempotent=True, cache=3600, input_schema=FILE)
    cluster.start_worker()
    (file := tmp_path / "客户 Ada.txt").write_text("Ada Lovelace")
    files, keys = stored_files(cluster), run_keys(cluster)
    order = {"skills": ["busy"], "inputs": {"file": file}, "key": "order-1", "labels": {"c": "a"}}
    run = cluster.client.submit("For Ada", **order, priority="low", notify="down")
    assert run.wait(PATIENCE_SECONDS).state == "succeeded"
    assert cluster.client.submit("For Ada", **order).id == run.id
    assert len(stored_files(cluster) - files) == 6  # one is the skill's copy

    assert cluster.cli("delete", run.id, "--yes").returncode == 0

    until(lambda: stored_files(cluster) == files)
    until(lambda: [key.split(":")[0] for key in run_keys(cluster) - keys] == ["batched"])
    for again in (order, order | {"inputs": {}}):
        with pytest.raises(Refusal) as refused:
            cluster.client.submit("For Ada", **again)
        assert refused.value.code == "ALREADY_SUBMITTED"
    assert cluster.client.runs() == []


def test_a_repeated_submit_leaves_no_copy_of_its_inputs(cluster, tmp_path):
    cluster.add_skill("read", "def run(params): return {}")
    cluster.start_worker()
    (file := tmp_path / "a.txt").write_text("Ada")
    client, files = cluster.client, stored_files(cluster)
    for key, inputs in {"large": {"text": "Ada " * 10_000}, "file": {"file": file}}.items():
        order = {"skills": ["read"], "inputs": inputs, "key": key}
        client.submit(**order).wait(PATIENCE_SECONDS)
        client.delete(client.submit(**order).id)
        with pytest.raises(Refusal, match="deleted"):
            client.submit(**order)
        until(lambda: stored_files(cluster) == files)


def test_a_runs_alerts_go_with_it_whether_or_not_they_were_sent(cluster):
    cluster.configure(alerts_channel="ops", channels={"ops": {"url": "http://127.0.0.1/"}})
    cluster.add_skill("send_chat_message", "def run(params): return {}")
    cluster.add_skill("reviewed", main_workflow=[{"use": "send_chat_message", "approval": True}])
    client = cluster.client
    client.pause("send_chat_message")
    cluster.start_worker()
    run = client.submit(skills=["reviewed"])
    until(lambda: len(client.runs()) == 2)
    client.delete(client.reject(run.id).id)
    assert client.runs() == [] and not cluster.redis.client.keys("*:run:*")


def test_a_file_stays_while_another_run_holds_it(cluster, tmp_path):
    cluster.add_skill("read", "def run(params): return {'a': 1}", input_schema=FILE)
    (file := tmp_path / "a.txt").write_text("shared")
    client = cluster.client
    first, second = (client.submit(skills=["read"], inputs={"file": file}).id for _ in range(2))
    with pytest.raises(Refusal, match="only a run that has ended"):
        client.delete(first)

    client.delete(client.cancel(first).id)
    assert client.file(second, "a.txt").read_text() == "shared"
    client.delete(client.cancel(second).id)
    assert stored_files(cluster) == set()


def test_retention_takes_a_run_out_of_every_index_and_leaves_what_it_kept(cluster, tmp_path):
    cluster.configure(retention_days=1 / 86_400)
    cluster.add_skill("busy", BUSY, idempotent=True, input_schema=FILE)
    cluster.start_worker()
    (file := tmp_path / "a.txt").write_text("Ada Lovelace")
    files, keys = stored_files(cluster), run_keys(cluster)
    cluster.client.submit("For Ada", skills=["busy"], inputs={"file": file}, labels={"c": "a"})

    until(lambda: not cluster.client.runs())
    until(lambda: run_keys(cluster) - keys == {"files"})
    assert [path.read_text() for path in stored_files(cluster) - files] == ["Ada Lovelace kept"]


def test_runs_of_an_earlier_format_are_found_and_deleted_with_their_files(cluster):
    redis, client = cluster.redis.client, cluster.client
    restore(redis, Path(__file__).with_name("format_1.json"))
    [old] = client.runs(state="succeeded")
    file = client.settings.file_store().put("call.m4a", b"sound")
    redis.sadd(f"skillrail:file:{file.sha256}", old["id"], "purgedlongago")
    redis.zadd("skillrail:files", {file.sha256: 2e12})

    assert client.runs(search="CEED") == client.runs(key="succeeded") == [old]
    client.delete(old["id"])
    assert stored_files(cluster) == set() and not redis.keys(f"*{old['id']}*")
    assert len(client.runs()) == 4
