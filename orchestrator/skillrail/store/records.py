"""A run as Redis holds it."""

from collections.abc import Callable
from functools import partial
from itertools import takewhile
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from skillrail.catalog.workflow.contract import Idempotency
from skillrail.engine.flow import Position, Ready, advance
from skillrail.engine.plan import Plan, RunRequest
from skillrail.engine.state import RunState, StepState
from skillrail.engine.transition import Transition
from skillrail.sdk.errors import Unavailable, Unreadable
from skillrail.sdk.lazy import lazy
from skillrail.sdk.secrets import Redactor, secrets_in, without_echoes
from skillrail.sdk.values import Json
from skillrail.store.payloads import Payloads, if_readable, parsing

T = TypeVar("T")


class StepRecord(BaseModel):
    """Only the Lua scripts write it. Times are in milliseconds."""

    id: str
    state: StepState = StepState.PENDING
    #: Rises with every write. A person's action is refused if it has risen since they looked.
    revision: int = 0

    skill: str = ""
    version: str = ""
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
    due_at: int | None = None

    #: Some attempt may have taken effect. Never cleared.
    applied: bool = False
    #: Some attempt with a non-idempotent skill may have taken effect. Never cleared.
    needs_force: bool = False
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

    # Payloads, which Lua does not read.
    edits: str | None = None
    progress: str | None = None
    error: str | None = None
    meta: str | None = None


def _read_step(stored: Json) -> StepRecord:
    try:
        return StepRecord.model_validate(stored)
    except ValidationError:  # nobody knows what it did, so a retry needs force
        known = {"id": stored["id"], "revision": stored.get("revision", 0)}
        return StepRecord.model_construct(
            **known, state=StepState.FAILED, applied=True, needs_force=True
        )


class RunRecord:
    """One reading of a run. Payloads are unpacked when they are first needed."""

    def __init__(self, stored: Json, payloads: Payloads) -> None:
        self.id: str = stored["id"]
        self.payloads = payloads
        self._fields: dict[str, str] = stored["fields"]
        self._item_fields: dict[str, str] = stored.get("items", {})
        self._steps: list[Json] = stored["steps"]
        with parsing(f"The record of run {self.id}"):
            self.state = RunState(self._fields["state"])
            #: Rises whenever the plan or the outputs change.
            self.revision = int(self._fields.get("revision", 0))
            self.created_at = float(self._fields.get("created", 0))
            self.finished_at = float(self._fields.get("finished", 0)) or None
        #: Why the parts that `shown` left out could not be read.
        self.damage: list[Unavailable] = []
        self.has_masked_output = False
        self.error: Json | None = self.shown(lambda: self._unpack(self._fields.get("error")))
        #: The step after whose business error the model was asked for a new plan.
        self.replanned = self._fields.get("replanned")
        self.project = self._fields.get("project", "")

    @lazy
    def steps(self) -> dict[str, StepRecord]:
        return {step["id"]: _read_step(step) for step in self._steps}

    @lazy
    def run_request(self) -> RunRequest:
        with parsing(f"The request of run {self.id}"):
            return RunRequest.model_validate_json(self.payloads.text(self._fields["ask"]))

    @lazy
    def plan(self) -> Plan | None:
        packed = self._fields.get("plan")
        with parsing(f"The plan of run {self.id}"):
            return Plan.read(self.payloads.text(packed)) if packed else None

    @property
    def inputs(self) -> Json:
        """As retries have edited them."""
        return self.plan.inputs if self.plan else self.run_request.inputs | self.run_request.typed

    @property
    def skills(self) -> list[str]:
        """The names chosen; none before planning, or where the plan cannot be read."""
        plan = if_readable(lambda: self.plan)
        return plan.skills if plan else []

    @lazy
    def output(self) -> Json | None:
        output: Json | None = self._unpack(self._fields.get("output"))
        return output

    @property
    def settled(self) -> list[str]:
        """The steps that have succeeded or been skipped."""
        return [name.removeprefix("output:") for name in self._fields if name.startswith("output:")]

    @lazy
    def outputs(self) -> dict[str, Json | None]:
        """Each settled step's output; None for a skipped one."""
        return {step_id: self.result_of(step_id) for step_id in self.settled}

    def ignore_lost_outputs(self, from_step: str) -> None:
        """For a retry that makes them again: `outputs` ends before the first that is lost."""
        ids = [step.id for step in self.plan.root.steps()] if self.plan else []
        outputs = {}
        for place, step_id in enumerate(ids):
            try:
                if f"output:{step_id}" in self._fields:
                    outputs[step_id] = self.result_of(step_id)
            except Unreadable:
                if from_step not in ids[: place + 1]:
                    raise
                self.outputs = outputs
                return

    def values_before(self, step_id: str) -> Json:
        """What the earlier steps named with `ctx.set`; the later value wins."""
        assert self.plan
        node = self.ready(step_id).node
        steps = takewhile(lambda step: step.id != node.id, self.plan.root.steps())
        return {name: value for step in steps for name, value in self.values_of(step.id).items()}

    @lazy
    def position(self) -> Position:
        assert self.plan, "a run has no position before it is planned"
        return advance(self.plan, self.outputs)

    def ready(self, step_id: str) -> Ready:
        """The plan's view of a step or item that has started and not finished."""
        if ready := self.position.find(step_id):
            return ready
        raise Unreadable(f"The record of step {step_id} does not agree with the run's outputs.")

    def transition_after(self, step: StepRecord, output: Json) -> Transition | None:
        """What follows if the step gives this output. None for an item: Lua starts the next."""
        if step.parent:
            return None
        assert self.plan
        position = advance(self.plan, self.outputs | {step.id: output})
        return Transition.to(position, since=self.position, revision=self.revision)

    @property
    def is_unconfirmed(self) -> bool:
        """Part of the request is unused, and nobody has confirmed the run's effects."""
        if not (self.plan and self.plan.unused) or self.run_request.confirmed:
            return False
        return self._fields.get("confirmed") != self.plan.effects_digest

    def needs_confirmation(self, step_id: str) -> bool:
        """Whether a ready step is an effect that must wait until the run is confirmed."""
        return self.is_unconfirmed and self.ready(step_id).is_effect

    @property
    def may_have_applied(self) -> bool:
        """Whether a step that is not safe to repeat may have taken effect, in whole or in part."""
        unsafe = (step for step in self.steps.values() if step.idempotent is not True)
        return any(step.applied or step.checkpointed for step in unsafe)

    def is_skipped(self, step_id: str) -> bool:
        return self._fields.get(f"output:{step_id}") == ""

    def result_of(self, step_id: str) -> Json | None:
        result: Json | None = self._unpack_result(step_id, f"output:{step_id}")
        return result

    def values_of(self, step_id: str) -> Json:
        """What the step named with `ctx.set`."""
        return self._unpack_result(step_id, f"values:{step_id}") or {}

    def edits_of(self, step: StepRecord) -> Json:
        return self._unpack(step.edits) or {}

    def items_of(self, parent: StepRecord) -> list[StepRecord]:
        ids = (f"{parent.id}[{index}]" for index in range(parent.total or 0))
        return [self.steps.get(id) or StepRecord(id=id, parent=parent.id) for id in ids]

    def input_of(self, step: StepRecord, ready: Ready | None = None) -> Json:
        """The input of a step or item, as people edited it. A finished one needs `ready`.

        A `for_each` step's own input is `{"items": [each item's input]}`.
        """
        ready = ready or self.ready(step.id)
        if step.parent and step.index is not None:
            corrected = self.edits_of(self.steps[step.parent]).get("items")
            built = corrected[step.index] if corrected else ready.params(step.index)
        elif ready.items is not None:
            built = {"items": [ready.params(index) for index in range(len(ready.items))]}
        else:
            built = ready.params()
        return {**built, **self.edits_of(step)}

    def masked(self, inputs: T) -> T:
        """Inputs as they may be shown. A secret may have reached a step under another name."""
        return Redactor().including(inputs, self.all_inputs)(inputs)

    def masked_output(self, output: T) -> T:
        """An output as it may be shown: less the secret inputs that it repeats."""
        shown = self.without_secrets(output)
        self.has_masked_output |= shown != output
        return shown

    def without_secrets(self, value: T) -> T:
        """Also for requests, and for errors and logs, which older versions stored unmasked."""
        return value and without_echoes(value, self._secrets)

    @lazy
    def all_inputs(self) -> list[object]:
        """As they were submitted, and as planning and people have changed them."""
        run_request, plan = if_readable(lambda: self.run_request), if_readable(lambda: self.plan)
        edits = [if_readable(partial(self.edits_of, s)) for s in self.steps.values() if s.edits]
        return [
            run_request and [run_request.inputs, run_request.typed],
            plan and plan.inputs,
            edits,
        ]

    @lazy
    def _secrets(self) -> list[str]:
        return secrets_in(self.all_inputs)

    def shown(self, read: Callable[[], T]) -> T | None:
        """For showing a damaged run: None if the part cannot be read, with why in `damage`."""
        try:
            return read()
        except Unavailable as error:
            self.damage.append(error)
            return None

    def _unpack_result(self, step_id: str, name: str) -> Any:
        try:
            return self._unpack(self._fields.get(name) or self._item_fields.get(name))
        except Unreadable as error:
            raise Unreadable(
                f"The result of step {step_id} is missing from the file store, or damaged.",
                code=error.code,
                suggestion="Check storage_url. If it is lost, run the step again.",
                hints={"retry": {"run": self.id, "from_step": step_id.partition("[")[0]}},
            ) from error

    def _unpack(self, packed: str | None) -> Any:
        return self.payloads.unpack(packed) if packed else None
