"""The outside world, for skills under test: counts their effects and holds them at gates."""

import threading
import time
from collections import Counter, defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class Receiver(ThreadingHTTPServer):
    """`/effect?of=X&key=K` applies an effect, once for each key if there is one.

    With `&label=L` it is filed under that label, and `/find?of=X&label=L` is 404 until then.
    `/gate?of=X&name=N&pid=P` returns once the gate N is open; gates start open.
    """

    request_queue_size = 256

    def __init__(self) -> None:
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests: Counter[str] = Counter()
        self.effects: Counter[str] = Counter()
        self.keys: defaultdict[str, list[str]] = defaultdict(list)
        #: When each effect first applied, on the monotonic clock.
        self.times: dict[str, float] = {}
        self._labels: set[tuple[str, str]] = set()
        #: The pid of each arrival, by gate and by whose it is.
        self.arrivals: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
        self._closed: set[str] = set()
        self._changed = threading.Condition()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def close_gate(self, name: str) -> None:
        self._closed.add(name)

    def open_gate(self, name: str) -> None:
        with self._changed:
            self._closed.discard(name)
            self._changed.notify_all()

    def open_gates(self) -> None:
        for name in list(self._closed):
            self.open_gate(name)

    def take(
        self, path: str, of: str, key: str = "", name: str = "", pid: str = "", label: str = ""
    ) -> bool:
        with self._changed:
            if path == "/find":
                return (of, label) in self._labels
            if path == "/gate":
                self.arrivals[name, of].append(int(pid))
                self._changed.wait_for(lambda: name not in self._closed)
                return True
            self.requests[of] += 1
            self.effects[of] += not key or key not in self.keys[of]
            self.keys[of].append(key)
            self.times.setdefault(of, time.monotonic())
            self._labels.add((of, label))
            return True

    def handle_error(self, *_: object) -> None:
        """A killed skill leaves a broken connection behind."""

    def __exit__(self, *_: object) -> None:
        self.open_gates()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    server: Receiver

    def do_GET(self) -> None:
        url = urlsplit(self.path)
        self.send_response(204 if self.server.take(url.path, **dict(parse_qsl(url.query))) else 404)
        self.end_headers()

    def log_message(self, *_: object) -> None:
        pass
