"""An attempt at a step, from its claim to its commit or failure."""

import time
import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import TypeVar

from skillrail.catalog.workflow.contract import Contract
from skillrail.engine.failures import DeadLetter, Decision, Failure, FallBack, Kind, Retry, decide
from skillrail.engine.plan import Plan
from skillrail.runs import logs
from skillrail.runs.dispatch import PLANNER, first_move, next_move, planning_move, target
from skillrail.sdk.errors import SkillError, Unavailable
from skillrail.sdk.lazy import lazy
from skillrail.sdk.secrets import Redactor
from skillrail.sdk.values import Json, to_json
from skillrail.store.counters import counts_for
from skillrail.store.payloads import if_readable
from skillrail.store.records import PLANNING, RunRecord, StepRecord
from skillrail.store.store import Store

MAX_ERROR_CHARS = 2000
STORAGE_PAUSE_SECONDS = 1.0

T = TypeVar("T")


@dataclass(frozen=True)
class Message:
    """What a Celery message carries."""

    run: str
    step: str
    skill: str
    version: str


@dataclass(frozen=True)
class Result:
    output: Json
    values: Json = field(default_factory=dict)
    #: Why the skill itself called its result second best.
    degraded: str | None = None
    #: None for a skill with no cache.
    cache_hit: bool | None = None
    #: Set when the result is to be cached.
    cache_key: str | None = None
    #: As `StepRecord.reads`.
    reads: str | None = ""


@dataclass
class Attempt:
    store: Store
    run: RunRecord
    step: StepRecord
    token: str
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
        token = uuid.uuid4().hex
        stored = store.call(
            "claim", **vars(message), token=token, task=task, worker=worker, lease_ms=store.lease_ms
        )
        if not stored:
            return None
        run = RunRecord(stored, store.payloads)
        return cls(store, run, run.steps[message.step], token)

    @classmethod
    def abandoned(cls, store: Store, run_id: str, step_id: str, token: str) -> "Attempt | None":
        """Another process's attempt, to fail on its behalf."""
        run = store.find_whole(run_id)
        if not run or not (step := run.steps.get(step_id)) or step.token != token:
            return None
        elapsed = max(0.0, time.time() - (step.started_at or 0) / 1000)
        return cls(store, run, step, token, began=time.monotonic() - elapsed)

    @property
    def lease(self) -> Json:
        return {"run": self.run.id, "step": self.step.id, "token": self.token}

    @lazy
    def redact(self) -> Redactor:
        """Also masks the secrets among the inputs, which are built before it is first needed."""
        return self.store.redact.including(self.params, self.run.all_inputs)

    @lazy
    def _plan(self) -> Plan | None:
        """An attempt can be failed even where its plan cannot be read."""
        return None if self.step.id == PLANNING else if_readable(lambda: self.run.plan)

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

    @property
    def is_fan_out(self) -> bool:
        """A `for_each` step itself, which only spreads and gathers its items."""
        if self.step.parent or not self._plan:
            return False
        return self._plan.step(self.step.id).for_each is not None

    def commit(self, result: Result) -> bool:
        """False when the lease was lost to another attempt, whose result will stand."""
        run, payloads = self.run, self.store.payloads
        assert run.plan
        stored: Json = {
            "output": self.pack(to_json(result.output)),
            "values": self.pack(to_json(result.values)) if result.values else None,
        }
        cache = None
        if result.cache_key and self.contract.cache:
            ms = max(1, round(self.contract.cache * 1000))
            cache = {"key": result.cache_key, "entry": to_json(stored), "ms": ms}
        if not self.step.parent:
            outputs = run.outputs | {self.step.id: result.output}
            stored["move"] = self.patiently(partial(next_move, run.id, run.plan, outputs, payloads))
        return self._commit(stored, result, cache)

    def pack(self, written: str) -> str:
        return self.patiently(lambda: self.store.payloads.pack(self.run.id, written))

    def patiently(self, write: Callable[[], T]) -> T:
        """Waits out a failing file store, rather than lose finished work. A cancel ends it."""
        while True:
            try:
                return write()
            except Unavailable as outage:
                label = self.store.redact(f"Waiting for the file store. {outage.message}")
                progress = to_json({"done": 0, "total": None, "label": label})
                if not self.store.call("note", **self.lease, progress=progress):
                    raise
            time.sleep(STORAGE_PAUSE_SECONDS)

    def commit_plan(self, plan: Plan) -> bool:
        move = first_move(self.run.id, plan, self.run.outputs, self.store.payloads)
        return self._commit({"move": move}, Result({"skills": ", ".join(plan.skills)}), None)

    def fail(self, failure: Failure, *, only_if_expired: bool = False) -> Json | None:
        """Does what the failure calls for. Returns the stored error, or None if it is too late."""
        step = self.step
        frozen = if_readable(lambda: self.contract) or Contract(name=step.skill, version="")
        contract = frozen.model_copy(update={"idempotent": step.idempotent})
        decision = decide(contract, failure, step.tries, step.applied or step.checkpointed)
        told = self.redact(failure.error.as_dict())
        error = {name: text[:MAX_ERROR_CHARS] for name, text in told.items()}
        action = self._action(decision, failure)
        meta = self._meta()
        report = self._report(
            meta,
            error["code"],
            None,
            error=error,
            traceback=failure.traceback,
            then=_word(decision),
        )
        if decision == DeadLetter("outcome_unknown"):
            error["suggestion"] = self._how_to_settle()
        stands = self.store.call(
            "fail",
            **self.lease,
            id=uuid.uuid4().hex,  # not the token: a reconciler may fail the same attempt
            **action,
            error=to_json(error),
            meta=to_json(meta),
            applied=failure.may_have_applied,
            report=report,
            only_if_expired=only_if_expired,
        )
        return error if stands else None

    def park(self) -> None:
        self.store.call("park", **self.lease, notify=self._should_notify())

    def spread(self, total: int) -> None:
        self.store.call(
            "spread",
            **self.lease,
            total=total,
            max_parallel=self.run.ready.node.max_parallel,
            target=target(self.step.id, self.planned),
        )

    def _commit(self, stored: Json, result: Result, cache: Json | None) -> bool:
        meta = self._meta()
        if result.degraded:
            meta |= {"degraded": True, "degraded_reason": self.redact(result.degraded)}
        if result.cache_hit is not None:
            meta["cached"] = result.cache_hit
        output = logs.summary(result.output, self.redact)
        report = self._report(meta, None, result.cache_hit, output=output)
        stored |= {"meta": to_json(meta), "reads": result.reads}
        return bool(
            self.store.call("commit", **self.lease, result=stored, report=report, cache=cache)
        )

    def _action(self, decision: Decision, failure: Failure) -> Json:
        match decision:
            case Retry(delay):
                return {"retry_in_ms": round(delay * 1000)}
            case FallBack(to):
                return {"fall_back_to": target(self.step.id, to, fallback_for=self.step.skill)}
            case DeadLetter(reason):
                return {"dead_letter": reason, "notify": self._should_notify()}
        may_replan = self._plan and self._plan.layer == "llm" and not self.run.replanned
        if may_replan and failure.kind is Kind.BUSINESS and not self.step.checkpointed:
            return {"replan": planning_move() | {"skills": None}}
        return {}

    def _should_notify(self) -> bool:
        return bool(
            self.store.settings.alerts_channel
            and not if_readable(lambda: self.run.run_request.is_alert)
        )

    def _meta(self) -> Json:
        meta: Json = {
            "version": self.step.version,
            "duration_ms": round((time.monotonic() - self.began) * 1000),
            "degraded": self.step.fallback_for is not None,
        }
        if self.warning:
            meta["warning"] = self.store.redact(self.warning)
        if self.step.fallback_for:
            meta["fallback"] = self.step.skill
        if self._plan and (rollout := self._plan.rollout_at(self.step.parent or self.step.id)):
            meta["rollout"] = rollout
        return meta

    def _report(
        self, meta: Json, error_code: str | None, cache_hit: bool | None, **details: object
    ) -> Json:
        step, redact = self.step, self.redact
        line = logs.entry(
            "attempt",
            self.run.id,
            step=step.id,
            skill=step.skill,
            version=step.version,
            attempt=step.attempts,
            outcome="failed" if error_code else "succeeded",
            duration_ms=meta["duration_ms"],
            fallback=step.fallback_for is not None,
            input=None if self.params is None else logs.summary(self.params, redact),
            **details,
            worker=step.worker,
            task=step.task,
        )
        self.line = logs.written({k: v for k, v in line.items() if v is not None}, redact)
        counts = counts_for(step.skill, meta["duration_ms"], error_code, cache_hit)
        return {"line": self.line, "counts": None if self.is_fan_out else counts}

    def _how_to_settle(self) -> str:
        return (
            f"{self.step.skill} may have taken effect, so it was not tried again. Check, then run "
            f"`skillrail resolve {self.run.id} --output JSON` if it did, or "
            f"`skillrail retry {self.run.id} --force` if it did not."
        )


def lease_lost() -> Failure:
    error = SkillError(
        "The step was cancelled or taken over before this attempt ended.", code="LEASE_LOST"
    )
    return Failure(Kind.REJECTED, error, may_have_applied=True)


def _word(decision: Decision) -> str:
    match decision:
        case Retry(delay):
            return f"retry in {delay:.1f} s"
        case FallBack(to):
            return f"fall back to {to.name}"
        case DeadLetter(reason):
            return f"dead letter: {reason}"
    return "fail"
