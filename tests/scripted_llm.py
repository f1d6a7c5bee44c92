"""An OpenAI-compatible server on loopback that answers from a script.

    with ScriptedLlm({"answer": 42}, refusal(503), "plain text") as server:
        llm = Llm(server.settings(), log)   # or put server.env in the environment
        ...
        server.requests[0]["messages"]

Each request takes the script's next entry, and the last entry repeats. An entry is a `Reply`,
a string (the content), any other JSON value (the content, as JSON), or a function from the
request's body to one of those.
"""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from skillrail.settings import LlmSettings


@dataclass
class Reply:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


#: Keeps the connection open, and says nothing, until the server stops.
SILENCE = Reply(0, None)


def completion(content, finish_reason="stop", usage=None, **message):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": content, **message},
    }
    return Reply(200, {"object": "chat.completion", "choices": [choice], "usage": usage})


def refusal(status, message="No.", retry_after=0, **error):
    """An error reply. Its `Retry-After` of 0 keeps backoff from slowing a test."""
    headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
    return Reply(status, {"error": {"message": message, **error}}, headers)


class ScriptedLlm:
    def __init__(self, *script):
        self.script = list(script)
        self.requests = []
        self.headers = []
        self.targets = []
        self._lock = threading.Lock()
        self._stopped = threading.Event()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.llm = self
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"
        self.env = {"SKILLRAIL_LLM__BASE_URL": self.url, "SKILLRAIL_LLM__MODEL": "scripted"}

    def settings(self, **more):
        return LlmSettings(**{"base_url": self.url, "model": "scripted", **more})

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._stopped.set()
        self._http.shutdown()
        self._http.server_close()

    def _answer(self, request, headers):
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            entry = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        entry = entry(request) if callable(entry) else entry
        if entry is SILENCE:
            self._stopped.wait()
        if isinstance(entry, Reply):
            return entry
        return completion(
            entry if isinstance(entry, str) else json.dumps(entry, ensure_ascii=False)
        )


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.llm.targets.append(self.path)
        if self.path.partition("?")[0] == "/v1/chat/completions":
            reply = self.server.llm._answer(request, self.headers)
        else:
            reply = refusal(404, "Not found")
        if reply is SILENCE:
            return
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        headers = {"Content-Type": "application/json", "Content-Length": len(body)}
        for name, value in (headers | reply.headers).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
