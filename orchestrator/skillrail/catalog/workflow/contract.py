"""Skills and workflows as a plan freezes them.

Runs store these models without their default values, so a default here must never change.
Every step reads them, and a default factory is many times quicker than a copied `{}`.
"""

from collections.abc import Iterable, Iterator, Set
from typing import Any, Literal

from pydantic import AliasChoices, BaseModel, ConfigDict, Field, model_validator

from skillrail.catalog.workflow.graph import Graph
from skillrail.sdk.lazy import lazy
from skillrail.sdk.values import Json

#: Of one `for_each` step.
MAX_ITEMS = 10_000
#: With the default of six retries the waits add up to between 37 and 51 seconds.
DEFAULT_BACKOFF_SECONDS = 0.6
#: Time for a request that an attempt left in flight to land, before `reconcile` is asked.
DEFAULT_RECONCILE_AFTER_SECONDS = 10.0
#: The version of a contract that calls no skill; see built_in.py.
BUILT_IN = "built-in"

Idempotency = Literal[True, "keyed", False]
OnFailure = Literal["stop", "undo"]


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
    backoff: float = DEFAULT_BACKOFF_SECONDS
    max_backoff: float | None = None
    reconcile_after: float = DEFAULT_RECONCILE_AFTER_SECONDS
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
    #: The names of the entries that it follows. None stands for the one above.
    needs: list[str] | None = None
    when: str | bool | None = None
    unless: str | bool | None = None
    approval: str | bool | None = None
    approval_timeout: float | None = None
    for_each: str | list[object] | None = None
    max_parallel: int = 8
    #: The step's own retry policy. `choices` have it already, and so must a rollout's skill.
    policy: Json = {}
    #: The workflow that each item goes through. Its ids lack the item's, such as `each[3]/`.
    each: "Workflow | None" = None
    #: The step that takes this one back, or each of its items.
    undo: "Node | None" = None
    #: A duration, a time or a reference, as written.
    sleep: float | str | None = None
    #: A signal's name, how long to wait for it, and what its data must fit.
    wait_for: str | None = None
    timeout: float | None = None
    signal_schema: Json = {}

    @property
    def name(self) -> str:
        """What `$steps` calls it."""
        return self.id.rpartition("/")[2]

    def steps(self) -> Iterator["Node"]:
        if self.workflow:
            yield from self.workflow.steps()
        else:
            yield self

    @property
    def is_wait(self) -> bool:
        return self.sleep is not None or self.wait_for is not None

    def is_effect_in(self, within: Iterable["Workflow"]) -> bool:
        """Whether any skill that this step may call is an effect."""
        if self.each:
            inner = self.each.steps_within(*within)
            return any(step.is_effect_in(around) for step, around in inner)
        return not self.is_wait and any(choice.is_effect_in(within) for choice in self.choices)

    def skills(self) -> Iterator["Contract | Workflow"]:
        """Every workflow and skill that this step may use, fallbacks apart."""
        if self.each:
            yield from self.each.skills()
        elif not self.is_wait:
            yield from self.choices
        if self.undo:
            yield from self.undo.choices


class Workflow(BaseModel):
    model_config = ConfigDict(ignored_types=(lazy,))

    #: None for the chain at the root of a plan.
    name: str | None = None
    version: str | None = None
    nodes: list[Node]
    required_permissions: list[str] = []
    input_schema: Json = {}
    output_schema: Json = {}
    output: Json | str | None = None
    on_failure: OnFailure = "stop"
    rollout_of: str | None = None

    @lazy
    def graph(self) -> Graph:
        return Graph.of([node.name for node in self.nodes], [node.needs for node in self.nodes])

    @property
    def open_input_schema(self) -> Json:
        """Unless its schema is closed, its steps may take inputs that it does not declare."""
        return {"additionalProperties": True, **self.input_schema}

    def steps(self) -> Iterator[Node]:
        """The flat list of steps, as they are listed. A `for_each` step counts as one."""
        for node in self.nodes:
            yield from node.steps()

    def all_steps(self) -> Iterator[Node]:
        """Also those that the items of a `for_each` go through."""
        for step in self.steps():
            yield step
            yield from step.each.all_steps() if step.each else ()

    def steps_within(self, *outer: "Workflow") -> Iterator[tuple[Node, tuple["Workflow", ...]]]:
        """Each step, with the workflows that it lies in, outermost first."""
        for node in self.nodes:
            if node.workflow:
                yield from node.workflow.steps_within(*outer, self)
            else:
                yield node, (*outer, self)

    def steps_before(self, step_id: str) -> list[Node]:
        """All that a step needs, directly or not, as they are listed."""
        for node, ancestors in zip(self.nodes, self.graph.ancestors, strict=True):
            if any(step.id == step_id for step in node.steps()):
                outer = [step for place in ancestors for step in self.nodes[place].steps()]
                return outer + (node.workflow.steps_before(step_id) if node.workflow else [])
        return []

    def steps_after(self, step_ids: Set[str]) -> list[Node]:
        """All that need one of these steps, directly or not."""
        holders = {
            place
            for place, node in enumerate(self.nodes)
            if any(step.id in step_ids for step in node.steps())
        }
        found: list[Node] = []
        for node, ancestors in zip(self.nodes, self.graph.ancestors, strict=True):
            if holders.intersection(ancestors):
                found += node.steps()
            elif node.workflow:
                found += node.workflow.steps_after(step_ids)
        return found

    def prefixed(self, prefix: str) -> "Workflow":
        """A copy whose ids start with `prefix`."""
        nodes = [
            node.model_copy(
                update={
                    "id": prefix + node.id,
                    "workflow": node.workflow and node.workflow.prefixed(prefix),
                }
            )
            for node in self.nodes
        ]
        return self.model_copy(update={"nodes": nodes})

    def skills(self) -> Iterator["Contract | Workflow"]:
        """Every workflow and skill that it may use, fallbacks apart."""
        yield from (workflow for workflow in self.workflows() if workflow.name)
        yield from (skill for step in self.steps() for skill in step.skills())

    def workflows(self) -> Iterator["Workflow"]:
        """This workflow and all inside it."""
        yield self
        for node in self.nodes:
            if node.workflow:
                yield from node.workflow.workflows()
