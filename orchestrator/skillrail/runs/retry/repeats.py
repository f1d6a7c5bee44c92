"""Refuses a retry that would repeat an effect which nobody asked to repeat."""

from skillrail.catalog.workflow.contract import Node
from skillrail.engine.plan import Plan
from skillrail.engine.scope import Outputs
from skillrail.runs.retry.rewind import Reset
from skillrail.sdk.errors import Refusal
from skillrail.store.records import RunRecord


def refuse_repeats(run: RunRecord, plan: Plan, resets: list[Reset], *, goes_back: bool) -> None:
    """`goes_back` says that the person asked for steps to run again."""
    unsafe = {
        (node.id, choice.name, node.for_each is not None)
        for node in plan.root.steps()
        for choice in node.choices
        if choice.idempotent is False
    }

    guarded = {skill.name for skill in plan.root.skills() if skill.required_permissions}
    if effects := [
        reset.step.id
        for reset in resets
        if reset.is_outdated and reset.step.applied and reset.step.total is None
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
        if step.needs_force:
            return True
        if step.idempotent is False:
            return step.checkpointed and not reset.keeps_key
        is_unsafe_now = (step.parent or step.id, step.skill, bool(step.parent)) in unsafe
        gets_new_key = step.idempotent == "keyed" and not reset.keeps_key
        is_asked_for = goes_back or reset.is_edited
        return step.applied and (is_unsafe_now or (gets_new_key and not is_asked_for))

    if risky := [reset.step.id for reset in resets if is_risky(reset)]:
        raise Refusal(
            f"May already have taken effect, and could again: {', '.join(risky[:10])}.",
            code="FORCE_REQUIRED",
            suggestion="Check whether it did. Force it to run again, knowing that it may "
            "happen twice; resolving a dead letter records that it did.",
            hints={"add": {"force": True}}
            | ({"resolve": {}} if run.state == "dead_lettered" else {}),
        )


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
