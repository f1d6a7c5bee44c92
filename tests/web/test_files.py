import hashlib

import psutil
import pytest

from tests.cluster import until
from tests.web.site import Site, refusal

MB = 2**20
MULTIPART = {"content-type": "multipart/form-data; boundary=edge"}


def part(disposition):
    return f"--edge\r\nContent-Disposition: form-data; {disposition}\r\n\r\n".encode()


def streamed(megabytes, disposition='name="file"; filename="long.wav"'):
    """A submission of unknown length."""
    yield part('name="skills"') + b"report\r\n" + part(disposition)
    yield from (b"x" * MB for _ in range(megabytes))
    yield b"\r\n--edge--\r\n"


@pytest.mark.parametrize(
    "fields",
    [
        {"skills": "report", "copies": "2"},
        {"skills": '["report"]', "inputs": '{"copies": 2}', "request": ""},
    ],
)
def test_an_upload_keeps_its_name_and_text_is_read_by_its_type(site, http, fields):
    made = http.post("/runs", data=fields, files={"file": ("周会 1.txt", "你好\r\n".encode())})
    output = site.settled(made.json()["id"]).output
    assert (output["name"], output["copies"], output["markdown"]) == ("周会 1.txt", 2, "你好\r\n")
    until(lambda: not any(site.uploads.iterdir()))


def test_the_inputs_may_be_uploaded_as_json(site, http):
    files = {"file": ("a.txt", b"hi"), "inputs": ("blob", b'{"copies": 3}', "application/json")}
    made = http.post("/runs", data={"skills": "report"}, files=files)
    assert site.settled(made.json()["id"]).output["copies"] == 3


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("../../notes.txt", "notes.txt"),
        ("C:\\Users\\ana\\notes.txt", "notes.txt"),
        ("..", "upload"),
        ("Q1; plan=final (2) 100%.txt", "Q1; plan=final (2) 100%.txt"),
        pytest.param("会" * 200 + ".txt", "会" * 83 + ".txt", id="long"),
    ],
)
def test_a_file_name_is_never_a_path(http, sent, kept):
    answer = http.post("/skill/report", files={"file": (sent, b"hi")})
    assert answer.json()["result"]["name"] == kept


def test_nothing_that_a_caller_writes_names_a_file_on_the_server(http, tmp_path):
    private = tmp_path / "private.txt"
    private.write_text("private")
    sha256 = hashlib.sha256(b"private").hexdigest()
    forged = {"name": str(private), "size": 7, "sha256": sha256, "uri": private.as_uri()}
    for named in (str(private), f"@{private}", private.as_uri()):
        assert http.post("/skill/report", json={"file": named}).status_code == 422
        assert http.post("/skill/report", files={"file": (None, named)}).status_code == 422
    assert refusal(http.post("/skill/report", json={"file": forged})) == (422, "FILE_NOT_FOUND")


def test_uploads_and_text_are_capped(site, http):
    assert http.post("/runs", content=streamed(1), headers=MULTIPART).status_code == 202
    for too_much in (
        {"files": {"file": ("a.txt", b"x" * (MB + 1))}, "data": {"skills": "report"}},
        {"content": streamed(2), "headers": MULTIPART},
        {"content": streamed(33, 'name="title"'), "headers": MULTIPART},
        {"content": (b" " * MB for _ in range(33))},
        {"content": b" " * 33 * MB},
    ):
        assert refusal(http.post("/runs", **too_much)) == (413, "INPUT_TOO_LARGE")
    until(lambda: not any(site.uploads.iterdir()))


def test_an_upload_is_not_held_in_memory(cluster):
    cluster.add_skill("report", "def run(params): return {}")
    site = Site(cluster)
    server, sizes = psutil.Process(site.process.pid), []

    def watched():
        for chunk in streamed(200):
            sizes.append(server.memory_info().rss)
            yield chunk

    made = site.ask("POST", "/runs", content=watched(), headers=MULTIPART)
    assert made.json()["inputs"]["file"]["size"] == 200 * MB
    assert max(sizes) - sizes[0] < 50 * MB


@pytest.mark.parametrize(
    "body",
    [
        b"not multipart",
        part('name="skills"') + b"report\r\n" + part('name="file"; filename="cut.txt"') + b"half",
        part('filename="a.txt"') + b"x\r\n--edge--\r\n",
        part('name="request"') + b"\xff\r\n--edge--\r\n",
        part('name="request"; filename="a.txt"') + b"x\r\n--edge--\r\n",
    ],
)
def test_a_broken_form_starts_no_run(http, body):
    assert refusal(http.post("/runs", content=body, headers=MULTIPART)) == (422, "INVALID_INPUT")


def test_a_content_type_written_by_hand_is_explained(http):
    answer = http.post(
        "/runs", content=streamed(0), headers={"content-type": "multipart/form-data"}
    )
    assert "Missing boundary" in answer.json()["error"]["message"]


def test_a_download_is_an_attachment_that_cannot_run(site, http):
    content = b"<script>alert(1)</script>"
    answer = http.post("/skill/report", files={"file": ("in.txt", content)}).json()
    files, sha256 = f"/runs/{answer['meta']['run_id']}/files", answer["result"]["page"]["sha256"]
    for wanted in ("纪要.html", sha256, "in.txt"):
        got = http.get(f"{files}/{wanted}")
        assert got.content == content
        assert got.headers["content-type"] == "application/octet-stream"
        assert got.headers["content-disposition"].startswith("attachment")
        assert got.headers["x-content-type-options"] == "nosniff"
        assert "sandbox" in got.headers["content-security-policy"]
    another = site.run("double", n=1)
    assert refusal(http.get(f"/runs/{another.id}/files/{sha256}")) == (404, "NOT_FOUND")
