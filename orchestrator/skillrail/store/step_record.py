"""A step as Redis holds it."""

from pydantic import BaseModel, Field, ValidationError

from skillrail.catalog.workflow.contract import Idempotency
from skillrail.engine.state import StepState
from skillrail.engine.waits import Reason
from skillrail.sdk.values import Json


class StepRecord(BaseModel):
    """Only the Lua scripts write it. Times are in milliseconds."""

    id: str
    state: StepState = StepState.PENDING
    #: Rises with every write. A person's action is refused if it has risen since they looked.
    revision: int = 0

    skill: str = ""
    version: str = ""
    #: It is blocked: set aside until a worker can take it.
    passed: bool = False
    queue: str = ""
    idempotent: Idempotency = False
    #: The skill that failed, while its fallback runs in its place.
    fallback_for: str | None = None

    attempts: int = 0
    #: The attempts with this skill since a person last started the step.
    tries: int = 0
    #: How often a finished step was deliberately run again. Part of the idempotency key.
    generation: int = 0
    token: str | None = None
    task: str | None = None
    worker: str | None = None
    started_at: int | None = None

    #: While it is suspended: why, the signal that would wake it, and its deadline if it has one.
    waits_for: Reason | None = None
    signal_name: str | None = None
    due_at: int | None = None
    #: While it is held: the paused skill, or the limit in words. And since when it has waited.
    held_by: str | None = None
    held_since: int | None = None
    #: The names of the limits in which it has a slot.
    slots: dict[str, bool] | None = None
    #: For a step that only waits: its time has come.
    is_due: bool = False

    #: Some attempt may have taken effect. Only an undo or `reconcile` clears it.
    applied: bool = False
    #: The same, for an attempt with a non-idempotent skill.
    needs_force: bool = False
    #: That attempt did not succeed, so nobody knows; and whether none had applied before it.
    in_doubt: bool = False
    was_clean: bool = False
    #: Its next claim, or this one, only asks the skill's `reconcile`.
    reconciling: bool = False
    #: The process of an attempt whose lease ran out, until a worker has seen that it is gone.
    unproven: str | None = None
    checkpointed: bool = False
    #: What its skill asked `ctx.get` for, a path on each line. None where that is not known.
    reads: str | None = None
    #: Why it is a dead letter.
    reason: str | None = None
    #: The digest of the input that a person approved.
    approved: str | None = None

    #: For an item, its `for_each` step and its place in the list.
    parent: str | None = None
    index: int | None = None
    #: For a `for_each` step, its number of items, and whether all have succeeded.
    total: int | None = None
    gathering: bool = False
    #: It only has the state of the steps inside it: its items, or those of an item's workflow.
    is_group: bool = Field(False, alias="open")
    #: For an item that goes through a workflow: as `RunRecord.revision`, and as `is_undoing`.
    outputs_revision: int = 0
    ending: str | None = None

    has_undo: bool = False
    #: For an undo step: the step that it takes back, and that one's place in finishing order.
    undoes: str | None = None
    sequence: int = 0
    #: An undo step is stored when its step succeeds. This says that it has been called for.
    is_wanted: bool = False

    # Payloads, which Lua does not read.
    edits: str | None = None
    #: An undo step's input, and the data of the signal that a wait has taken.
    input: str | None = None
    signal: str | None = None
    progress: str | None = None
    error: str | None = None
    meta: str | None = None

    @property
    def is_in_doubt(self) -> bool:
        """It has not finished, and may have taken effect, in whole or in part."""
        has_finished = self.state in (StepState.SUCCEEDED, StepState.UNDONE)
        return (self.in_doubt or self.checkpointed) and not has_finished

    def may_wake_by(self, time: float) -> bool:
        """For a sleeping step: whether it can go on by then with nobody's help."""
        is_timed = self.due_at is not None and self.due_at <= time
        return is_timed or self.waits_for in ("concurrency", "rate_limit")


def read_step(stored: Json) -> StepRecord:
    try:
        return StepRecord.model_validate(stored)
    except ValidationError:  # nobody knows what it did, so a retry needs force
        known = {"id": stored["id"], "revision": stored.get("revision", 0)}
        return StepRecord.model_construct(
            **known, state=StepState.FAILED, applied=True, needs_force=True
        )
