"""A limit on the total time of some HTTP requests."""

import socket
import threading
import time
from contextlib import ExitStack, suppress
from typing import Any


class Deadline:
    """Cuts the connections when time is up: httpx times each read, which a trickle outlasts."""

    def __init__(self, seconds: float) -> None:
        self._ends = time.monotonic() + seconds
        self._cleanup = ExitStack()
        self._has_connected = False

    @property
    def left(self) -> float:
        return max(0.0, self._ends - time.monotonic())

    @property
    def has_cut(self) -> bool:
        return self._has_connected and not self.left

    def trace(self, event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            # A duplicate, since TLS takes the original over.
            connection = info["return_value"].get_extra_info("socket").dup()
            self._cleanup.enter_context(connection)
            timer = threading.Timer(self.left, _cut, [connection])
            self._cleanup.callback(timer.cancel)
            self._has_connected = True
            timer.start()

    def close(self) -> None:
        self._cleanup.close()


def _cut(connection: socket.socket) -> None:
    with suppress(OSError):
        connection.shutdown(socket.SHUT_RDWR)
