"""A run in this process, on a virtual clock.

Every decision is the engine's, as on a worker. What the Lua scripts do with a decision is done
here in memory, one step at a time; tests/integration/test_parity.py holds the two together.
"""

import uuid
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from skillrail.engine import ids, undo, waits
from skillrail.engine.failures import (
    DeadLetter,
    Decision,
    FailRun,
    Failure,
    FallBack,
    Kind,
    Retry,
    decide,
    rejected,
)
from skillrail.engine.flow import Finished, Ready, advance, advance_item, undo_scope
from skillrail.engine.permissions import sure_denial
from skillrail.engine.plan import Plan, RunRequest
from skillrail.engine.state import StepState as State
from skillrail.engine.transition import StepResult
from skillrail.engine.waits import Wait
from skillrail.sdk.errors import SkillError, Snooze, Throttled
from skillrail.sdk.schemas import edited
from skillrail.sdk.secrets import secrets_in
from skillrail.sdk.values import Json
from skillrail_worker.execution.inline import InlineRunner
from skillrail_worker.execution.inline_records import Call, Ending, InlineGraph, InlineStep
from skillrail_worker.execution.step import Step, gather

LIVE = State.QUEUED, State.RUNNING, State.RETRYING
UNDER_WAY = (*LIVE, State.SLEEPING, State.WAITING, State.DEAD_LETTERED)
#: With no step live, a run or an item has the first of these that one of its steps is in.
STATE_OF_RUN = State.DEAD_LETTERED, State.WAITING, State.FAILED, State.SLEEPING
STATE_OF_ITEM = State.DEAD_LETTERED, State.WAITING, State.SLEEPING, State.FAILED
STATE_WHILE = {"approval": State.WAITING, "retry": State.RETRYING, "reconcile": State.RETRYING}


class InlineRun:
    """Raises `Failure` for a plan that is sure to be denied.

    With `attempt`, each step is tried once, as that attempt, and `reconcile` is not asked.
    `check_wait` may raise `Failure` for a wait that the caller cannot see through.
    """

    def __init__(
        self,
        runner: InlineRunner,
        plan: Plan,
        id: str | None = None,
        attempt: int | None = None,
        check_wait: Callable[[str, Wait], None] = lambda *_: None,
    ) -> None:
        settings = runner.catalog.settings
        runner.journal.mask(secrets_in(plan.inputs))
        plan = Plan.read(plan.written())  # as a worker gets it: a date in a schema is now text
        if error := sure_denial(plan, settings.permissions):
            raise rejected(error)
        self.id = id or uuid.uuid4().hex[:16]
        self.root = InlineGraph("", plan.root, partial(advance, plan), dict(runner.values))
        #: By the id of their item; None for the run's own.
        self.graphs: dict[str | None, InlineGraph] = {None: self.root}
        self.steps: dict[str, InlineStep] = {}
        self.calls: list[Call] = []
        #: Undo steps, in the order in which their steps succeeded.
        self.undos: list[InlineStep] = []
        self._runner, self._attempt, self._check_wait = runner, attempt, check_wait
        self._mailbox: dict[str, list[Any]] = defaultdict(list)
        today = runner.today or runner.now.astimezone(settings.timezone).date()
        self._request = RunRequest(today=today, permissions=settings.permissions)

    @property
    def next_due(self) -> InlineStep | None:
        """The step that the clock will wake first."""
        timed = [step for step in self.steps.values() if step.due_at]
        return min(timed, key=lambda step: step.due_at or datetime.max, default=None)

    def go_on(self) -> None:
        """Takes the run as far as it goes at this time."""
        while step := self.next_due:
            if step.due_at and step.due_at > self._runner.now:
                break
            if step.state is State.WAITING:
                self.cancel("REJECTED", f"Step {step.id} was not approved in time.", undo=True)
            else:
                step.is_due = step.waits_for in ("time", "signal")
                _set(step, State.QUEUED)
        if self.root.state in UNDER_WAY:
            self._walk(self.root)

    def signal(self, name: str, data: Any) -> None:
        listeners = (s for s in self.steps.values() if s.waits_for == "signal")
        if step := next((s for s in listeners if s.ready.node.wait_for == name), None):
            step.signal = [data]
            _set(step, State.QUEUED)
        else:
            self._mailbox[name].append(data)

    def approve(self, step: InlineStep, edits: Json) -> None:
        step.input, step.is_approved = edited(step.input, edits, step.contract.input_schema), True
        _set(step, State.QUEUED)

    def resolve(self, step: InlineStep, output: Json | None) -> None:
        """With no output, the step did not take effect."""
        if output is not None:
            return self._succeed(step, StepResult(output))
        step.in_doubt, step.tries = False, 0
        if is_given_up := self._ending_over(step.id) and not step.undoes:
            self._runner.journal.applied.discard((self.id, step.id))
        return _set(step, State.CANCELLED if is_given_up else State.QUEUED)

    def cancel(self, code: str, message: str, *, undo: bool) -> None:
        failure = rejected(SkillError(message, code=code, suggestion="Start another run."))
        for step in self.steps.values():
            is_settling = step.has_undo and (
                step.reconciling or (step.state is State.DEAD_LETTERED and self._is_in_doubt(step))
            )
            if step.state in UNDER_WAY and not (undo and (step.undoes or is_settling)):
                _set(step, State.CANCELLED)
        root = self.root
        if undo:
            root.ending, root.state = root.ending or Ending(State.CANCELLED, failure), State.RUNNING
            root.ending.scopes.add("")
        else:
            root.ending, root.state, root.failure = None, State.CANCELLED, failure

    @property
    def has_work_to_undo(self) -> bool:
        in_doubt = (step.has_undo and self._is_in_doubt(step) for step in self.steps.values())
        return any(in_doubt) or any(step.state is not State.SUCCEEDED for step in self.undos)

    def _walk(self, graph: InlineGraph) -> None:
        while not (over := self._ending_over(graph.prefix)):
            position = graph.advance(graph.outputs)
            graph.outputs |= dict.fromkeys(position.skipped)
            if isinstance(position.end, Finished):
                graph.state, graph.output, graph.failure = (
                    State.SUCCEEDED,
                    position.end.output,
                    None,
                )
                return
            fault = rejected(position.end) if position.end else None
            if fault and position.undo is not None:
                self._undo_after(fault, position.undo, graph.prefix)
                continue
            # Steps that are ready together run side by side on workers, so each of them finishes.
            settled, steps = len(graph.outputs), [self._reach(r, graph) for r in position.ready]
            for step in steps:
                self._move(step)
            if len(graph.outputs) == settled and not self._ending_over(graph.prefix):
                self._derive_state(graph, steps, fault)
                return
        if over is graph:
            self._wind_down(graph)

    def _derive_state(
        self, graph: InlineGraph, steps: list[InlineStep], fault: Failure | None
    ) -> None:
        order = STATE_OF_RUN if graph is self.root else STATE_OF_ITEM
        graph.state, graph.failure = _state_of(steps, order, fault)
        for step in self._inside(graph) if graph.state is State.FAILED else ():
            if step.state is State.SLEEPING:
                _set(step, State.CANCELLED)

    def _reach(self, ready: Ready, graph: InlineGraph) -> InlineStep:
        if step := self.steps.get(id := ready.node.id):
            return step
        values = dict(graph.values)
        for earlier in graph.workflow.steps_before(id.removeprefix(graph.prefix)):
            if (done := self.steps.get(graph.prefix + earlier.id)) and done.result:
                values |= done.result.values
        if ready.items is None:
            params = ready.params()
        else:
            params = {"items": [ready.params(index) for index in range(len(ready.items))]}
        self.steps[id] = InlineStep(id, ready, ready.contract, params, values)
        return self.steps[id]

    def _move(self, step: InlineStep) -> None:
        while step.state is State.QUEUED:
            try:
                if wait := self._take(step):
                    self._check_wait(step.id, wait)
                    self._suspend(step, wait)
            except Failure as failure:
                self._fail(step, failure)
        if step.state not in UNDER_WAY:
            return
        if step.items is not None:
            self._move_items(step, step.items)
        elif graph := step.graph:
            self._walk(graph)
            if graph.state is State.SUCCEEDED:
                self._succeed(step, StepResult(graph.output or {}))
            else:
                step.state, step.failure = graph.state, graph.failure

    def _move_items(self, parent: InlineStep, items: list[InlineStep]) -> None:
        places_taken = 0
        for item in items:
            may_start = places_taken < parent.ready.node.max_parallel
            if item.state is State.PENDING and may_start and not self._ending_over(parent.id):
                item.state = State.QUEUED
            self._move(item)
            places_taken += item.state in (*LIVE, State.SLEEPING)
        if all(item.state is State.SUCCEEDED for item in items):
            self._succeed(parent, gather({item.id: item.result for item in items if item.result}))
        elif not self._ending_over(parent.id):
            parent.state, parent.failure = _state_of(items, STATE_OF_ITEM)

    def _take(self, step: InlineStep) -> Wait | None:
        """What a worker does with a step that it has claimed."""
        node, is_item = step.ready.node, step.index is not None
        if (approval := step.ready.approval) and not (step.is_approved or is_item):
            return Wait("approval", approval.approval_timeout)
        if node.is_wait:
            if mail := self._mailbox.get(str(node.wait_for)):
                step.signal = step.signal or [mail.pop(0)]
            if not (step.signal or step.is_due):
                return waits.wait_of(node, step.input, self._runner.catalog.settings.timezone)
            step.attempts = 1
            self._succeed(step, StepResult(waits.output_of(node, bool(step.signal), *step.signal)))
        elif step.fans_out:
            step.state, step.attempts, step.items = State.RUNNING, 1, []
            for index, params in enumerate(step.input["items"]):
                item = InlineStep(
                    f"{step.id}[{index}]", step.ready, step.contract, params, step.values
                )
                item.index, item.state, self.steps[item.id] = index, State.PENDING, item
                step.items.append(item)
        elif node.each and step.index is not None:
            position = partial(advance_item, step.ready, step.index, step.input)
            step.graph = InlineGraph(f"{step.id}/", node.each, position, step.values)
            step.state, step.attempts, self.graphs[step.id] = State.RUNNING, 1, step.graph
        else:
            return self._call(step)
        return None

    def _call(self, step: InlineStep) -> Wait | None:
        runner, cost = self._runner, 0 if step.reconciling else 1
        step.attempts, step.tries = step.attempts + cost, step.tries + cost
        call = Step(
            run_id=self.id,
            request=self._request,
            id=step.id,
            ready=step.ready,
            contract=step.contract,
            params=step.input,
            values=step.values,
            attempt=step.attempts + (self._attempt or 1) - 1,
            generation=runner.generations[self.id, (step.undoes or step).id],
            is_fallback=step.contract is not step.ready.contract,
        )
        skill = step.contract.name + ".reconcile" * step.reconciling
        record = partial(Call, step.id, skill, runner.now, step.input)
        try:
            result = runner.reconcile(call) if step.reconciling else runner.execute(call)
        except Failure as failure:
            self.calls.append(record(failure.error.code))
            raise
        except Snooze as snooze:
            self.calls.append(record("snoozed"))
            step.attempts, step.tries = step.attempts - 1, step.tries - 1
            step.in_doubt |= snooze.may_have_applied
            return Wait("throttle" if isinstance(snooze, Throttled) else "snooze", snooze.seconds)
        self.calls.append(record("succeeded"))
        self._succeed(step, replace(result, degraded="fallback") if call.is_fallback else result)
        return None

    def _succeed(self, step: InlineStep, result: StepResult) -> None:
        _set(step, State.SUCCEEDED)
        step.result, step.failure, step.in_doubt = result, None, False
        if step.undoes:
            self._runner.generations[self.id, step.undoes.id] += 1
            for id in (step.undoes.id, *ids.groups_around(step.undoes.id)):
                if self.steps[id].state is State.SUCCEEDED:
                    self.steps[id].state = State.UNDONE
        elif step.index is None:
            self.graphs[ids.item_around(step.id)].outputs[step.id] = result.output
            self._runner.values |= result.values
        if step.has_undo:
            ready = undo.ready_for(step.ready, result.output)
            params = undo.input_for(step.ready, step.input, result.output, step.index)
            back = InlineStep(f"{step.id}:undo", ready, ready.contract, params, step.values)
            back.undoes, back.state = step, State.PENDING
            self.undos.append(back)

    def _suspend(self, step: InlineStep, wait: Wait) -> None:
        now, due = self._runner.now, wait.wake_after
        due_at = due if due is None or isinstance(due, datetime) else now + timedelta(seconds=due)
        if due_at and due_at <= now:
            step.is_due = wait.reason in ("time", "signal")
            _set(step, State.QUEUED)
        else:
            step.state = STATE_WHILE.get(wait.reason, State.SLEEPING)
            step.waits_for, step.due_at = wait.reason, due_at

    def _fail(self, step: InlineStep, failure: Failure) -> None:
        was_asked, step.reconciling = step.reconciling, False
        if was_asked and failure.kind is not Kind.DID_NOT_APPLY:
            return _set(step, State.DEAD_LETTERED)
        step.failure = failure
        step.in_doubt = failure.may_have_applied or (step.in_doubt and not was_asked)
        if step.in_doubt and self._attempt:  # for the next attempt, which is another `InlineRun`
            self._runner.journal.applied.add((self.id, step.id))
        decision = self._decide(step, failure)
        is_given_up = self._ending_over(step.id) and not (step.undoes or self._is_in_doubt(step))
        match decision:
            case FailRun(undo=scope):
                _set(step, State.FAILED)
                if scope is not None:
                    self._undo_after(failure, scope, step.id)
            case _ if is_given_up:
                _set(step, State.CANCELLED)
            case Retry(delay):
                self._suspend(step, Wait("retry", delay))
            case FallBack(other):
                note = f"Falling back to {other.name}: {failure.error.message}"
                self._runner.journal.log("warning", note, {})
                step.contract, step.tries = other, 0
            case DeadLetter("outcome_unknown"):
                self._settle_doubt(step)
            case _:
                _set(step, State.DEAD_LETTERED)
        return None

    def _decide(self, step: InlineStep, failure: Failure) -> Decision:
        contract, in_doubt = step.contract, self._is_in_doubt(step)
        tries = contract.max_retries + 1 if self._attempt else step.tries
        return undo.decide_under(
            decide(contract, failure, tries, in_doubt),
            undo_scope(step.ready.within),
            is_undo=step.undoes is not None,
            is_in_doubt=in_doubt and (step.has_undo or contract.idempotent is not True),
        )

    def _is_in_doubt(self, step: InlineStep) -> bool:
        is_begun = step.in_doubt or (self.id, step.id) in self._runner.journal.applied
        return is_begun and step.state not in (State.SUCCEEDED, State.UNDONE)

    def _settle_doubt(self, step: InlineStep) -> None:
        if step.in_doubt and not self._attempt and self._runner.can_reconcile(step.contract.name):
            step.reconciling = True
            self._suspend(step, Wait("reconcile", step.contract.reconcile_after))
        else:
            _set(step, State.DEAD_LETTERED)

    def _ending_over(self, id: str) -> InlineGraph | None:
        """The outermost run or item around that id which is being undone."""
        around = map(self.graphs.get, (None, *ids.groups_around(id)))
        return next((graph for graph in around if graph and graph.ending), None)

    def _undo_after(self, failure: Failure, scope: str, failed_id: str) -> None:
        graph = self._ending_over(scope) or self.graphs[ids.item_around(scope)]
        graph.ending = graph.ending or Ending(State.FAILED, failure)
        graph.ending.scopes.add(scope)
        graph.ending.failed.update(ids.groups_around(failed_id))

    def _wind_down(self, graph: InlineGraph) -> None:
        """Lets the steps in doubt be settled, then undoes, newest first, and then ends."""
        ending = graph.ending
        assert ending
        steps = self._inside(graph)
        for inner in (step.graph for step in steps if step.graph):
            if inner.ending:  # an item that was being undone by itself
                ending.scopes |= inner.ending.scopes
                inner.ending = None
        for step in steps:
            if not step.is_group:
                self._move(step)
            self._retire(step, ending)
            self._move(step)
        undos = [step for step in reversed(self.undos) if step.id.startswith((*ending.scopes,))]
        unsettled = [step for step in steps if step.state in UNDER_WAY]
        for step in [] if unsettled else undos:
            if step.state is State.PENDING:
                step.state, self.steps[step.id] = State.QUEUED, step
                self._move(step)
            if step.state is not State.SUCCEEDED:
                unsettled = [step]
                break
        if not unsettled:
            graph.state, graph.failure, graph.ending = ending.state, ending.failure, None
            return
        graph.state, graph.failure = _state_of(unsettled, STATE_OF_ITEM)
        dead = next((step for step in unsettled if step.state is graph.state), None)
        if dead and graph.state is State.DEAD_LETTERED and not (dead.undoes or self._attempt):
            message = f"Step {dead.id} may or may not have taken effect, so nothing is undone yet."
            advice = "Resolve it, or cancel the run with no undo."
            graph.failure = rejected(SkillError(message, code="OUTCOME_UNKNOWN", suggestion=advice))

    def _retire(self, step: InlineStep, ending: Ending) -> None:
        """Stops a step that would only wait. One that is in doubt must be settled instead."""
        in_doubt = self._is_in_doubt(step)
        if step.is_group:
            if step.state in UNDER_WAY:
                _set(step, State.FAILED if step.id in ending.failed else State.CANCELLED)
        elif step.undoes or step.state is State.DEAD_LETTERED:
            return
        elif step.state is State.RETRYING:
            if not in_doubt:
                _set(step, State.CANCELLED)
        elif step.has_undo and in_doubt and step.id.startswith((*ending.scopes,)):
            self._settle_doubt(step)
        elif step.state in UNDER_WAY:
            _set(step, State.CANCELLED)

    def _inside(self, graph: InlineGraph) -> list[InlineStep]:
        return [step for step in self.steps.values() if step.id.startswith(graph.prefix)]


def _set(step: InlineStep, state: State) -> None:
    """For any state but those of a wait."""
    step.state, step.waits_for, step.due_at = state, None, None
    step.reconciling &= state is State.QUEUED


def _state_of(
    steps: Iterable[InlineStep], order: Iterable[State], fault: Failure | None = None
) -> tuple[State, Failure | None]:
    """With the failure of the first step that is in it. `fault` is the workflow's own."""
    found: dict[State, Failure | None] = {}
    for step in steps:
        found.setdefault(step.state, step.failure)
    if found.keys() & LIVE:
        return State.RUNNING, None
    if fault:
        found.setdefault(State.FAILED, fault)
    state = next(state for state in order if state in found)
    return state, found[state] if state in (State.FAILED, State.DEAD_LETTERED) else None
