"""The record of runs. Each method, here and in its parts, runs a Lua script, most of its name."""

import json
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from skillrail.engine.plan import RunRequest
from skillrail.engine.state import RunState
from skillrail.engine.transition import Transition
from skillrail.sdk.errors import Refusal, Unavailable, Unreadable
from skillrail.sdk.files import KEPT
from skillrail.sdk.projects import tag_of
from skillrail.sdk.secrets import Redactor
from skillrail.sdk.values import Json
from skillrail.settings import Settings
from skillrail.store.actions import Actions
from skillrail.store.attempts import Attempts
from skillrail.store.connection import RECONNECT_PAUSE_SECONDS, Connection
from skillrail.store.index import RunIndex, entry_for
from skillrail.store.limits import Limits
from skillrail.store.messages import Alert, StoredKey
from skillrail.store.outbox import Outbox
from skillrail.store.packing import (
    BATCH,
    DAY_MS,
    due,
    ms,
    packed_request,
    packed_transition,
)
from skillrail.store.payloads import Payloads, if_readable, is_stored
from skillrail.store.records import RunRecord
from skillrail.store.sweeps import Sweeps
from skillrail.store.versions import Versions
from skillrail.store.workers import Load, WorkerInfo

#: Bytes kept by name go once no run has kept or read them for this long.
KEPT_DAYS = 400


class Store:
    def __init__(self, settings: Settings, url: str, *, retry_forever: bool = False) -> None:
        """Calls raise `Unavailable` within seconds, unless `retry_forever` waits out the outage."""
        self.settings = settings
        #: Only the private Redis, which is on a Unix socket, keeps projects apart.
        self.project = settings.project if url.startswith("unix:") else ""
        self.connection = Connection(url, settings.key_prefix, self.project)
        self.redact = Redactor(settings)
        self.payloads = Payloads(settings.file_store(), self.hold_file)
        self.index, self.outbox = RunIndex(self._call), Outbox(self._call)
        #: Who acts through it, for histories; and whose runs it submits, if a token's.
        self.actor = "skillrail"
        self.owner: str | None = None
        #: In a worker, the name of the subscription by which Redis sees that it is alive.
        self.presence: str | None = None
        self.limits, self.versions = Limits(self._call), Versions(self._call)
        self.attempts = Attempts(self._call, self.payloads, settings)
        self.actions = Actions(self._call, self.payloads, settings)
        self.sweeps = Sweeps(self._call, settings)
        self._retry_forever = retry_forever

    def submit(
        self, run_id: str, request: RunRequest, transition: Transition | None, key: StoredKey | None
    ) -> str | None:
        """The run's id, or why there is none. With no transition it only looks `key` up."""
        packed, first = (
            packed_request(self.payloads, run_id, request),
            packed_transition(self.payloads, run_id, transition),
        )
        args: Json = {"request": packed, "transition": first, **due(request.at or request.delay)}
        args["index"] = entry_for(request, key.shared if key else None)
        args["fields"] = {
            "priority": None if request.priority == "normal" else request.priority,
            "owner": key.origin.owner if key and key.origin else self.owner,
            "notify": " ".join(request.notify) or None,
        }
        answer: str | None = self._call("submit", run=run_id, key=key, **args) or None
        has_files = is_stored(packed) or (first and is_stored(first.get("plan") or ""))
        if has_files and answer != run_id:
            self.release_files(run_id)
        return answer

    # While a skill runs.

    def rate_limit(self, name: str, limit: int, seconds: float) -> float:
        """0 if the call may go ahead, or else the seconds to wait."""
        args = {"name": name, "id": uuid.uuid4().hex, "limit": limit, "window_ms": ms(seconds)}
        return float(self._call("rate_limit", **args)) / 1000

    def hold_file(self, run_id: str, sha256: str) -> None:
        """Keeps the file for as long as the run is kept."""
        self._hold(run=run_id, sha256=sha256, review_in_ms=self.sweeps.review_ms)

    def hold_kept(self, id: str, writer: str | None) -> None:
        """For bytes kept by name. They go if the run that wrote them last is deleted."""
        self._hold(run=writer, sha256=id, replaces=bool(writer), review_in_ms=KEPT_DAYS * DAY_MS)

    def release_files(self, run_id: str) -> None:
        """For a run that was not made after all."""
        self._call("release_files", run=run_id)

    # For workers, triggers and the server.

    def heartbeat(self, worker: str, info: WorkerInfo | None, seconds: float = 0) -> None:
        """With no info, the worker is leaving."""
        written = info and info.model_dump_json()
        self._call("heartbeat", worker=worker, info=written, for_ms=ms(seconds))

    def show_presence(self) -> None:
        """Always on one thread, which keeps the subscription."""
        if self.presence and not self._call("present", presence=self.presence):
            self.connection.show_presence(self.presence)
            self._call("present", presence=self.presence)

    def alerts(self, sent: Alert | None = None) -> list[Alert]:
        """The oldest in the outbox, once `sent` is removed from it."""
        entries = self._call("alerts", sent=sent and sent.entry)
        return [Alert(entry, **json.loads(entry)) for entry in entries]

    def schedule(self, name: str, fired_ms: int | None = None) -> tuple[int, int]:
        """When it last fired, and the time now on Redis's clock."""
        last, now = self._call("schedule", name=name, fired=fired_ms)
        return last, now

    def watched(
        self, name: str, marks: Sequence[str], remember_days: int, *, add: bool = False
    ) -> set[str]:
        """The marks of files that the schedule knew already."""
        args = {"name": name, "add": add, "remember_ms": ms(remember_days * 86_400)}
        batches = (marks[at : at + BATCH] for at in range(0, len(marks), BATCH))
        return {mark for some in batches for mark in self._call("watched", marks=some, **args)}

    def mark_store(
        self, sample: int, mark: str | None = None, replacing: str | None = None
    ) -> tuple[str | None, list[str]]:
        """The file store's mark, and a sample of the files that runs use."""
        args = {"mark": mark, "replacing": replacing, "review_in_ms": self.sweeps.review_ms}
        answer = self._call("mark_store", sample=sample, **args)
        return answer.get("mark"), [id for id in answer["files"] if not id.startswith(KEPT)]

    def sign_out(self, cookie_digest: str, seconds: float) -> None:
        self._call("sign_out", cookie=cookie_digest, ms=ms(seconds))

    # Reading. These scripts are in scripts/read/.

    def run(self, run_id: str) -> RunRecord:
        if stored := run_id.isalnum() and self._call("read/run", run=run_id):
            return RunRecord(stored, self.payloads)
        raise no_such_run(run_id)

    def run_at_rest(self, run_id: str) -> RunRecord | None:
        """None while it is under way, and then its steps are not read."""
        at_rest = {state: True for state in RunState if state.is_at_rest}
        if not (stored := self._call("read/run", run=run_id, states=at_rest)):
            raise no_such_run(run_id)
        return None if stored is True else RunRecord(stored, self.payloads)

    def derived_from(self, run_id: str) -> list[RunRecord]:
        """Its alerts and corrections."""
        return list(filter(None, map(self.find, self._call("read/derived", run=run_id))))

    def find(self, run_id: str) -> RunRecord | None:
        """None for a run that is gone or too damaged to read, which must not break a list."""
        with suppress(Unreadable):
            stored = self._call("read/run", run=run_id)
            return RunRecord(stored, self.payloads) if stored else None
        return None

    def run_under(self, key_digest: str) -> str | None:
        """The id of the run with one of Skillrail's own keys, or "deleted"."""
        return self._call("read/submitted", key=key_digest) or None

    def state(self, run_id: str) -> RunState | None:
        return RunState(state) if (state := self._call("read/state", run=run_id)) else None

    def log(self, run_id: str, first: int = 0, last: int = -1) -> list[Json]:
        stored = self._call("read/log", run=run_id, first=str(first), last=str(last))
        lines = (partial(self.payloads.unpack, line) for line in stored)
        return [line for line in map(if_readable, lines) if line]

    def checkpoints(self, run_id: str, step: str) -> dict[str, bool]:
        """Whether each has finished, by name."""
        stored = self._call("read/checkpoints", run=run_id, step=step)
        return {key.partition(" ")[2]: is_done for key, is_done in sorted(stored.items())}

    def stopping(self, run_id: str) -> list[str]:
        """What a cancel has yet to end: "TOKEN" for an attempt, and "TOKEN subprocesses"."""
        return list(self._call("read/stopping", run=run_id))

    def tasks(self, refs: Mapping[str, str]) -> dict[str, str]:
        """Given "RUN STEP" by Celery task: the step's state, if the task is its latest attempt."""
        return dict(self._call("read/tasks", True, tasks=dict(refs))) if refs else {}

    def workers(self, *, of_all_projects: bool = False) -> list[WorkerInfo]:
        infos = map(WorkerInfo.model_validate_json, self._call("read/workers"))
        return [info for info in infos if of_all_projects or info.tag == tag_of(self.project)]

    def has_worker_for(self, queue: str, skill: str, version: str) -> bool:
        tag = tag_of(self.project)
        return any(
            w.tag == tag and w.serves(queue) and w.has(skill, version) for w in self.workers()
        )

    def load(self, *, of_all_projects: bool = False) -> Load:
        return Load.model_validate(self._call("read/load", of_all_projects=of_all_projects))

    def counters(self) -> dict[str, int]:
        return {name: int(amount) for name, amount in self._call("read/counters").items()}

    def is_signed_out(self, cookie_digest: str) -> bool:
        return bool(self._call("read/signed_out", cookie=cookie_digest))

    def _call(self, script: str, fail_fast: bool = False, /, **args: object) -> Any:
        began = time.monotonic()
        while True:
            try:
                return self.connection.call(script, args)
            except Unavailable as error:
                patience = self.connection.patience if error.code == "REDIS_UNAVAILABLE" else 0
                if fail_fast or not (self._retry_forever or time.monotonic() < began + patience):
                    raise
                time.sleep(RECONNECT_PAUSE_SECONDS)

    def _hold(self, **args: object) -> None:
        while not self._call("hold_file", **args):
            time.sleep(0.05)


def no_such_run(run_id: str) -> Refusal:
    return Refusal(
        f"There is no run {run_id!r}.",
        code="RUN_NOT_FOUND",
        suggestion="Check the id. Finished runs go after retention_days.",
        hints={"runs": {}},
    )
