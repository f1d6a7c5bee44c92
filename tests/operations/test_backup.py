"""The backup and restore of docs/backup.md, step by step."""

import shutil

from tests.cluster import RedisServer, until
from tests.operations.sample_skills import add_shout


def test_a_queued_run_finishes_on_a_restored_cluster(cluster, tmp_path):
    add_shout(cluster)
    (note := tmp_path / "note.txt").write_text("hello")
    run = cluster.client.submit(skills=["shout"], inputs={"file": note})
    (folder := tmp_path / "restored").mkdir()
    cluster.redis.client.config_set("repl-diskless-sync-delay", 0)
    assert cluster.cli("backup", folder / "dump.rdb").returncode == 0
    shutil.move(tmp_path / "home/files", tmp_path / "backup")
    cluster.redis.kill()

    cluster.redis = loading = RedisServer(folder, appendonly="no")
    loading.client.config_set("appendonly", "yes")
    until(lambda: not loading.client.info("persistence")["aof_rewrite_in_progress"])
    loading.client.shutdown()
    loading.process.popen.wait()
    cluster.redis = RedisServer(folder)
    cluster.env["SKILLRAIL_REDIS_URL"] = cluster.redis.url
    cluster.configure(storage_url=str(tmp_path / "backup"))

    cluster.start_worker("-c1")
    assert cluster.client.get(run.id).wait(90).output["text"] == "HELLO"
