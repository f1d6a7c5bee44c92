"""`fetch_model` against a loopback server that answers as the Hugging Face hub does."""

import hashlib
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from huggingface_hub import constants

from skillrail import SkillError, TransientError
from skillrail.sdk import models
from skillrail.sdk.models import fetch_model

COMMIT = "a" * 40
FILES = {"config.json": b"{}", "model.bin": bytes(300_000)}


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0]
        self.server.requests.append(path)
        if self.server.silent_on and self.server.silent_on in path:
            self.server.closing.wait()
            return
        if "/resolve/" in path:
            body = FILES[path.rpartition("/")[2]]
        elif "/tree/" in path:
            tree = [{"type": "file", "path": n, "size": len(c), "oid": n} for n, c in FILES.items()]
            body = json.dumps(tree).encode()
        else:
            body = json.dumps({"id": "team/model", "sha": COMMIT}).encode()
        self.send_response(self.server.status)
        self.send_header("Content-Length", str(len(body)))
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("X-Xet-Hash", "0" * 64)  # a mirror passes the hub's headers on
        self.send_header("X-Xet-Refresh-Route", "/xet-read-token")
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    do_HEAD = do_GET

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.requests, server.status, server.silent_on = [], 200, None
        server.closing = threading.Event()
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        for name, value in {
            "ENDPOINT": url,
            "HUGGINGFACE_CO_URL_TEMPLATE": url + "/{repo_id}/resolve/{revision}/{filename}",
            "HF_HUB_CACHE": str(tmp_path / "hub"),
            "HF_HUB_OFFLINE": False,
            "HF_HUB_DISABLE_XET": False,
            "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        }.items():
            monkeypatch.setattr(constants, name, value)
        monkeypatch.delenv("HF_HUB_DISABLE_XET", raising=False)
        yield server
        server.closing.set()
        server.shutdown()


def fetch(files=None, name="team/model"):
    return fetch_model(name, files, lambda *_: None)


def test_a_folder_is_returned_as_it_is(hub, tmp_path):
    assert fetch(name=str(tmp_path)) == tmp_path
    assert hub.requests == []


def test_a_download_reports_its_bytes(hub):
    reports = []
    folder = fetch_model("team/model", None, lambda *report: reports.append(report))
    assert {path.name: path.read_bytes() for path in folder.iterdir()} == FILES
    assert reports[-1][:2] == (300_002, 300_002)
    assert not any("xet" in path for path in hub.requests)
    assert "team/model" in reports[-1][2]


def test_a_whole_copy_needs_no_request_and_half_a_copy_is_completed(hub):
    folder = fetch(["*.json"])
    assert not (folder / "model.bin").exists()
    hub.requests.clear()
    assert fetch(["*.json"]) == folder
    assert hub.requests == []
    assert (fetch() / "model.bin").exists()


@pytest.mark.parametrize("status", [401, 403, 404])
def test_a_missing_repository_is_not_worth_a_retry(hub, status):
    hub.status = status
    with pytest.raises(SkillError, match="team/model") as caught:
        fetch()
    assert caught.value.code == "MODEL_NOT_FOUND"


def test_a_hub_that_is_down_is_worth_a_retry(hub):
    hub.status = 503
    with pytest.raises(TransientError, match="HTTP 503") as caught:
        fetch()
    assert caught.value.applied is False


@pytest.mark.parametrize("request_part", ["/api/", "/tree/"])
def test_a_hub_that_goes_silent_is_given_up(hub, monkeypatch, request_part):
    monkeypatch.setattr(models, "ANSWER_SECONDS", 0.5)
    monkeypatch.setattr(models, "STALL_SECONDS", 0.5)
    monkeypatch.setattr(constants, "HF_HUB_DOWNLOAD_TIMEOUT", 0.5)
    hub.silent_on = request_part
    with pytest.raises(TransientError, match="could not be downloaded"):
        fetch()


def test_offline_mode_is_named(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(SkillError, match="HF_HUB_OFFLINE"):
        fetch()
