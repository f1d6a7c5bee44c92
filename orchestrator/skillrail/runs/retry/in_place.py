"""Starts steps again where they stand, while the steps around them stay as they are."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from skillrail.engine import ids
from skillrail.engine.plan import Plan
from skillrail.engine.state import StepState
from skillrail.engine.transition import StepTarget
from skillrail.runs.retry.rewind import resumed
from skillrail.runs.undo import outstanding
from skillrail.sdk.values import Json
from skillrail.store.messages import Reset
from skillrail.store.records import RunRecord
from skillrail.store.step_record import StepRecord

_FINISHED = (StepState.SUCCEEDED, StepState.UNDONE)


def resets_in_place(
    run: RunRecord, plan: Plan, chosen: list[StepRecord], edits: Json
) -> list[Reset]:
    """For these stopped steps, and for what their failure had stopped or undone around them."""
    held_up = [step for step in chosen if run.is_undoing_at(step.id)]
    others = [step for step in chosen if not run.is_undoing_at(step.id)]
    around = {id for step in others for id in (*ids.groups_around(step.id), step.id)}

    def goes_along(step: StepRecord) -> bool:
        if step.state not in (StepState.CANCELLED, StepState.UNDONE) or step.undoes:
            return False
        groups = (run.steps[id] for id in ids.groups_around(step.id) if id not in around)
        return not run.is_undoing_at(step.id) and all(
            g.state is not StepState.FAILED for g in groups
        )

    steps = [*others, *filter(goes_along, run.steps.values())] if others else []
    return _resume(run, steps, edits) + [
        replace(_reset(run, step, edits), target=_target_of(plan, step), starts_now=True)
        for step in held_up
    ]


def resets_inside(run: RunRecord, resets: list[Reset]) -> list[Reset]:
    """For the steps of the items among `resets` that go through a workflow."""
    inside: dict[str, list[StepRecord]] = defaultdict(list)
    for step in run.steps.values():
        if ids.item_around(step.id) and not step.undoes:
            inside[ids.groups_around(step.id)[1]].append(step)
    found, unfinished = [], []
    for reset in resets:
        steps = inside.get(reset.step.id, [])
        if reset.keeps_key:
            unfinished += [
                s for s in steps if s.state not in (StepState.SUCCEEDED, StepState.PENDING)
            ]
        else:  # it may have another input
            found += [Reset(step, {}, is_outdated=reset.is_outdated) for step in steps]
    return found + [r for r in _resume(run, unfinished, {}) if ids.item_around(r.step.id)]


def resets_of_idle_undos(run: RunRecord, plan: Plan, *, is_upgrade: bool) -> list[Reset]:
    """An undo that was cancelled may be called for again. An upgrade gives each today's skill."""
    idle = [StepState.CANCELLED, StepState.PENDING] if is_upgrade else [StepState.CANCELLED]
    targets = [(s, _target_of(plan, s)) for s in outstanding(run) if s.state in idle]
    return [
        Reset(step, run.edits_of(step), keeps_key=True, target=target, is_dropped=not target)
        for step, target in targets
    ]


def after_undo(run: RunRecord, steps: Iterable[StepRecord]) -> dict[str, bool]:
    """The steps that need an undone one, and whether each is done afresh too.

    One that only computes is, since it may have read the old output. An effect is not repeated,
    and a wait that has ended stays so.
    """
    undone: dict[str | None, set[str]] = defaultdict(set)
    for step in steps:
        if step.state is StepState.UNDONE and not step.parent:
            undone[ids.item_around(step.id)].add(ids.path_of(step.id)[-1])
    later = {}
    for item_id, node_ids in undone.items():
        for node in run.workflow_of(item_id).steps_after(node_ids):
            id = f"{item_id}/{node.id}" if item_id else node.id
            is_effect = node.is_effect_in(run.plan.workflows_around(id) if run.plan else ())
            later[id] = not (is_effect or node.is_wait or node.undo or node.each)
    return later


def _resume(run: RunRecord, steps: list[StepRecord], edits: Json) -> list[Reset]:
    later = after_undo(run, steps)
    again = {step.id: step for step in steps}
    again |= {id: step for id, step in run.steps.items() if later.get(ids.node_id_of(id))}
    again |= {id: run.steps[id] for step in steps for id in ids.groups_around(step.id)}
    return [
        Reset(step, run.edits_of(step))
        if step.state in _FINISHED
        or any(id in later for id in (step.id, *ids.groups_around(step.id)))
        else _reset(run, step, edits)
        for step in again.values()
    ]


def _reset(run: RunRecord, step: StepRecord, edits: Json) -> Reset:
    if step.total is not None or step.is_group:
        return Reset(step, run.edits_of(step), keeps_key=True)
    return resumed(run, step, run.ready(step.id), edits, stays=True)


def _target_of(plan: Plan, step: StepRecord) -> StepTarget | None:
    """None where an upgrade has removed it."""
    if not (found := plan.locate(step.id)):
        return None
    node, name = found[0], step.fallback_for or step.skill
    contract = next((choice for choice in node.choices if choice.name == name), node.choices[0])
    return StepTarget.of(step.id, contract, has_undo=bool(node.undo))
