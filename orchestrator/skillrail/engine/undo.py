"""What a failure takes back, and what an undo step is given. lib/undo.lua keeps the order."""

from skillrail.engine.failures import DeadLetter, Decision, FailRun
from skillrail.engine.flow import Ready
from skillrail.sdk.values import Json


def decide_under(
    decision: Decision, scope: str | None, *, is_undo: bool, is_in_doubt: bool
) -> Decision:
    """Amends `failures.decide`. `is_in_doubt` says that an effect may have taken place."""
    if is_undo:  # to fail the run would pass over it
        return DeadLetter("undo_failed") if isinstance(decision, FailRun) else decision
    has_given_up = decision == DeadLetter("retries_exhausted") and not is_in_doubt
    if scope is not None and (has_given_up or isinstance(decision, FailRun)):
        return FailRun(undo=scope)
    return decision


def input_for(ready: Ready, params: Json, output: Json, index: int | None = None) -> Json:
    """For the undo of a step, or of its item `index`, that took `params` and gave `output`."""
    undo = ready.node.undo
    assert undo
    scope = ready.scope.for_undo(ready.node, params, output)
    return scope.input_for(undo.bindings, undo.choices[0].input_schema, ready.item(index))


def ready_for(ready: Ready, output: Json) -> Ready:
    """The undo of a step that gave `output`, as a step of its own."""
    undo, scope = ready.node.undo, ready.scope.for_undo(ready.node, {}, output)
    assert undo
    return Ready(undo, undo.choices[0], scope, within=ready.within)
