"""Sends what a running skill writes to Redis, under its attempt's token."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

from skillrail.runs import logs
from skillrail.runs.attempt import Attempt
from skillrail.sdk.errors import Unavailable
from skillrail.sdk.values import Json
from skillrail_worker.execution.parent_link import ParentLink
from skillrail_worker.supervisor.logs import emit

NOTE_EVERY_SECONDS = 0.2
#: After Redis fails to take a note, the skill goes on without notes for this long.
QUIET_SECONDS = 5.0
MAX_LOG_LINES = 1000

T = TypeVar("T")


class RedisJournal:
    """Checkpoints wait out an outage, off the step's clock. Progress and logs fail fast."""

    def __init__(self, attempt: Attempt, idempotency_key: str, parent_link: ParentLink) -> None:
        self._attempt = attempt
        self._store = attempt.store
        self._key = idempotency_key
        self._parent_link = parent_link
        self._goes_on = True
        self._lines = 0
        self.paused_seconds = 0.0
        self._label: str | None = None
        self._quiet_until = self._next_progress = self._next_check = 0.0

    def mask(self, secrets: list[str]) -> None:
        self._attempt.redact = self._attempt.redact.plus(secrets)
        self._parent_link.announce(self._attempt.redact.added)

    def cancelled(self) -> bool:
        if (now := time.monotonic()) >= self._next_check:
            self._next_check = now + NOTE_EVERY_SECONDS
            self._note()
        return not self._goes_on

    def progress(self, done: float, total: float | None, label: str | None) -> None:
        now = time.monotonic()
        if now >= self._next_progress or done == total or label != self._label:
            self._next_progress, self._label = now + NOTE_EVERY_SECONDS, label
            told = {"done": float(done), "total": total and float(total), "label": label}
            self._note(progress=self._attempt.redact(told))

    def log(self, level: str, message: str, fields: dict[str, Any]) -> None:
        self._lines += 1
        step = self._attempt.step
        own = {"step": step.id, "attempt": step.attempts, "level": level, "message": message}
        entry = logs.entry("log", self._attempt.run.id, **own)
        line = logs.written(entry | fields | entry, self._attempt.redact)
        emit(line)
        if self._lines <= MAX_LOG_LINES:
            self._note(line=line)

    def hold_file(self, sha256: str) -> None:
        with self.off_the_clock():
            self._store.hold_file(self._attempt.run.id, sha256)

    def store(self, write: Callable[[], T]) -> T:
        if self._attempt.step.idempotent is True:
            return write()
        with self.off_the_clock():  # its effect may be behind it, and must not go unrecorded
            return self._attempt.retry_storage(write)

    def begin_checkpoint(self, name: str) -> str | None:
        with self.off_the_clock():
            return self._store.checkpoint(self._attempt.lease, f"{self._key} {name}", begin=True)

    def end_checkpoint(self, name: str, result: str | None) -> None:
        attempt, pack = self._attempt, self._store.payloads.pack
        with self.off_the_clock():
            packed = result and attempt.retry_storage(lambda: pack(attempt.run.id, result))
            self._store.checkpoint(attempt.lease, f"{self._key} {name}", packed=packed)
        attempt.step.checkpointed |= bool(packed)

    def rate_limit(self, key: str, limit: int, seconds: float) -> float:
        return self._store.rate_limit(key, limit, seconds)

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        started = time.monotonic()
        with self._parent_link.off_the_clock(self._attempt):
            yield
        self.paused_seconds += time.monotonic() - started

    def _note(self, progress: Json | None = None, line: str | None = None) -> None:
        if time.monotonic() < self._quiet_until:
            return
        try:
            self._goes_on = self._store.note(self._attempt.lease, progress, line)
        except Unavailable:
            self._quiet_until = time.monotonic() + QUIET_SECONDS
