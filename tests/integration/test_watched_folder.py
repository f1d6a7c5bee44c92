"""A schedule's `each`, with real workers and files."""

import os
import sys

from tests.cluster import until

READ = """
def run(params, ctx):
    return {"text": ctx.path(params["file"]).read_text()}
"""


def test_each_file_has_one_run_once_it_is_whole(cluster):
    (inbox := cluster.folder / "inbox").mkdir()
    cluster.add_skill("read", READ, idempotent=True)
    schedule = {"each": "inbox/*", "cron": "* * * * * *", "settle": 0.5, "skills": ["read"]}
    cluster.configure(
        schedules={"drop": schedule | {"labels": {"from": "inbox"}}}, max_file_mb=0.01
    )
    workers = [cluster.start_worker("-c", "1") for _ in range(2)]

    def texts():
        runs = cluster.client.runs(state="succeeded", labels={"from": "inbox"})
        return sorted(cluster.client.get(run["id"]).output["text"] for run in runs)

    def drop(name, text):
        """Returns once it has had its run, and so have the files that were due before it."""
        (inbox / name).write_text(text)
        until(lambda: text in texts())
        return texts()

    for name in (".hidden", "call.txt.part", "~$call.txt"):
        (inbox / name).write_text(name)
    (inbox / "empty.txt").touch()
    (inbox / "big.txt").write_text("x" * 20_000)
    with (inbox / "a-slow.txt").open("w") as slow:
        slow.write("first half, ")
        slow.flush()
        assert drop("b.txt", "b") == ["b"]
        slow.write("second half")
    until(lambda: len(texts()) == 2)
    assert texts() == ["b", "first half, second half"]
    [failed] = cluster.client.runs(state="failed")
    assert "big.txt" in failed["error"]["message"]
    assert "empty files: empty.txt" in cluster.cli("doctor").stdout

    for worker in workers:
        worker.kill()
    cluster.client.bulk("delete", labels={"from": "inbox"})
    cluster.redis.client.delete(*cluster.redis.client.keys("*:batched:*"))  # as after retention
    (inbox / "b.txt").rename(inbox / "b-renamed.txt")
    (inbox / "a-slow.txt").touch()
    cluster.start_worker("-c", "1")
    # Not UTF-8, as from a Windows share. macOS takes no such name.
    name = os.fsdecode("周会.txt".encode("gbk")) if sys.platform == "linux" else "z.txt"
    assert drop(name, "z") == ["z"]
    assert drop(name, "replaced") == ["replaced", "z"]
    assert len(cluster.client.runs()) == 2
