"""Machines that share no disk, on a real S3 server."""

import hashlib
import io
import os
import uuid

import psutil
import pytest

from skillrail.sdk.files import FileStore
from tests.cluster import until
from tests.operations.sample_skills import add_shout
from tests.operations.servers import S3

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def s3(tmp_path_factory):
    pytest.importorskip("s3fs")
    with S3(tmp_path_factory.mktemp("s3")) as server:
        sockets = psutil.Process(server.process.pid).net_connections("inet")
        assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}
        yield server


@pytest.fixture
def url():
    return f"s3://{S3.BUCKET}/{uuid.uuid4().hex}"


def test_files_and_large_values_cross_machines(cluster, s3, url, tmp_path):
    add_shout(cluster, queue="one")
    cluster.add_skill(
        "measure",
        """
        def run(params, ctx):
            same = ctx.path(params["file"]).read_text() == params["text"]
            return {"same": same, "file": params["file"]}
        """,
        queue="two",
        input_schema={"type": "object", "properties": {"file": {}, "text": {"type": "string"}}},
    )
    cluster.configure(storage_url=url, storage_options=s3.options())
    workers = [
        cluster.start_worker("-c1", f"-Q{name}", SKILLRAIL_HOME=str(tmp_path / name))
        for name in ("one", "two")
    ]
    (note := tmp_path / "note.txt").write_text("hello " * 50_000)

    run = cluster.client.submit(skills=["shout", "measure"], inputs={"file": note}).wait(90)
    assert run.state == "succeeded", run.error
    assert run.output["same"] and run.output["file"]["uri"].startswith(url)
    (saved,) = run.save(tmp_path / "out")
    assert saved.read_text() == "HELLO " * 50_000
    until(lambda: len(s3.fs.find(url)) == 6)  # the marker, two files, a large value and two skills
    assert not list(tmp_path.glob("*/files"))

    assert not any("secret-of" in worker.log.read_text() for worker in workers)


def test_retention_empties_the_bucket_but_for_the_marker(cluster, s3, url, tmp_path):
    add_shout(cluster)
    cluster.configure(storage_url=url, storage_options=s3.options(), retention_days=5 / 86_400)
    cluster.start_worker("-c1", SKILLRAIL_HOME=str(tmp_path / "one"))
    markers = s3.fs.find(url)
    (note := tmp_path / "note.txt").write_text("hello " * 50_000)
    cluster.client.submit(skills=["shout"], inputs={"file": note})
    assert s3.fs.find(url) != markers
    until(lambda: not cluster.client.runs() and s3.fs.find(url) == markers)


def test_a_worker_that_cannot_use_the_bucket_says_so_and_stops(cluster, s3, url):
    cluster.configure(storage_url=url, storage_options=s3.options())
    cluster.start_worker("-c1")
    reader = {f"SKILLRAIL_STORAGE_OPTIONS__{k.upper()}": v for k, v in s3.options("reader").items()}
    for env, code in [
        ({"SKILLRAIL_STORAGE_URL": f"{url}-other"}, "STORAGE_NOT_SHARED"),
        ({"SKILLRAIL_STORAGE_OPTIONS__SECRET": "secret-of-nobody"}, "STORAGE_UNAVAILABLE"),
        (reader, "STORAGE_UNAVAILABLE"),
    ]:
        worker = cluster.start("worker", **env)
        assert worker.popen.wait(90) == 1
        said = worker.log.read_text()
        assert code in said and "Traceback" not in said and "secret-of" not in said


@pytest.mark.parametrize("size", [0, 1, 60 * 2**20])
def test_a_file_of_any_size_comes_back(s3, url, tmp_path, size):
    files, content = FileStore(url, s3.options(), tmp_path), os.urandom(size)
    assert files.local_path(files.put("a.bin", content)).read_bytes() == content


def test_an_interrupted_upload_leaves_nothing_under_the_hash(s3, url, tmp_path):
    class Interrupted(io.BytesIO):
        def read(self, size):
            if self.tell():
                raise KeyboardInterrupt
            return super().read(size)

    files, content = FileStore(url, s3.options(), tmp_path), os.urandom(2**20)
    with pytest.raises(KeyboardInterrupt):
        files.put("a.bin", Interrupted(content))
    assert not files.has(hashlib.sha256(content).hexdigest())


def test_copies_that_nothing_has_used_for_long_make_room(s3, url, tmp_path):
    files = FileStore(url, s3.options(), tmp_path)
    stale, used, new = (files.put("a", text) for text in (b"stale", b"used", b"new"))
    for copy in [files.local_path(stale), files.local_path(used)]:
        os.utime(copy, (0, 0))
    kept = {files.local_path(used), files.local_path(new)}
    assert set(tmp_path.iterdir()) == kept
    assert files.local_path(stale).read_bytes() == b"stale"
