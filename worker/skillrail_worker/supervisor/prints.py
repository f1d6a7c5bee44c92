"""Masks the secrets in whatever skills and their subprocesses print.

Children write to a pipe, and their parent passes each line on. So a child's last lines survive
its crash. A child announces an attempt's own secrets in the same pipe, ahead of any print.
"""

import json
import os
import re
import select
import threading
from collections.abc import Sequence
from contextlib import suppress

from billiard import Pipe

from skillrail.sdk.secrets import Redactor, mask_text

MAX_LINE_BYTES = 2**20
#: How many spellings of the newest attempts' secrets are kept.
MAX_SECRETS = 1000
#: A longer write to a pipe may be split by another process's.
_ATOMIC_BYTES = 512
_ANNOUNCEMENT = re.compile(rb"\0secret (\".*\")\n")


def announce(secrets: Sequence[str], pipe: int) -> None:
    for secret in secrets:
        for start in range(0, len(secret), piece := _ATOMIC_BYTES // 8):
            # The last piece reaches back, so that it is too long to be an ordinary word.
            part = secret[: start + piece][-piece:]
            os.write(pipe, f"\0secret {json.dumps(part)}\n".encode())


class MaskedStream:
    """In the parent: passes what is written to `outbox` on to the descriptor `target`."""

    def __init__(self, target: int, redact: Redactor) -> None:
        self._inbox, self.outbox = Pipe(duplex=False)
        self._target = target
        self._redact = redact
        self._secrets: dict[str, None] = {}
        self._unread = b""
        self._lock = threading.Lock()
        os.set_blocking(self._inbox.fileno(), False)

    def start(self) -> None:
        def pump() -> None:
            while select.select([self._inbox], [], []):
                self._forward()

        threading.Thread(target=pump, daemon=True).start()

    def flush(self) -> None:
        self._forward(to_the_end=True)

    def _forward(self, *, to_the_end: bool = False) -> None:
        with self._lock:
            with suppress(BlockingIOError):
                self._unread += os.read(self._inbox.fileno(), MAX_LINE_BYTES)
            for written in _ANNOUNCEMENT.findall(self._unread):
                self._learn(written)
            unread = _ANNOUNCEMENT.sub(b"", self._unread)
            is_due = to_the_end or len(unread) > MAX_LINE_BYTES
            end = len(unread) if is_due else max(unread.rfind(b"\n"), unread.rfind(b"\r")) + 1
            text, self._unread = unread[:end].decode(errors="replace"), unread[end:]
            secrets = sorted(self._secrets, key=len, reverse=True)
            masked = mask_text(self._redact(text), secrets).encode()
            with suppress(OSError):  # a full disk or a closed terminal must not block skills
                while masked:
                    masked = masked[os.write(self._target, masked) :]

    def _learn(self, written: bytes) -> None:
        with suppress(ValueError):
            secret = json.loads(written)
            self._secrets.pop(secret, None)
            self._secrets[secret] = None
        if len(self._secrets) > MAX_SECRETS:
            del self._secrets[next(iter(self._secrets))]
