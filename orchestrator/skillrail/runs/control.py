"""A person's actions on a run: resolve, approve, reject, cancel, discard. See also retry/."""

import time
import uuid
from collections.abc import Callable, Iterable

from skillrail.catalog.workflow.contract import BUILT_IN, MAX_ITEMS, Contract
from skillrail.engine.ids import groups_around
from skillrail.engine.state import PLANNING, RunState, StepState
from skillrail.runs import history, logs
from skillrail.runs.undo import preview
from skillrail.sdk.errors import Refusal
from skillrail.sdk.schemas import edited, properties, violation
from skillrail.sdk.values import Json, digest
from skillrail.store.index import entry_for_inputs
from skillrail.store.messages import Change
from skillrail.store.records import RunRecord
from skillrail.store.step_record import StepRecord
from skillrail.store.store import Store

#: Added to a lease: time for a worker to notice a cancel, let the skill stop, and kill it.
STOP_TIMEOUT_SECONDS = 10.0

#: The command behind each event of the log that is named otherwise.
_ACTIONS = {
    "cancelled": "cancel",
    "rejected": "reject",
    "discarded": "discard",
    "forced retry": "retry",
    "resolve as not applied": "resolve",
}


def resolve(store: Store, run: RunRecord, output: Json | None, step_id: str | None) -> None:
    """With no output, the step did not take effect. It goes again, unless it was being undone."""
    step = pick_step(run, StepState.DEAD_LETTERED, step_id)
    if not run.plan or step.id == PLANNING or step.version == BUILT_IN or _fans_out(run, step):
        raise wrong_state(f"Step {step.id} has no effect to record.", "Retry the run.")
    if output is None:
        change = change_to(store, run, "resolve as not applied", [step], step.id, not_applied=True)
        return store.actions.resolve_as_not_applied(change, step.id)
    contract = run.ready(step.id).contract
    for name, schema in properties(contract.output_schema).items():
        if isinstance(schema, dict) and schema.get("format") == "input":
            output = {name: run.input_of(step)} | output
    output = check_output(contract, output)
    meta = {"version": step.version, "duration_ms": 0, "degraded": False, "resolved": True}
    change = change_to(store, run, "resolve", [step], step.id)
    following, undo = run.transition_after(step, output), run.undo_after(step, output)
    return store.actions.resolve(change, step.id, output, meta, following, undo)


def approve(store: Store, run: RunRecord, edits: Json, step: StepRecord) -> None:
    if step.due_at and step.due_at < time.time() * 1000:
        raise wrong_state(
            f"The time to approve step {step.id} has passed, which counts as a rejection.",
            "Once the run is cancelled, a retry asks again.",
            retry={},
        )
    shown, ready = run.input_of(step), run.ready(step.id)
    check_edits(ready.contract, shown, edits, is_fan_out=ready.items is not None)
    confirmed = run.plan.effects_digest if run.plan and run.needs_confirmation(step.id) else None
    others = [s for s in _awaiting_confirmation(run) if s.id != step.id] if confirmed else []
    change = change_to(store, run, "approve", [step, *others], step.id, edits)
    approved = digest(edited(shown, edits, ready.contract.input_schema))
    all_edits = run.edits_of(step) | edits
    store.actions.approve(change, step.id, approved, all_edits, confirmed, [s.id for s in others])


def pick_waiting(run: RunRecord, step_id: str | None) -> StepRecord:
    """Branches that wait only for the run to be confirmed are approved together."""
    waiting = steps_in(run, StepState.WAITING)
    if not step_id and waiting and waiting == _awaiting_confirmation(run):
        return waiting[0]
    return pick_step(run, StepState.WAITING, step_id)


def reject(store: Store, run: RunRecord, undo: bool = True) -> None:
    waiting = steps_in(run, StepState.WAITING)
    _end(store, run, "rejected", waiting or [pick_step(run, StepState.WAITING, None)], undo)


def discard(store: Store, run: RunRecord, undo: bool = True) -> None:
    dead = steps_in(run, StepState.DEAD_LETTERED)
    _end(store, run, "discarded", dead or [pick_step(run, StepState.DEAD_LETTERED, None)], undo)


def cancel(store: Store, run: RunRecord, undo: bool = True) -> None:
    """A run that has failed or was cancelled can be cancelled too, if it has steps to undo."""
    if run.state in (RunState.FAILED, RunState.CANCELLED) and undo and preview(run):
        _end(store, run, "cancelled", [], undo)
    elif run.state in (RunState.SUCCEEDED, RunState.FAILED):
        raise wrong_state(f"Run {run.id} has already {run.state}.", "There is nothing to cancel.")
    elif run.state is not RunState.CANCELLED:
        _end(store, run, "cancelled", None, undo)


def await_subprocesses(store: Store, run_id: str) -> None:
    """Waits after a cancel. The skill itself has a grace period, and may still commit."""
    _wait_until_stopped(store, run_id, lambda stopping: stopping.endswith(" subprocesses"))


def await_stop(store: Store, run_id: str) -> None:
    """Waits before a retry, which must not overlap a cancelled attempt or miss its result."""
    if not _wait_until_stopped(store, run_id, bool):
        raise wrong_state(
            f"A cancelled step of run {run_id} has not stopped yet.", "Try again in a moment."
        )


def steps_in(run: RunRecord, *states: StepState) -> list[StepRecord]:
    """Leaves out a `for_each` step or an item that only has the state of steps inside it."""
    found = [step for step in run.steps.values() if step.state in states]
    parents = {id for step in found for id in groups_around(step.id)}
    return sorted((s for s in found if s.id not in parents), key=lambda s: (s.index or 0, s.id))


def pick_step(run: RunRecord, state: StepState, step_id: str | None) -> StepRecord:
    steps = [step for step in steps_in(run, state) if step_id in (None, step.id)]
    if not steps:
        raise wrong_state(
            f"Run {run.id} is {run.state}, and has no {state} step {step_id or ''}".strip() + ".",
            "Look at the run first.",
            status={},
        )
    if len(steps) > 1:
        raise wrong_state(
            f"Several steps are {state}: {', '.join(step.id for step in steps[:20])}.",
            "Name one.",
            add={"step": "STEP"},
        )
    return steps[0]


def check_output(contract: Contract, output: Json) -> Json:
    """One that a person gives, as later steps will see it."""
    if problem := violation(output, {"type": "object", **contract.output_schema}):
        raise Refusal(
            f"The output does not fit {contract.name}: {problem}",
            code="INVALID_OUTPUT",
            suggestion="Follow its output schema.",
            hints={"skill": {"name": contract.name}},
        )
    return contract.with_aliases(output)


def check_edits(contract: Contract, shown: Json, edits: Json, *, is_fan_out: bool) -> None:
    """Refuses edits that make a step's input invalid, or that it would not read."""
    schema = contract.input_schema
    known = {*shown, *schema.get("properties", edits)}
    if is_fan_out:
        known, problem = {"items"}, None
        items = edits.get("items", [])
        if not isinstance(items, list) or ("items" in edits and not items):
            problem = "items must be a list with each item's input"
        elif len(items) > MAX_ITEMS:
            problem = f"it takes at most {MAX_ITEMS:,} items"
        for item in [] if problem else items:
            problem = problem or violation(item, {"type": "object", **schema})
    else:
        problem = violation(edited(shown, edits, schema), schema) if edits else None
    if unknown := edits.keys() - known:
        problem = f"it takes {', '.join(sorted(known))}, not {', '.join(sorted(unknown))}"
    if problem:
        raise Refusal(f"The edited input of {contract.name} is not valid: {problem}")


def change_to(
    store: Store,
    run: RunRecord,
    event: str,
    seen: Iterable[StepRecord] | None,
    step: str | None = None,
    edits: Json | None = None,
    **options: object,
) -> Change:
    """One that requires the run and the steps `seen` to be as they were. None requires neither."""
    logged = logs.entry(event, run.id, **({"step": step} if step else {}), actor=store.actor)
    action = _ACTIONS.get(event, event)
    return Change(
        run=run.id,
        id=uuid.uuid4().hex,
        line=logs.written(logged, store.redact),
        state=None if seen is None else run.state,
        revisions={one.id: one.revision for one in seen or []},
        history=history.written(store.actor, action, step, inputs=sorted(edits or {}), **options),
        index=entry_for_inputs(edits or {}),
    )


def wrong_state(message: str, suggestion: str, **hints: Json) -> Refusal:
    return Refusal(message, code="WRONG_STATE", suggestion=suggestion, hints=hints)


def _fans_out(run: RunRecord, step: StepRecord) -> bool:
    return bool(run.plan and not step.parent and run.plan.step(step.id).for_each is not None)


def _awaiting_confirmation(run: RunRecord) -> list[StepRecord]:
    return [s for s in steps_in(run, StepState.WAITING) if not run.ready(s.id).needs_approval]


def _wait_until_stopped(store: Store, run_id: str, matters: Callable[[str], bool]) -> bool:
    """Whether they ended in time. Those of a lost worker lapse with its lease."""
    deadline = time.monotonic() + store.settings.lease_seconds + STOP_TIMEOUT_SECONDS
    while any(map(matters, store.stopping(run_id))):
        if time.monotonic() > deadline:
            return False
        time.sleep(0.05)
    return True


def _end(store: Store, run: RunRecord, how: str, seen: list[StepRecord] | None, undo: bool) -> None:
    error = {
        "code": how.upper(),
        "message": f"The run was {how}.",
        "suggestion": "A retry takes it up again.",
        "hints": {"retry": {}},
    }
    step = seen[0].id if seen and len(seen) == 1 else None
    change = change_to(store, run, how, seen, step, no_undo=not undo)
    store.actions.cancel(change, error, undo=undo)
