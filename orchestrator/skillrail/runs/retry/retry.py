"""A person's retry. It never repeats a side effect without `force`."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from skillrail.engine.ids import groups_around, item_around
from skillrail.engine.permissions import refuse_if_denied
from skillrail.engine.plan import Plan
from skillrail.engine.scope import Outputs
from skillrail.engine.state import RunState, StepState
from skillrail.engine.transition import Transition
from skillrail.runs.control import change_to, steps_in, wrong_state
from skillrail.runs.retry.in_place import (
    after_undo,
    resets_in_place,
    resets_inside,
    resets_of_idle_undos,
)
from skillrail.runs.retry.outdated import changes, readers_of_added_steps
from skillrail.runs.retry.repeats import (
    refuse_repeats,
    refuse_shifted_steps,
    refuse_unsettled_undos,
)
from skillrail.runs.retry.rewind import (
    check_new_inputs,
    from_step_on,
    kept_outputs,
    resets_for,
    resets_for_outdated,
)
from skillrail.sdk.errors import Refusal
from skillrail.sdk.values import Json
from skillrail.store.messages import Reset
from skillrail.store.records import RunRecord
from skillrail.store.step_record import StepRecord
from skillrail.store.store import Store

_STOPPED = (StepState.FAILED, StepState.DEAD_LETTERED, StepState.CANCELLED)


@dataclass(frozen=True)
class RetryRequest:
    #: The retrier's, which replace the submitter's.
    permissions: list[str]
    from_step: str | None = None
    #: One step or item, where several have stopped.
    only_step: str | None = None
    edits: Json = field(default_factory=dict)
    #: Edits still as text, for a run that has no plan yet to give them types.
    typed: dict[str, str] = field(default_factory=dict)
    force: bool = False
    #: Freezes the plan's skills again, as they are today.
    upgrade: Callable[[Plan], Plan] | None = None


@dataclass(frozen=True)
class _Rewind:
    transition: Transition
    resets: list[Reset] = field(default_factory=list)
    #: The steps whose outputs go.
    dropped: list[str] = field(default_factory=list)
    #: Other steps may be moving meanwhile.
    is_in_place: bool = False


def retry(store: Store, run: RunRecord, request: RetryRequest) -> None:
    _check_state(run, request)
    run_request = run.run_request.model_copy(update={"permissions": request.permissions})
    if not run.plan:
        run_request.inputs = {
            k: v for k, v in run_request.inputs.items() if k not in request.typed
        } | request.edits
        run_request.typed = {
            k: v for k, v in run_request.typed.items() if k not in request.edits
        } | request.typed
        rewind = _Rewind(Transition.begin(None), [Reset(step, {}) for step in run.steps.values()])
    else:
        plan = request.upgrade(run.plan) if request.upgrade else run.plan
        chosen = _in_place(run, request)
        rewind = _resume(run, plan, chosen, request) if chosen else _go_back(run, plan, request)
        refuse_unsettled_undos(rewind.resets)
        if not request.force:
            plan = rewind.transition.plan or plan
            refuse_repeats(run, plan, rewind.resets, goes_back=bool(request.from_step))
    steps = [reset.step for reset in rewind.resets]
    # A group's record changes with every move of a step inside it.
    seen = [step for step in steps if not (step.is_group and rewind.is_in_place)]
    reopened = {step.id for step in steps}
    stopped = [step.id for step in steps_in(run, *_STOPPED)]
    change = change_to(
        store,
        run,
        "forced retry" if request.force else "retry",
        seen or run.steps.values(),
        request.from_step or request.only_step or (stopped[0] if len(stopped) == 1 else None),
        request.typed | request.edits,
        force=request.force,
        from_step=request.from_step,
        upgrade=bool(request.upgrade),
    )
    store.actions.retry(
        change,
        run_request,
        rewind.resets,
        rewind.transition,
        [*rewind.dropped, *(id for id in run.skipped_in_items if item_around(id) in reopened)],
        force=request.force,
        in_place=rewind.is_in_place,
        # Whoever confirmed the effects has not seen what they would carry now.
        unconfirm=not rewind.is_in_place and bool(request.edits or request.from_step),
    )


def _resume(run: RunRecord, plan: Plan, chosen: list[StepRecord], request: RetryRequest) -> _Rewind:
    resets = resets_in_place(run, plan, chosen, request.edits)
    if others := request.edits.keys() - {name for reset in resets for name in reset.edits}:
        raise Refusal(
            f"{chosen[0].id} has no input {', '.join(sorted(others))}.",
            suggestion="To change an input of the run, retry it once it has stopped, and name "
            "no step.",
        )
    transition = Transition.to(run.position, run.revision)
    if request.upgrade:  # only while it is being undone
        resets += resets_of_idle_undos(run, plan, is_upgrade=True)
        if gone := [reset.step.id for reset in resets if not plan.locate(reset.step.id)]:
            raise Refusal(
                f"Today's workflow has no step {gone[0]}, which the undo still needs.",
                suggestion="Put it back, or retry with no upgrade.",
            )
        transition = replace(Transition.begin(plan, run.outputs), revision=run.revision)
    return _Rewind(transition, resets, is_in_place=True)


def _go_back(run: RunRecord, plan: Plan, request: RetryRequest) -> _Rewind:
    assert run.plan
    if request.from_step:
        run.forget_outputs(from_step_on(run, plan, request.from_step), only_if_lost=True)
    own = [step for step in run.steps.values() if not groups_around(step.id)]
    afresh = {step.id for step in own if step.state is StepState.UNDONE}
    run.forget_outputs(afresh | {id for id, goes in after_undo(run, own).items() if goes})
    kept = kept_outputs(run, plan, request.from_step)
    refuse_shifted_steps(run.plan, plan, kept)
    stale = readers_of_added_steps(run.plan, plan, kept)
    kept = {id: output for id, output in kept.items() if id not in stale}
    plan, kept, resets = _edited(run, plan, kept, request)
    _check_step_goes_alone(run, request)
    refuse_if_denied(plan, request.permissions, kept)
    resets += resets_inside(run, resets)
    resets = [reset for reset in resets if not _goes_on_waiting(plan, reset, request)]
    resets += resets_of_idle_undos(run, plan, is_upgrade=bool(request.upgrade))
    dropped = [step_id for step_id in run.settled if step_id not in kept]
    return _Rewind(replace(Transition.begin(plan, kept), revision=run.revision), resets, dropped)


def _goes_on_waiting(plan: Plan, reset: Reset, request: RetryRequest) -> bool:
    """A step that the retry does not reach keeps its deadline."""
    step = reset.step
    if step.is_group or not reset.keeps_key or step.id == request.from_step:
        return False
    if step.state is StepState.WAITING:
        return not (request.edits or request.upgrade)
    node, _ = plan.locate(step.id) or (None, ())
    skills = [(choice.name, choice.version) for choice in node.choices] if node else []
    return step.state is StepState.SLEEPING and (step.skill, step.version) in skills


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


def _check_state(run: RunRecord, request: RetryRequest) -> None:
    if run.state is RunState.SUCCEEDED and not request.from_step:
        raise wrong_state(
            f"Run {run.id} has succeeded.",
            "Name the step to run again from.",
            add={"from_step": "STEP"},
        )
    if run.state is RunState.WAITING and not (
        request.from_step or request.edits or request.upgrade or _stopped(run)
    ):
        raise wrong_state(f"Run {run.id} waits for approval.", "Use `approve` or `reject`.")
    if request.only_step and request.only_step not in [step.id for step in _stopped(run)]:
        raise wrong_state(
            f"Run {run.id} has no stopped step {request.only_step}.",
            "To run a finished step again, retry from it.",
            status={},
            retry={"from_step": "STEP"},
        )
    is_executing = any(
        step.state is StepState.RUNNING and step.token for step in run.steps.values()
    )
    if run.is_undoing and ((request.upgrade and is_executing) or not _in_place(run, request)):
        raise wrong_state(
            f"Run {run.id} is being undone.",
            "Wait for it to end, or retry just the step that holds it up.",
            status={},
        )
    # A run under way may be upgraded while its step waits for a worker.
    is_upgrade = request.upgrade and run.state is not RunState.PLANNING and not is_executing
    if not (run.state.is_at_rest or is_upgrade or _in_place(run, request)):
        raise wrong_state(f"Run {run.id} is still {run.state}.", "Wait for it, or cancel it first.")


def _stopped(run: RunRecord) -> list[StepRecord]:
    return [step for step in run.steps.values() if step.state in _STOPPED]


def _in_place(run: RunRecord, request: RetryRequest) -> list[StepRecord]:
    """The steps to start again where they stand: the one named, or all while others still move."""
    if not run.plan or request.from_step or run.state is RunState.CANCELLED:
        return []
    stopped = steps_in(run, StepState.FAILED, StepState.DEAD_LETTERED)
    named = request.only_step
    chosen = [step for step in stopped if named in (None, step.id, *groups_around(step.id))]
    if run.is_undoing:
        # An undo that no worker has the skill for can only be upgraded.
        queued = steps_in(run, StepState.QUEUED) if request.upgrade else []
        return [step for step in queued if step.undoes] + [
            step
            for step in chosen
            if step.state is StepState.DEAD_LETTERED or not run.is_undoing_at(step.id)
        ]
    if request.upgrade or any(
        step.state is StepState.UNDONE and not groups_around(step.id) for step in run.steps.values()
    ):
        return []
    is_one_of_many = named and (groups_around(named) or len(chosen) < len(stopped))
    return chosen if is_one_of_many or not run.state.is_at_rest else []


def _check_step_goes_alone(run: RunRecord, request: RetryRequest) -> None:
    is_rewound = request.from_step or request.upgrade or run.state is RunState.CANCELLED
    states = _STOPPED if is_rewound else (StepState.FAILED, StepState.DEAD_LETTERED)
    stopped = [step.id for step in steps_in(run, *states)]
    if request.only_step in stopped and len(stopped) > 1:
        raise wrong_state(
            f"{request.only_step} cannot go alone after a cancel, an undo, an upgrade or a rewind.",
            "Name no step, to retry every stopped one.",
        )
