"""Puts a copy of each version that a run holds in the file store."""

import hashlib
import logging
import time
import uuid
from contextlib import suppress

from skillrail.catalog import archive
from skillrail.catalog.catalog import Catalog
from skillrail.catalog.skill import Skill
from skillrail.catalog.workflow.problems import BrokenSkill
from skillrail.engine.plan import Plan
from skillrail.sdk.errors import Unavailable
from skillrail.sdk.files import kept_id
from skillrail.store.store import Store
from skillrail.store.versions import OFFERED, Copy, Held, versions_in

#: A deploy may write the code before the version, and that is no edit of the old version.
SETTLE_SECONDS = 0.5
#: How long a client relies on having seen a version's copy.
OFFER_AGAIN_SECONDS = 5.0
#: Of a worker's time, for looking at the folders of the versions that runs hold.
LOOKING_SHARE = 0.05

log = logging.getLogger(__name__)


class Offers:
    """For whoever makes a plan: no worker may ever see the versions in it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._due: dict[str, float] = {}

    def make(self, plan: Plan, catalog: Catalog) -> None:
        """Once the run exists. A failure here must not pass for the run's."""
        now = time.monotonic()
        if not (due := [one for one in versions_in(plan) if self._due.get(one, 0) <= now]):
            return
        self._due |= dict.fromkeys(due, now + OFFER_AGAIN_SECONDS)
        with suppress(Unavailable):
            for version, copy in self._store.versions.some(due).copies.items():
                if not copy and (skill := _current(catalog, version)):
                    with suppress(BrokenSkill, OSError, ValueError):  # a worker logs why
                        _save(self._store, version, archive.pack(skill), OFFERED)


class Saver:
    """For a worker. It saves each edit once, so two workers never take turns."""

    def __init__(self, store: Store, catalog: Catalog) -> None:
        self._store, self._catalog = store, catalog
        self.held = Held({}, {})
        #: By version, the stamp of the edit that was last dealt with.
        self._saved: dict[str, object] = {}
        #: The versions that could not be packed.
        self._unfit: set[str] = set()
        self._look_at = 0.0

    def follow(self) -> None:
        self.held = self._store.versions.held(self.held)
        began, is_due = time.thread_time(), time.monotonic() >= self._look_at
        for version, copy in self.held.copies.items():
            is_new = version not in self._saved or _is_unsaved(copy)
            if (is_due or is_new) and (skill := _current(self._catalog, version)):
                self._follow(version, skill, copy)
        if is_due:
            self._look_at = time.monotonic() + min(5, (time.thread_time() - began) / LOOKING_SHARE)

    def _follow(self, version: str, skill: Skill, copy: Copy | None) -> None:
        files = {name: status for name, (_, status) in archive.files_of(skill).items()}
        stamp = skill.revision, {name: (s.st_size, s.st_ctime_ns) for name, s in files.items()}
        before = self._saved.get(version)
        if before == stamp and (version in self._unfit or not _is_unsaved(copy)):
            return
        changed = max((status.st_ctime for status in files.values()), default=0)
        if copy and abs(time.time() - changed) < SETTLE_SECONDS:
            return
        edited = max((status.st_mtime for status in files.values()), default=0)
        rank = max(1, round(1000 * min(edited, time.time())))
        if before and before != stamp:  # seen to change, whatever the files' times say
            rank = max(rank, round(1000 * changed))
        try:
            packed = archive.pack(skill)
            self._unfit.discard(version)
            if not archive.is_as_on_disk(skill):
                rank = 0
            if not copy or (rank >= copy.rank and (rank or skill.bad_edit)):
                _save(self._store, version, packed, rank, copy)
        except (BrokenSkill, OSError, ValueError) as error:
            self._unfit.add(version)
            log.warning("No copy of %s is stored, so a deploy blocks its runs: %s", version, error)
        self._saved[version] = stamp


def _is_unsaved(copy: Copy | None) -> bool:
    return not copy or copy.rank == OFFERED


def _current(catalog: Catalog, version: str) -> Skill | None:
    name, _, number = version.partition(" ")
    skill = catalog.skills.get(name)
    return skill if skill and skill.manifest.version == number else None


def _save(store: Store, version: str, packed: bytes, rank: int, before: Copy | None = None) -> None:
    sha256 = hashlib.sha256(packed).hexdigest()
    # A name of its own, since an earlier copy of the same bytes may be on its way out.
    name = before.name if before and before.sha256 == sha256 else f"version {uuid.uuid4().hex}"
    store.hold_kept(kept_id(name), None)
    store.payloads.files.keep(name, packed)
    store.versions.store(version, Copy(sha256, name, kept_id(name), rank))
