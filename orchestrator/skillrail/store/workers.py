"""Which workers are alive, what they can take, and how much waits for them."""

from collections.abc import Callable

from pydantic import BaseModel

from skillrail.catalog.workflow.contract import BUILT_IN
from skillrail.engine.state import PLANNING
from skillrail.engine.transition import PLANNER
from skillrail.engine.waits import HoldReason
from skillrail.sdk.errors import Unavailable
from skillrail.sdk.packages import how_to_get
from skillrail.sdk.projects import places_of, split_queue
from skillrail.store.step_record import StepRecord
from skillrail.store.versions import OFFERED, Held


class WorkerInfo(BaseModel):
    id: str
    host: str
    pid: int
    concurrency: int
    queues: list[str]
    #: Started with no -Q, so it takes up a new queue as soon as one is used.
    takes_every_queue: bool
    #: Name -> version.
    skills: dict[str, str]
    #: Name -> the requirements that keep it from running that skill, or from planning by meaning.
    missing: dict[str, tuple[str, ...]] = {}
    #: "SKILL VERSION" -> why it does not run the stored copy of that.
    refused: dict[str, str] = {}
    running: int = 0
    #: Its project's, in the private Redis.
    tag: str = ""

    def serves(self, queue: str) -> bool:
        name, tag = split_queue(queue)
        return tag in ("", self.tag) and (self.takes_every_queue or name in self.queues)

    def has(self, skill: str, version: str) -> bool:
        if skill == PLANNER.name:
            return skill not in self.missing
        return self.skills.get(skill) == version


class QueueLoad(BaseModel):
    depth: int
    #: Steps set aside until a worker has their skill.
    blocked: int
    oldest_ms: int


class Hold(BaseModel):
    """The steps that wait for one skill's limit, or for it to be resumed."""

    skill: str
    reason: HoldReason
    steps: int
    oldest_ms: int


class Pause(BaseModel):
    at: int
    by: str


class Load(BaseModel):
    queues: dict[str, QueueLoad]
    holds: dict[str, Hold]
    paused: dict[str, Pause]
    running: int
    retrying: int
    #: Steps that wait for a time or a signal, and approvals with a deadline.
    sleeping: int
    #: How long ago the first of them should have woken.
    overdue_ms: int
    dead_letters: int
    #: Of Redis, connected and loaded.
    replicas: int

    def held(self, *reasons: HoldReason, skill: str | None = None) -> int:
        holds = (hold for hold in self.holds.values() if skill in (None, hold.skill))
        return sum(hold.steps for hold in holds if hold.reason in reasons)

    @property
    def is_idle(self) -> bool:
        """Paused steps do not count: only a person moves them, as with an approval."""
        is_queued = any(queue.depth for queue in self.queues.values())
        is_held = self.held("concurrency", "rate_limit")
        return not (self.running or self.retrying or self.sleeping or is_queued or is_held)


def held_reason(step: StepRecord) -> Unavailable:
    """What holds a held step."""
    if step.waits_for == "paused":
        return Unavailable(
            f"The skill {step.held_by} is paused.",
            suggestion="Its steps wait until it is resumed.",
            hints={"resume": {"name": step.held_by}},
        )
    return Unavailable(
        f"Step {step.id} is held by the {step.waits_for} of {step.held_by}.",
        suggestion="It goes on by itself when its turn comes.",
    )


def blocked_reason(
    step: StepRecord, workers: list[WorkerInfo], project: str, held: Callable[[str, str], Held]
) -> Unavailable | None:
    """Why no live worker can take a queued step, and what to do about it.

    `held` is asked of a version and a project, and only if that may matter.
    """
    version = f"{step.skill} {step.version}"
    if step.passed and (withdrawal := held(version, project).withdrawn.get(version)):
        return Unavailable(
            f"{version} was withdrawn by {withdrawal.by}.",
            suggestion="Upgrade the run to another version, or restore this one.",
            hints={"retry": {"upgrade": True}},
        )
    queue, tag = split_queue(step.queue)
    if tag and not any(worker.tag == tag for worker in workers):
        where = " and ".join(sorted(places_of(project))) or "a folder with no skills or settings"
        return Unavailable(
            f"The worker for {where} is not running.",
            suggestion="Listing the runs there starts it.",
        )
    if not workers:
        return _no_worker("No worker is running.")
    serving = [worker for worker in workers if worker.serves(step.queue)]
    if not serving:
        return _no_worker(f"No worker takes the queue {queue}.", queue)
    versions = {worker.skills[step.skill] for worker in serving if step.skill in worker.skills}
    if step.id == PLANNING or step.version in (BUILT_IN, *versions):
        return None
    lacking = [worker for worker in serving if step.skill in worker.missing]
    refusals = [w.refused.get(version, "") for w in serving if step.skill not in w.missing]
    copy = held(version, project).copies.get(version)
    is_removed = not any(step.skill in w.skills or step.skill in w.missing for w in workers)
    if copy and (versions or (is_removed and copy.rank != OFFERED)) and not all(refusals):
        return None
    why = min(refusals, default="") if copy else "No copy of it is stored."
    if versions:
        return Unavailable(
            f"No worker has {version}, only {', '.join(sorted(versions))}. {why}".strip(),
            suggestion="Start one that has it, or upgrade the run.",
            hints={"retry": {"upgrade": True}},
        )
    if lacking:
        what, command = how_to_get(lacking[0].missing[step.skill])
        return Unavailable(
            f"No worker on the queue {queue} has the {what} that {step.skill} needs.",
            suggestion=f"Run `{command}` where a worker runs.",
        )
    return Unavailable(
        f"No worker on the queue {queue} has the skill {step.skill}. {why}".strip(),
        suggestion="Install it where the workers run.",
        hints={"health": {}},
    )


def _no_worker(message: str, queue: str | None = None) -> Unavailable:
    return Unavailable(message, suggestion="Start one.", hints={"worker": {"queue": queue}})
