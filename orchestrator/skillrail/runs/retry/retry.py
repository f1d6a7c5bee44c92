"""A person's retry. It never repeats a side effect without `force`."""

from collections.abc import Callable
from dataclasses import dataclass, field

from skillrail.engine.permissions import refuse_if_denied
from skillrail.engine.plan import Plan
from skillrail.engine.scope import Outputs
from skillrail.engine.state import RunState, StepState
from skillrail.engine.transition import Transition
from skillrail.runs.control import change_to, wrong_state
from skillrail.runs.retry.outdated import changes
from skillrail.runs.retry.repeats import refuse_repeats, refuse_shifted_steps
from skillrail.runs.retry.rewind import (
    Reset,
    check_new_inputs,
    kept_outputs,
    resets_for,
    resets_for_outdated,
    resumed,
)
from skillrail.sdk.errors import Refusal
from skillrail.sdk.values import Json
from skillrail.store.records import RunRecord, StepRecord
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


def retry(store: Store, run: RunRecord, request: RetryRequest) -> None:
    _check_state(run, request)
    if request.from_step:
        run.ignore_lost_outputs(request.from_step)
    run_request = run.run_request.model_copy(update={"permissions": request.permissions})
    resets: list[Reset] = []
    dropped: list[str] = []
    then: Transition | str
    if not (plan := run.plan):
        run_request.inputs = {
            k: v for k, v in run_request.inputs.items() if k not in request.typed
        } | request.edits
        run_request.typed = {
            k: v for k, v in run_request.typed.items() if k not in request.edits
        } | request.typed
        then = Transition.begin(None)
    elif items := _items_alone(run, request):
        resets = [
            resumed(run, item, run.ready(item.id), request.edits, stays=True) for item in items
        ]
        _check_items_take(resets, request.edits)
        then = str(items[0].parent)
    else:
        was, plan = plan, request.upgrade(plan) if request.upgrade else plan
        kept = kept_outputs(run, plan, request.from_step)
        refuse_shifted_steps(was, plan, kept)
        plan, kept, resets = _edited(run, plan, kept, request)
        _check_item_goes_alone(run, request)
        refuse_if_denied(plan, request.permissions, kept)
        dropped = [step_id for step_id in run.settled if step_id not in kept]
        then = Transition.begin(plan, kept)
    if plan and not request.force:
        refuse_repeats(run, plan, resets, goes_back=bool(request.from_step))
    seen = [reset.step for reset in resets] or run.steps.values()
    change = change_to(store, run, "forced retry" if request.force else "retry", seen)
    # Whoever confirmed the effects has not seen what they would carry now.
    unconfirm = isinstance(then, Transition) and bool(request.edits or request.from_step)
    store.retry(change, run_request, [(r.step, r.edits) for r in resets], then, dropped, unconfirm)


def _edited(
    run: RunRecord, plan: Plan, kept: Outputs, request: RetryRequest
) -> tuple[Plan, Outputs, list[Reset]]:
    """The plan with its new inputs, the outputs that stay valid, and the steps that go again."""
    edits = request.edits
    changed = changes(run, plan, kept, edits)
    outdated = {id: change for id, change in changed.items() if id in kept}
    check_new_inputs(plan, edits, outdated)
    edited = plan.model_copy(update={"inputs": plan.inputs | edits})
    if not outdated:
        return edited, kept, resets_for(run, edited, kept, edits, request.from_step)
    still_kept = {id: output for id, output in kept.items() if id not in outdated}
    return edited, still_kept, resets_for_outdated(run, plan, kept, edits, changed)


def _check_items_take(resets: list[Reset], edits: Json) -> None:
    if others := edits.keys() - {name for reset in resets for name in reset.edits}:
        raise Refusal(
            f"{resets[0].step.id} has no input {', '.join(sorted(others))}.",
            suggestion="To change an input of the run, retry it once it has stopped, and name "
            "no step.",
        )


def _check_state(run: RunRecord, request: RetryRequest) -> None:
    if run.state is RunState.SUCCEEDED and not request.from_step:
        raise wrong_state(
            f"Run {run.id} has succeeded.",
            "Name the step to run again from.",
            add={"from_step": "STEP"},
        )
    if run.state is RunState.WAITING and not (
        request.from_step or request.edits or request.upgrade
    ):
        raise wrong_state(f"Run {run.id} waits for approval.", "Use `approve` or `reject`.")
    if request.only_step and request.only_step not in [step.id for step in _stopped(run)]:
        raise wrong_state(
            f"Run {run.id} has no stopped step {request.only_step}.",
            "To run a finished step again, retry from it.",
            status={},
            retry={"from_step": "STEP"},
        )
    # A run under way may be upgraded while its step waits for a worker.
    is_executing = any(
        step.state is StepState.RUNNING and step.token for step in run.steps.values()
    )
    is_upgrade = request.upgrade and run.state is not RunState.PLANNING and not is_executing
    if not (run.state.is_at_rest or is_upgrade or _items_alone(run, request)):
        raise wrong_state(f"Run {run.id} is still {run.state}.", "Wait for it, or cancel it first.")


def _stopped(run: RunRecord) -> list[StepRecord]:
    return [step for step in run.steps.values() if step.state in _STOPPED]


def _items_alone(run: RunRecord, request: RetryRequest) -> list[StepRecord]:
    """The items to start again in place: the one named, or all while their siblings run."""
    items = [s for s in _stopped(run) if s.parent and request.only_step in (None, s.id)]
    if request.from_step or request.upgrade or run.state is RunState.CANCELLED:
        return []
    has_fanned_out = bool(items) and run.steps[str(items[0].parent)].token is None
    return items if has_fanned_out and (request.only_step or run.state is RunState.RUNNING) else []


def _check_item_goes_alone(run: RunRecord, request: RetryRequest) -> None:
    items = [step.id for step in _stopped(run) if step.parent]
    if request.only_step in items and len(items) > 1:
        raise wrong_state(
            f"{request.only_step} cannot go alone after a cancel, an upgrade or a rewind.",
            "Name no step, to retry every stopped item.",
        )
