"""Runs a plan in this process, with no Redis and no retries: `skills call` and tests."""

import shlex
import time
import uuid
from collections import defaultdict
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import date
from typing import Any, TypeVar

from skillrail.catalog.catalog import Catalog, Skill
from skillrail.catalog.workflow.contract import Contract
from skillrail.engine.failures import Failure, FallBack, Kind, decide
from skillrail.engine.flow import Finished, Ready, advance
from skillrail.engine.permissions import denial, sure_denial
from skillrail.engine.plan import Plan
from skillrail.sdk.context import Context
from skillrail.sdk.errors import SkillError
from skillrail.sdk.values import Json, digest
from skillrail_worker.execution.call import admit, call
from skillrail_worker.handlers.python import Handler, handler_for

T = TypeVar("T")


@dataclass
class MemoryJournal:
    """Keeps in memory what a run keeps in Redis."""

    logs: list[Json] = field(default_factory=list)
    reports: list[tuple[float, float | None, str | None]] = field(default_factory=list)
    checkpoints: dict[tuple[str, str], str] = field(default_factory=dict)
    turns: dict[str, list[float]] = field(default_factory=lambda: defaultdict(list))
    is_cancelled: bool = False
    #: The idempotency key of the call in hand, under which its checkpoints are kept.
    key: str = ""
    paused_seconds: float = 0

    def mask(self, secrets: list[str]) -> None:
        """A test gets the error as it was raised."""

    def cancelled(self) -> bool:
        return self.is_cancelled

    def progress(self, done: float, total: float | None, label: str | None) -> None:
        self.reports.append((done, total, label))

    def log(self, level: str, message: str, fields: dict[str, Any]) -> None:
        self.logs.append({**fields, "level": level, "message": message})

    def hold_file(self, sha256: str) -> None:
        """Retention knows only the files of runs."""

    def store(self, write: Callable[[], T]) -> T:
        return write()

    def begin_checkpoint(self, name: str) -> str | None:
        return self.checkpoints.get((self.key, name))

    def end_checkpoint(self, name: str, result: str | None) -> None:
        if result is not None:
            self.checkpoints[self.key, name] = result

    def rate_limit(self, key: str, limit: int, seconds: float) -> float:
        now = time.monotonic()
        recent = self.turns[key] = [at for at in self.turns[key] if at > now - seconds]
        if len(recent) >= limit:
            self.paused_seconds += (wait := recent[0] + seconds - now)
            return wait
        recent.append(now)
        return 0

    def off_the_clock(self) -> AbstractContextManager[None]:
        return nullcontext()


@dataclass
class InlineRunner:
    catalog: Catalog
    today: date
    journal: MemoryJournal = field(default_factory=MemoryJournal)
    handler_for: Callable[[Skill], Handler] = handler_for
    #: Told of each skill just before it is called.
    on_call: Callable[[Contract], None] | None = None
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex[:16])
    attempt: int = 0
    values: Json = field(default_factory=dict)
    degraded: bool = False

    def run(self, plan: Plan) -> Json:
        """The plan's output. Raises `Failure`. Running again is another attempt."""
        self.attempt += 1
        self.degraded = False
        granted = self.catalog.settings.permissions
        if error := denial(plan.root.workflows(), granted) or sure_denial(plan, granted):
            raise Failure(Kind.REJECTED, error, may_have_applied=False)
        outputs: dict[str, Json | None] = {}
        while not (at := (position := advance(plan, outputs)).end):
            for ready in position.ready:
                outputs[ready.node.id] = self._step(ready)
        if isinstance(at, Finished):
            return at.output
        raise Failure(Kind.REJECTED, at, may_have_applied=False)

    def _step(self, ready: Ready) -> Json:
        if ready.needs_approval:
            error = SkillError(
                f"Step {ready.node.id} needs approval, which only a run can wait for.",
                code="APPROVAL_NEEDED",
                suggestion="Submit it as a run.",
            )
            raise Failure(Kind.REJECTED, error, may_have_applied=False)
        if ready.items is None:
            return self._call(ready, ready.contract, None)
        return {"items": [self._call(ready, ready.contract, n) for n in range(len(ready.items))]}

    def _call(self, ready: Ready, contract: Contract, item: int | None) -> Json:
        settings, params = self.catalog.settings, ready.params(item)
        self.journal.key = digest(self.run_id, ready.node.id, item, contract.name, params)
        ctx = Context(
            run_id=self.run_id,
            attempt=self.attempt,
            idempotency_key=self.journal.key,
            today=self.today,
            config=ready.config(contract.name, settings),
            inherited=ready.inherited(contract.name, settings),
            visible=ready.scope.visible | self.values,
            settings=settings,
            files=settings.file_store(),
            journal=self.journal,
            skill=contract.name,
            timeout=contract.timeout,
        )
        try:
            admit(contract, params, settings.permissions)
            skill = self.catalog.get(contract.name)
            _require_packages(skill)
            if self.on_call:
                self.on_call(contract)
            output = call(lambda: self.handler_for(skill), contract, params, ctx)
        except Failure as failure:
            decision = decide(contract, failure, contract.max_retries + 1, applied_earlier=False)
            if not isinstance(decision, FallBack):
                raise
            self.degraded = True
            ctx.log.warning(f"Falling back to {decision.to.name}: {failure.error.message}")
            return ready.contract.with_aliases(self._call(ready, decision.to, item))
        self.values |= ctx._values
        self.degraded |= ctx._degraded is not None
        return output


def _require_packages(skill: Skill) -> None:
    if skill.missing_packages:
        error = SkillError(
            f"{skill.manifest.name} needs {', '.join(skill.missing_packages)}.",
            code="MISSING_PACKAGES",
            suggestion=f"Run `pip install {shlex.join(skill.missing_packages)}`.",
        )
        raise Failure(Kind.REJECTED, error, may_have_applied=False)
