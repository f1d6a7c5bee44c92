"""A loopback server that answers as DingTalk, Feishu, WeCom, Slack or a plain webhook does.

with ChatServer("dingtalk") as chat:
    chat.script(None, Stall())  # the first request goes well, the second is never answered
    run_skill(..., channels={"team": chat.channel})
    assert chat.messages == [...]
"""

import base64
import hashlib
import hmac
import json
import threading
import time
from collections import deque
from dataclasses import dataclass, field
from email import message_from_bytes, policy
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "t0ken-in-the-address"
SECRET = "SECs1gning-secret"

_PATHS = {
    "dingtalk": f"/robot/send?access_token={TOKEN}",
    "feishu": f"/open-apis/bot/v2/hook/{TOKEN}",
    "wecom": f"/cgi-bin/webhook/send?key={TOKEN}",
    "slack": f"/services/T0/B0/{TOKEN}",
    "webhook": f"/hooks/{TOKEN}",
}
_HOUR = 3600


@dataclass
class Reply:
    """Answers with this. In a script, the message is not posted."""

    body: dict | str = ""
    status: int = 200
    headers: dict = field(default_factory=dict)


class Stall:
    """Posts the message, and never answers."""


class HangUp:
    """Posts the message, and closes the connection."""


@dataclass
class Request:
    target: str
    headers: object
    raw: bytes
    received: float

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.target).query))

    @property
    def json(self):
        return json.loads(self.raw)


class ChatServer:
    def __init__(self, kind="webhook", secret=SECRET, keyword=""):
        self.kind, self.keyword = kind, keyword
        self.secret = None if kind in ("wecom", "slack") else secret
        #: Everything that arrived; the texts that the group saw; the files, as (name, bytes).
        self.requests, self.messages, self.files = [], [], []
        self._script = deque()
        self._uploads = []
        self._seen_keys = set()
        self._lock = threading.Lock()
        self._closing = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.chat = self
        self.url = f"http://127.0.0.1:{self._server.server_port}{_PATHS[kind]}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._closing.set()
        self._server.shutdown()
        self._server.server_close()

    @property
    def channel(self):
        """This server as an entry of `channels` in the settings."""
        return {"kind": self.kind, "url": self.url, "secret": self.secret}

    def environment(self, name="team"):
        prefix = f"SKILLRAIL_CHANNELS__{name.upper()}__"
        return {prefix + key.upper(): value for key, value in self.channel.items() if value}

    def script(self, *faults):
        """What happens to the next requests: a `Reply`, `Stall`, `HangUp`, or None for no fault."""
        self._script.extend(faults)

    def answer(self, request):
        with self._lock:
            self.requests.append(request)
            fault = self._script.popleft() if self._script else None
            reply = fault if isinstance(fault, Reply) else getattr(self, f"_{self.kind}")(request)
        if isinstance(fault, Stall):
            self._closing.wait()
        return None if isinstance(fault, Stall | HangUp) else reply

    def _dingtalk(self, request):
        query, stamp = request.query, request.query.get("timestamp", "0")
        if query.get("access_token") != TOKEN:
            return Reply({"errcode": 300005, "errmsg": "token is not exist"})
        if self.secret and (
            query.get("sign") != _sign(self.secret, f"{stamp}\n{self.secret}")
            or abs(int(stamp) / 1000 - time.time()) > _HOUR
        ):
            return Reply({"errcode": 310000, "errmsg": "sign not match"})
        if len(request.raw) > 20_000:
            return Reply({"errcode": 460101, "errmsg": "message too long"})
        if request.json.get("msgtype") != "text":
            return Reply({"errcode": 40035, "errmsg": "缺少参数 json"})
        if self.keyword not in request.json["text"]["content"]:
            return Reply({"errcode": 310000, "errmsg": "错误描述:关键词不匹配"})
        key = request.json.get("msgUuid")
        if key is None or key not in self._seen_keys:
            self.messages.append(request.json["text"]["content"])
        self._seen_keys.add(key)
        return Reply({"errcode": 0, "errmsg": "ok"})

    def _feishu(self, request):
        body, stamp = request.json, request.json.get("timestamp", "0")
        if not request.target.endswith(TOKEN):
            return Reply({"code": 19001, "msg": "incoming webhook access token invalid"})
        if self.secret and (
            body.get("sign") != _sign(f"{stamp}\n{self.secret}", "")
            or abs(int(stamp) - time.time()) > _HOUR
        ):
            return Reply({"code": 19021, "msg": "sign match fail"})
        if len(request.raw) > 20_000 or "msg_type" not in body:
            return Reply({"code": 9499, "msg": "Bad Request"})
        if self.keyword not in body["content"]["text"]:
            return Reply({"code": 19024, "msg": "Key Words Not Found"})
        self.messages.append(body["content"]["text"])
        return Reply({"code": 0, "msg": "success", "data": {}})

    def _wecom(self, request):
        if request.query.get("key") != TOKEN:
            return Reply({"errcode": 93000, "errmsg": "invalid webhook url"})
        if request.target.startswith("/cgi-bin/webhook/upload_media?"):
            head = f"Content-Type: {request.headers['Content-Type']}\r\n\r\n".encode()
            (part,) = message_from_bytes(head + request.raw, policy=policy.default).iter_parts()
            name = part.get_param("name", header="Content-Disposition")
            if (name, request.query.get("type")) != ("media", "file"):
                return Reply({"errcode": 44001, "errmsg": "empty media data"})
            self._uploads.append((part.get_filename(), part.get_payload(decode=True)))
            return Reply({"errcode": 0, "errmsg": "ok", "media_id": str(len(self._uploads) - 1)})
        body = request.json
        if "msgtype" not in body:
            return Reply({"errcode": 40008, "errmsg": "invalid message type"})
        if body["msgtype"] == "file":
            self.files.append(self._uploads[int(body["file"]["media_id"])])
        elif len(body["text"]["content"].encode()) > 2048:
            return Reply({"errcode": 40058, "errmsg": "text.content exceed max length 2048"})
        else:
            self.messages.append(body["text"]["content"])
        return Reply({"errcode": 0, "errmsg": "ok"})

    def _slack(self, request):
        if not request.target.endswith(TOKEN):
            return Reply("no_service", 404)
        self.messages.append(request.json["text"][:40_000])
        return Reply("ok")

    def _webhook(self, request):
        if not request.target.endswith(TOKEN):
            return Reply(f"Cannot POST {request.target}", 404)
        if self.secret:
            digest = hmac.new(self.secret.encode(), request.raw, hashlib.sha256).hexdigest()
            if request.headers["X-Skillrail-Signature"] != f"sha256={digest}":
                return Reply("bad signature", 401)
        self.messages.append(request.json["text"])
        return Reply(status=204)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        raw = self.rfile.read(int(self.headers["Content-Length"]))
        reply = self.server.chat.answer(Request(self.path, self.headers, raw, time.monotonic()))
        if reply is None:
            return
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in {**reply.headers, "Content-Length": len(body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def _sign(key, message):
    digest = hmac.new(key.encode(), message.encode(), hashlib.sha256).digest()
    return base64.b64encode(digest).decode()
