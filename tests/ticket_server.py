"""A tracker on loopback that honours Idempotency-Key, looks keys up, and fails or stalls on cue."""

import json
import threading
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit


@dataclass(frozen=True)
class Cue:
    """What to do with one request in place of the usual reply."""

    status: int | None = None
    body: object = None
    headers: dict = field(default_factory=dict)
    #: Whether the ticket is opened first.
    creates: bool = False
    #: With no status, the connection is dropped: at once, or when the server is released.
    stalls: bool = False


STALL_AFTER_CREATING = Cue(creates=True, stalls=True)
DROP_AFTER_CREATING = Cue(creates=True)


@dataclass(frozen=True)
class Request:
    key: str | None
    authorization: str | None
    ticket: dict


class TicketServer:
    """Use it in `with`. `drops_repeats=False` makes it a tracker that ignores the key."""

    def __init__(self, *, drops_repeats=True):
        self.requests = []
        self.tickets = []
        #: Set it to end every stall.
        self.released = threading.Event()
        self._drops_repeats = drops_repeats
        self._by_key = {}
        self._cues = defaultdict(list)
        self._lock = threading.Lock()
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.tracker = self
        self.url = f"http://127.0.0.1:{self._http.server_address[1]}/tickets"
        self.lookup_url = f"{self.url}/lookup"
        #: Set it to a function from a key to the `Cue` with which a look-up is answered.
        self.answer_lookup = self._look_up

    def __enter__(self):
        threading.Thread(target=self._http.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.released.set()
        self._http.shutdown()
        self._http.server_close()

    def cue(self, *cues, title=""):
        """One cue each for the next requests whose title contains `title`."""
        self._cues[title] += cues

    def take(self, request):
        with self._lock:
            self.requests.append(request)
            due = (cues for part, cues in self._cues.items() if part in request.ticket["title"])
            if cues := next(filter(None, due), None):
                cue = cues.pop(0)
                if cue.creates:
                    self._open(request)
                return cue
            return Cue(201, self._open(request))

    def _look_up(self, key):
        ticket = self._by_key.get(key)
        return Cue(200, {"idempotency_key": key, "found": bool(ticket), **(ticket or {})})

    def _open(self, request):
        if not (self._drops_repeats and request.key and request.key in self._by_key):
            name = f"T-{len(self.tickets) + 1}"
            self.tickets.append({**request.ticket, "id": name, "url": f"{self.url}/{name}"})
            self._by_key[request.key] = self.tickets[-1]
        return self._by_key[request.key]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        ticket = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        request = Request(self.headers["Idempotency-Key"], self.headers["Authorization"], ticket)
        self._reply(self.server.tracker.take(request))

    def do_GET(self):
        url = urlsplit(self.path)
        if url.path != "/tickets/lookup":
            return self._reply(Cue(404, {"message": "Not found"}))
        return self._reply(
            self.server.tracker.answer_lookup(*parse_qs(url.query)["idempotency_key"])
        )

    def _reply(self, cue):
        if cue.stalls:
            self.server.tracker.released.wait()
        if cue.status is None:
            return
        body = cue.body if isinstance(cue.body, bytes) else json.dumps(cue.body).encode()
        with suppress(OSError):  # the client may have given up
            self.send_response(cue.status)
            for name, value in {"Content-Length": len(body), **cue.headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass
