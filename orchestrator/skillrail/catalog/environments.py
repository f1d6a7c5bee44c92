"""The Python environments of isolated skills, each under the hash of what it is built from."""

import hashlib
import os
import re
import sys
import sysconfig
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from skillrail.catalog import folders
from skillrail.sdk.values import digest

#: The first of these that a folder has is the one installed.
SOURCES = ("uv.lock", "requirements.txt", "pyproject.toml")
#: The file that is written last.
READY = "ready"

_LEFT_BY_A_BUILD = re.compile(r"(/build|\.egg-info)/")


@dataclass(frozen=True)
class Environment:
    #: The folder of them all.
    place: Path
    key: str
    #: "SKILL VERSION".
    user: str

    @property
    def folder(self) -> Path:
        return self.place / self.key

    @property
    def is_built(self) -> bool:
        return _python_in(self.folder) is not None

    @property
    def python(self) -> Path | None:
        """Its own; or, once its build has failed, that of this version's last good one."""
        if python := _python_in(self.folder):
            return python
        with suppress(OSError):
            if self.failure_note.exists():
                return _python_in(self.place / self.last_good_note.read_text())
        return None

    @property
    def last_good_note(self) -> Path:
        return self.place / "last-good" / digest(self.user)

    @property
    def failure_note(self) -> Path:
        return self.place / "failed" / digest(self.user, self.key)


def source_in(folder: Path) -> str | None:
    return next((name for name in SOURCES if (folder / name).is_file()), None)


def key_of(folder: Path) -> str:
    """Of this Python, the pins, and the files of the folder that those name, such as wheels."""
    own, hashes = {n for n in folders.own_files(folder) if not _LEFT_BY_A_BUILD.search(n)}, {}
    names = [source] if (source := source_in(folder)) else []
    for name in names:
        is_text = name in SOURCES[1:]  # as the catalogue reads it, and so as a stored copy has it
        file = folder / name
        content = folders.read_text(file).encode() if is_text else file.read_bytes()
        hashes[name] = hashlib.sha256(content).hexdigest()
        if name in SOURCES or name.endswith((".txt", ".in")):
            words = re.findall(r"[^\s\"'=:;,\[\]#]+", content.decode(errors="replace"))
            named = {os.path.normpath(word) for word in words} - {"."}
            names += [
                other
                for other in sorted(own.difference(names))
                if not named.isdisjoint(map(str, [other, *Path(other).parents]))
            ]
    return digest(sys.implementation.cache_tag, sysconfig.get_platform(), hashes)


def _python_in(folder: Path) -> Path | None:
    python = folder / "bin" / "python"
    return python if (folder / READY).exists() and python.exists() else None
