"""Prompts and remote handlers, each against a server on loopback."""

import json
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from skillrail import DataError, SkillError, TransientError
from skillrail.testing import Sandbox, run_skill
from tests.scripted_llm import ScriptedLlm
from tests.skill_folders import SkillFolders, schema


class _Service(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.calls.append((self.headers, body))
        status, reply, headers = self.server.reply
        if status:
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write((reply if isinstance(reply, str) else json.dumps(reply)).encode())

    def log_message(self, *_):
        pass


@pytest.fixture
def folders(tmp_path):
    return SkillFolders(tmp_path)


@pytest.fixture
def service(folders):
    with ThreadingHTTPServer(("127.0.0.1", 0), _Service) as server:
        server.calls = []
        server.folder = folders.add("a", handler=f"http://127.0.0.1:{server.server_port}/x?k=hush")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("reply", [{"id": 7}, {"result": {"id": 7}, "meta": {}}])
def test_every_attempt_carries_the_same_key(service, reply):
    service.reply = 200, reply, {}
    sandbox = Sandbox(service.folder, config={"headers": {"Authorization": "Bearer abc"}})
    assert [sandbox.run({"n": n}) for n in (1, 1, 2)] == [{"id": 7}] * 3
    first, again, other = (headers["Idempotency-Key"] for headers, _ in service.calls)
    assert first == again != other
    assert service.calls[0][0]["Authorization"] == "Bearer abc"
    assert service.calls[0][1] == {"n": 1}


@pytest.mark.parametrize(
    ("reply", "kind", "facts"),
    [
        ((429, "", {"Retry-After": "7"}), TransientError, {"applied": False, "retry_after": 7}),
        ((503, "<html>", {}), TransientError, {"applied": None, "code": "REMOTE_UNAVAILABLE"}),
        ((409, "", {"Retry-After": "1"}), TransientError, {"applied": None}),
        ((202, {"id": "job-1"}, {}), TransientError, {"applied": None, "code": "REMOTE_PENDING"}),
        ((499, "", {}), TransientError, {"applied": None}),
        ((None, "", {}), TransientError, {"applied": None}),
        ((422, {"detail": "No rows."}, {}), DataError, {"code": "REMOTE_BAD_DATA"}),
        ((401, "", {}), SkillError, {"code": "REMOTE_REFUSED"}),
        ((307, "", {"Location": "/elsewhere"}), SkillError, {"code": "REMOTE_REFUSED"}),
        (
            (400, {"error": {"code": "FULL", "suggestion": "Wait."}}, {}),
            SkillError,
            {"code": "FULL", "suggestion": "Wait."},
        ),
        ((200, {"error": {"code": "FULL"}}, {}), SkillError, {"code": "FULL"}),
        ((200, "<html>", {}), SkillError, {"code": "INVALID_OUTPUT"}),
    ],
)
def test_http_failures_map_onto_the_error_classes(service, reply, kind, facts):
    service.reply = reply
    with pytest.raises(kind) as raised:
        run_skill(service.folder)
    assert {name: getattr(raised.value, name) for name in facts} == facts
    assert "hush" not in raised.value.message
    assert len(service.calls) == 1


def test_a_service_that_was_never_reached_did_nothing(folders):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        folder = folders.add("a", handler=f"http://127.0.0.1:{not_listening.getsockname()[1]}")
        with pytest.raises(TransientError) as raised:
            run_skill(folder)
    assert raised.value.applied is False


def test_a_body_is_the_instruction_and_the_input_stays_apart(folders):
    folder = folders.add("a", body="Sum it up.")
    notes = folders.write("notes.txt", "会议".encode("utf-8-sig"))
    with ScriptedLlm("In short.") as llm:
        assert run_skill(folder, {"file": notes}, llm=llm.settings()) == {"text": "In short."}
    system, user = (message["content"] for message in llm.requests[0]["messages"])
    assert system == "Sum it up."
    assert json.loads(user) == {"file": {"name": "notes.txt", "text": "会议"}}


def test_a_prompt_is_held_to_its_output_schema(folders):
    folder = folders.add("a", body="Rate it.", output_schema=schema("stars", stars="integer"))
    with ScriptedLlm({"stars": "many"}, {"stars": 4}) as llm:
        assert run_skill(folder, {"text": "Good"}, llm=llm.settings()) == {"stars": 4}


def test_a_prompt_with_no_model_says_what_to_set(folders):
    with pytest.raises(SkillError) as raised:
        run_skill(folders.add("a", body="Rate it."))
    assert "SKILLRAIL_LLM__BASE_URL" in raised.value.suggestion
