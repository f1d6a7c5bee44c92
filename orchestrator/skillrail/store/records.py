"""A run as Redis holds it."""

from collections.abc import Callable, Iterator, Set
from datetime import datetime
from functools import partial
from typing import Any, TypeVar

from skillrail.catalog.workflow.contract import Node, Workflow
from skillrail.engine import ids, undo
from skillrail.engine.flow import Position, Ready, advance, advance_item
from skillrail.engine.plan import Plan, RunRequest
from skillrail.engine.scope import Outputs, Scope
from skillrail.engine.state import RunState, StepState
from skillrail.engine.transition import StepTarget, Transition, Undo
from skillrail.sdk.errors import Unavailable, Unreadable
from skillrail.sdk.lazy import lazy
from skillrail.sdk.schemas import edited
from skillrail.sdk.secrets import Redactor, secrets_in, without_echoes
from skillrail.sdk.values import Json
from skillrail.store.payloads import Payloads, if_readable, parsing
from skillrail.store.step_record import StepRecord, read_step

T = TypeVar("T")


class RunRecord:
    """One reading of a run. Payloads are unpacked when they are first needed."""

    def __init__(self, stored: Json, payloads: Payloads) -> None:
        self.id: str = stored["id"]
        self.payloads = payloads
        self._fields: dict[str, str] = stored["fields"]
        self._item_fields: dict[str, str] = stored.get("items") or {}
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
        #: The last `title` that it was given, or that a step gave.
        self.title = self._fields.get("title")
        self.owner = self._fields.get("owner")
        self.key_digest = self._fields.get("key", "").partition("@")[0] or None
        self._history: list[str] = stored.get("history") or []
        #: After a claim: it changes with the request, the plan and the outputs.
        self.basis: str | None = stored.get("basis")
        #: After a claim, the skills that are paused.
        self.paused: Json = stored.get("paused", {})
        self._positions: dict[str, Position] = {}

    def reuse(self, earlier: "RunRecord") -> None:
        """Takes over what an earlier reading worked out from the same request, plan and outputs.

        These hold a `for_each` step's list, which each item would otherwise parse and check.
        """
        if self.basis == earlier.basis:
            names = ("ask", "plan", "output:")  # the claim has left them out
            self._fields |= {n: text for n, text in earlier._fields.items() if n.startswith(names)}
            known = vars(earlier)
            shared = ("run_request", "plan", "outputs", "position", "_given_secrets")
            vars(self).update({name: known[name] for name in shared if name in known})

    @lazy
    def steps(self) -> dict[str, StepRecord]:
        return {step["id"]: read_step(step) for step in self._steps}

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

    @property
    def history(self) -> list[Json]:
        """What was done to it after it was submitted."""
        return [self._unpack(entry) for entry in self._history]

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

    def forget_outputs(self, step_ids: Set[str], *, only_if_lost: bool = False) -> None:
        """For a retry that makes them again. Call it before anything has asked for `position`."""
        outputs = {}
        for step_id in vars(self).get("outputs", self.settled):
            try:
                if only_if_lost or step_id not in step_ids:
                    outputs[step_id] = self.result_of(step_id)
            except Unreadable:
                if step_id not in step_ids:
                    raise
        self.outputs = outputs

    def outputs_in(self, item_id: str | None) -> Outputs:
        """Those of an item's workflow; with None, the run's own."""
        if not item_id:
            return self.outputs
        inner = (f"{item_id}/{step.id}" for step in self.workflow_of(item_id).steps())
        return {id: self.result_of(id) for id in inner if f"output:{id}" in self._item_fields}

    def workflow_of(self, item_id: str | None) -> Workflow:
        assert self.plan
        if workflow := self.plan.step(item_id).each if item_id else self.plan.root:
            return workflow
        raise Unreadable(f"The run's plan has no workflow for {item_id}.")

    def values_before(self, step_id: str) -> Json:
        """What the steps that it needs named with `ctx.set`; the one listed later wins."""
        if "values:" not in " ".join([*self._fields, *self._item_fields]):  # as in most runs
            return {}
        item_id = ids.item_around(step_id)
        prefix, values = (f"{item_id}/", self.values_before(item_id)) if item_id else ("", {})
        for step in self.workflow_of(item_id).steps_before(ids.path_of(step_id)[-1]):
            values |= self.values_of(prefix + step.id)
        return values

    @lazy
    def position(self) -> Position:
        return self._advance(None, self.outputs)

    def position_in(self, item_id: str | None) -> Position:
        """Where an item stands in its workflow; with None, the run in its plan."""
        if item_id and item_id not in self._positions:
            self._positions[item_id] = self._advance(item_id, self.outputs_in(item_id))
        return self._positions[item_id] if item_id else self.position

    def ready(self, step_id: str) -> Ready:
        """The plan's view of a step, item or undo that has started and not finished."""
        if undone := ids.undone_by(step_id):
            return self._ready_to_undo(step_id, undone)
        if ready := self.position_in(ids.item_around(step_id)).find(step_id):
            return ready
        raise Unreadable(f"The record of step {step_id} does not agree with the run's outputs.")

    def as_it_was_ready(self, step_id: str) -> Ready | None:
        """The same for one that has finished. None once a retry has dropped what it needed."""
        item_id, node_id = ids.item_around(step_id), ids.node_id_of(step_id)
        others = {id: output for id, output in self.outputs_in(item_id).items() if id != node_id}
        return if_readable(lambda: self._advance(item_id, others).find(step_id))

    def transition_after(self, step: StepRecord, output: Json) -> Transition | None:
        """What follows if the step gives this output. Lua itself starts the next item or undo."""
        if step.parent or step.undoes:
            return None
        item_id = ids.item_around(step.id)
        position = self._advance(item_id, {**self.outputs_in(item_id), step.id: output})
        return Transition.to(
            position, self.steps[item_id].outputs_revision if item_id else self.revision
        )

    def undo_after(self, step: StepRecord, output: Json) -> Undo | None:
        """How to take the step back, if it gives this output."""
        if not step.has_undo or not (node := (ready := self.ready(step.id)).node.undo):
            return None
        params = undo.input_for(ready, self.input_of(step), output, step.index)
        return Undo(StepTarget.of(step.id, node.choices[0]), params)

    def _advance(self, item_id: str | None, outputs: Outputs) -> Position:
        assert self.plan, "a run has no position before it is planned"
        if not item_id:
            return advance(self.plan, outputs)
        ready = self.position_in(ids.item_around(item_id)).find(item_id)
        if not (ready := ready or self.as_it_was_ready(item_id)) or not ready.node.each:
            raise Unreadable(f"The record of {item_id} does not agree with the run's outputs.")
        params = self.input_of(self.steps[item_id], ready)
        return advance_item(ready, ids.index_of(item_id), params, outputs)

    def _ready_to_undo(self, step_id: str, undone: str) -> Ready:
        assert self.plan
        node = self.plan.step(step_id)
        if ready := self.as_it_was_ready(undone):
            return undo.ready_for(ready, self.result_of(undone) or {})
        within = tuple(self.plan.workflows_around(step_id))
        return Ready(node, node.choices[0], Scope(self.plan.inputs, set()), within=within)

    @property
    def is_unconfirmed(self) -> bool:
        """The plan may have misread the request, and nobody has confirmed the run's effects."""
        if not (self.plan and self.plan.is_open_to_question) or self.run_request.confirmed:
            return False
        return self._fields.get("confirmed") != self.plan.effects_digest

    def needs_confirmation(self, step_id: str) -> bool:
        """Whether a ready step is an effect that must wait until the run is confirmed."""
        return self.is_unconfirmed and not ids.undone_by(step_id) and self.ready(step_id).is_effect

    def held_until(self, step: StepRecord) -> datetime | None:
        """For a ready effect, the time that the request named, unless it has slept until then."""
        if not (self.plan and self.plan.send_at) or step.is_due:
            return None
        is_own = not (step.parent or step.undoes or ids.item_around(step.id))
        return self.plan.send_at.time if is_own and self.ready(step.id).is_effect else None

    @property
    def may_have_applied(self) -> bool:
        """Whether a step that is not safe to repeat may have taken effect, in whole or in part."""
        unsafe = (step for step in self.steps.values() if step.idempotent is not True)
        return any(step.applied or step.checkpointed for step in unsafe)

    def is_skipped(self, step_id: str) -> bool:
        name = f"output:{step_id}"
        return self._fields.get(name, self._item_fields.get(name)) == ""

    @property
    def skipped_in_items(self) -> list[str]:
        empty = (name for name, stored in self._item_fields.items() if stored == "")
        return [name.removeprefix("output:") for name in empty]

    @property
    def is_undoing(self) -> bool:
        """The run, or one of its items, is on its way to its end through its undo steps."""
        return "ending" in self._fields or any(step.ending for step in self.steps.values())

    def is_undoing_at(self, step_id: str) -> bool:
        around = (self.steps[id] for id in ids.groups_around(step_id))
        return "ending" in self._fields or any(group.ending for group in around)

    @property
    def sleepers(self) -> list[StepRecord]:
        """The steps that wait for a time or a signal, soonest first."""
        asleep = (s for s in self.steps.values() if s.state is StepState.SLEEPING and s.waits_for)
        return sorted(asleep, key=lambda step: (step.due_at is None, step.due_at, step.id))

    def listed_steps(self) -> list[tuple[StepRecord, Node | None]]:
        """The plan's steps, each followed by its items and theirs; then the undo steps."""

        def listed(workflow: Workflow, prefix: str) -> Iterator[tuple[StepRecord, Node | None]]:
            for node in workflow.steps():
                id = prefix + node.id
                yield (step := self.steps.get(id) or StepRecord(id=id)), node
                for item in self.items_of(step):
                    yield item, node
                    if node.each and item.attempts:
                        yield from listed(node.each, f"{item.id}/")

        assert self.plan
        undos = (s for s in self.steps.values() if s.undoes)
        undos = (s for s in undos if s.is_wanted or s.state is not StepState.PENDING)
        in_order = sorted(undos, key=lambda s: (s.started_at is None, s.started_at, -s.sequence))
        return [*listed(self.plan.root, ""), *((step, None) for step in in_order)]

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
        if step.undoes:
            assert self.plan
            schema = self.plan.step(step.id).choices[0].input_schema if step.edits else {}
            return edited(self._unpack(step.input), self.edits_of(step), schema)
        ready = ready or self.ready(step.id)
        if step.parent and step.index is not None:
            corrected = self.edits_of(self.steps[step.parent]).get("items")
            built = corrected[step.index] if corrected else ready.params(step.index)
        elif ready.items is not None:
            built = {"items": [ready.params(index) for index in range(len(ready.items))]}
        else:
            built = ready.params()
        return (
            edited(built, self.edits_of(step), ready.contract.input_schema) if step.edits else built
        )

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
        return value and without_echoes(value, self.secrets)

    @lazy
    def all_inputs(self) -> list[object]:
        """As they were submitted, and as planning and people have changed them."""
        run_request, plan = if_readable(lambda: self.run_request), if_readable(lambda: self.plan)
        return [
            run_request and [run_request.inputs, run_request.typed],
            plan and plan.inputs,
            self._all_edits,
        ]

    @lazy
    def secrets(self) -> list[str]:
        """Those among `all_inputs`, longest first."""
        if (given := if_readable(lambda: self._given_secrets)) is None:
            return secrets_in(self.all_inputs)
        edits = self._all_edits
        return sorted({*given, *secrets_in(edits)}, key=len, reverse=True) if edits else given

    @lazy
    def _given_secrets(self) -> list[str]:
        request, plan = self.run_request, self.plan
        return secrets_in([request.inputs, request.typed, plan and plan.inputs])

    @property
    def _all_edits(self) -> list[Json | None]:
        return [if_readable(partial(self.edits_of, s)) for s in self.steps.values() if s.edits]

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
