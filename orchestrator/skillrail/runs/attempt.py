"""An attempt at a step, from its claim to its commit or failure."""

import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TypeVar

from skillrail.catalog.workflow.contract import Contract
from skillrail.engine.failures import DeadLetter, Failure, decide
from skillrail.engine.plan import Plan
from skillrail.engine.state import PLANNING
from skillrail.engine.transition import PLANNER, StepResult, StepTarget, Transition
from skillrail.runs import logs
from skillrail.sdk.errors import Unavailable
from skillrail.sdk.lazy import lazy
from skillrail.sdk.secrets import Redactor
from skillrail.sdk.values import Json
from skillrail.store.counters import counts_for
from skillrail.store.messages import CommitOutcome, Lease, Message, Report
from skillrail.store.payloads import if_readable
from skillrail.store.records import RunRecord, StepRecord
from skillrail.store.store import Store

MAX_ERROR_CHARS = 2000
STORAGE_PAUSE_SECONDS = 1.0

T = TypeVar("T")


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

    @classmethod
    def claim(cls, store: Store, message: Message, task: str, worker: str) -> "Attempt | None":
        """None when the step is not there to be claimed, as for a doubled message."""
        lease = Lease(message.run, message.step, uuid.uuid4().hex)
        run = store.claim(message, lease.token, task, worker)
        return cls(store, run, run.steps[lease.step], lease) if run else None

    @classmethod
    def abandoned(cls, store: Store, lease: Lease) -> "Attempt | None":
        """Another process's attempt, to fail on its behalf."""
        run = store.find(lease.run)
        if not run or not (step := run.steps.get(lease.step)) or step.token != lease.token:
            return None
        elapsed = max(0.0, time.time() - (step.started_at or 0) / 1000)
        return cls(store, run, step, lease, began=time.monotonic() - elapsed)

    def commit(self, result: StepResult) -> bool:
        """False when the lease was lost to another attempt, whose result will stand."""
        run, report = self.run, self._report(result)

        def write() -> CommitOutcome:
            transition = run.transition_after(self.step, result.output)
            return self.store.commit(self.lease, result, report, transition)

        while (outcome := self.retry_storage(write)) is CommitOutcome.STALE:
            run = self.store.run(run.id)  # decides again; the skill is not called again
        return outcome is CommitOutcome.COMMITTED

    def commit_plan(self, plan: Plan) -> None:
        report = self._report(StepResult({"skills": ", ".join(plan.skills)}))
        self.store.commit(self.lease, None, report, Transition.begin(plan, self.run.outputs))

    def fail(self, failure: Failure, *, only_if_expired: bool = False) -> Json | None:
        """Does what the failure calls for. Returns the stored error, or None if it is too late."""
        step, plan = self.step, self._plan
        frozen = if_readable(lambda: self.contract) or Contract(name=step.skill, version="")
        decision = decide(
            frozen.model_copy(update={"idempotent": step.idempotent}),
            failure,
            step.tries,
            applied_earlier=step.applied or step.checkpointed,
            may_replan=bool(plan and plan.layer == "llm")
            and not (self.run.replanned or step.checkpointed),
        )
        error = self.redact(failure.error.as_dict())
        error |= {name: error[name][:MAX_ERROR_CHARS] for name in ("code", "message", "suggestion")}
        report = self._report(None, error, traceback=failure.traceback, then=str(decision))
        if decision == DeadLetter("outcome_unknown"):
            error["suggestion"] = (
                f"{step.skill} may have taken effect, so it was not tried again. Check, then "
                "resolve the step if it did, or force a retry if it did not."
            )
            which = {"step": step.id} if step.parent else {}
            error["hints"] = {"resolve": which, "retry": {**which, "force": True}}
        stands = self.store.fail(
            self.lease,
            decision,
            error,
            report,
            applied=failure.may_have_applied,
            alert=self._should_alert(),
            only_if_expired=only_if_expired,
        )
        return error if stands else None

    def suspend(self) -> None:
        """Gives the step up until a person approves it."""
        self.store.suspend(self.lease, alert=self._should_alert())

    def fan_out(self, total: int) -> None:
        target, node = StepTarget.of(self.step.id, self.planned), self.run.ready(self.step.id).node
        self.store.fan_out(self.lease, target, total, node.max_parallel)

    def retry_storage(self, write: Callable[[], T]) -> T:
        """Waits out a failing file store, rather than lose finished work. A cancel ends it."""
        while True:
            try:
                return write()
            except Unavailable as outage:
                label = self.store.redact(f"Waiting for the file store. {outage.message}")
                progress = {"done": 0, "total": None, "label": label}
                if not self.store.note(self.lease, progress, None, fail_fast=False):
                    raise
            time.sleep(STORAGE_PAUSE_SECONDS)

    @lazy
    def redact(self) -> Redactor:
        """Also masks the secrets among the inputs, which are built before it is first needed."""
        return self.store.redact.including(self.params, self.run.all_inputs)

    @lazy
    def planned(self) -> Contract:
        """The skill that the plan has for this step."""
        if self.step.id == PLANNING:
            return PLANNER
        assert self.run.plan
        choices = self.run.plan.step(self.step.parent or self.step.id).choices
        return next(c for c in choices if c.name == (self.step.fallback_for or self.step.skill))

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
        if self.step.parent or not self._plan:
            return False
        return self._plan.step(self.step.id).for_each is not None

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
            "rollout": self._plan and self._plan.rollout_at(step.parent or step.id),
            "degraded_reason": result and redact(result.degraded or None),
            "cached": result and result.cache_hit,
        }
        line = logs.entry(
            "attempt",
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
        return Report(_without_none(meta), self.line, {} if self.is_fan_out else counts)


def _without_none(fields: Json) -> Json:
    return {name: value for name, value in fields.items() if value is not None}
