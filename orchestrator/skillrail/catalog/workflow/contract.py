"""Skills and workflows as a plan freezes them.

Runs store these models without their default values, so a default here must never change.
Every step reads them, and a default factory is many times quicker than a copied `{}`.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, Field, model_validator

from skillrail.sdk.values import Json

#: Of one `for_each` step.
MAX_ITEMS = 10_000

Idempotency = Literal[True, "keyed", False]


class EmptyPolicy(BaseModel):
    action: Literal["fail", "skip", "default", "allow"]
    message: str | None = None
    default: Any = Field(None, validation_alias=AliasChoices("default", "value", "default_value"))

    @model_validator(mode="before")
    @classmethod
    def _action_alone(cls, value: object) -> object:
        return {"action": value} if isinstance(value, str) else value


class Contract(BaseModel):
    """All that the engine needs to know of a skill, whatever becomes of its folder."""

    name: str
    version: str
    idempotent: Idempotency = False
    timeout: float = 300
    #: Stored plans leave this value out, so it cannot follow the manifest's default.
    max_retries: int = 2
    queue: str = "default"
    cache: float | None = None
    required_permissions: list[str] = []
    input_schema: Json = {}
    output_schema: Json = {}
    output_aliases: dict[str, str] = {}
    empty_output_policy: dict[str, EmptyPolicy] = {}
    fallbacks: list["Fallback"] = []
    #: The skill that a staged rollout replaced with this one.
    rollout_of: str | None = None

    def callables(self) -> list["Contract"]:
        """This skill and its fallbacks."""
        return [self, *(fallback.then for fallback in self.fallbacks)]

    def is_effect_in(self, within: Iterable["Workflow"]) -> bool:
        """Whether it or a fallback is unsafe to repeat, or it takes a permission to get there."""
        skills = self.callables()
        needers: list[Contract | Workflow] = [*skills, *within]
        is_unsafe = any(skill.idempotent is not True for skill in skills)
        return is_unsafe or any(needer.required_permissions for needer in needers)

    def with_aliases(self, output: Json) -> Json:
        """The output with each renamed field under its old name too."""
        aliased = {old: output[new] for old, new in self.output_aliases.items() if new in output}
        return output | {old: value for old, value in aliased.items() if old not in output}


class Fallback(BaseModel):
    when: str
    then: Contract


class Node(BaseModel):
    """One entry of a workflow: a step that uses one of `choices`, or a nested `workflow`."""

    #: Unique in the run: `outer/inner` inside a nested workflow.
    id: str
    title: str | None = None
    choices: list[Contract] = []
    workflow: "Workflow | None" = None
    bindings: Json = {}
    when: str | bool | None = None
    unless: str | bool | None = None
    approval: str | bool | None = None
    for_each: str | list[object] | None = None
    max_parallel: int = 8

    @property
    def name(self) -> str:
        """What `$steps` calls it."""
        return self.id.rpartition("/")[2]

    def steps(self) -> Iterator["Node"]:
        if self.workflow:
            yield from self.workflow.steps()
        else:
            yield self


class Workflow(BaseModel):
    #: None for the chain at the root of a plan.
    name: str | None = None
    version: str | None = None
    nodes: list[Node]
    required_permissions: list[str] = []
    input_schema: Json = {}
    output_schema: Json = {}
    output: Json | str | None = None
    rollout_of: str | None = None

    @property
    def open_input_schema(self) -> Json:
        """Unless its schema is closed, its steps may take inputs that it does not declare."""
        return {"additionalProperties": True, **self.input_schema}

    def steps(self) -> Iterator[Node]:
        """The flat list of steps, in the order in which they run."""
        for node in self.nodes:
            yield from node.steps()

    def skills(self) -> Iterator["Contract | Workflow"]:
        """Every workflow and skill that it may use, fallbacks apart."""
        yield from (workflow for workflow in self.workflows() if workflow.name)
        yield from (choice for step in self.steps() for choice in step.choices)

    def workflows(self) -> Iterator["Workflow"]:
        """This workflow and all inside it."""
        yield self
        for node in self.nodes:
            if node.workflow:
                yield from node.workflow.workflows()
