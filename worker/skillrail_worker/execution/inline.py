"""Runs a plan in this process, with no Redis and no retries: `skills call` and `Sandbox`."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date

from skillrail.catalog.catalog import Catalog
from skillrail.catalog.skill import Skill
from skillrail.engine.failures import Failure, FallBack, decide, rejected
from skillrail.engine.flow import Finished, Ready, advance
from skillrail.engine.permissions import sure_denial
from skillrail.engine.plan import Plan, RunRequest
from skillrail.engine.transition import StepResult
from skillrail.sdk.context import Context
from skillrail.sdk.errors import SkillError
from skillrail.sdk.secrets import secrets_in
from skillrail.sdk.values import Json
from skillrail_worker.execution.journal import MemoryJournal
from skillrail_worker.execution.step import Step, execute, gather
from skillrail_worker.handlers.python import Handler, handler_for


@dataclass
class InlineRunner:
    catalog: Catalog
    today: date
    journal: MemoryJournal
    handler_for: Callable[[Skill], Handler] = handler_for
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex[:16])
    attempt: int = 0
    values: Json = field(default_factory=dict)
    degraded: bool = False

    def run(self, plan: Plan) -> Json:
        """The plan's output. Raises `Failure`. Running again is another attempt."""
        self.attempt += 1
        self.degraded = False
        self.journal.mask(secrets_in(plan.inputs))
        plan = Plan.read(plan.written())  # as a worker gets it: a date in a schema is now text
        if error := sure_denial(plan, self.catalog.settings.permissions):
            raise rejected(error)
        outputs: dict[str, Json | None] = {}
        while not (position := advance(plan, outputs)).end:
            for ready in position.ready:
                result = self._step(ready)
                outputs[ready.node.id] = result.output
                self.values |= result.values
                self.degraded |= result.degraded is not None
        if isinstance(position.end, Finished):
            return position.end.output
        raise rejected(position.end)

    def _step(self, ready: Ready) -> StepResult:
        id = ready.node.id
        if ready.needs_approval:
            message = f"Step {id} needs approval, which only a run can wait for."
            raise rejected(
                SkillError(message, code="APPROVAL_NEEDED", suggestion="Submit it as a run.")
            )
        request = RunRequest(today=self.today, permissions=self.catalog.settings.permissions)
        step = Step(self.run_id, request, id, ready, ready.contract, {}, self.values, self.attempt)
        if ready.items is None:
            return self._call(replace(step, params=ready.params()))
        results, failures = {}, []
        for index in range(len(ready.items)):
            item = replace(step, id=f"{id}[{index}]", params=ready.params(index))
            try:
                results[item.id] = self._call(item)
            except Failure as failure:  # as on a worker, the other items still run
                failures.append(failure)
        if failures:
            raise failures[0]
        return gather(results)

    def _call(self, step: Step) -> StepResult:
        contract, journal = step.contract, self.journal
        try:
            result = execute(step, self.catalog.get(contract.name), journal, self.handler_for)
        except Failure as failure:
            if failure.may_have_applied:
                journal.applied.add(step.id)
            decision = decide(
                contract, failure, contract.max_retries + 1, step.id in journal.applied
            )
            if not isinstance(decision, FallBack):
                raise
            note = f"Falling back to {decision.to.name}: {failure.error.message}"
            journal.log("warning", note, {})
            fallback = replace(
                step, contract=decision.to, attempt=step.attempt + 1, is_fallback=True
            )
            return replace(self._call(fallback), degraded=note)
        journal.cache(result)
        return result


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
