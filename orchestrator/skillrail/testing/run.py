"""A run in a sandbox: what a test can see of it and do to it."""

import json
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import Any, Self

from skillrail.catalog.workflow.contract import Workflow
from skillrail.engine.state import RunState, StepState
from skillrail.engine.waits import check_signal
from skillrail.runs.control import check_edits, check_output, wrong_state
from skillrail.sdk.errors import Refusal
from skillrail.sdk.values import Json, to_json
from skillrail_worker.execution.inline_records import Call, InlineStep
from skillrail_worker.execution.inline_run import UNDER_WAY, InlineRun

#: Of one `wait`. A skill that always snoozes would keep it going for ever.
MAX_WAKES = 20_000


class SandboxRun:
    """Made by `Sandbox.start`. Each action takes the run as far as it goes, and returns it."""

    def __init__(self, run: InlineRun, advance: Callable[[datetime], None]) -> None:
        self.id = run.id
        self._run, self._advance = run, advance
        self._signal_keys: set[tuple[str, str]] = set()

    def __repr__(self) -> str:
        return f"<run {self.state}: {self.error or self.waiting_for or self.output}>"

    @property
    def state(self) -> str:
        return self._run.root.state.value

    @property
    def output(self) -> Json | None:
        return self._run.root.output

    @property
    def error(self) -> Json | None:
        failure = self._run.root.failure
        return failure.error.as_dict() if failure else None

    @property
    def steps(self) -> Mapping[str, InlineStep]:
        """By id, the steps, items and undo steps that have been reached."""
        return self._run.steps

    @property
    def states(self) -> dict[str, str]:
        """Every step's, as listed; then those of the undo steps that have begun."""
        undos = {id: step.state.value for id, step in self.steps.items() if step.undoes}
        return dict(self._states(self._run.root.workflow, None)) | undos

    @property
    def waiting_for(self) -> dict[str, str]:
        """By step: time, signal, approval, retry, snooze, throttle or reconcile."""
        return {id: step.waits_for for id, step in self.steps.items() if step.waits_for}

    @property
    def calls(self) -> list[Call]:
        """Every call of a skill in order, with the retries, `reconcile` and the undo steps."""
        return list(self._run.calls)

    @property
    def undone(self) -> list[str]:
        """The steps that were taken back, in that order."""
        done = (step for step in self.steps.values() if step.state is StepState.SUCCEEDED)
        return [step.undoes.id for step in done if step.undoes]

    def wait(self) -> Self:
        """Moves the clock until the run ends, needs a person, or waits with no deadline."""
        for _ in range(MAX_WAKES):
            if RunState(self.state).is_at_rest or not (
                (step := self._run.next_due) and step.due_at
            ):
                return self
            self._advance(step.due_at)
        raise Refusal(
            f"The run was woken {MAX_WAKES:,} times, and still waits: {self.waiting_for}.",
            suggestion="Let the step succeed in the end, or move the clock with `advance`.",
        )

    def signal(self, name: str, data: Any = None, *, key: str | None = None) -> Self:
        """One that comes before its wait is kept. A repeat under one key counts once."""
        root = self._run.root
        check_signal(root.workflow, name, data)
        if (name, key) in self._signal_keys:
            return self
        if root.ending or root.state not in UNDER_WAY:
            why = "is being undone" if root.ending else f"has ended ({self.state})"
            raise wrong_state(f"The run {why}, so it takes no signal.", "Send it earlier.")
        self._signal_keys |= {(name, key)} if key else set()
        self._run.signal(name, json.loads(to_json(data)))
        return self._go_on()

    def approve(self, *, step: str | None = None, inputs: Mapping[str, Any] | None = None) -> Self:
        """`inputs` correct the step's input first."""
        waiting, edits = self._pick(StepState.WAITING, step), json.loads(to_json(inputs or {}))
        check_edits(waiting.contract, waiting.input, edits, is_fan_out=waiting.fans_out)
        self._run.approve(waiting, edits)
        return self._go_on()

    def reject(self, *, undo: bool = True) -> Self:
        self._steps_in(StepState.WAITING, None)
        self._run.cancel("REJECTED", "The run was rejected.", undo=undo)
        return self._go_on()

    def cancel(self, *, undo: bool = True) -> Self:
        """A run that has failed can be cancelled too, if it has steps to undo."""
        will_undo = undo and self._run.has_work_to_undo
        if self.state == RunState.SUCCEEDED or (self.state == RunState.FAILED and not will_undo):
            raise wrong_state(f"The run has already {self.state}.", "There is nothing to cancel.")
        if self.state != RunState.CANCELLED:
            self._run.cancel("CANCELLED", "The run was cancelled.", undo=undo)
        return self._go_on()

    def resolve(self, output: Mapping[str, Any] | None, *, step: str | None = None) -> Self:
        """Settles a dead letter with the step's output, or with None if it did not apply."""
        dead, given = self._pick(StepState.DEAD_LETTERED, step), json.loads(to_json(output))
        self._run.resolve(
            dead, given if given is None else check_output(dead.ready.contract, given)
        )
        return self._go_on()

    def _go_on(self) -> Self:
        self._run.go_on()
        return self

    def _steps_in(self, state: StepState, id: str | None) -> list[InlineStep]:
        steps = (step for step in self.steps.values() if not step.is_group)
        if found := [step for step in steps if step.state is state and id in (None, step.id)]:
            return found
        message = f"The run is {self.state}, and has no {state} step {id or ''}".strip()
        raise wrong_state(f"{message}.", "Look at its `states` first.")

    def _pick(self, state: StepState, id: str | None) -> InlineStep:
        if len(steps := self._steps_in(state, id)) > 1:
            named = ", ".join(step.id for step in steps[:20])
            raise wrong_state(f"Several steps are {state}: {named}.", "Name one with `step=`.")
        return steps[0]

    def _states(self, workflow: Workflow, item_id: str | None) -> Iterator[tuple[str, str]]:
        graph = self._run.graphs[item_id]
        for id in (graph.prefix + node.id for node in workflow.steps()):
            if not (step := self.steps.get(id)):
                yield id, (StepState.SKIPPED if id in graph.outputs else StepState.PENDING).value
                continue
            yield id, step.state.value
            for item in step.items or ():
                yield item.id, item.state.value
                yield from self._states(item.graph.workflow, item.id) if item.graph else ()
