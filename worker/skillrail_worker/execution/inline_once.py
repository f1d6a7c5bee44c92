"""One attempt at a plan, with nobody there to approve or signal: `skills call`, `Sandbox.run`."""

import uuid
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from math import inf

from skillrail.engine.failures import Failure, rejected
from skillrail.engine.plan import Plan
from skillrail.engine.waits import Wait, wait_of
from skillrail.sdk.errors import SkillError
from skillrail.sdk.values import Json
from skillrail_worker.execution.inline import InlineRunner
from skillrail_worker.execution.inline_records import InlineStep
from skillrail_worker.execution.inline_run import InlineRun


@dataclass
class Attempts:
    """Each `run` is another attempt at the same steps, with the same keys and checkpoints."""

    runner: InlineRunner
    #: Called before the clock moves on by so many seconds, to a step's time.
    on_wait: Callable[[InlineStep, float], None]
    #: What to do about a wait that this cannot see through.
    suggestion: str
    max_wait_seconds: float = inf
    run_id: str = field(default_factory=lambda: uuid.uuid4().hex[:16])
    count: int = 0
    degraded: bool = False

    def run(self, plan: Plan) -> Json:
        """The plan's output. Raises `Failure`."""
        self.count += 1
        self._refuse_sure_waits(plan)
        run = InlineRun(self.runner, plan, self.run_id, self.count, self._check_wait)
        run.go_on()
        while (step := run.next_due) and step.due_at:
            self.on_wait(step, (step.due_at - self.runner.now).total_seconds())
            self.runner.move_to(step.due_at)
            run.go_on()
        self.degraded = any(step.result and step.result.degraded for step in run.steps.values())
        if failure := run.root.failure:
            raise failure
        return run.root.output or {}

    def _refuse_sure_waits(self, plan: Plan) -> None:
        """Better before the first step than with half of the work done."""
        has_waits = any(step.is_wait for step in plan.root.all_steps())
        for outer in plan.upcoming() if has_waits else []:
            for step in (outer, *outer.inner_steps()):
                if step.is_sure and step.node.is_wait:
                    zone = self.runner.catalog.settings.timezone
                    try:
                        wait = wait_of(step.node, step.known_inputs()[0], zone)
                    except Failure:  # an earlier step says how long
                        continue
                    self._check_wait(step.node.id, wait)

    def _check_wait(self, step_id: str, wait: Wait) -> None:
        after = wait.wake_after
        seconds = (
            (after - self.runner.now).total_seconds() if isinstance(after, datetime) else after
        )
        if wait.reason == "approval":
            code, what = "APPROVAL_NEEDED", "needs approval"
        elif seconds is not None and seconds <= self.max_wait_seconds:
            return
        elif wait.signal:
            code, what = "WAIT_NEEDED", f"needs the signal {wait.signal}"
        else:
            code, what = "WAIT_NEEDED", f"sleeps for over {self.max_wait_seconds:g} s"
        message = f"Step {step_id} {what}, which only a run can wait for."
        raise rejected(SkillError(message, code=code, suggestion=self.suggestion))
