"""Loads a version that the catalogue no longer has from its stored copy."""

import hashlib
import shutil
import time
from collections.abc import Collection
from pathlib import Path

from packaging.version import InvalidVersion, Version

from skillrail.catalog import archive
from skillrail.catalog.catalog import Catalog, under_settings
from skillrail.catalog.skill import Skill
from skillrail.catalog.workflow.problems import BrokenSkill
from skillrail.sdk.errors import Unavailable
from skillrail.sdk.values import digest
from skillrail.store.store import Store
from skillrail.store.versions import OFFERED, Copy

#: How long an answer is relied on. A refusal may have cost a download.
FOUND_SECONDS, REFUSED_SECONDS = 1.0, 5.0


class OldVersions:
    def __init__(self, store: Store, catalog: Catalog) -> None:
        self._store, self._catalog = store, catalog
        settings = store.settings
        url = settings.redis_url and settings.redis_url.get_secret_value()
        self._place = settings.home / "versions" / digest(url, settings.key_prefix, store.project)
        #: By version: until when the answer holds, and what it is.
        self._found: dict[str, tuple[float, Skill | None]] = {}
        self._loaded: dict[str, Skill] = {}
        #: By version, why its copy is not used here.
        self.refused: dict[str, str] = {}

    def find(self, name: str, number: str) -> Skill | None:
        version = f"{name} {number}"
        until, skill = self._found.get(version, (0, None))
        if time.monotonic() < until and (not skill or skill.folder.is_dir()):
            return skill
        if not (copy := self._store.versions.some([version]).copies.get(version)):
            return None
        if why := self._why_not(name, number, copy):
            self.refused[version] = why
            return None
        try:
            skill, seconds = self._load(version, copy), FOUND_SECONDS
            self.refused.pop(version, None)
        except (Unavailable, BrokenSkill, OSError) as error:
            skill, seconds = None, REFUSED_SECONDS
            self.refused[version] = f"Its stored copy cannot be used: {error}"
        self._found[version] = time.monotonic() + seconds, skill
        return skill

    def keep_only(self, versions: Collection[str]) -> None:
        """Deletes what this machine has unpacked of the others."""
        self.refused = {one: why for one, why in list(self.refused.items()) if one in versions}
        unpacked = {folder.name: folder for folder in self._place.glob("*")}
        for name in unpacked.keys() - map(digest, versions if unpacked else ()):
            if time.time() - unpacked[name].stat().st_mtime > REFUSED_SECONDS:  # or it may be new
                shutil.rmtree(unpacked[name], ignore_errors=True)

    def _why_not(self, name: str, number: str, copy: Copy) -> str | None:
        if not self._store.settings.for_skill(name).enabled:
            return "The skill is disabled in the workers' settings."
        own = self._catalog.skills.get(name)
        if copy.rank == OFFERED and not (own and _is_before(number, own.manifest.version)):
            # Or a draft on someone's laptop would run on the workers.
            return "No worker has had that version, and a client cannot deploy one."
        if not own and any(name in w.skills or name in w.missing for w in self._store.workers()):
            return "It is left to the workers that have the skill."
        return None

    def _load(self, version: str, copy: Copy) -> Skill:
        place = self._place / digest(version) / copy.sha256
        if not place.is_dir():
            self._unpack(copy, place)
        if not (skill := self._loaded.get(version)) or skill.folder.parent != place:
            skill = under_settings(archive.read_unpacked(place), self._store.settings)
        if f"{skill.manifest.name} {skill.manifest.version}" != version:
            raise Unavailable("it is of another skill or version.")
        self._loaded[version] = skill
        return skill

    def _unpack(self, copy: Copy, place: Path) -> None:
        packed = self._store.payloads.files.kept(copy.name)
        if packed is None:
            raise Unavailable("it is not in the file store.")
        if hashlib.sha256(packed).hexdigest() != copy.sha256:
            raise Unavailable("it has been changed, and does not match its hash.")
        archive.unpack(packed, place)


def _is_before(number: str, other: str) -> bool:
    try:
        return Version(number) < Version(other)
    except InvalidVersion:
        return False
