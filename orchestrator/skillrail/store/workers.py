"""Which workers are alive, what they can take, and how much waits for them."""

import shlex

from pydantic import BaseModel

from skillrail.catalog.workflow.contract import BUILT_IN
from skillrail.engine.state import PLANNING
from skillrail.engine.transition import PLANNER
from skillrail.sdk.errors import Unavailable
from skillrail.sdk.projects import places_of, split_queue
from skillrail.store.step_record import StepRecord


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


class Load(BaseModel):
    queues: dict[str, QueueLoad]
    running: int
    retrying: int
    #: Steps that wait for a time or a signal, and approvals with a deadline.
    sleeping: int
    dead_letters: int

    @property
    def is_idle(self) -> bool:
        is_queued = any(queue.depth for queue in self.queues.values())
        return not (self.running or self.retrying or self.sleeping or is_queued)


def blocked_reason(
    step: StepRecord, workers: list[WorkerInfo], project: str = ""
) -> Unavailable | None:
    """Why no live worker can take a queued step, and what to do about it."""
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
    if versions:
        return Unavailable(
            f"No worker has {step.skill} {step.version}, only {', '.join(sorted(versions))}.",
            suggestion="Start one that has it, or upgrade the run.",
            hints={"retry": {"upgrade": True}},
        )
    for worker in serving:
        if missing := worker.missing.get(step.skill):
            return Unavailable(
                f"No worker on the queue {queue} has the packages that {step.skill} needs.",
                suggestion=f"Run `pip install {shlex.join(missing)}` where a worker runs.",
            )
    return Unavailable(
        f"No worker on the queue {queue} has the skill {step.skill}.",
        suggestion="Install it where the workers run.",
        hints={"health": {}},
    )


def _no_worker(message: str, queue: str | None = None) -> Unavailable:
    return Unavailable(message, suggestion="Start one.", hints={"worker": {"queue": queue}})
