"""Keeps the last version of each folder that loaded, so that a bad edit takes nothing down.

It is kept on disk too: a command started after the edit must plan what the workers still run.
"""

import json
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from skillrail.catalog import folders
from skillrail.catalog.folders import Files, Stamp
from skillrail.catalog.workflow.problems import BrokenSkill
from skillrail.sdk.private import private_file, replacing
from skillrail.sdk.values import digest

T = TypeVar("T")


class LastGood:
    def __init__(self, place: Path) -> None:
        self._place = place
        self._in_memory: dict[Path, Files] = {}

    def load(
        self, folder: Path, stamp: Stamp, make: Callable[[Files], tuple[T, Files]]
    ) -> tuple[T | None, BrokenSkill | None]:
        """What `make` makes of the folder, or of its last good version and what is wrong now.

        `make` also returns the files to keep, since it may have read more.
        """
        # The disk first: another process may have seen more.
        kept = self._read(folder) or self._in_memory.get(folder)
        try:
            made, files = make(folders.read_files(folder, stamp))
            if files != kept:
                folders.check_code(folder, files)
                folders.check_run_is_kept(folder, kept or {}, files)
                self._write(folder, files)
        except BrokenSkill as error:
            with suppress(BrokenSkill):
                return (make(kept)[0] if kept else None), error
            return None, error
        self._in_memory[folder] = files
        return made, None

    def forget(self, folder: Path) -> None:
        self._in_memory.pop(folder, None)
        with suppress(OSError):
            self._file(folder).unlink()

    def _read(self, folder: Path) -> Files | None:
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self._file(folder).read_bytes()))
        return None

    def _write(self, folder: Path, files: Files) -> None:
        # With a read-only home, memory has to do.
        with suppress(OSError), replacing(self._file(folder)) as partial:
            private_file(partial).write_text(json.dumps(files))

    def _file(self, folder: Path) -> Path:
        return self._place / f"{digest(os.fsencode(folder).hex())}.json"
