"""A small shop on loopback, for the workflow to act on. `GET /ledger` shows what it has done."""

import json
import sys
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any

ORDERS = {
    "1": {"customer": "ana@example.com", "item": "teapot", "cents": 2400},
    "2": {"customer": "ben@example.com", "item": "samovar", "cents": 18000},
}
OUT_OF_STOCK = {"samovar"}
ACTIONS = ("charge", "refund", "hold", "release", "chase", "notice")


class Shop(ThreadingHTTPServer):
    def __init__(self, port: int = 0) -> None:
        super().__init__(("127.0.0.1", port), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.ledger: list[dict[str, Any]] = []
        #: For tests: actions whose next answer is lost on its way.
        self.loses_answer_to: set[str] = set()
        self._lock = threading.Lock()

    def read(self, path: list[str]) -> tuple[int, object]:
        match path:
            case ["orders", number] if number in ORDERS:
                return 200, ORDERS[number]
            case ["ledger"]:
                return 200, self.ledger
            case ["ledger", key]:
                return 200, {"entries": [entry for entry in self.ledger if entry["key"] == key]}
        return 404, {"message": "The shop has no such thing."}

    def act(self, action: str, key: str, details: dict[str, Any]) -> tuple[int, object]:
        """A repeated key is dropped, except by the till, which charges as often as it is told."""
        if action not in ACTIONS:
            return 404, {"message": "The shop has no such thing."}
        if action == "hold" and details.get("item") in OUT_OF_STOCK:
            return 422, {"message": f"The {details['item']} is out of stock."}
        with self._lock:
            entry = next((one for one in self.ledger if key and one["key"] == key), None)
            if action == "charge" or not entry:
                entry = {**details, "id": f"{action}-{len(self.ledger) + 1}", "key": key}
                self.ledger.append(entry)
        if action in self.loses_answer_to:
            self.loses_answer_to.remove(action)
            return 504, {"message": "The gateway timed out."}
        return 201, entry


class _Handler(BaseHTTPRequestHandler):
    server: Shop

    def do_GET(self) -> None:
        self._reply(*self.server.read(self.path.strip("/").split("/")))

    def do_POST(self) -> None:
        details = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        key = self.headers.get("Idempotency-Key", "")
        self._reply(*self.server.act(self.path.strip("/"), key, details))

    def _reply(self, status: int, body: object) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(f"{json.dumps(body, indent=2)}\n".encode())


if __name__ == "__main__":
    with Shop(int(sys.argv[1]) if sys.argv[1:] else 8123) as shop, suppress(KeyboardInterrupt):
        print(f"The shop is at {shop.url}", flush=True)
        shop.serve_forever()
