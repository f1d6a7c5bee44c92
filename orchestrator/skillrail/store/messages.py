"""What goes to the scripts and comes back, other than records. Lua reads these fields by name."""

from dataclasses import dataclass
from enum import StrEnum

from skillrail.engine.state import RunState
from skillrail.sdk.values import Json


@dataclass(frozen=True)
class Message:
    """All that a Celery message carries."""

    run: str
    step: str
    skill: str
    version: str


@dataclass(frozen=True)
class Lease:
    """An attempt's hold on a step. A write is accepted only while the step has this token."""

    run: str
    step: str
    token: str


@dataclass(frozen=True)
class Report:
    """How an attempt went: the step's `meta`, a line for the log, and what to add to counters."""

    meta: Json
    line: str
    counts: dict[str, int]


class CommitOutcome(StrEnum):
    COMMITTED = "committed"
    #: Another step has committed since the transition was decided. Nothing was written.
    STALE = "stale"
    #: The lease has gone to another attempt, whose result will stand.
    LOST = "lost"


@dataclass(frozen=True)
class Change:
    """A person's action. It applies only if the run and the steps are as that person saw them."""

    run: str
    #: Makes a replay harmless.
    id: str
    line: str
    #: None for any state in which the run has not ended.
    state: RunState | None
    revisions: dict[str, int]


@dataclass(frozen=True)
class StoredKey:
    """A submission's idempotency key, as digests: alone, and together with its caller."""

    shared: str
    callers: str | None
    #: Of the request. A repeat must have the same.
    fingerprint: str
    #: How long to remember the key after its run is purged.
    remember_ms: int | None


@dataclass(frozen=True)
class Alert:
    """An entry of the alert outbox: a step needs a person."""

    entry: str
    run: str
    step: str
    revision: int
    #: Why it is a dead letter; None for an approval.
    reason: str | None = None
