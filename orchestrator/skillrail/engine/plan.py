"""What was asked, and the plan made of it. Both are stored with the run."""

import json
from collections.abc import Iterator
from datetime import date
from functools import lru_cache
from typing import Literal

from pydantic import BaseModel

from skillrail.catalog.workflow.contract import Node, Workflow
from skillrail.engine.forecast import Upcoming, forecast
from skillrail.engine.scope import Outputs
from skillrail.sdk.values import Json, digest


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


class Candidate(BaseModel):
    skill: str
    score: float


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

    def upcoming(self, outputs: Outputs | None = None) -> list[Upcoming]:
        """The steps that may yet run, given these outputs."""
        return forecast(self.root, self.inputs, outputs or {})

    def has_effect(self) -> bool:
        """Whether a step with an effect may run. One that the inputs rule out does not count."""
        return any(step.is_effect for step in self.upcoming())

    @property
    def confirm(self) -> bool:
        """Whether a run would wait for a person before its first effect."""
        return bool(self.unused) and self.has_effect()

    @property
    def effects_digest(self) -> str:
        """What a person confirms. A new plan or an upgrade with other effects has another."""
        effects = [
            (step.id, step.bindings, step.for_each, [skill.name for skill in choice.callables()])
            for step in self.root.steps()
            for choice in step.choices
            if choice.is_effect_in(self.workflows_around(step.id))
        ]
        return digest(self.unused, effects)

    def written(self) -> str:
        """Two lines. Many runs share the second, the workflow, so a worker caches its parse."""
        own = self.model_dump_json(exclude_defaults=True, exclude={"root"})
        return f"{own}\n{self.root.model_dump_json(exclude_defaults=True)}"

    @classmethod
    def read(cls, written: str) -> "Plan":
        own, root = written.split("\n")
        return cls(root=_read_root(root), **json.loads(own))

    def rollout_at(self, step_id: str) -> dict[str, str] | None:
        """The rollout, if any, that put this step's skill or workflow in the plan."""
        step = self.step(step_id)
        around = (workflow for workflow in self.workflows_around(step_id) if workflow.rollout_of)
        used = next((choice for choice in step.choices if choice.rollout_of), None)
        if replacement := used or next(around, None):
            return {"from": str(replacement.rollout_of), "to": str(replacement.name)}
        return None

    def workflows_around(self, step_id: str) -> Iterator[Workflow]:
        """Outermost first."""
        named = (workflow for workflow in self.root.workflows() if workflow.name)
        return (w for w in named if any(step.id == step_id for step in w.steps()))

    def step(self, step_id: str) -> Node:
        return next(node for node in self.root.steps() if node.id == step_id)


_read_root = lru_cache(maxsize=64)(Workflow.model_validate_json)
