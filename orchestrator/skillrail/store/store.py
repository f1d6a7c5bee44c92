"""The record of runs. Each method runs one Lua script, and most have that script's name."""

import json
import time
import uuid
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
from typing import Any, Literal

from skillrail.catalog.workflow.contract import Idempotency, Workflow
from skillrail.engine.failures import DeadLetter, Decision, FailRun, FallBack, Retry
from skillrail.engine.flow import Finished
from skillrail.engine.ids import groups_around
from skillrail.engine.plan import RunRequest
from skillrail.engine.state import PLANNING, RunState
from skillrail.engine.transition import StepResult, StepTarget, Transition, Undo
from skillrail.engine.waits import MAX_SIGNALS_PER_RUN, Wait
from skillrail.sdk.errors import Refusal, Unavailable, Unreadable
from skillrail.sdk.files import KEPT
from skillrail.sdk.projects import tag_of
from skillrail.sdk.secrets import Redactor
from skillrail.sdk.values import Json, to_json
from skillrail.settings import Settings
from skillrail.store.connection import RECONNECT_PAUSE_SECONDS, Connection
from skillrail.store.index import RunIndex, entry_for, entry_for_title
from skillrail.store.limits import Limits
from skillrail.store.messages import Alert, Change, Lease, Message, Report, Reset, StoredKey
from skillrail.store.outbox import Outbox
from skillrail.store.payloads import Payloads, if_readable
from skillrail.store.records import RunRecord
from skillrail.store.versions import Versions, versions_in
from skillrail.store.workers import Load, WorkerInfo

#: The most that one call of a sweep takes on, so that Redis is never blocked for long.
BATCH = 200
#: A file is reviewed this often, so it outlives its last run by at most as much.
MAX_REVIEW_SECONDS = 86_400
#: Bytes kept by name go once no run has kept or read them for this long.
KEPT_DAYS = 400
DAY_MS = 86_400_000
#: The counters of a skill that is no longer used last as long as runs do, and at least this long.
MIN_SERIES_SECONDS = 86_400
#: How long a sweeper has to delete a file before others may store it again.
DELETION_MS = 60_000
#: How many runs with items under way a worker keeps parsed; see `RunRecord.reuse`.
RUNS_KEPT = 4


class LeaseLost(BaseException):
    """The run was cancelled or another attempt took over. No `except Exception` may hide it."""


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
        self._retry_forever = retry_forever
        self._fanned_out: dict[str, RunRecord] = {}
        self._alerts = bool(settings.alerts_channel)
        self._lease_ms = _ms(settings.lease_seconds)
        self._retention_ms = _ms(settings.retention_days * 86_400)
        self._review_ms = min(self._retention_ms, _ms(MAX_REVIEW_SECONDS))

    # A run, from submit to commit.

    def submit(
        self, run_id: str, request: RunRequest, transition: Transition | None, key: StoredKey | None
    ) -> str | None:
        """The run's id, or why there is none. With no transition it only looks `key` up."""
        packed, first = self._request(run_id, request), self._transition(run_id, transition)
        args: Json = {"request": packed, "transition": first, **_due(request.at or request.delay)}
        args["index"] = entry_for(request, key.shared if key else None)
        args["fields"] = {
            "priority": None if request.priority == "normal" else request.priority,
            "owner": self.owner,
            "notify": " ".join(request.notify) or None,
        }
        return self._call("submit", run=run_id, key=key, **args) or None

    def claim(
        self, message: Message, token: str, task: str, worker: str, process: str | None = None
    ) -> RunRecord | None:
        """The run, with only the claimed step and the records around it in `steps`."""
        holder: Json = {"token": token, "task": task, "worker": worker, "process": process}
        holder |= {"presence": self.presence, "lease_ms": self._lease_ms}
        earlier = self._fanned_out.pop(message.run, None)
        if not (
            stored := self._call(
                "claim", **vars(message), **holder, basis=earlier and earlier.basis
            )
        ):
            return None
        run = RunRecord(stored, self.payloads)
        if earlier:
            run.reuse(earlier)
        if groups_around(message.step):
            self._fanned_out = dict([*self._fanned_out.items(), (run.id, run)][-RUNS_KEPT:])
        return run

    def commit(
        self,
        lease: Lease,
        result: StepResult | None,
        report: Report,
        transition: Transition | None,
        undo: Undo | None = None,
    ) -> bool | RunRecord:
        """Whether the result stands; or the run as it is now, if the transition is stale."""
        if result and "title" in result.output and not groups_around(lease.step):
            self.index.add(lease.run, entry_for_title(self.redact(result.output["title"])))
        answer = self._call(
            "commit",
            lease=lease,
            result=self._result(lease.run, result, report.meta, undo),
            report={"line": report.line, "counts": report.counts},
            transition=self._transition(lease.run, transition),
            alert=self._alerts,
        )
        return answer if isinstance(answer, bool) else RunRecord(answer, self.payloads)

    def fail(
        self,
        lease: Lease,
        decision: Decision,
        error: Json,
        report: Report,
        *,
        applied: bool,
        alert: bool,
        only_if_expired: bool,
        reconcile_after: float,
        verdict: Literal["not_applied", "unknown"] | None,
    ) -> bool:
        """False when the attempt no longer holds its step. `verdict` is what `reconcile` said."""
        args: Json = {"applied": applied, "alert": alert, "only_if_expired": only_if_expired}
        match decision:
            case Retry(delay):
                args["retry_in_ms"] = _ms(delay)
            case FallBack(to):
                args["fall_back_to"] = StepTarget.of(lease.step, to)
            case DeadLetter(reason):
                args["dead_letter"] = reason
            case FailRun(replan=True):
                args["replan"] = self._transition(lease.run, Transition.begin(None))
            case FailRun(undo=scope):
                args["undo"] = scope
        args |= {"reconcile_ms": _ms(reconcile_after), "verdict": verdict}
        args |= {"error": to_json(error), "meta": to_json(report.meta)}
        args["report"] = {"line": report.line, "counts": report.counts}
        # Its own id, and not the token: a reconciler may fail the same attempt.
        return bool(self._call("fail", lease=lease, id=uuid.uuid4().hex, **args))

    def suspend(
        self, lease: Lease, wait: Wait, *, alert: bool, unless_confirmed: str | None = None
    ) -> None:
        args = {"reason": wait.reason, "signal": wait.signal, "applied": wait.may_have_applied}
        due = _due(wait.wake_after)
        self._call(
            "suspend", lease=lease, alert=alert, unless_confirmed=unless_confirmed, **args, **due
        )

    def open_item(
        self, lease: Lease, workflow: Workflow, transition: Transition
    ) -> bool | RunRecord:
        """Answers as `commit` does."""
        members = " ".join(f"{lease.step}/{step.id}" for step in workflow.steps())
        first = self._transition(lease.run, transition)
        answer = self._call("open_item", lease=lease, members=members, transition=first)
        return answer if isinstance(answer, bool) else RunRecord(answer, self.payloads)

    def fan_out(self, lease: Lease, target: StepTarget, total: int, max_parallel: int) -> None:
        self._call("fan_out", lease=lease, target=target, total=total, max_parallel=max_parallel)

    def block(self, message: Message) -> None:
        self._call("block", **vars(message))

    # While a skill runs.

    def renew(
        self, leases: Sequence[Lease], no_subprocesses: Iterable[str] = ()
    ) -> dict[str, Literal["held", "cancelled", "lost"]]:
        """By token. `no_subprocesses` has the tokens of cancelled attempts that started none."""
        idle = dict.fromkeys(no_subprocesses, True)
        return dict(
            self._call("renew", leases=list(leases), no_subprocesses=idle, lease_ms=self._lease_ms)
        )

    def note(
        self, lease: Lease, progress: Json | None, line: str | None, *, fail_fast: bool = True
    ) -> bool:
        """Whether the attempt should go on."""
        written = progress and to_json(progress)
        return bool(self._call("note", fail_fast, lease=lease, progress=written, line=line))

    def checkpoint(
        self, lease: Lease, name: str, *, begin: bool = False, packed: str | None = None
    ) -> str | None:
        """To `begin` gives the remembered result, if there is one."""
        answer = self._call("checkpoint", lease=lease, name=name, begin=begin, result=packed)
        if answer is False:
            raise LeaseLost
        return self.payloads.text(answer["result"]) if answer else None

    def set_idempotency(self, lease: Lease, idempotent: Idempotency) -> bool:
        return bool(self._call("set_idempotency", lease=lease, idempotent=idempotent))

    def rate_limit(self, name: str, limit: int, seconds: float) -> float:
        """0 if the call may go ahead, or else the seconds to wait."""
        args = {"name": name, "id": uuid.uuid4().hex, "limit": limit, "window_ms": _ms(seconds)}
        return float(self._call("rate_limit", **args)) / 1000

    def hold_file(self, run_id: str, sha256: str) -> None:
        """Keeps the file for as long as the run is kept."""
        self._hold(run=run_id, sha256=sha256, review_in_ms=self._review_ms)

    def hold_kept(self, id: str, writer: str | None) -> None:
        """For bytes kept by name. They go if the run that wrote them last is deleted."""
        self._hold(run=writer, sha256=id, replaces=bool(writer), review_in_ms=KEPT_DAYS * DAY_MS)

    def release_files(self, run_id: str) -> None:
        """For a run that was not made after all."""
        self._call("release_files", run=run_id)

    def cached(self, run_id: str, key: str) -> StepResult | None:
        """None also when retention has taken a file that the entry needs."""
        entry = json.loads(self._call("cached", run=run_id, key=key) or "{}")
        parts = if_readable(lambda: {n: self.payloads.unpack(p) for n, p in entry.items() if p})
        if not parts or self.payloads.hold_all(run_id, parts):
            return None
        return StepResult(parts["output"], parts.get("values", {}), cache_hit=True)

    # What a person does. Each raises `Refusal` if the run has changed since they saw it.

    def approve(
        self,
        change: Change,
        step: str,
        input_digest: str,
        edits: Json,
        confirmed: str | None,
        others: Sequence[str],
    ) -> None:
        args = {"step": step, "approved": input_digest, "confirmed": confirmed, "others": others}
        self._change(
            "approve", change, edits=self.payloads.pack_json(change.run, edits or None), **args
        )

    def resolve(
        self,
        change: Change,
        step: str,
        output: Json,
        meta: Json,
        transition: Transition | None,
        undo: Undo | None,
    ) -> None:
        result = self._result(change.run, StepResult(output, reads=None), meta, undo)
        following = self._transition(change.run, transition)
        self._change("resolve", change, step=step, result=result, transition=following)

    def resolve_as_not_applied(self, change: Change, step: str) -> None:
        self._change("resolve", change, step=step)

    def cancel(self, change: Change, error: Json, *, undo: bool) -> None:
        args = {"undo": undo, "alert": self._alerts}
        self._change("cancel", change, error=to_json(error), lease_ms=self._lease_ms, **args)

    def retry(
        self,
        change: Change,
        request: RunRequest,
        resets: Iterable[Reset],
        transition: Transition,
        drop_outputs: Sequence[str],
        *,
        force: bool,
        in_place: bool,
        unconfirm: bool,
    ) -> None:
        pack = partial(self.payloads.pack_json, change.run)
        self._change(
            "retry",
            change,
            request=self._request(change.run, request),
            resets=[
                {
                    "id": reset.step.id,
                    "edits": pack(reset.edits or None),
                    "needs_force": reset.step.needs_force,
                    "target": reset.target,
                    "starts_now": reset.starts_now,
                    "is_dropped": reset.is_dropped,
                }
                for reset in resets
            ],
            transition=self._transition(change.run, transition),
            drop_outputs=drop_outputs,
            force=force,
            in_place=in_place,
            unconfirm=unconfirm,
        )

    def signal(
        self, run_id: str, name: str, data: Any, key: str | None, line: str, history: str
    ) -> str:
        """Answers "sent", "repeat", "ended" or "full"."""
        id, packed = uuid.uuid4().hex, self.payloads.pack(run_id, to_json(data))
        args = {"name": name, "data": packed, "key": key or id, "limit": MAX_SIGNALS_PER_RUN}
        return str(self._call("signal", run=run_id, id=id, line=line, history=history, **args))

    def delete(self, run_id: str, remember_days: int) -> bool:
        """False if it has not ended. Its idempotency key is barred for `remember_days`."""
        return bool(self._call("delete", run=run_id, remember_ms=remember_days * DAY_MS))

    def migrate(self, cursor: str | None) -> tuple[str, list[str]] | None:
        """The next cursor and the runs to index, given the cursor of those just indexed."""
        batch = self._call("migrate", cursor=cursor, batch=5 * BATCH)
        return (batch["cursor"], list(batch["runs"])) if batch else None

    def adopt(self, run_id: str) -> None:
        self._call("adopt", run=run_id)

    # Periodic jobs. Each reads an index of what is due, so its cost does not grow with the store.

    def heartbeat(self, worker: str, info: WorkerInfo | None, seconds: float = 0) -> None:
        """With no info, the worker is leaving."""
        written = info and info.model_dump_json()
        self._call("heartbeat", worker=worker, info=written, for_ms=_ms(seconds))

    def show_presence(self) -> None:
        """Always on one thread, which keeps the subscription."""
        if self.presence and not self._call("present", presence=self.presence):
            self.connection.show_presence(self.presence)
            self._call("present", presence=self.presence)

    def expired(self) -> list[Lease]:
        return [Lease(**one) for one in self._call("expired", lease_ms=self._lease_ms, batch=BATCH)]

    def wake(self) -> None:
        self._sweep("wake", lease_ms=self._lease_ms, alert=self._alerts)

    def witness(self, host: str, seen: Mapping[str, bool]) -> list[str]:
        """The processes of lost attempts to look for on `host`. `seen` says which are alive."""
        return list(self._call("witness", host=host, seen=dict(seen)))

    def resend(self) -> None:
        self._sweep("resend", grace_ms=self._lease_ms // 2)

    def purge(self) -> None:
        self._sweep("purge", retention_ms=self._retention_ms)

    def retire_series(self) -> None:
        self._call("retire_series", unused_ms=max(self._retention_ms, _ms(MIN_SERIES_SECONDS)))

    def unblock(self, needs: Sequence[str] = ()) -> list[str]:
        """Returns each "QUEUE SKILL VERSION" that still has blocked steps."""
        return list(self._call("unblock", needs=needs, batch=BATCH))

    def orphans(self, deleted: Sequence[str]) -> list[str]:
        """The files to delete next, given those that the caller has just deleted."""
        args = {"review_in_ms": self._review_ms, "bar_ms": DELETION_MS, "batch": BATCH}
        return list(self._call("orphans", deleted=deleted, **args))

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
        args = {"name": name, "add": add, "remember_ms": _ms(remember_days * 86_400)}
        batches = (marks[at : at + BATCH] for at in range(0, len(marks), BATCH))
        return {mark for some in batches for mark in self._call("watched", marks=some, **args)}

    def mark_store(
        self, sample: int, mark: str | None = None, replacing: str | None = None
    ) -> tuple[str | None, list[str]]:
        """The file store's mark, and a sample of the files that runs use."""
        args = {"mark": mark, "replacing": replacing, "review_in_ms": self._review_ms}
        answer = self._call("mark_store", sample=sample, **args)
        return answer.get("mark"), [id for id in answer["files"] if not id.startswith(KEPT)]

    def sign_out(self, cookie_digest: str, seconds: float) -> None:
        self._call("sign_out", cookie=cookie_digest, ms=_ms(seconds))

    # Reading. These scripts are in scripts/read/.

    def run(self, run_id: str) -> RunRecord:
        if stored := run_id.isalnum() and self._call("read/run", run=run_id):
            return RunRecord(stored, self.payloads)
        raise no_such_run(run_id)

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

    def _sweep(self, script: str, **args: object) -> None:
        while self._call(script, batch=BATCH, **args) >= BATCH:
            pass

    def _change(self, script: str, change: Change, **args: object) -> None:
        if self._call(script, change=change, **args) == "changed":
            raise Refusal(
                f"Run {change.run} changed at the same moment, so nothing was done.",
                code="WRONG_STATE",
                suggestion="Look at the run, then decide again.",
                hints={"status": {}},
            )

    def _request(self, run_id: str, request: RunRequest) -> str:
        return self.payloads.pack(run_id, request.model_dump_json(exclude_defaults=True))

    def _result(
        self, run_id: str, result: StepResult | None, meta: Json, undo: Undo | None
    ) -> Json:
        packed: Json = {"meta": to_json(meta)}
        if undo:
            packed["undo"] = {
                "target": undo.target,
                "input": self.payloads.pack_json(run_id, undo.input),
            }
        if result:
            packed["output"] = self.payloads.pack_json(run_id, result.output)
            packed["values"] = self.payloads.pack_json(run_id, result.values or None)
            packed["reads"], packed["cache_key"] = result.reads, result.cache_key
            packed["cache_ms"] = max(1, _ms(result.cache_seconds))
        return packed

    def _transition(self, run_id: str, transition: Transition | None) -> Json | None:
        if not transition:
            return None
        end, plan = transition.end, transition.plan
        packed = vars(transition) | {"end": None}
        if isinstance(end, Finished):
            packed["output"] = self.payloads.pack_json(run_id, end.output)
        elif end:
            packed["error"] = to_json(end.as_dict())
        if plan:
            packed["plan"] = self.payloads.pack(run_id, plan.written())
            packed["skills"] = " ".join(sorted({str(skill.name) for skill in plan.root.skills()}))
            packed["versions"] = to_json(versions_in(plan))
            packed["members"] = " ".join([PLANNING, *(step.id for step in plan.root.steps())])
        return packed


def no_such_run(run_id: str) -> Refusal:
    return Refusal(
        f"There is no run {run_id!r}.",
        code="RUN_NOT_FOUND",
        suggestion="Check the id. Finished runs go after retention_days.",
        hints={"runs": {}},
    )


def _due(after: float | datetime | None) -> dict[str, int]:
    """A duration is added in Lua, since only Redis's clock counts."""
    if isinstance(after, datetime):
        return {"until_ms": max(0, _ms(after.timestamp()))}
    return {} if after is None else {"for_ms": _ms(after)}


def _ms(seconds: float) -> int:
    return round(seconds * 1000)
