"""Whether this machine sees the file store that the rest of the cluster uses.

The first worker leaves a marker file in its store and notes the hash in Redis; the others look
for it. The mark is enforced only while other workers are alive, so stopping them all is
always a way to move to another store.
"""

import logging
import socket
import uuid
from dataclasses import dataclass
from enum import Enum, auto

from pydantic import BaseModel

from skillrail.sdk.errors import Unavailable
from skillrail.sdk.values import digest
from skillrail.store.store import Store

#: How many of the runs' files are looked for.
SAMPLE = 5

log = logging.getLogger(__name__)


class Location(BaseModel):
    """Where a machine keeps files."""

    #: For people.
    name: str
    #: Equal only where two machines' settings must lead to one store.
    identity: str
    #: Set by `storage_url`, as one does in order to share it.
    is_chosen: bool


class Mark(BaseModel):
    sha256: str
    place: Location


class Verdict(Enum):
    SHARED = auto()
    #: There is no mark yet, and no file is missing.
    FIRST = auto()
    #: The store is new, moved or emptied, and nothing that runs would be hurt by adopting it.
    CHANGED = auto()
    #: Each worker has a folder of its own, which does no harm while no run has a file.
    SEPARATE = auto()
    #: Steps would fail here for want of their files.
    FOREIGN = auto()


@dataclass(frozen=True)
class StorageReport:
    here: Location
    mark: Mark | None
    sees_marker: bool
    #: For a few of the files that runs use, whether each is here.
    sees_files: list[bool]
    has_peers: bool

    @property
    def verdict(self) -> Verdict:
        if not self.mark:
            misses_all = self.sees_files and not any(self.sees_files)
            return Verdict.CHANGED if misses_all else Verdict.FIRST
        if self.sees_marker:
            return Verdict.SHARED
        has_the_files = self.sees_files and all(self.sees_files)
        if not self.has_peers or has_the_files or self.here.identity == self.mark.place.identity:
            return Verdict.CHANGED
        if self.sees_files or self.here.is_chosen or self.mark.place.is_chosen:
            return Verdict.FOREIGN
        return Verdict.SEPARATE

    def problem(self) -> Unavailable | None:
        suggestion = (
            "Give every worker, server and client the same storage_url: S3, or a shared folder. "
            "To move the store on purpose, copy its files, or stop all workers first."
        )
        if self.verdict in (Verdict.SHARED, Verdict.FIRST):
            return None
        if not self.mark:
            message = f"Runs were submitted with files that are not in {self.here.name}."
        elif self.verdict is Verdict.CHANGED:
            message = f"The file store was moved or emptied: it was {self.mark.place.name}"
            message += (
                "." if self.here == self.mark.place else f", and here it is {self.here.name}."
            )
            suggestion = "If that was meant, nothing. Otherwise check storage_url and the store."
        else:
            message = (
                f"This machine cannot see the shared file store: it uses {self.here.name}, and "
                f"the running workers use {self.mark.place.name}. Steps with files or large "
                "values would fail here."
            )
        return Unavailable(message, code="STORAGE_NOT_SHARED", suggestion=suggestion)


def check_shared_store(store: Store) -> None:
    """For a worker's start. Raises `Unavailable` if it must not take steps; logs lesser doubts."""
    seen = inspect_storage(store)  # first, so that no marker is left behind while Redis is down
    marker = write_marker(store)
    while seen.verdict in (Verdict.FIRST, Verdict.CHANGED):
        mine = Mark(sha256=marker, place=seen.here).model_dump_json()
        replacing = seen.mark.model_dump_json() if seen.mark else None
        if store.mark_store(1, mine, replacing)[0] == mine:
            break
        seen = inspect_storage(
            store
        )  # another worker was quicker, and its mark is the one to look for
    else:
        store.payloads.files.delete(marker)
    if problem := seen.problem():
        if seen.verdict is Verdict.FOREIGN:
            raise problem
        log.warning("%s What to do: %s", problem.message, problem.suggestion)


def write_marker(store: Store) -> str:
    """Stores a file that no other store has, which also proves the right to write."""
    text = f"Skillrail's workers know their shared store by this file. {uuid.uuid4()}\n"
    return store.payloads.files.put("marker", text.encode()).sha256


def inspect_storage(store: Store) -> StorageReport:
    """Changes nothing."""
    files, (written, used) = store.payloads.files, store.mark_store(SAMPLE)
    mark = Mark.model_validate_json(written) if written else None
    return StorageReport(
        here=_place(store),
        mark=mark,
        sees_marker=bool(mark and files.has(mark.sha256)),
        sees_files=[files.has(sha256) for sha256 in used],
        has_peers=bool(store.workers()),
    )


def _place(store: Store) -> Location:
    settings, files = store.settings, store.payloads.files
    name = f"{files.name} on {socket.gethostname()}" if files.is_local else files.name
    return Location(
        name=name,
        identity=digest(name, store.redact(settings.storage_options)),
        is_chosen=settings.storage_url is not None,
    )
