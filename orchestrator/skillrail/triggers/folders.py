"""A schedule's `each`: one run for each file that is dropped in a folder, once it is whole.

A file is known by its content, so a new name or time starts no run, and new content does. Redis
also remembers its stamp, which changes with any of those, so that it is read only once.
"""

import hashlib
import logging
import stat
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

import psutil

from skillrail.client.client import Client
from skillrail.sdk.globs import files_matching
from skillrail.sdk.values import digest
from skillrail.settings import Schedule

log = logging.getLogger(__name__)

#: How often Redis is told which files are still there, so that it goes on remembering them.
REMIND_SECONDS = 3600
#: Alerts and other schedules share the thread, so a large backlog is taken a part at a time.
TURN_SECONDS = 5


class WatchedFolder:
    """One worker's watch. It holds nothing that another worker, or a restart, could not find."""

    def __init__(self, client: Client, name: str, schedule: Schedule) -> None:
        self._client, self._name, self._schedule = client, name, schedule
        #: The stamps of the files that have had their run.
        self._done: set[str] = set()
        self._reminded_at = time.monotonic()
        self._looked_for = 0
        #: Each new file's stamp, and since when it has had that one.
        self._arriving: dict[Path, tuple[str, float]] = {}

    def tend(self, fired_ms: int, due_ms: int) -> bool:
        """Looks once for each due time. Returns whether all that it found has had its run.

        Each worker looks for itself, since the one that came first may not see the folder.
        """
        self._looked_for = self._looked_for or fired_ms
        if self._looked_for < due_ms:
            self._look()
            self._looked_for = due_ms
        self._submit_settled()
        return not self._arriving

    def _look(self) -> None:
        now = time.monotonic()
        if now - self._reminded_at > REMIND_SECONDS:
            self._done, self._reminded_at = set(), now
        paths = files_matching(self._schedule.each or "")
        new = {p: s for p in paths if (s := _stamp(p)) and s not in self._done}
        self._done |= self._client.admin.watched(self._name, list(new.values()))
        for path, stamp in new.items():
            if stamp not in self._done:
                self._arriving.setdefault(path, (stamp, now))

    def _submit_settled(self) -> None:
        """Those that have not changed for a while, and that nothing here is still writing."""
        settled = list(self._settled())
        busy, deadline = _open_for_writing(settled), time.monotonic() + TURN_SECONDS
        for path in settled:
            if path in busy:
                self._arriving[path] = (self._arriving[path][0], time.monotonic())
            elif time.monotonic() < deadline:
                self._submit(path, self._arriving[path][0])

    def _settled(self) -> Iterator[Path]:
        now = time.monotonic()
        for path, (was, since) in sorted(self._arriving.items()):
            if not (stamp := _stamp(path)):
                del self._arriving[path]
            elif stamp != was:
                self._arriving[path] = (stamp, now)
            elif now - since >= self._schedule.settle:
                yield path

    def _submit(self, path: Path, stamp: str) -> None:
        admin, schedule = self._client.admin, self._schedule
        content = self._content_of(path)
        if _stamp(path) != stamp:
            return
        marks = [stamp, content] if content else [stamp]
        if not admin.watched(self._name, marks):
            day = datetime.now(self._client.settings.zone_of(schedule)).date()
            key, key_if_refused = (f"schedule {self._name} {mark}" for mark in (marks[-1], stamp))
            if refusal := admin.submit_scheduled(schedule, key, day, path, key_if_refused):
                log.warning("The schedule %s was refused. %s", self._name, refusal.message)
                marks = [stamp]  # so that a touch tries it again
        admin.watched(self._name, marks, add=True)
        self._done.add(stamp)
        del self._arriving[path]

    def _content_of(self, path: Path) -> str | None:
        """None for a file that its submit will refuse, with the reason."""
        with suppress(OSError):
            if path.stat().st_size <= self._client.settings.max_file_mb * 2**20:
                with path.open("rb") as file:
                    return hashlib.file_digest(file, "sha256").hexdigest()
        return None


def _stamp(path: Path) -> str | None:
    """None unless it is a file with something in it. A copy can keep the mtime, but no ctime."""
    with suppress(OSError):
        found = path.stat()
        if stat.S_ISREG(found.st_mode) and found.st_size:
            return digest(ascii(path), found.st_size, found.st_mtime_ns, found.st_ctime_ns)
    return None


def _open_for_writing(paths: Collection[Path]) -> set[Path]:
    """A recorder or a stalled copy may pause for long. Only Linux says how a file is open."""
    wanted, busy = {str(path.resolve()): path for path in paths}, set()
    for process in psutil.process_iter() if paths else ():
        with suppress(psutil.Error, OSError):
            written = (f.path for f in process.open_files() if getattr(f, "mode", "r") != "r")
            busy |= {wanted[name] for name in written if name in wanted}
    return busy
