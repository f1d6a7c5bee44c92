"""What goes to the scripts and comes back, other than records. Lua reads these fields by name."""

from dataclasses import dataclass, field

from skillrail.engine.state import RunState
from skillrail.engine.transition import StepTarget
from skillrail.sdk.values import Json
from skillrail.store.index import IndexEntry
from skillrail.store.step_record import StepRecord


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
    #: Its writes count only once a replica has them, if one is connected.
    is_effect: bool = field(default=False, compare=False)


@dataclass(frozen=True)
class Report:
    """How an attempt went: the step's `meta`, a line for the log, and what to add to counters."""

    meta: Json
    line: str
    counts: dict[str, int]


@dataclass(frozen=True)
class Reset:
    """A step that a retry sets back to `pending`."""

    step: StepRecord
    #: What people have changed in its input.
    edits: Json
    #: It will have the same input again, and so the same idempotency key and checkpoints.
    keeps_key: bool = False
    #: This retry changes an input that it reads.
    is_edited: bool = False
    #: It has finished, and runs again because an edit reaches it.
    is_outdated: bool = False
    #: Its skill, for a step that no transition starts: an undo, or one that holds an undo up.
    target: StepTarget | None = None
    starts_now: bool = False
    #: An undo that has not run, and that the upgraded plan no longer has.
    is_dropped: bool = False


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
    #: Its entry in the run's history.
    history: str
    #: What it adds to the text by which the run is found.
    index: IndexEntry | None


@dataclass(frozen=True)
class Origin:
    """The run that an alert or a correction is made from, and is deleted with."""

    run: str
    #: Whose the new run is.
    owner: str | None = None
    #: An entry for the origin's history.
    history: str | None = None


@dataclass(frozen=True)
class StoredKey:
    """A submission's idempotency key, as digests: alone, and together with its caller."""

    shared: str
    callers: str | None
    #: Of the request. A repeat must have the same.
    fingerprint: str
    #: How long to remember the key after its run is purged.
    remember_ms: int | None
    origin: Origin | None


@dataclass(frozen=True)
class Alert:
    """An entry of the alert outbox: a step needs a person."""

    entry: str
    run: str
    step: str
    revision: int
    #: Why it is a dead letter; None for an approval.
    reason: str | None = None
