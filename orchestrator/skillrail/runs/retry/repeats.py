"""Refuses a retry that would repeat an effect which nobody asked to repeat."""

from skillrail.catalog.workflow.contract import BUILT_IN, Node
from skillrail.engine.plan import Plan
from skillrail.engine.scope import Outputs
from skillrail.engine.state import StepState
from skillrail.sdk.errors import Refusal
from skillrail.store.messages import Reset
from skillrail.store.records import RunRecord
from skillrail.store.step_record import StepRecord


def refuse_repeats(run: RunRecord, plan: Plan, resets: list[Reset], *, goes_back: bool) -> None:
    """`goes_back` says that the person asked for steps to run again."""
    guarded = {skill.name for skill in plan.root.skills() if skill.required_permissions}
    if effects := [
        reset.step.id
        for reset in resets
        if reset.is_outdated and reset.step.applied and reset.step.total is None
        if reset.step.version != BUILT_IN
        if reset.step.idempotent is not True or reset.step.skill in guarded
    ]:
        is_of_items = any(reset.step.parent for reset in resets if not reset.is_outdated)
        raise Refusal(
            f"Took effect with the input as it was, and would again: {', '.join(effects[:10])}.",
            code="FORCE_REQUIRED",
            suggestion="Force it to run again with the new input, or retry with no change."
            + (" Naming a stopped item as the step changes only its input." if is_of_items else ""),
            hints={"add": {"force": True}},
        )

    def is_risky(reset: Reset) -> bool:
        step = reset.step
        if step.undoes and step.state is StepState.CANCELLED:  # it does not run now
            return False
        if step.needs_force:
            return True
        if step.idempotent is False:
            return step.checkpointed and not reset.keeps_key
        gets_new_key = step.idempotent == "keyed" and not reset.keeps_key
        is_asked_for = goes_back or reset.is_edited
        return step.applied and (_is_unsafe_in(plan, step) or (gets_new_key and not is_asked_for))

    if risky := [reset.step.id for reset in resets if is_risky(reset)]:
        raise Refusal(
            f"May already have taken effect, and could again: {', '.join(risky[:10])}.",
            code="FORCE_REQUIRED",
            suggestion="Check whether it did. Force it to run again, knowing that it may "
            "happen twice; resolving a dead letter records that it did.",
            hints={"add": {"force": True}}
            | ({"resolve": {}} if run.state == "dead_lettered" else {}),
        )


def refuse_unsettled_undos(resets: list[Reset]) -> None:
    """No force helps here: the run would build on a step that may have been taken back."""
    for step in (reset.step for reset in resets):
        if step.undoes and step.state is StepState.CANCELLED and step.is_in_doubt:
            raise Refusal(
                f"Step {step.undoes} may or may not have been undone.",
                code="WRONG_STATE",
                suggestion=f"Cancel the run again, with undo, and settle {step.id}. Then retry.",
            )


def _is_unsafe_in(plan: Plan, step: StepRecord) -> bool:
    """An upgrade may have taken back a skill's word that it is safe to repeat."""
    node, _ = plan.locate(step.id) or (None, ())
    if not node or (node.for_each is not None) != bool(step.parent):
        return False
    return any(one.name == step.skill and one.idempotent is False for one in node.choices)


def refuse_shifted_steps(was: Plan, now: Plan, kept: Outputs) -> None:
    """Default ids count a skill's uses, so a step added in front can take a finished one's id."""
    done = {node.id: _work_of(node) for node in was.root.steps() if kept.get(node.id) is not None}
    to_do = [_work_of(node) for node in now.root.steps() if node.id not in kept]
    for node in now.root.steps():
        if (work := done.get(node.id)) and work != _work_of(node) and work in to_do:
            raise Refusal(
                f"Today's workflow gives the id {node.id} to another step than the one that ran.",
                suggestion="Give the new step an `id` of its own, then retry.",
            )


def _work_of(node: Node) -> object:
    return [choice.name for choice in node.choices], node.bindings
