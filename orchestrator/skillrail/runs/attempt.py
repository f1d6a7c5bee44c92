"""An attempt at a step, from its claim to its commit or failure."""

import json
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Literal, TypeVar

from skillrail.catalog.workflow.contract import BUILT_IN, Contract, Node
from skillrail.engine.failures import DeadLetter, Decision, Failure, Kind, decide
from skillrail.engine.flow import undo_scope
from skillrail.engine.ids import groups_around
from skillrail.engine.plan import Plan
from skillrail.engine.state import PLANNING
from skillrail.engine.transition import PLANNER, StepResult, StepTarget, Transition
from skillrail.engine.undo import decide_under
from skillrail.engine.waits import Wait
from skillrail.runs import logs
from skillrail.sdk import tracing
from skillrail.sdk.errors import Unavailable
from skillrail.sdk.lazy import lazy
from skillrail.sdk.secrets import Redactor
from skillrail.sdk.values import Json, digest
from skillrail.store.counters import counts_for
from skillrail.store.index import entry_for_title
from skillrail.store.messages import Lease, Message, Report
from skillrail.store.payloads import if_readable
from skillrail.store.records import RunRecord
from skillrail.store.replication import is_effect
from skillrail.store.step_record import StepRecord
from skillrail.store.store import Store

MAX_ERROR_CHARS = 2000
STORAGE_PAUSE_SECONDS = 1.0

T = TypeVar("T")
Verdict = Literal["not_applied", "unknown"] | None


@dataclass
class Attempt:
    store: Store
    run: RunRecord
    step: StepRecord
    lease: Lease
    #: For the log; set once the input is built.
    params: Json | None = None
    #: For the run's warnings, such as that the skill's last good version is the one called.
    warning: str | None = None
    began: float = field(default_factory=time.monotonic)
    #: The attempt's line in the log, once it has ended.
    line: str | None = None
    span: tracing.Span | None = None

    @classmethod
    def claim(
        cls, store: Store, message: Message, task: str, worker: str, process: str | None = None
    ) -> "Attempt | None":
        """None when the step is not there to be claimed, as for a doubled message.

        `process` names the caller, for a skill that has a `reconcile`.
        """
        token = secrets.token_hex(8)
        if not (run := store.attempts.claim(message, token, task, worker, process, store.presence)):
            return None
        step = run.steps[message.step]
        lease = Lease(run.id, step.id, token, is_effect(step.idempotent, step.has_undo))
        return cls(store, run, step, lease)

    @classmethod
    def abandoned(cls, store: Store, lease: Lease) -> "Attempt | None":
        """Another process's attempt, to fail on its behalf."""
        run = store.find(lease.run)
        if not run or not (step := run.steps.get(lease.step)) or step.token != lease.token:
            return None
        elapsed = max(0.0, time.time() - (step.started_at or 0) / 1000)
        return cls(store, run, step, lease, began=time.monotonic() - elapsed)

    @contextmanager
    def traced(self) -> Iterator[None]:
        """The attempt's span."""
        if not tracing.is_on():
            yield
            return
        step, run_id = self.step, self.run.id
        parent = if_readable(lambda: self.run.run_request.traceparent) or tracing.made_up_for(
            run_id
        )
        began = time.time() - (time.monotonic() - self.began)
        with tracing.span(step.skill, "CONSUMER", parent, began) as self.span:
            self.span.set(
                skillrail__run__id=run_id,
                skillrail__step__id=step.id,
                skillrail__skill__version=step.version,
                skillrail__attempt=step.attempts,
                messaging__system="celery",
                messaging__message__id=step.task,
            )
            yield

    def commit(self, result: StepResult) -> bool:
        """False when the lease was lost to another attempt, whose result will stand."""
        report = self._report(result)
        if "title" in result.output and not groups_around(self.step.id):
            self.store.index.add(self.run.id, entry_for_title(self.redact(result.output["title"])))

        def write(run: RunRecord) -> bool | RunRecord:
            transition = run.transition_after(self.step, result.output)
            undo = self.run.undo_after(self.step, result.output)
            return self.store.attempts.commit(self.lease, result, report, transition, undo)

        return self._until_fresh(write)

    def open_item(self) -> None:
        """Starts the workflow that this item goes through."""
        id = self.step.id

        def write(run: RunRecord) -> bool | RunRecord:
            transition = Transition.to(run.position_in(id), run.steps[id].outputs_revision)
            return self.store.attempts.open_item(self.lease, run.workflow_of(id), transition)

        self._until_fresh(write)

    def commit_plan(self, plan: Plan) -> None:
        report = self._report(StepResult({"skills": ", ".join(plan.skills)}))
        self.store.attempts.commit(
            self.lease, None, report, Transition.begin(plan, self.run.outputs)
        )

    def fail(self, failure: Failure, *, only_if_expired: bool = False) -> Json | None:
        """Does what the failure calls for. Returns the stored error, or None if it is too late."""
        step, verdict = self.step, self._verdict(failure)
        frozen = if_readable(lambda: self.contract) or Contract(name=step.skill, version="")
        decision = self._decide(frozen, failure, verdict)
        error = self.redact(failure.error.as_dict())
        error |= {name: error[name][:MAX_ERROR_CHARS] for name in ("code", "message", "suggestion")}
        report = self._report(None, error, traceback=failure.traceback, then=str(decision))
        if step.reconciling and verdict != "not_applied":  # what matters is how the attempt ended
            error = json.loads(step.error or "null") or error
        if decision == DeadLetter("outcome_unknown"):
            error["suggestion"] = (
                f"{step.skill} may have taken effect, so it was not tried again. Check, then "
                "resolve the step if it did, or force a retry if it did not."
            )
            is_alone = not self._plan or (self._plan.is_chain and not step.parent)
            which = {} if is_alone else {"step": step.id}
            error["hints"] = {"resolve": which, "retry": {**which, "force": True}}
        stands = self.store.attempts.fail(
            self.lease,
            decision,
            error,
            report,
            applied=failure.may_have_applied,
            alert=self._should_alert(),
            only_if_expired=only_if_expired,
            reconcile_after=frozen.reconcile_after,
            verdict=verdict,
        )
        if stands:
            with nullcontext() if self.span else self.traced():  # a killed process leaves no span
                if self.span:
                    self.span.fail(error["code"])
        return error if stands else None

    def suspend(self, wait: Wait) -> None:
        """Gives the step up until the wait ends, at no cost of an attempt."""
        confirmed = None
        if wait.reason == "approval" and self.run.plan and not self.needs_approval:
            confirmed = self.run.plan.effects_digest  # another branch may be confirmed meanwhile
        self.store.attempts.suspend(
            self.lease, wait, alert=self._should_alert(), unless_confirmed=confirmed
        )

    @property
    def needs_approval(self) -> bool:
        """A person has yet to approve this very input. An item is approved with its step."""
        if self.step.parent or not self.run.ready(self.step.id).needs_approval:
            return False
        return self.step.approved != digest(self.run.input_of(self.step))

    def fan_out(self, total: int) -> None:
        target = StepTarget.of(self.step.id, self.planned, has_undo=bool(self.node.undo))
        self.store.attempts.fan_out(self.lease, target, total, self.node.max_parallel)

    def _until_fresh(self, write: Callable[[RunRecord], bool | RunRecord]) -> bool:
        """Decides again if another step has committed meanwhile. The skill is not called again."""
        answer: bool | RunRecord = self.run
        while isinstance(answer, RunRecord):
            answer = self.retry_storage(partial(write, answer))
        return answer

    def _decide(self, frozen: Contract, failure: Failure, verdict: Verdict) -> Decision:
        step, plan = self.step, self._plan
        if step.reconciling and verdict != "not_applied":
            return DeadLetter("outcome_unknown")
        applied = step.applied and not (verdict and step.was_clean)
        decision = decide(
            frozen.model_copy(update={"idempotent": step.idempotent}),
            failure,
            step.tries,
            applied_earlier=applied or step.checkpointed,
            may_replan=bool(plan and plan.may_be_replanned)
            and not (self.run.replanned or step.checkpointed),
        )
        may_have_applied = (
            failure.may_have_applied or step.checkpointed or (step.in_doubt and not verdict)
        )
        return decide_under(
            decision,
            if_readable(lambda: undo_scope(self.run.ready(step.id).within)) if plan else None,
            is_undo=step.undoes is not None,
            is_in_doubt=may_have_applied and (step.has_undo or step.idempotent is not True),
        )

    def _verdict(self, failure: Failure) -> Verdict:
        """What `reconcile` said. None if it was not asked, or was lost before it could say."""
        if not self.step.reconciling or failure.error.code == "WORKER_LOST":
            return None
        is_sure = failure.kind is Kind.DID_NOT_APPLY and not self.step.unproven
        return "not_applied" if is_sure else "unknown"

    def retry_storage(self, write: Callable[[], T]) -> T:
        """Waits out a failing file store, rather than lose finished work. A cancel ends it."""
        while True:
            try:
                return write()
            except Unavailable as outage:
                label = self.store.redact(f"Waiting for the file store. {outage.message}")
                progress = {"done": 0, "total": None, "label": label}
                if not self.store.attempts.note(self.lease, progress, None, fail_fast=False):
                    raise
            time.sleep(STORAGE_PAUSE_SECONDS)

    @lazy
    def redact(self) -> Redactor:
        """Also masks the secrets among the inputs, which are built before it is first needed."""
        return self.store.redact.including(self.params).plus(self.run.secrets)

    @lazy
    def planned(self) -> Contract:
        """The skill that the plan has for this step."""
        if self.step.id == PLANNING:
            return PLANNER
        name = self.step.fallback_for or self.step.skill
        return next(choice for choice in self.node.choices if choice.name == name)

    @lazy
    def node(self) -> Node:
        assert self.run.plan
        return self.run.plan.step(self.step.id)

    @lazy
    def contract(self) -> Contract:
        """The skill that this attempt calls: the planned one or its fallback."""
        if self.step.fallback_for:
            return next(f.then for f in self.planned.fallbacks if f.then.name == self.step.skill)
        if self.is_fan_out:
            return self.planned.model_copy(update={"idempotent": True, "fallbacks": []})
        return self.planned

    @lazy
    def is_fan_out(self) -> bool:
        """A `for_each` step itself, which only starts its items and gathers their outputs."""
        node = if_readable(lambda: self.node) if self._plan and not self.step.parent else None
        return bool(node and node.for_each is not None)

    @lazy
    def _plan(self) -> Plan | None:
        """An attempt can be failed even where its plan cannot be read."""
        return None if self.step.id == PLANNING else if_readable(lambda: self.run.plan)

    def _should_alert(self) -> bool:
        channel = self.store.settings.alerts_channel
        return bool(channel and not if_readable(lambda: self.run.run_request.is_alert))

    def _report(
        self, result: StepResult | None, error: Json | None = None, **details: object
    ) -> Report:
        step, redact = self.step, self.redact
        duration_ms = round((time.monotonic() - self.began) * 1000)
        meta = {
            "version": step.version,
            "duration_ms": duration_ms,
            "degraded": bool(step.fallback_for or (result and result.degraded)),
            "warning": redact(self.warning),
            "fallback": step.fallback_for and step.skill,
            "rollout": self._plan and self._plan.rollout_at(step.id),
            "degraded_reason": result and redact(result.degraded or None),
            "reconciled": (result and step.reconciling) or None,
            "cached": result and result.cache_hit,
        }
        line = logs.entry(
            "reconcile" if step.reconciling else "attempt",
            self.run.id,
            step=step.id,
            skill=step.skill,
            version=step.version,
            attempt=step.attempts,
            outcome="failed" if error else "succeeded",
            duration_ms=duration_ms,
            fallback=step.fallback_for is not None,
            input=None if self.params is None else logs.summary(self.params, redact),
            output=result and logs.summary(result.output, redact),
            error=error,
            **details,
            worker=step.worker,
            task=step.task,
        )
        self.line = logs.written(_without_none(line), redact)
        cache_hit = result.cache_hit if result else None
        counts = counts_for(step.skill, duration_ms, error["code"] if error else None, cache_hit)
        calls_skill = not (self.is_fan_out or step.reconciling or step.version == BUILT_IN)
        return Report(_without_none(meta), self.line, counts if calls_skill else {})


def _without_none(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
