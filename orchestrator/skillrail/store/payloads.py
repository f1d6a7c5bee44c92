"""Writes values for the record: small ones as JSON, large ones as a file that Redis names."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path
from typing import IO, Any, TypeVar

from skillrail.sdk.errors import DataError, Unavailable, Unreadable
from skillrail.sdk.files import File, FileStore, files_in
from skillrail.sdk.values import Json, to_json

MAX_INLINE_CHARS = 32_000
_STORED = "@"

T = TypeVar("T")


@contextmanager
def parsing(what: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, KeyError) as error:
        raise Unreadable(f"{what} is damaged.") from error


def if_readable(read: Callable[[], T]) -> T | None:
    """None when it is damaged or out of reach: one such run must not hold up the others."""
    try:
        return read()
    except Unavailable:
        return None


def is_stored(packed: str) -> bool:
    return packed.startswith(_STORED)


class Payloads:
    def __init__(self, files: FileStore, hold: Callable[[str, str], None]) -> None:
        """`hold` is `Store.hold_file`."""
        self.files = files
        self._hold = hold
        self._read = lru_cache(maxsize=8)(self._read_stored)

    def pack(self, run_id: str, written: str) -> str:
        if len(written) <= MAX_INLINE_CHARS:
            return written
        return _STORED + self.put(run_id, "value.json", written.encode(errors="replace")).sha256

    def pack_json(self, run_id: str, value: Json | None) -> str | None:
        return None if value is None else self.pack(run_id, to_json(value))

    def text(self, packed: str) -> str:
        return self._read(packed[1:]) if is_stored(packed) else packed

    def unpack(self, packed: str) -> Any:
        with parsing("A stored value of the run"):
            return json.loads(self.text(packed))

    def put(self, run_id: str, name: str, content: bytes | Path | IO[bytes]) -> File:
        return self.files.put(name, content, lambda sha256: self._hold(run_id, sha256))

    def hold_all(self, run_id: str, value: object) -> list[File]:
        """Holds the files that `value` refers to, and returns those that are gone."""
        files = set(files_in(value))
        for file in files:
            self._hold(run_id, file.sha256)
        return [file for file in files if not self.files.has(file.sha256)]

    def _read_stored(self, sha256: str) -> str:
        file = File(name="A large value of the run", size=0, sha256=sha256, uri="")
        try:
            return self.files.local_path(file).read_text(encoding="utf-8")
        except DataError as error:
            raise Unreadable(
                error.message, code="STORAGE_UNAVAILABLE", suggestion=error.suggestion
            ) from error
