"""What happens next in a run. The script that ends a step applies it, atomically."""

from dataclasses import dataclass, field, replace

from skillrail.catalog.workflow.contract import Contract, Idempotency
from skillrail.engine.flow import Finished, Position, Ready, advance
from skillrail.engine.plan import Plan
from skillrail.engine.scope import Outputs
from skillrail.engine.state import PLANNING
from skillrail.sdk.errors import SkillrailError
from skillrail.sdk.values import Json

#: Planning is a step like any other, with this for its skill. Its time includes a download.
PLANNER = Contract(
    name="skillrail.plan",
    version="1",
    idempotent=True,
    timeout=1800,
    max_retries=6,
    queue="planning",
)


@dataclass(frozen=True)
class StepTarget:
    """What Lua needs to know in order to queue a step."""

    id: str
    skill: str
    version: str
    queue: str
    idempotent: Idempotency
    has_undo: bool | None = None

    @classmethod
    def of(cls, step_id: str, skill: Contract, *, has_undo: bool = False) -> "StepTarget":
        return cls(
            step_id, skill.name, skill.version, skill.queue, skill.idempotent, has_undo or None
        )

    @classmethod
    def ready(cls, ready: Ready) -> "StepTarget":
        if ready.items is None:
            return cls.of(ready.node.id, ready.contract, has_undo=bool(ready.node.undo))
        # A step that fans out calls no skill itself, so it is always safe to repeat.
        return replace(cls.of(ready.node.id, ready.contract), idempotent=True)


@dataclass(frozen=True)
class Transition:
    """Of a run, or of an item that goes through a workflow."""

    #: The ready steps. The script starts those that have not been started.
    start: tuple[StepTarget, ...] = ()
    skip: tuple[str, ...] = ()
    end: Finished | SkillrailError | None = None
    #: If that is an error, the steps whose ids start with this are undone.
    undo: str | None = None
    #: A new or changed plan, to store with the run.
    plan: Plan | None = None
    #: The revision of the outputs that it was decided from. At any other, it is not applied.
    revision: int | None = None

    @classmethod
    def to(cls, position: Position, revision: int | None = None) -> "Transition":
        start = tuple(map(StepTarget.ready, position.ready))
        return cls(start, tuple(position.skipped), position.end, position.undo, revision=revision)

    @classmethod
    def begin(cls, plan: Plan | None, outputs: Outputs | None = None) -> "Transition":
        """The first one under a new plan. With no plan, it starts the step that makes one."""
        if not plan:
            return cls(start=(StepTarget.of(PLANNING, PLANNER),))
        return replace(cls.to(advance(plan, outputs or {})), plan=plan)


@dataclass(frozen=True)
class Undo:
    """How to take back a step that has succeeded. It is stored with that step's result."""

    target: StepTarget
    input: Json


@dataclass(frozen=True)
class StepResult:
    output: Json
    #: What the skill named with `ctx.set`.
    values: Json = field(default_factory=dict)
    #: Why the skill called its result second best.
    degraded: str | None = None
    #: What the skill asked `ctx.get` for, a path on each line. None where that is not known.
    reads: str | None = ""
    #: None for a skill with no cache.
    cache_hit: bool | None = None
    #: Set when the result is to be cached, with for how long.
    cache_key: str | None = None
    cache_seconds: float = 0
