"""A person's retry. It never repeats a side effect without `force`."""

from collections.abc import Callable
from dataclasses import dataclass, field

from skillrail.engine.flow import Outputs
from skillrail.engine.permissions import refuse_if_denied
from skillrail.engine.plan import Plan
from skillrail.runs.control import change, wrong_state
from skillrail.runs.dispatch import first_move, planning_move
from skillrail.runs.retry.outdated import changes
from skillrail.runs.retry.repeats import refuse_repeats, refuse_shifted_steps
from skillrail.runs.retry.rewind import (
    Reset,
    check_new_inputs,
    resets_for,
    resets_for_outdated,
    resumed,
    standing_outputs,
)
from skillrail.runs.submit import pack_request
from skillrail.sdk.errors import Refusal
from skillrail.sdk.values import Json, to_json
from skillrail.store.records import RunRecord, RunState, StepRecord, StepState
from skillrail.store.store import Store

_STOPPED = (StepState.FAILED, StepState.DEAD_LETTERED, StepState.CANCELLED)


@dataclass(frozen=True)
class RetryRequest:
    #: The retrier's, which replace the submitter's.
    permissions: list[str]
    from_step: str | None = None
    #: One item of a fan-out, where several have stopped.
    only_step: str | None = None
    edits: Json = field(default_factory=dict)
    #: Edits still as text, for a run that has no plan yet to give them types.
    typed: dict[str, str] = field(default_factory=dict)
    force: bool = False
    #: Freezes the plan's skills again, as they are today.
    upgrade: Callable[[Plan], Plan] | None = None


def retry(store: Store, run: RunRecord, order: RetryRequest) -> None:
    _check_state(run, order)
    if order.from_step:
        run.overlook_lost_outputs(order.from_step)
    run_request = run.run_request.model_copy(update={"permissions": order.permissions})
    resets: list[Reset] = []
    way: Json = {"forget": []}
    if not (plan := run.plan):
        run_request.inputs = {
            k: v for k, v in run_request.inputs.items() if k not in order.typed
        } | order.edits
        run_request.typed = {
            k: v for k, v in run_request.typed.items() if k not in order.edits
        } | order.typed
        way["move"] = planning_move()
    elif items := _items_alone(run, order):
        resets = [resumed(run, item, run.ready, order.edits, stays=True) for item in items]
        _check_items_take(resets, order.edits)
        way["parent"] = items[0].parent
    else:
        was, plan = plan, order.upgrade(plan) if order.upgrade else plan
        kept = standing_outputs(run, plan, order.from_step)
        refuse_shifted_steps(was, plan, kept)
        plan, kept, resets = _edited(run, plan, kept, order)
        _check_item_goes_alone(run, order)
        refuse_if_denied(plan, order.permissions, kept)
        way["forget"] = [step_id for step_id in run.settled if step_id not in kept]
        # Whoever confirmed the effects has not seen what they would carry now.
        way["asks_again"] = bool(order.edits or order.from_step)
        way["move"] = first_move(run.id, plan, kept, store.payloads)
    if plan and not order.force:
        refuse_repeats(run, plan, resets, goes_back=bool(order.from_step))
    change(
        store,
        "retry",
        run,
        [reset.step for reset in resets] or run.steps.values(),
        event="forced retry" if order.force else "retry",
        ask=pack_request(store, run.id, run_request),
        resets=[_written(store, run, reset) for reset in resets],
        **way,
    )


def _edited(
    run: RunRecord, plan: Plan, kept: Outputs, order: RetryRequest
) -> tuple[Plan, Outputs, list[Reset]]:
    """The plan with its new inputs, the outputs that outlast those, and the steps that go again."""
    edits = order.edits
    changed = changes(run, plan, kept, edits)
    outdated = {id: change for id, change in changed.items() if id in kept}
    check_new_inputs(plan, edits, outdated)
    edited = plan.model_copy(update={"inputs": plan.inputs | edits})
    if not outdated:
        return edited, kept, resets_for(run, edited, kept, edits, order.from_step)
    standing = {id: output for id, output in kept.items() if id not in outdated}
    return edited, standing, resets_for_outdated(run, plan, kept, edits, changed)


def _check_items_take(resets: list[Reset], edits: Json) -> None:
    if others := edits.keys() - {name for reset in resets for name in reset.edits}:
        raise Refusal(
            f"{resets[0].step.id} has no input {', '.join(sorted(others))}.",
            suggestion="To change an input of the run, retry it once it has stopped, and leave "
            "out --step.",
        )


def _check_state(run: RunRecord, order: RetryRequest) -> None:
    if run.state is RunState.SUCCEEDED and not order.from_step:
        raise wrong_state(f"Run {run.id} has succeeded.", "To run steps again, add --from STEP.")
    if run.state is RunState.WAITING and not (order.from_step or order.edits or order.upgrade):
        raise wrong_state(f"Run {run.id} waits for approval.", "Use `approve` or `reject`.")
    if order.only_step and order.only_step not in [step.id for step in _stopped(run)]:
        raise wrong_state(
            f"Run {run.id} has no stopped step {order.only_step}.",
            f"See `skillrail status {run.id}`; --from STEP runs a finished step again.",
        )
    # A run under way may be upgraded while its step waits for a worker.
    is_executing = any(
        step.state is StepState.RUNNING and step.token for step in run.steps.values()
    )
    is_upgrade = order.upgrade and run.state is not RunState.PLANNING and not is_executing
    if not (run.state.is_at_rest or is_upgrade or _items_alone(run, order)):
        raise wrong_state(f"Run {run.id} is still {run.state}.", "Wait for it, or cancel it first.")


def _stopped(run: RunRecord) -> list[StepRecord]:
    return [step for step in run.steps.values() if step.state in _STOPPED]


def _items_alone(run: RunRecord, order: RetryRequest) -> list[StepRecord]:
    """The items to start again in place: the one named, or all while their siblings run."""
    items = [s for s in _stopped(run) if s.parent and order.only_step in (None, s.id)]
    if order.from_step or order.upgrade or run.state is RunState.CANCELLED:
        return []
    is_spread = bool(items) and run.steps[str(items[0].parent)].token is None
    return items if is_spread and (order.only_step or run.state is RunState.RUNNING) else []


def _check_item_goes_alone(run: RunRecord, order: RetryRequest) -> None:
    items = [step.id for step in _stopped(run) if step.parent]
    if order.only_step in items and len(items) > 1:
        raise wrong_state(
            f"{order.only_step} cannot go again alone after a cancel, or with --upgrade or --from.",
            "Leave out --step to retry every stopped item.",
        )


def _written(store: Store, run: RunRecord, reset: Reset) -> Json:
    edits = store.payloads.pack(run.id, to_json(reset.edits)) if reset.edits else None
    return {"id": reset.step.id, "edits": edits, "needs_force": reset.step.needs_force}
