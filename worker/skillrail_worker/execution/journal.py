"""Where a running skill's writes go: to Redis under its attempt's lease, or to memory."""

import json
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from math import inf
from typing import Any, TypeVar

from skillrail.engine.failures import timed_out
from skillrail.engine.transition import StepResult
from skillrail.runs import logs
from skillrail.runs.attempt import Attempt
from skillrail.sdk.errors import Unavailable
from skillrail.sdk.secrets import Redactor, secrets_in
from skillrail.sdk.values import Json, to_json
from skillrail.settings import Settings
from skillrail.store.attempts import LeaseLost
from skillrail_worker.execution.parent_link import ParentLink
from skillrail_worker.execution.step import Step
from skillrail_worker.supervisor.logs import emit

NOTE_EVERY_SECONDS = 0.2
#: After Redis fails to take a note, the skill goes on without notes for this long.
QUIET_SECONDS = 5.0
MAX_LOG_LINES = 1000

T = TypeVar("T")


class RedisJournal:
    """Checkpoints wait out an outage, off the step's clock. Progress and logs fail fast."""

    def __init__(self, attempt: Attempt, parent: ParentLink) -> None:
        self.settings, self.files = attempt.store.settings, attempt.store.payloads.files
        self.deadline = inf
        self.http_transport: Any = None
        self._attempt = attempt
        self._store = attempt.store
        self._parent = parent
        self._key = ""
        self._is_cancelled = False
        self._lines = 0
        self._label: str | None = None
        self._quiet_until = self._next_progress = self._next_check = 0.0

    @property
    def redact(self) -> Redactor:
        return self._attempt.redact

    def cached(self, key: str) -> StepResult | None:
        return self._store.attempts.cached(self._attempt.run.id, key)

    def calling(self, step: Step, idempotency_key: str) -> AbstractContextManager[None]:
        self._key, self.deadline = idempotency_key, time.monotonic() + step.contract.timeout
        self._parent.mask_in_prints(self._attempt.redact.added)
        return self._parent.containing(lambda message: self.log("warning", message, {}))

    def mask(self, secrets: list[str]) -> None:
        self._attempt.redact = self._attempt.redact.plus(secrets)
        self._parent.mask_in_prints(self._attempt.redact.added)

    def cancelled(self) -> bool:
        if (now := time.monotonic()) >= self._next_check:
            self._next_check = now + NOTE_EVERY_SECONDS
            self._note()
        return self._is_cancelled

    def progress(self, done: float, total: float | None, label: str | None) -> None:
        now = time.monotonic()
        if now >= self._next_progress or done == total or label != self._label:
            self._next_progress, self._label = now + NOTE_EVERY_SECONDS, label
            self._note(progress=_progress(done, total, label, self._attempt.redact))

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

    def hold_kept(self, id: str, *, is_writer: bool) -> None:
        with self.off_the_clock():
            self._store.hold_kept(id, self._attempt.run.id if is_writer else None)

    def store(self, write: Callable[[], T]) -> T:
        if self._attempt.step.idempotent is True:
            return write()
        with self.off_the_clock():  # its effect may be behind it, and must not go unrecorded
            return self._attempt.retry_storage(write)

    def begin_checkpoint(self, name: str) -> str | None:
        with self.off_the_clock():
            return self._store.attempts.checkpoint(
                self._attempt.lease, f"{self._key} {name}", begin=True
            )

    def end_checkpoint(self, name: str, result: str | None) -> None:
        attempt, pack = self._attempt, self._store.payloads.pack
        with self.off_the_clock():
            packed = result and attempt.retry_storage(lambda: pack(attempt.run.id, result))
            self._store.attempts.checkpoint(attempt.lease, f"{self._key} {name}", packed=packed)
        attempt.step.checkpointed |= bool(packed)

    def rate_limit(self, key: str, limit: int, seconds: float) -> float:
        return self._store.rate_limit(key, limit, seconds)

    @contextmanager
    def off_the_clock(self) -> Iterator[None]:
        started = time.monotonic()
        with self._parent.off_the_clock(self._attempt.lease):
            yield
        self.deadline += time.monotonic() - started

    def _note(self, progress: Json | None = None, line: str | None = None) -> None:
        if time.monotonic() < self._quiet_until:
            return
        try:
            self._is_cancelled = not self._store.attempts.note(self._attempt.lease, progress, line)
        except Unavailable:
            self._quiet_until = time.monotonic() + QUIET_SECONDS


class MemoryJournal:
    """`on_event` gets one keyword: `progress`, `log`, `secrets`, `time_limit` or `more_time`."""

    def __init__(
        self, settings: Settings, on_event: Callable[..., None] = lambda **_: None
    ) -> None:
        self.settings, self.files = settings, settings.file_store()
        self.redact = Redactor(settings)
        self.is_cancelled = False
        self.deadline = inf
        self.http_transport: Any = None
        #: False under a debugger.
        self.is_timed = True
        #: By run and id, the steps that may have taken effect, in whole or in part.
        self.applied: set[tuple[str, str]] = set()
        #: Seconds that a virtual clock has jumped over. The cache and rate limits age by them.
        self.skipped = 0.0
        self._on_event = on_event
        self._step, self._key = ("", ""), ""
        self._checkpoints: dict[tuple[str, str], str] = {}
        self._cache: dict[str, tuple[float, str]] = {}
        self._calls: dict[str, list[float]] = defaultdict(list)

    def cache(self, result: StepResult) -> None:
        if result.cache_key:
            ends = self._now() + result.cache_seconds
            self._cache[result.cache_key] = ends, to_json([result.output, result.values])

    def cached(self, key: str) -> StepResult | None:
        ends, written = self._cache.get(key, (0, "[{}, {}]"))
        output, values = json.loads(written)
        return StepResult(output, values, cache_hit=True) if self._now() < ends else None

    @contextmanager
    def calling(self, step: Step, idempotency_key: str) -> Iterator[None]:
        """It cannot stop a skill that overruns, so it fails the step once the skill has ended."""
        limit = step.contract.timeout
        self._step, self._key = (step.run_id, step.id), idempotency_key
        self.mask(secrets_in(step.params))
        if self.is_timed:
            self.deadline = time.monotonic() + limit
            self._on_event(time_limit=limit)
        try:
            yield
        finally:
            if time.monotonic() > self.deadline:
                raise timed_out(limit)

    def mask(self, secrets: list[str]) -> None:
        if secrets:
            self.redact = self.redact.plus(secrets)
            self._on_event(secrets=secrets)

    def cancelled(self) -> bool:
        return self.is_cancelled

    def progress(self, done: float, total: float | None, label: str | None) -> None:
        self._on_event(progress=list(_progress(done, total, label, self.redact).values()))

    def log(self, level: str, message: str, fields: dict[str, Any]) -> None:
        kept = {name: value for name, value in fields.items() if name not in logs.OWN_FIELDS}
        line = logs.written(kept | {"level": level, "message": message}, self.redact)
        self._on_event(log=json.loads(line))

    def hold_file(self, sha256: str) -> None:
        """Retention knows only the files of runs."""

    def hold_kept(self, id: str, *, is_writer: bool) -> None:
        """Likewise."""

    def store(self, write: Callable[[], T]) -> T:
        return write()

    def begin_checkpoint(self, name: str) -> str | None:
        if self.is_cancelled:
            raise LeaseLost
        return self._checkpoints.get((self._key, name))

    def end_checkpoint(self, name: str, result: str | None) -> None:
        if result is not None:
            self._checkpoints[self._key, name] = result
            self.applied.add(self._step)

    def rate_limit(self, key: str, limit: int, seconds: float) -> float:
        now = self._now()
        recent = self._calls[key] = [at for at in self._calls[key] if at > now - seconds]
        if len(recent) < limit:
            recent.append(now)
            return 0
        self.deadline += (wait := recent[0] + seconds - now)
        self._on_event(more_time=wait)
        return wait

    def off_the_clock(self) -> AbstractContextManager[None]:
        return nullcontext()

    def _now(self) -> float:
        return time.monotonic() + self.skipped


def _progress(done: float, total: float | None, label: str | None, redact: Redactor) -> Json:
    report = {"done": float(done), "total": total and float(total), "label": label}
    return dict(json.loads(to_json(redact(report))))
