"""Calls skills in this process, with no Redis: for `skills call`, `Sandbox` and health checks."""

from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, date, datetime
from typing import Any

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.skill import Skill
from skillrail.engine.failures import Failure, worker_lost
from skillrail.engine.ids import node_id_of
from skillrail.engine.transition import StepResult
from skillrail.sdk.context import Context
from skillrail.sdk.errors import Snooze
from skillrail.sdk.values import Json
from skillrail_worker.execution.journal import MemoryJournal
from skillrail_worker.execution.step import Step, execute, reconcile
from skillrail_worker.handlers.python import (
    Handler,
    can_reconcile,
    handler_for,
    python_handler,
    reconcile_handler_for,
)


@dataclass
class Fault:
    """What a test has arranged to go wrong."""

    #: A step's id, or a skill's name.
    target: str
    #: How many more attempts it meets.
    times: float
    #: Raised in place of the skill's code. With none, the worker is lost.
    error: BaseException | None = None
    #: Whether the skill runs before the worker is lost.
    applied: bool = False

    def meets(self, step: Step) -> bool:
        return self.times > 0 and self.target in (step.id, node_id_of(step.id), step.contract.name)

    def handler(self, params: Json, ctx: Context) -> object:
        assert self.error
        raise self.error.with_traceback(None)


@dataclass
class InlineRunner:
    """What the runs in one process share."""

    catalog: Catalog
    journal: MemoryJournal
    #: The virtual clock. It stands still until `move_to`.
    now: datetime = field(default_factory=lambda: datetime.now(UTC))
    #: What `ctx.today` gives, if not the clock's day.
    today: date | None = None
    #: Functions in place of skills' code, by `NAME` or `NAME.reconcile`.
    fakes: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    faults: list[Fault] = field(default_factory=list)
    #: What steps have named with `ctx.set`.
    values: Json = field(default_factory=dict)
    #: By run and id, how often a step has been undone. Doing it again takes a new key.
    generations: Counter[tuple[str, str]] = field(default_factory=Counter)

    def move_to(self, time: datetime) -> None:
        self.journal.skipped += (time - self.now).total_seconds()
        self.now = time

    def execute(self, step: Step) -> StepResult:
        skill = self.catalog.get(step.contract.name)
        if not (fault := next((fault for fault in self.faults if fault.meets(step)), None)):
            result = execute(step, skill, self.journal, self._run_of)
            self.journal.cache(result)
            return result
        fault.times -= 1
        if fault.error:
            return execute(step, skill, self.journal, lambda _: fault.handler)
        if fault.applied:
            with suppress(Failure, Snooze):
                execute(step, skill, self.journal, self._run_of)
        raise worker_lost("the test crashed it")

    def can_reconcile(self, name: str) -> bool:
        """A faked skill's own `reconcile` would ask the real receiver."""
        is_real = name not in self.fakes
        return f"{name}.reconcile" in self.fakes or (
            is_real and can_reconcile(self.catalog.get(name))
        )

    def reconcile(self, step: Step) -> StepResult:
        return reconcile(
            step, self.catalog.get(step.contract.name), self.journal, self._reconcile_of
        )

    def _run_of(self, skill: Skill) -> Handler:
        fake = self.fakes.get(name := skill.manifest.name)
        return python_handler(fake, name) if fake else handler_for(skill)

    def _reconcile_of(self, skill: Skill) -> Handler:
        fake = self.fakes.get(f"{skill.manifest.name}.reconcile")
        return python_handler(fake, skill.manifest.name) if fake else reconcile_handler_for(skill)


def standalone_context(purpose: str, skill: Skill | None, journal: MemoryJournal) -> Context:
    """For a skill's code that is no step, such as its health check."""
    settings = journal.settings
    return Context(
        run_id=purpose,
        attempt=1,
        idempotency_key=purpose,
        today=settings.today(),
        config=settings.for_skill(skill.manifest.name).config if skill else {},
        visible={},
        settings=settings,
        files=journal.files,
        journal=journal,
        skill=skill.manifest.name if skill else "planner",
    )
