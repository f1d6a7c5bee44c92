"""Servers and users that are not the plain case."""

import socketserver
import threading

import pytest

from skillrail import Refusal
from skillrail.store.connection import Connection
from tests.cluster import PATIENCE_SECONDS, Cluster, free_port


@pytest.mark.parametrize("channels", ["resetchannels", "&skillrail:*"])
def test_a_user_with_few_rights_to_channels(cluster, channels):
    rules = ["on", ">sesame", "~skillrail:*", "+@all", "-@admin", "resetchannels", channels]
    cluster.redis.client.execute_command("ACL", "SETUSER", "ana", *rules)
    cluster.env["SKILLRAIL_REDIS_URL"] = cluster.redis.url.replace("//", "//ana:sesame@")
    cluster.configure()
    cluster.add_skill("naps", "import time\ndef run(): time.sleep(0.3)")
    worker = cluster.start_worker("-c1")
    for _ in range(2):
        assert cluster.client.submit(skills=["naps"]).wait(PATIENCE_SECONDS).state == "succeeded"
    worker.popen.terminate()
    assert worker.popen.wait(PATIENCE_SECONDS) == 0
    assert "Traceback" not in worker.log.read_text()


def test_a_cluster_is_refused_with_the_cause_before_anything_is_written(tmp_path):
    with Cluster(tmp_path, {"cluster-enabled": "yes", "cluster-port": free_port()}) as cluster:
        cluster.redis.client.execute_command("CLUSTER", "ADDSLOTS", *range(16384))
        for command in ("worker", "runs", "doctor"):
            done = cluster.cli(command)
            assert done.returncode and "it is a cluster" in done.stdout + done.stderr
            assert "Traceback" not in done.stderr
        assert not cluster.redis.client.dbsize()


def test_an_endpoint_that_wants_scripts_to_declare_keys_is_refused():
    class Serverless(socketserver.BaseRequestHandler):
        def handle(self):
            while request := self.request.recv(2**16):
                refusal = b"-ERR Lua scripts without any input keys are not supported.\r\n"
                self.request.sendall(refusal if b"EVAL" in request else b"+OK\r\n")

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Serverless) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        connection = Connection(f"redis://127.0.0.1:{server.server_address[1]}", "skillrail")
        with pytest.raises(Refusal, match="serverless"):
            connection.call("read/workers", {})
        server.shutdown()
