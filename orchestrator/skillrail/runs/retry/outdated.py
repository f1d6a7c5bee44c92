"""Finds the steps that ran, or were skipped, because of what a retry changes."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any

from skillrail.engine.forecast import Upcoming, is_known, replay
from skillrail.engine.plan import Plan
from skillrail.engine.scope import Outputs
from skillrail.engine.walk import Unknown
from skillrail.sdk.values import MISSING, Json, dig
from skillrail.store.records import RunRecord
from skillrail.store.step_record import StepRecord

#: Among a step's `reads`, it stands for every name that earlier steps `set`.
_SET_NAMES = "set"


@dataclass(frozen=True)
class Change:
    """How a step's input differs from what it was."""

    #: The fields that have another value, or will have.
    fields: set[str] = field(default_factory=set)
    #: Those of them that an outdated step has yet to make again.
    to_come: set[str] = field(default_factory=set)


def reads_in(paths: Iterable[str]) -> str:
    """What a skill asked `ctx.get` for, coarsely enough to be stored with its step."""
    starts = (f"${path.removeprefix('$')}".split(".")[:2] for path in paths)
    roots = ("$input", "$steps", "$last_output")
    return "\n".join({".".join(start) if start[0] in roots else _SET_NAMES for start in starts})


def changes(run: RunRecord, plan: Plan, kept: Outputs, edits: Json) -> dict[str, Change]:
    """By step, for each that `edits` of the plan's inputs reach, directly or through outputs."""
    before: dict[str, Upcoming] = {}
    reached: set[str] = set()
    found: dict[str, Change] = {}

    def as_it_was(step: Upcoming) -> Json | None:
        before[step.node.id] = step
        return kept.get(step.node.id)

    def as_it_will_be(step: Upcoming) -> Mapping[str, Any] | None:
        id = step.node.id
        reached.add(id)
        record = run.steps.get(id) or StepRecord(id=id)
        earlier = takewhile(lambda other: other != id, before)
        follows_a_change = bool(found) or not reached.issuperset(earlier)
        if change := _change(record, before.get(id), step, follows_a_change):
            found[id] = change
            return Unknown([*(kept.get(id) or {}), *step.output_fields])
        return kept.get(id)

    if edits := {k: v for k, v in edits.items() if v != plan.inputs.get(k, MISSING)}:
        replay(plan.root, plan.inputs, as_it_was)
        replay(plan.root, plan.inputs | edits, as_it_will_be)
    return found | dict.fromkeys(before.keys() - reached, Change())  # these are now ruled out


def readers_of_added_steps(was: Plan, now: Plan, kept: Outputs) -> set[str]:
    """The finished steps that would leave out what an upgrade has put before them.

    Never an effect, or a step that a finished effect may have relied on.
    """
    found: set[str] = set()
    effects: set[str] = set()

    def note_effect(step: Upcoming) -> Json | None:
        if kept.get(step.node.id) is not None and (step.is_effect or step.node.undo):
            effects.add(step.node.id)
        return kept.get(step.node.id)

    def as_it_will_be(step: Upcoming) -> Json | None:
        id = step.node.id
        if kept.get(id) is None or is_known([step.inputs_for(one) for one in step.node.choices]):
            return kept.get(id)
        if effects.isdisjoint([id, *(later.id for later in now.root.steps_after({id}))]):
            found.add(id)
        return None if id in found else kept[id]

    if any(not was.locate(step.id) for step in now.root.steps()):
        replay(was.root, was.inputs, note_effect)
        replay(now.root, now.inputs, note_effect)
        replay(now.root, now.inputs, as_it_will_be)
    return found


def _change(
    record: StepRecord, was: Upcoming | None, now: Upcoming, follows_a_change: bool
) -> Change | None:
    if not was or was.items != now.items:
        return Change()
    # Of `use: [a, b]`, the skills after the chosen one do not matter.
    names = [choice.name for choice in now.node.choices]
    taken = record.fallback_for or record.skill
    choices = now.node.choices[: names.index(taken) + 1 if taken in names else None]
    old, new = ([one for c in choices for one in step.inputs_for(c)] for step in (was, now))
    is_same = old == new and was.is_sure == now.is_sure
    if is_same and not _read_a_change(record, was, now, follows_a_change):
        return None
    if now.node.for_each is not None:
        return Change()
    pairs = list(zip(old, new, strict=True))
    return Change(
        {name for a, b in pairs for name in a | b if a.get(name, MISSING) != b.get(name, MISSING)},
        {name for one in new for name in one if not is_known(one[name])},
    )


def _read_a_change(
    record: StepRecord, was: Upcoming, now: Upcoming, follows_a_change: bool
) -> bool:
    if record.reads is None:
        return follows_a_change
    return any(
        follows_a_change
        if path == _SET_NAMES
        else dig(was.scope.visible, path) != dig(now.scope.visible, path)
        for path in record.reads.split("\n")
        if path
    )
