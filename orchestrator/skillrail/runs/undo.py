"""What a cancel would take back."""

from dataclasses import dataclass
from functools import partial

from skillrail.engine.state import RunState, StepState
from skillrail.sdk.values import Json
from skillrail.store.payloads import if_readable
from skillrail.store.records import RunRecord
from skillrail.store.step_record import StepRecord


@dataclass(frozen=True)
class Undoing:
    step: str
    #: The skill that takes it back, and that skill's input, unmasked. None until it is known.
    skill: str
    input: Json | None
    #: False for a step that is running or in doubt. It is undone only if it did take effect.
    is_sure: bool


def preview(run: RunRecord) -> list[Undoing]:
    """In the order in which they would be undone."""
    if run.state is RunState.SUCCEEDED:
        return []
    unsure = [
        Undoing(step.id, undo.choices[0].name, None, is_sure=False)
        for step in run.steps.values()
        if step.has_undo and (step.state is StepState.RUNNING or step.is_in_doubt)
        if run.plan and (found := run.plan.locate(step.id)) and (undo := found[0].undo)
    ]
    return unsure + [
        Undoing(str(step.undoes), step.skill, if_readable(partial(run.input_of, step)), True)
        for step in sorted(outstanding(run), key=lambda step: -step.sequence)
    ]


def outstanding(run: RunRecord) -> list[StepRecord]:
    """The undo steps that have not succeeded, whether or not they have been called for."""
    return [s for s in run.steps.values() if s.undoes and s.state is not StepState.SUCCEEDED]
