"""What a run in this process keeps in place of Redis's records. Tests read the steps and calls."""

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from skillrail.catalog.workflow.contract import Contract, Workflow
from skillrail.engine.failures import Failure
from skillrail.engine.flow import Position, Ready
from skillrail.engine.scope import Outputs
from skillrail.engine.state import StepState
from skillrail.engine.transition import StepResult
from skillrail.engine.waits import Reason
from skillrail.sdk.values import Json


@dataclass(frozen=True)
class Call:
    """One call of a skill's `run`, or of its `reconcile`."""

    step: str
    #: `NAME`, or `NAME.reconcile`.
    skill: str
    at: datetime
    input: Json
    #: "succeeded", "snoozed", or an error's code.
    outcome: str


@dataclass(eq=False, repr=False)
class InlineStep:
    """A step, an item or an undo that has been reached. Fields are as in a `StepRecord`."""

    id: str
    ready: Ready
    #: The skill that it calls: the planned one or its fallback.
    contract: Contract
    input: Json
    #: What the steps that it needs named with `ctx.set`.
    values: Json
    index: int | None = None
    undoes: "InlineStep | None" = None
    state: StepState = StepState.QUEUED
    attempts: int = 0
    tries: int = 0
    result: StepResult | None = None
    failure: Failure | None = None
    waits_for: Reason | None = None
    due_at: datetime | None = None
    is_due: bool = False
    is_approved: bool = False
    in_doubt: bool = False
    reconciling: bool = False
    #: The data of the signal that it was given, as a list of one.
    signal: list[Any] = field(default_factory=list)
    #: The items of a `for_each` step, and the workflow of an item, once they have begun.
    items: list["InlineStep"] | None = None
    graph: "InlineGraph | None" = None

    @property
    def output(self) -> Json | None:
        return self.result.output if self.result else None

    @property
    def error(self) -> Json | None:
        return self.failure.error.as_dict() if self.failure else None

    @property
    def fans_out(self) -> bool:
        return self.ready.items is not None and self.index is None

    @property
    def is_group(self) -> bool:
        """It only has the state of the steps inside it."""
        return self.items is not None or self.graph is not None

    @property
    def has_undo(self) -> bool:
        return self.ready.node.undo is not None and not self.fans_out

    def __repr__(self) -> str:
        return f"<step {self.id}: {self.state}, attempts {self.attempts}>"


@dataclass
class Ending:
    """How a run or an item will end, once the steps whose ids start with `scopes` are undone."""

    state: StepState
    failure: Failure
    scopes: set[str] = field(default_factory=set)
    #: The `for_each` steps and items that the failure lies in.
    failed: set[str] = field(default_factory=set)


@dataclass(eq=False)
class InlineGraph:
    """The steps of a run, or of an item that goes through a workflow."""

    #: What their ids start with.
    prefix: str
    workflow: Workflow
    advance: Callable[[Outputs], Position]
    values: Json
    outputs: dict[str, Json | None] = field(default_factory=dict)
    state: StepState = StepState.RUNNING
    output: Json | None = None
    failure: Failure | None = None
    ending: Ending | None = None
