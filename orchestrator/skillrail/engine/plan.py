"""What was asked, and the plan made of it. Both are stored with the run."""

import json
import zlib
from base64 import b64decode, b64encode
from datetime import date, datetime
from functools import lru_cache
from typing import Literal

from pydantic import BaseModel, Field

from skillrail.catalog.workflow.contract import Contract, Node, Workflow
from skillrail.engine.forecast import Upcoming, forecast
from skillrail.engine.ids import path_of, undone_by
from skillrail.engine.scope import Outputs
from skillrail.sdk.errors import Unreadable
from skillrail.sdk.values import Json, digest

Priority = Literal["high", "normal", "low"]


class RunRequest(BaseModel):
    request: str | None = None
    skills: list[str] = []
    inputs: Json = {}
    #: Inputs typed on a command line or in a form, to be read by the type their schema gives.
    typed: dict[str, str] = {}
    today: date
    permissions: list[str] = ["*"]
    #: An alert that fails raises no alert of its own.
    is_alert: bool = False
    #: Effects may go ahead though the plan leaves part of the request unused.
    confirmed: bool = False
    #: The run sleeps until this time, or for this many seconds, before its first step.
    at: datetime | None = None
    delay: float | None = None
    priority: Priority = "normal"
    labels: dict[str, str] = {}
    #: The idempotency key, as it was given.
    key: str | None = None
    #: The channels to tell when the run ends or needs a person.
    notify: list[str] = []
    #: Who submitted it.
    actor: str | None = None
    traceparent: str | None = None
    #: What "in two hours" counts from, if not now. A run has it as its time of creation.
    asked_at: datetime | None = Field(None, exclude=True)


class Candidate(BaseModel):
    skill: str
    score: float


class SendTime(BaseModel):
    """When a request asks for its effects, and in which words."""

    words: str
    #: With the offset of the `timezone` setting.
    time: datetime


class Plan(BaseModel):
    #: The names chosen; a workflow stands under its own.
    skills: list[str]
    root: Workflow
    inputs: Json = {}
    layer: Literal["named", "rule", "recall", "llm"] = "named"
    reason: str = ""
    candidates: list[Candidate] = []
    #: Where each input came from, in words.
    sources: dict[str, str] = {}
    warnings: list[str] = []
    #: The parts of the request that chose no skill and filled no input.
    unused: list[str] = []
    #: No effect starts before it.
    send_at: SendTime | None = None
    #: As before format 3. It stays so for those runs, since idempotency keys follow from inputs.
    items_get_their_list: bool = False

    def upcoming(self, outputs: Outputs | None = None) -> list[Upcoming]:
        """The steps that may yet run, given these outputs."""
        return forecast(self.root, self.inputs, outputs or {})

    def has_effect(self) -> bool:
        """Whether a step with an effect may run. One that the inputs rule out does not count."""
        return any(step.is_effect for step in self.upcoming())

    @property
    def is_open_to_question(self) -> bool:
        """It leaves words unused, or has read a time from them."""
        return bool(self.unused or self.send_at)

    @property
    def confirm(self) -> bool:
        """Whether a run would wait for a person before its first effect."""
        return self.is_open_to_question and self.has_effect()

    @property
    def effects_digest(self) -> str:
        """What a person confirms. A new plan or an upgrade with other effects has another."""
        return digest(self.unused, _effects(self.root, ()))

    @property
    def is_chain(self) -> bool:
        """Its steps, items apart, run one after another, and none has an undo."""
        nodes = (node for workflow in self.root.workflows() for node in workflow.nodes)
        return all(node.needs is None and not node.each and not node.undo for node in nodes)

    @property
    def may_be_replanned(self) -> bool:
        """A new plan replaces the failed step and all that are listed after it."""
        return self.layer == "llm" and self.is_chain

    def written(self) -> str:
        """Two lines. Many runs share the second, the workflow, so its forms are cached."""
        own = self.model_dump_json(exclude_defaults=True, exclude={"root"})
        return f"{own}\n{_deflated(self.root.model_dump_json(exclude_defaults=True))}"

    @classmethod
    def read(cls, written: str) -> "Plan":
        own, root = written.split("\n")
        fields = {"items_get_their_list": _is_plain(root), **json.loads(own)}
        return cls(root=_read_root(root), **fields)

    def rollout_at(self, step_id: str) -> dict[str, str] | None:
        """The rollout, if any, that put this step's skill or workflow in the plan."""
        step, within = self.locate(step_id) or (None, ())
        used: list[Contract | Workflow] = [*(step.choices if step else ()), *within]
        if replacement := next((skill for skill in used if skill.rollout_of), None):
            return {"from": str(replacement.rollout_of), "to": str(replacement.name)}
        return None

    def workflows_around(self, step_id: str) -> list[Workflow]:
        """Outermost first."""
        _, within = self.locate(step_id) or (None, ())
        return [workflow for workflow in within if workflow.name]

    def step(self, step_id: str) -> Node:
        if not (found := self.locate(step_id)):
            raise Unreadable(f"The run's plan has no step {step_id}.")
        return found[0]

    def locate(self, step_id: str) -> tuple[Node, tuple[Workflow, ...]] | None:
        """The entry for a step, an item or an undo, and the workflows that it lies in."""
        node: Node | None = None
        workflow: Workflow | None = self.root
        within: tuple[Workflow, ...] = ()
        for id in path_of(step_id):
            steps = workflow.steps_within(*within) if workflow else ()
            node, within = next((one for one in steps if one[0].id == id), (None, ()))
            workflow = node.each if node else None
        if node and undone_by(step_id):
            node = node.undo
        return (node, within) if node else None


def _effects(workflow: Workflow, outer: tuple[Workflow, ...]) -> list[object]:
    effects: list[object] = []
    for step, within in workflow.steps_within(*outer):
        work = step.id, step.bindings, step.for_each
        if step.each:
            effects += [(*work, inner) for inner in _effects(step.each, within)]
        elif not step.is_wait:
            unsafe = (choice for choice in step.choices if choice.is_effect_in(within))
            effects += [(*work, [skill.name for skill in one.callables()]) for one in unsafe]
    return effects


@lru_cache(maxsize=64)
def _deflated(root: str) -> str:
    """Its schemas are most of a stored run, and every claim reads them."""
    return b64encode(zlib.compress(root.encode())).decode()


@lru_cache(maxsize=64)
def _read_root(written: str) -> Workflow:
    try:
        return Workflow.model_validate_json(
            written if _is_plain(written) else zlib.decompress(b64decode(written))
        )
    except zlib.error as error:
        raise ValueError(error) from error


def _is_plain(root: str) -> bool:
    """As it was written before format 3."""
    return root.startswith("{")
