"""A Redis that takes only TLS, and only with a password."""

from urllib.parse import quote

import httpx
import pytest
import trustme

from tests.cluster import Cluster, free_port, until
from tests.operations.servers import answers

#: With the characters that a URL must escape.
PASSWORD = "open@sesame/#1"


@pytest.fixture
def secured(tmp_path):
    """The cluster, and a function that makes URLs for it."""
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    trustme.CA().cert_pem.write_to_path(tmp_path / "stranger.pem")
    certificate = tmp_path / "server.pem"
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(certificate)
    port = free_port()
    tls = {"tls-port": port, "tls-cert-file": certificate, "tls-key-file": certificate}

    def url(password=PASSWORD, ca="ca.pem", host="127.0.0.1"):
        query = f"?ssl_ca_certs={tmp_path / ca}" if ca else ""
        return f"rediss://:{quote(password, safe='')}@{host}:{port}/2{query}"

    with Cluster(tmp_path, tls | {"tls-auth-clients": "no"}) as cluster:
        cluster.redis.client.config_set("requirepass", PASSWORD)
        cluster.redis.client.config_set("port", 0)
        cluster.env["SKILLRAIL_REDIS_URL"] = url()
        cluster.configure()
        yield cluster, url


def test_a_run_goes_through_and_the_password_shows_nowhere(secured):
    cluster, _ = secured
    cluster.add_skill("fine", "def run(params): return {'n': 1}")
    cluster.add_skill(
        "blurt", "import os\ndef run(params): raise OSError(os.environ['SKILLRAIL_REDIS_URL'])"
    )
    worker = cluster.start_worker("-c1")
    site = f"http://127.0.0.1:{(port := free_port())}"
    flower = cluster.start("flower", "--port", str(port), FLOWER_UNAUTHENTICATED_API="true")
    until(lambda: answers(f"{site}/healthcheck"))
    (name,) = until(lambda: httpx.get(f"{site}/api/workers?refresh=1", timeout=30).json())

    assert cluster.client.submit(skills=["fine"]).wait(90).output == {"n": 1}
    failed = cluster.client.submit(skills=["blurt"]).wait(90)
    (task,) = until(lambda: httpx.get(f"{site}/api/tasks?state=FAILURE").json())

    pages = ["", "broker", "tasks", "api/workers", f"worker/{name}", f"task/{task}"]
    shown = {
        page: httpx.get(f"{site}/{page}", timeout=30).raise_for_status().text for page in pages
    }
    shown |= {"worker's log": worker.log.read_text(), "Flower's log": flower.log.read_text()}
    shown |= {"run": f"{failed.to_dict()} {cluster.client.logs(failed.id)}"}
    assert "rediss://" in shown["run"]
    assert [where for where, text in shown.items() if "sesame" in text] == []


def test_a_worker_with_a_wrong_password_or_certificate_stops_and_says_why(secured):
    cluster, url = secured
    wrong = [
        (url(password="not-sesame"), "password"),
        (url(ca="stranger.pem"), "certificate verify failed"),
        (url(ca=None), "certificate verify failed"),
        (url(ca="missing.pem"), "No such file"),
        (url(host="localhost"), "Hostname mismatch"),
    ]
    # All at once, since each first waits for a Redis that might only be starting.
    workers = [(cluster.start("worker", SKILLRAIL_REDIS_URL=u), words) for u, words in wrong]
    for worker, words in workers:
        assert worker.popen.wait(90) == 1
        said = worker.log.read_text()
        assert words in said and "What to do" in said
        assert "sesame" not in said and "Traceback" not in said


@pytest.mark.parametrize("wrong", [{"ca": "stranger.pem"}, {"ca": None}, {"host": "localhost"}])
def test_the_broker_checks_the_certificate_too(secured, wrong):
    from skillrail_worker.supervisor.celery_app import make_app

    def connect(address):
        with make_app(address, "skillrail").connection() as broker:
            broker.connect()

    _, url = secured
    connect(url())
    connect(url(host="localhost") + "&ssl_check_hostname=false")
    with pytest.raises(Exception, match="certificate verify failed"):
        connect(url(**wrong))


def test_a_backup_is_made_with_the_password_and_the_certificate(secured, tmp_path):
    cluster, url = secured
    cluster.redis.client.config_set("repl-diskless-sync-delay", 0)
    assert cluster.cli("backup", "saved.rdb").returncode == 0
    failed = cluster.cli("backup", "saved.rdb", SKILLRAIL_REDIS_URL=url(password="wrong"))
    assert (failed.returncode, "BACKUP_FAILED" in failed.stderr) == (1, True)
    assert (tmp_path / "saved.rdb").read_bytes().startswith(b"REDIS")
