"""The states of runs and steps. docs/internals.md draws them."""

from enum import StrEnum

#: The id of the step in which a worker plans the run. It is no part of the plan.
PLANNING = "(plan)"


class RunState(StrEnum):
    #: A worker is to choose the skills. Left when the plan is made or the request is declined.
    PLANNING = "planning"
    #: Planned, approved or retried; left when a worker claims the step.
    QUEUED = "queued"
    #: Steps are under way, with the waits between them.
    RUNNING = "running"
    #: It waits only for a time, a signal or a limit, and holds no worker.
    SLEEPING = "sleeping"
    #: A step needs approval, or an effect needs confirmation. Left by `approve` or `reject`.
    WAITING = "waiting"
    SUCCEEDED = "succeeded"
    #: A step failed in a way that trying again unchanged will not mend. Left by `retry`.
    FAILED = "failed"
    #: A step is out of retries, or its outcome is unknown. Left by `retry`, `resolve`, a discard
    #: or the late result of a worker that was given up for lost.
    DEAD_LETTERED = "dead_lettered"
    #: Cancelled, rejected or discarded. Left by `retry`.
    CANCELLED = "cancelled"

    @property
    def is_at_rest(self) -> bool:
        """Ended, or in need of a person."""
        return self not in ("planning", "queued", "running", "sleeping")

    @property
    def has_ended(self) -> bool:
        return self in ("succeeded", "failed", "cancelled")


class StepState(StrEnum):
    #: Not reached yet, or reset by a retry. Left when a transition starts it.
    PENDING = "pending"
    #: Its message is in a queue, or it is blocked until a worker has its skill. Left by a claim.
    QUEUED = "queued"
    #: Under a lease; or a `for_each` step whose items are under way.
    #: Left by a commit, a failure, a suspension or a cancel.
    RUNNING = "running"
    #: Waiting out a backoff. The reconciler queues it again.
    RETRYING = "retrying"
    #: Suspended until a time or a signal: a wait, a `Snooze` or a run's start. Or held by a limit
    #: or a pause.
    SLEEPING = "sleeping"
    #: Suspended until a person approves it.
    WAITING = "waiting"
    SUCCEEDED = "succeeded"
    #: Ruled out by `when`, `unless` or an empty field that it needs. Stored as an empty output.
    SKIPPED = "skipped"
    #: It succeeded, and its undo has taken it back. A retry does it afresh.
    UNDONE = "undone"
    # These three are entered and left as the run's states of the same names are.
    FAILED = "failed"
    DEAD_LETTERED = "dead_lettered"
    CANCELLED = "cancelled"
