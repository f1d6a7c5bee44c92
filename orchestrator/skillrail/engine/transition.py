"""What happens next in a run. The script that ends a step applies it, atomically."""

from dataclasses import dataclass, field, replace

from skillrail.catalog.workflow.contract import Contract, Idempotency
from skillrail.engine.flow import Finished, Position, advance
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

    @classmethod
    def of(cls, step_id: str, skill: Contract, *, fans_out: bool = False) -> "StepTarget":
        """A step that fans out calls no skill itself, so it is always safe to repeat."""
        return cls(step_id, skill.name, skill.version, skill.queue, fans_out or skill.idempotent)


@dataclass(frozen=True)
class Transition:
    start: tuple[StepTarget, ...] = ()
    skip: tuple[str, ...] = ()
    end: Finished | SkillrailError | None = None
    #: A new or changed plan, to store with the run.
    plan: Plan | None = None
    #: The revision of the run that it was decided from. At any other, it is not applied.
    revision: int | None = None

    @classmethod
    def to(
        cls, position: Position, since: Position | None = None, revision: int | None = None
    ) -> "Transition":
        """Starts the ready steps, except those that were ready, and so started, at `since`."""
        start = tuple(
            StepTarget.of(ready.node.id, ready.contract, fans_out=ready.items is not None)
            for ready in position.ready
            if not (since and since.find(ready.node.id))
        )
        return cls(start, tuple(position.skipped), position.end, revision=revision)

    @classmethod
    def begin(cls, plan: Plan | None, outputs: Outputs | None = None) -> "Transition":
        """The first one under a new plan. With no plan, it starts the step that makes one."""
        if not plan:
            return cls(start=(StepTarget.of(PLANNING, PLANNER),))
        return replace(cls.to(advance(plan, outputs or {})), plan=plan)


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
