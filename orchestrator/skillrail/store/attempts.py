"""The scripts that an attempt runs, from its claim to its end."""

import json
import uuid
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from skillrail.catalog.workflow.contract import Idempotency, Workflow
from skillrail.engine.failures import DeadLetter, Decision, FailRun, FallBack, Retry
from skillrail.engine.ids import groups_around
from skillrail.engine.transition import StepResult, StepTarget, Transition, Undo
from skillrail.engine.waits import Wait
from skillrail.sdk.values import Json, to_json
from skillrail.settings import Settings
from skillrail.store.messages import Lease, Message, Report
from skillrail.store.packing import (
    due,
    ms,
    packed_result,
    packed_transition,
)
from skillrail.store.payloads import Payloads, if_readable
from skillrail.store.records import RunRecord

#: How many runs with items under way a worker keeps parsed; see `RunRecord.reuse`.
RUNS_KEPT = 4


class LeaseLost(BaseException):
    """The run was cancelled or another attempt took over. No `except Exception` may hide it."""


class Attempts:
    def __init__(self, call: Callable[..., Any], payloads: Payloads, settings: Settings) -> None:
        self._call = call
        self._payloads = payloads
        self._alerts = bool(settings.alerts_channel)
        self._lease_ms = ms(settings.lease_seconds)
        self._fanned_out: dict[str, RunRecord] = {}

    def claim(
        self,
        message: Message,
        token: str,
        task: str,
        worker: str,
        process: str | None,
        presence: str | None,
    ) -> RunRecord | None:
        """The run, with only the claimed step and the records around it in `steps`."""
        holder: Json = {"token": token, "task": task, "worker": worker, "process": process}
        holder |= {"presence": presence, "lease_ms": self._lease_ms}
        earlier = self._fanned_out.pop(message.run, None)
        if not (
            stored := self._call(
                "claim", **vars(message), **holder, basis=earlier and earlier.basis
            )
        ):
            return None
        run = RunRecord(stored, self._payloads)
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
        answer = self._call(
            "commit",
            lease=lease,
            result=packed_result(self._payloads, lease.run, result, report.meta, undo),
            report={"line": report.line, "counts": report.counts},
            transition=packed_transition(self._payloads, lease.run, transition),
            alert=self._alerts,
        )
        return answer if isinstance(answer, bool) else RunRecord(answer, self._payloads)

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
                args["retry_in_ms"] = ms(delay)
            case FallBack(to):
                args["fall_back_to"] = StepTarget.of(lease.step, to)
            case DeadLetter(reason):
                args["dead_letter"] = reason
            case FailRun(replan=True):
                args["replan"] = packed_transition(
                    self._payloads, lease.run, Transition.begin(None)
                )
            case FailRun(undo=scope):
                args["undo"] = scope
        args |= {"reconcile_ms": ms(reconcile_after), "verdict": verdict}
        args |= {"error": to_json(error), "meta": to_json(report.meta)}
        args["report"] = {"line": report.line, "counts": report.counts}
        # Its own id, and not the token: a reconciler may fail the same attempt.
        return bool(self._call("fail", lease=lease, id=uuid.uuid4().hex, **args))

    def suspend(
        self, lease: Lease, wait: Wait, *, alert: bool, unless_confirmed: str | None = None
    ) -> None:
        args: Json = {"reason": wait.reason, "signal": wait.signal, **due(wait.wake_after)}
        args["applied"] = wait.may_have_applied
        self._call("suspend", lease=lease, alert=alert, unless_confirmed=unless_confirmed, **args)

    def open_item(
        self, lease: Lease, workflow: Workflow, transition: Transition
    ) -> bool | RunRecord:
        """Answers as `commit` does."""
        members = " ".join(f"{lease.step}/{step.id}" for step in workflow.steps())
        first = packed_transition(self._payloads, lease.run, transition)
        answer = self._call("open_item", lease=lease, members=members, transition=first)
        return answer if isinstance(answer, bool) else RunRecord(answer, self._payloads)

    def fan_out(self, lease: Lease, target: StepTarget, total: int, max_parallel: int) -> None:
        self._call("fan_out", lease=lease, target=target, total=total, max_parallel=max_parallel)

    def block(self, message: Message) -> None:
        self._call("block", **vars(message))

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
        return self._payloads.text(answer["result"]) if answer else None

    def set_idempotency(self, lease: Lease, idempotent: Idempotency) -> bool:
        return bool(self._call("set_idempotency", lease=lease, idempotent=idempotent))

    def cached(self, run_id: str, key: str) -> StepResult | None:
        """None also when retention has taken a file that the entry needs."""
        entry = json.loads(self._call("cached", run=run_id, key=key) or "{}")
        parts = if_readable(lambda: {n: self._payloads.unpack(p) for n, p in entry.items() if p})
        if not parts or self._payloads.hold_all(run_id, parts):
            return None
        return StepResult(parts["output"], parts.get("values", {}), cache_hit=True)
