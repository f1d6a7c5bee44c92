"""Works out how far a retry sets a run back."""

from collections.abc import Mapping

from skillrail.catalog.typecheck.bindings import check_bindings
from skillrail.catalog.typecheck.shapes import ANYTHING, Shape
from skillrail.catalog.workflow.contract import Node
from skillrail.catalog.workflow.problems import did_you_mean
from skillrail.engine.flow import Ready, advance
from skillrail.engine.ids import item_around
from skillrail.engine.plan import Plan
from skillrail.engine.scope import Outputs
from skillrail.engine.state import PLANNING, StepState
from skillrail.runs.retry.outdated import Change
from skillrail.sdk.errors import Refusal, SkillError
from skillrail.sdk.schemas import edited, properties, violation
from skillrail.sdk.values import Json, dig
from skillrail.store.messages import Reset
from skillrail.store.records import RunRecord
from skillrail.store.step_record import StepRecord


def from_step_on(run: RunRecord, plan: Plan, from_step: str | None) -> set[str]:
    """The step, and all that need it."""
    if not from_step:
        return set()
    if from_step not in (ids := [step.id for step in plan.root.steps()]):
        raise Refusal(
            f"Run {run.id} has no step {from_step}.", suggestion=f"Its steps are: {', '.join(ids)}."
        )
    return {from_step, *(step.id for step in plan.root.steps_after({from_step}))}


def kept_outputs(run: RunRecord, plan: Plan, from_step: str | None) -> Outputs:
    """The outputs that a retry keeps. A skip is decided again, unless a kept output follows it."""
    again = from_step_on(run, plan, from_step)
    ids = (step.id for step in plan.root.steps())
    kept = {id: run.outputs[id] for id in ids if id in run.outputs and id not in again}
    return {
        id: output
        for id, output in kept.items()
        if output is not None
        or any(kept.get(later.id) is not None for later in plan.root.steps_after({id}))
    }


def resets_for(
    run: RunRecord, plan: Plan, kept: Outputs, edits: Json, from_step: str | None
) -> list[Reset]:
    """For a retry in which every output before the next step is kept."""
    position = advance(plan, kept)
    if edits and isinstance(error := position.end, SkillError):
        raise Refusal(
            error.message, code=error.code, suggestion=error.suggestion, hints=error.hints
        )
    stale = _not_kept(run, plan, kept)
    # A later step's corrections are those that an earlier retry left in place as it went back.
    keeps_edits = position.ready and not (edits or from_step)
    later = (step for step in stale if not position.find(step.id))
    resets = [Reset(step, run.edits_of(step) if keeps_edits else {}) for step in later]
    for ready in position.ready:
        resets += _resets_at(run, ready, stale, edits, from_step)
    return resets


def _resets_at(
    run: RunRecord, ready: Ready, stale: list[StepRecord], edits: Json, from_step: str | None
) -> list[Reset]:
    """For a step that runs next, and its items."""
    node = ready.node
    stays = bool(run.position.find(node.id))
    step = run.steps.get(node.id) or StepRecord(id=node.id)
    if ready.items is None:
        return [resumed(run, step, ready, edits, stays=stays)]

    stays = stays and from_step != node.id
    same_items = stays and ready.items == run.ready(node.id).items
    resets = [Reset(step, run.edits_of(step) if same_items else {}, keeps_key=same_items)]
    for item in (item for item in stale if item.parent == node.id):
        if not (same_items or (stays and _is_unchanged(run, item, ready))):
            resets.append(Reset(item, {}))
        elif edits and item.state is StepState.SUCCEEDED and _read_an_edit(run, item, ready):
            resets.append(Reset(item, {}, is_outdated=True))
        elif item.state is not StepState.SUCCEEDED:
            resets.append(resumed(run, item, ready, edits if same_items else {}, stays=True))
    return resets


def resets_for_outdated(
    run: RunRecord, plan: Plan, kept: Outputs, edits: Json, changed: dict[str, Change]
) -> list[Reset]:
    """For a retry whose `edits` outdate some of `kept`. `plan` has the inputs from before them."""
    position = advance(plan, kept)
    outdated = [step for step in plan.root.steps() if step.id in kept and step.id in changed]
    still_kept = {id: output for id, output in kept.items() if id not in changed}
    resets = []
    for step in _not_kept(run, plan, still_kept):
        change, is_outdated = changed.get(step.id, Change()), (step.parent or step.id) in kept
        corrected = {} if step.parent or step.total is not None else run.edits_of(step)
        own = {name: value for name, value in corrected.items() if name not in change.fields}
        if not step.parent and (stopped := position.find(step.id)) and stopped.items is None:
            mine = _taken(stopped, edits)
            _check_fields(stopped, mine, but_for=outdated)
            own |= {name: value for name, value in mine.items() if name not in change.to_come}
        resets.append(Reset(step, own, is_outdated=is_outdated))
    return resets


def resumed(run: RunRecord, step: StepRecord, ready: Ready, edits: Json, *, stays: bool) -> Reset:
    """The step or item that runs next. Edits that it takes win over its bindings.

    `stays` says that the run was at this very step.
    """
    schema = ready.contract.input_schema
    mine = _taken(ready, edits)
    if mine and step.parent and ready.needs_approval:
        raise Refusal(
            f"{step.parent} was approved with other input.",
            suggestion=f"Retry from {step.parent}, and correct the items as you approve.",
            hints={"retry": {"from_step": step.parent}},
        )
    before = run.input_of(step) if stays else None
    all_edits = (run.edits_of(step) if stays else {}) | mine
    built = (
        before if before and (step.undoes or _is_corrected(run, step)) else ready.params(step.index)
    )
    params = edited(built, all_edits, ready.contract.input_schema)
    if mine and (problem := violation(params, schema)):
        raise Refusal(f"The edited input of {step.id} is not valid: {problem}")
    keeps_key = params == before and step.state is not StepState.SUCCEEDED
    return Reset(step, all_edits, keeps_key, any(_may_read(ready.node, name) for name in edits))


def _not_kept(run: RunRecord, plan: Plan, kept: Outputs) -> list[StepRecord]:
    planned = {PLANNING, *(step.id for step in plan.root.steps())}
    return [
        step
        for step in run.steps.values()
        if (owner := step.parent or step.id) not in kept
        and not (step.undoes or item_around(step.id))  # in_place.py has these
        # A step that the model planned around stays as it failed.
        and not (step.id == run.replanned and owner not in planned)
        and not (step.id == PLANNING and step.state is StepState.SUCCEEDED)
    ]


def _taken(ready: Ready, edits: Json) -> Json:
    declared = properties(ready.contract.input_schema)
    takes = {*declared, *ready.node.bindings} if declared else edits
    return {name: value for name, value in edits.items() if name in takes}


def _check_fields(ready: Ready, edits: Json, but_for: list[Node]) -> None:
    """An edit that a step in `but_for` declares is meant for that one, and may have its type."""
    theirs = {n for step in but_for for c in step.choices for n in properties(c.input_schema)}
    shape = Shape.of(ready.contract.input_schema)
    emptied = {name for name, value in edits.items() if value is None} - set(shape.required)
    for name in edits.keys() - theirs - emptied:
        if problem := (shape.field(name) or ANYTHING).refuses(edits[name], name):
            raise Refusal(f"The edited input of {ready.node.id} is not valid: {name}: {problem}")


def _is_unchanged(run: RunRecord, item: StepRecord, ready: Ready) -> bool:
    """Whether a new list has the same value at the item's place."""
    old, new, place = run.ready(item.id).items or [], ready.items or [], item.index or 0
    is_listed = place < min(len(old), len(new))
    return is_listed and old[place] == new[place] and not _is_corrected(run, item)


def _read_an_edit(run: RunRecord, item: StepRecord, ready: Ready) -> bool:
    """Whether an item would now be given something else, the list of its siblings apart."""

    def given(at: Ready) -> list[object]:
        params = {k: v for k, v in at.params(item.index).items() if v is not at.items}
        return [params, *(dig(at.scope.visible, path) for path in (item.reads or "").split())]

    return given(run.ready(item.id)) != given(ready)


def _is_corrected(run: RunRecord, step: StepRecord) -> bool:
    """Whether it is an item of a list that was rewritten at approval."""
    return bool(step.parent and run.edits_of(run.steps[step.parent]))


def check_new_inputs(plan: Plan, edits: Json, changed: Mapping[str, Change]) -> None:
    """Refuses an edit that nothing reads, or that a step is sure to refuse."""
    known = {name for skill in plan.root.skills() for name in properties(skill.input_schema)}
    for name in edits.keys() - known:
        is_read = any(_may_read(step, name) for step in plan.root.all_steps())
        if not is_read and (hint := did_you_mean(name, known)):
            raise Refusal(f"No step reads the input {name}.", suggestion=hint.strip())
    # A name that the plan does not take from its inputs may still be the stopped step's.
    of_a_step = {name for step in plan.root.steps() for name in edits if _may_take(step, name)}
    of_a_step -= {*plan.inputs, *(name for change in changed.values() for name in change.fields)}
    for problem in check_bindings(plan.root, plan.inputs | edits) if edits else []:
        if problem.severity == "error" and problem.field in edits.keys() - of_a_step:
            raise Refusal(problem.message)


def _may_take(step: Node, name: str) -> bool:
    return name in step.bindings or any(name in properties(c.input_schema) for c in step.choices)


def _may_read(step: Node, name: str) -> bool:
    declared = [properties(choice.input_schema) for choice in step.choices]
    mentioned = f"$input.{name}" in step.model_dump_json(exclude={"choices"})
    return mentioned or any(name in fields or not fields for fields in declared)
